"""The questions that lead to a calculation, and the one that puts its result into words."""

import re

from agent import prompts
from agent.events import Call, Json
from agent.models.base import Reply
from agent.prompts import guided
from agent.protocols.base import Decision, Prompt, Unreadable, View, whole_answer
from agent.protocols.guided import cues, schemas
from agent.protocols.guided.asking import ask, field, reply_object
from agent.protocols.guided.planning import without_citations
from agent.protocols.guided.progress import Ask, Standing
from agent.protocols.guided.working import as_expression
from agent.turn import Step

_QUANTITY = re.compile(
    r"([$€£¥]?) ?(-?[\d.,]*\d(?:e[-+]?\d+)?(?:/\d+)?(?: (?:thousand|[mb]illion|trillion))?) ?(.*)"
)


def has_new_number(draft: str, question: str, notes: str) -> bool:
    known = schemas.numbers(f"{question}\n{notes}")
    return not set(schemas.numbers(without_citations(draft))) <= set(known)


def lacked_a_fact(steps: list[Step]) -> bool:
    """A refused expression such as "population of Peru / 4" shows that a search must come first."""
    expression = str(steps[0].call.arguments.get("expression", "")) if steps else ""
    return bool(re.search(r"[A-Za-z]{4,}(?![\w(])", expression)) and not steps[0].ok


def work_out(view: View, question: str) -> Prompt:
    def read(reply: Reply) -> Decision:
        working = whole_answer(reply.text, reply)
        if expression := as_expression(working):
            call = Call(tool="calculate", arguments={"expression": expression})
            return Decision((call,), thought=working)
        return Decision(thought=working)

    return ask(view, Ask.WORK_OUT, (*guided.WORK_OUT, prompts.user(question)), read, None, 300)


def compute(view: View, question: str, notes: str, retry: tuple[Json, ...]) -> Prompt:
    names = [tool["name"] for tool in view.tools]

    def read(reply: Reply) -> Decision:
        said = reply_object(reply)
        facts = str(said.get("facts", ""))
        if notes and _changes_nothing(said):
            return Decision(thought=facts)  # the notes state the answer as it is
        if "convert" not in said:
            call = Call(tool="calculate", arguments={"expression": field(reply, "calculate")})
        elif quantity := _QUANTITY.fullmatch(field(reply, "convert")):
            sign, value, unit = quantity.groups()
            arguments = {"value": value, "from_unit": unit or sign, "to_unit": field(reply, "to")}
            call = Call(tool="unit_converter", arguments=arguments)
        else:
            raise Unreadable(guided.BAD_QUANTITY)
        return Decision((call,), thought=facts)

    given = f"{question}\n{notes}" if notes else None
    convert = "unit_converter" in names
    # Left to choose, it converts with a half-remembered factor.
    only_convert = convert and not notes and not retry and cues.is_plain_conversion(question)
    schema = schemas.computation(given, "calculate" in names and not only_convert, convert)
    messages = (*guided.COMPUTE, prompts.user(guided.with_notes(question, notes)), *retry)
    return ask(view, Ask.COMPUTE, messages, read, schema, 120)


def _changes_nothing(said: Json) -> bool:
    if "convert" in said:
        quantity = _QUANTITY.fullmatch(str(said["convert"]))
        return said.get("to") in (quantity[0], quantity[3]) if quantity else False
    return bool(re.fullmatch(r"[\d.,]+%?( [a-z]+)?( ?[*/] ?1)?", str(said.get("calculate"))))


def state_result(view: View, standing: Standing, notes: str, step: Step) -> Prompt:
    """Carries on the exchange that led to the call, which the server has already read."""
    assert step.result
    question = standing.question
    worked, computed = standing.replies(Ask.WORK_OUT), standing.replies(Ask.COMPUTE)
    if worked and not computed:
        messages = (*guided.WORK_OUT, prompts.user(question))
    else:
        messages = (*guided.COMPUTE, prompts.user(guided.with_notes(question, notes)))
    said = (computed or worked)[-1].text if computed or worked else prompts.NO_REPLY
    messages += (prompts.assistant(said), prompts.user(guided.state_result(step.result.text)))

    schema = _statement_schema(standing, step, bool(notes))
    return ask(view, Ask.ANSWER, messages, _read_statement, schema, 60 + len(step.result.text) // 2)


def _statement_schema(standing: Standing, step: Step, from_notes: bool) -> Json:
    assert step.result
    if not step.result.value:
        return schemas.an_object(answer=schemas.text())
    inputs, _, result = (part.strip() for part in step.result.text.rpartition("="))
    if standing.rejection:  # it lost its way in the sentence, so now it gets no freedom
        said = guided.plain_result(re.split(r"\n| \(exactly", result)[0])
        return schemas.an_object(answer={"type": "string", "enum": [said]})

    figures = [schemas.rounded(step.result.value)]
    in_words = from_notes or standing.replies(Ask.WORK_OUT)
    if in_words and cues.COUNT.search(standing.question):
        figures.append(figures[0].lstrip("-"))  # a difference, taken the other way round
    # A converted fact is given as its source has it too.
    converted = from_notes and step.call.tool == "unit_converter"
    fact = re.fullmatch(r"(-?\d+(?:\.\d+)?) ([\w°/ ]+)", inputs) if converted else None
    first = f"{schemas.rounded(fact[1])} {fact[2]}" if fact else None
    # An edited call no longer answers the question, so the sentence must not repeat it.
    return schemas.statement(figures, step.result.text if step.edited else standing.question, first)


def _read_statement(reply: Reply) -> Decision:
    decision = read_answer(reply)
    # A gap is where the model wanted a number that the schema did not allow: "by ."
    if re.search(r"\w  | \.$", decision.answer or ""):
        raise Unreadable(guided.ONE_SENTENCE)
    return decision


def read_answer(reply: Reply) -> Decision:
    in_json = reply.text.lstrip(" \n`json").startswith("{")
    return Decision(answer=field(reply, "answer") if in_json else whole_answer(reply.text, reply))
