"""Decide which narrow question to ask next.

Free to do anything at any step, a small model skips the calculator, repeats a search or stops
halfway. Asked one thing at a time, in a form that the server enforces, it does far better:

    restate -> choose an action -> search or read -> follow a lead -> calculate -> answer
"""

import re

from agent import prompts
from agent.events import Call, Json, ModelReplied
from agent.models.base import Request
from agent.prompts import guided
from agent.protocols.base import Prompt, Protocol, View
from agent.protocols.guided import answering, computing, cues, evidence, leads, planning, schemas
from agent.protocols.guided.progress import COMPUTERS, READERS, SEARCHES, Ask, Standing
from agent.settings import Settings
from agent.tools.base import ToolResult
from agent.turn import Step, Turn

TRIES = 2  # for a call that fails


class Guided(Protocol):
    def prompt(self, view: View) -> Prompt:
        standing = Standing(view.turn)
        if not view.tools:
            return answering.chat(view)
        next_step = None if view.must_answer else _next_step(view, standing)
        return next_step or _answer(view, standing)

    def openings(self, view: View) -> list[Request]:
        later = (guided.ANSWER, guided.COMPUTE, guided.WORK_OUT) if view.tools else ()
        question = prompts.user(view.turn.question)
        return super().openings(view) + [Request((*opening, question)) for opening in later]

    def show(self, result: ToolResult, call: Call, turn: Turn, settings: Settings) -> str:
        standing = Standing(turn)
        question = standing.question
        if call.tool in SEARCHES and result.sources and standing.replies(Ask.FOLLOW_LEAD):
            return evidence.from_lead(question, result.sources, _notes(turn)) or guided.NO_MATCH
        if call.tool in SEARCHES and result.sources:
            scorer = evidence.installed_scorer(settings)
            return evidence.from_search(question, result.sources, scorer) or guided.NO_MATCH
        if call.tool in READERS and result.sources:
            notes = evidence.from_document(question, result.sources)
            partial = result.text or len(notes) < sum(len(s.passage) for s in result.sources) * 0.9
            return notes + guided.ONLY_A_PART * bool(partial)
        if call.tool in COMPUTERS and result.value:
            # The rounded figure only: a small model garbles fifteen digits.
            figure = schemas.rounded(result.value)
            return re.sub(
                r"(?<== )-?[\d.,]*\d(?:e[-+]?\d+)?(?=[^=]*$)", figure, result.text, count=1
            )
        return super().show(result, call, turn, settings)


def _next_step(view: View, standing: Standing) -> Prompt | None:
    """The next question that leads to a call, or None when it is time to answer."""
    question, action, notes = standing.question, standing.action, _notes(view.turn)
    if any(step.result and step.result.outcome == "refused" for step in view.turn.steps):
        return None  # asked again, it would only make the same call
    if action is None:
        if planning.may_be_follow_up(view) and not standing.replies(Ask.RESTATE):
            return planning.restate(view)
        return planning.plan(view, question)

    steps = standing.steps(*COMPUTERS)
    can_search = any(tool["name"] in SEARCHES for tool in view.tools)
    if action == "calculate" and can_search and computing.lacked_a_fact(steps):
        action = "search and calculate"
    searching = action.split()[:1] == ["search"]
    if searching and not notes:
        return _after_finding_nothing(view, standing)
    if searching and (found := leads.to_follow(standing, notes)):
        return leads.follow(view, question, notes, found)
    if _wants_a_calculation(view, question, action, notes):
        return _next_calculation(view, standing, notes)

    for tool in view.tools:
        steps = standing.steps(action)
        if tool["name"] == action and len(steps) < TRIES and not any(step.ok for step in steps):
            return planning.fill_arguments(view, question, tool, _retry(view.turn, steps))
    return None


def _after_finding_nothing(view: View, standing: Standing) -> Prompt | None:
    if not standing.replies(Ask.SEARCH_AGAIN):
        return planning.search_again(view, standing.question)
    # No source knows of Tom and his apples: the question may give all that is needed.
    if standing.action == "search and calculate" and cues.may_be_word_problem(standing.question):
        untried = standing.searched and not standing.steps(*COMPUTERS)
        return _next_calculation(view, standing, "") if untried else None
    return None


def _next_calculation(view: View, standing: Standing, notes: str) -> Prompt | None:
    question, steps = standing.question, standing.steps(*COMPUTERS)
    declined = len(standing.replies(Ask.COMPUTE)) > len(steps)
    if declined or any(step.ok for step in steps) or len(steps) >= TRIES:
        return None
    can_work = any(tool["name"] == "calculate" for tool in view.tools)
    if can_work and not notes and cues.is_story(question) and not steps:
        return None if standing.replies(Ask.WORK_OUT) else computing.work_out(view, question)
    retry = () if computing.lacked_a_fact(steps) and notes else _retry(view.turn, steps)
    return computing.compute(view, question, notes, retry)


def _wants_a_calculation(view: View, question: str, action: str, notes: str) -> bool:
    if action == "calculate":
        return True
    if not schemas.numbers(notes) or not any(tool["name"] in COMPUTERS for tool in view.tools):
        return False
    # A draft with a number that is not in the notes: the model did a sum in its head.
    summed = view.turn.draft and computing.has_new_number(view.turn.draft, question, notes)
    return action.endswith(" and calculate") or bool(summed and cues.ARITHMETIC.search(question))


def _answer(view: View, standing: Standing) -> Prompt:
    question, notes = standing.question, _notes(view.turn)
    computed, searched = standing.steps(*COMPUTERS), standing.searched
    if searched and not notes and view.turn.draft:  # its working made up what no source gave
        return answering.not_found(view, question)
    if done := [step for step in computed if step.ok]:
        return computing.state_result(view, standing, notes, done[-1])
    if notes and not computed and not standing.guessed:
        return answering.from_notes(view, question, notes, searched)
    if searched and not computed:
        return answering.not_found(view, question)
    if errors := [step.result.text for step in computed or view.turn.steps if step.result]:
        return answering.after_failure(view, question, errors[0])
    if worked := standing.replies(Ask.WORK_OUT):
        return answering.from_working(view, question, worked[-1].text)
    return answering.chat(view)


def _notes(turn: Turn) -> str:
    """What the searches, the readers and the user's own tools have found."""
    notes = []
    for step in turn.steps:
        if not step.result or not step.ok or step.call.tool in COMPUTERS:
            continue
        if step.call.tool not in (*SEARCHES, *READERS):
            notes.append(guided.tool_note(step.call.tool, step.call.arguments, step.result.text))
        elif step.result.sources and guided.NO_MATCH not in step.result.text:
            notes.append(step.result.text)
    return "\n".join(notes)


def _retry(turn: Turn, steps: list[Step]) -> tuple[Json, ...]:
    """The failed attempt and its error, for the model to put right."""
    for reply in turn.all(ModelReplied):
        if steps and steps[-1].result and steps[-1].call.id in [call.id for call in reply.calls]:
            error = guided.failed(prompts.shortened(steps[-1].result.text, 400))
            return prompts.assistant(reply.text or prompts.NO_REPLY), prompts.user(error)
    return ()
