"""Build the next request: the fixed examples, the conversation, and what may come next.

The examples show the model what to do, and a grammar keeps it to what `next_step.py` allows.
"""

from dataclasses import replace

from agent import prompts
from agent.events import Call, Json, ModelReplied
from agent.models.base import Reply, Request
from agent.prompts import actions as wording
from agent.protocols.actions import (
    close_reading,
    evidence,
    lines,
    reading_route,
    second_attempt,
    table_reading,
)
from agent.protocols.actions.choices import has_tables, on_offer
from agent.protocols.actions.doubts import PRESSED, doubts
from agent.protocols.actions.hesitations import hesitations
from agent.protocols.actions.lines import Action
from agent.protocols.actions.next_step import as_shown, next_step
from agent.protocols.actions.remedies import remedy_for
from agent.protocols.actions.second_attempt import Attempts
from agent.protocols.base import Decision, Prompt, Protocol, View
from agent.protocols.window import fit, tokens
from agent.protocols.written_calls import CallReader
from agent.settings import Settings
from agent.tools.base import ToolResult
from agent.tools.catalog import BUILT_IN, traits_of
from agent.turn import Turn

ROOM_FOR_STEPS = 700  # tokens
MAX_WORKING = 500  # tokens of a second attempt; a longer one is going round in circles
MAX_USAGES = 8  # tools of the user, or of an MCP server, whose use is shown


class Actions(Protocol):
    def prompt(self, view: View) -> Prompt:
        turn, actions = view.turn, on_offer(view)
        made = second_attempt.attempts(turn)
        if made and not view.must_answer and second_attempt.is_wanted(turn, made):
            return _work_in_words(view, made)
        if made and (ending := second_attempt.conclusion(turn, view.history, made)):
            return _conclude(view, ending)
        if reading_route.is_wanted(view):
            return _read_closely(view)
        if table_reading.is_wanted(turn):
            return _read_rows(view)
        purpose, rules, notes = next_step(view)
        messages, left_out = _conversation(view, actions)
        for note in filter(None, notes):
            messages[-1] = _with(messages[-1], note)

        def read(reply: Reply) -> Decision:
            decision = table_reading.instead_of(_read(reply, actions, view), view)
            return _weighed(decision, reply, view)

        request = _request(view, messages, rules)
        return Prompt(purpose, request, read, lines.answer_so_far, left_out=left_out)

    def show(self, result: ToolResult, call: Call, turn: Turn, settings: Settings) -> str:
        traits = traits_of(call.tool, turn)
        if traits.kind == "computes" and result.text:
            return "\n".join([result.text, *(source.passage for source in result.sources)])
        whole = super().show(result, call, turn, settings)
        if not result.sources or result.sift:
            return whole
        if any(source.kind == "tool" for source in result.sources):  # data, not sentences
            return prompts.shortened(result.text, evidence.DOCUMENT_CHARACTERS)
        query = " ".join(value for value in call.arguments.values() if isinstance(value, str))
        if result.portions or traits.reads_files:
            if sum(isinstance(value, str) for value in call.arguments.values()) == 1:
                return whole  # it named the document and asked nothing, as when it reads one part
            asked = f"{query} {turn.question}"
            notes = evidence.from_document(result.sources, asked)
            return f"{result.text}\n{notes}".strip()
        seen = "\n".join(step.result.text for step in turn.steps if step.result)
        return evidence.from_search(result.sources, query, turn.question, seen, settings)


def _work_in_words(view: View, made: Attempts) -> Prompt:
    def read(reply: Reply) -> Decision:
        return Decision() if reply.truncated else second_attempt.read(reply.text, made)

    request = Request(second_attempt.messages(view.turn, view.history), max_tokens=MAX_WORKING)
    return Prompt(second_attempt.SECOND_ATTEMPT, request, read, str, thinking=True)


def _conclude(view: View, messages: tuple[Json, ...]) -> Prompt:
    def read(reply: Reply) -> Decision:
        return _weighed(Decision(answer=lines.bare_answer(reply)), reply, view)

    return Prompt("Answer with the result", Request(messages), read, str)


def _read_closely(view: View) -> Prompt:
    pressed = close_reading.is_pressed(view.turn)

    def read(reply: Reply) -> Decision:
        decision = close_reading.read(reply, view)
        if decision.answer == wording.NO_ANSWER_FOUND:
            return decision
        decision = _weighed(decision, reply, view)
        return replace(decision, doubts=(PRESSED,)) if pressed else decision

    purpose = reading_route.BEST_READING if pressed else reading_route.CLOSE_READING
    rules = _unless_stuck(view, close_reading.GRAMMAR)
    request = Request(close_reading.messages(view), grammar=rules, probabilities=True)
    return Prompt(purpose, request, read, close_reading.visible)


def _read_rows(view: View) -> Prompt:
    def read(reply: Reply) -> Decision:
        return _weighed(table_reading.read(reply), reply, view)

    rules = _unless_stuck(view, close_reading.GRAMMAR)
    request = Request(table_reading.messages(view), grammar=rules)
    return Prompt(table_reading.TABLE_READING, request, read, close_reading.visible)


def _weighed(decision: Decision, reply: Reply, view: View) -> Decision:
    """An answer is sent back, or goes on with the model's own doubts."""
    if decision.answer is None:
        return decision
    if remedy := remedy_for(view, decision):
        return replace(decision, objection=remedy.objection)
    made = second_attempt.attempts(view.turn)
    confirmed = bool(made and made.confirmed)
    return replace(decision, doubts=doubts(view.turn, decision, reply.text), confirmed=confirmed)


def _read(reply: Reply, actions: list[Action], view: View) -> Decision:
    decision = lines.read(reply, actions, CallReader.of(view))
    thought = decision.thought or lines.thought_in(reply.text)
    return replace(decision, thought=thought, hesitations=hesitations(reply))


def _opening(view: View) -> tuple[list[Json], list[Json]]:
    """The messages that are the same for everyone with these tools, and those that follow them."""
    offered = [action.name for action in on_offer(view)]
    schemas = [tool for tool in view.tools if tool["name"] in offered]
    shared, tools = [wording.instructions(schemas)], wording.tool_list(schemas)
    # A small window, or a very long question, leaves room for fewer examples.
    asked = tokens([view.turn.question, view.turn.files_described])
    room = min(view.budget * 0.7, view.budget - asked - ROOM_FOR_STEPS)
    built_in = {tool.name for tool in BUILT_IN}
    added = [schema for schema in schemas if schema["name"] not in built_in]
    tools += [message for schema in added[:MAX_USAGES] for message in wording.usage(schema)]
    for example in wording.examples(offered, has_tables(view)):
        if tokens(shared + example + tools) <= room:
            shared += example
    return shared + tools, wording.handover(view.turn.started.system_prompt)


def _conversation(view: View, actions: list[Action]) -> tuple[list[Json], tuple[str, ...]]:
    written: list[Json] = []

    def exchange(reply: ModelReplied, results: list[str]) -> list[Json]:
        # From the calls as they were read, so a result that the model invented never goes back.
        thought = lines.thought_in(reply.text)
        said = [f"{lines.THINK}: {thought}"] if thought else []
        said += [lines.write(call, actions) for call in reply.calls]
        written.append(prompts.assistant("\n".join(said)))
        return [written[-1], prompts.user(wording.results(results))]

    turn = as_shown(view)
    if has_tables(view) and (like := wording.nearest_query(turn.question)):
        turn = turn.restarted(question=f"{like}\n\n{turn.question}")
    messages, left_out = fit(turn, view.history, exchange, view.budget - tokens(_opening(view)))
    # Earlier answers as the model wrote them, so that the server need not read them again.
    uncited = {each.answer: each.ended.answer for each in view.history if each.ended}
    for index, message in enumerate(messages):
        if message["role"] == "assistant" and message not in written:
            text = uncited.get(message["content"]) or message["content"]
            messages[index] = prompts.assistant(
                f"{lines.ANSWER}: {lines.answer_so_far(text) or text}"
            )
    return messages, left_out


def _with(message: Json, note: str) -> Json:
    """In the same message, as some templates refuse two in a row from the user."""
    return prompts.user(f"{message['content']}\n\n{note}")


def _request(view: View, messages: list[Json], rules: str) -> Request:
    """With no limit on its length, which a model's hidden thinking would use up."""
    shared, handover = _opening(view)
    return Request(
        (*shared, *handover, *messages),
        grammar=_unless_stuck(view, rules),
        probabilities=True,
        shared_messages=len(shared),
    )


def _unless_stuck(view: View, rules: str) -> str | None:
    """A template that opens the model's reasoning leaves it no way out under a grammar."""
    replies = [reply for turn in (*view.history, view.turn) for reply in turn.all(ModelReplied)]
    return None if any(reply.thought and not reply.text for reply in replies) else rules
