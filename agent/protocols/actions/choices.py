"""What the model may do next. A small one takes any way out that it is left."""

import re
from collections.abc import Sequence

from agent.events import ModelReplied, ReplyRejected, ToolFinished
from agent.prompts.actions import NOTHING_FOUND
from agent.protocols.actions.lines import Action
from agent.protocols.actions.second_attempt import FORMULA, attempts, gives_its_own_numbers
from agent.protocols.base import View
from agent.text.languages import may_be_english
from agent.text.numbers import read_figures
from agent.text.sentences import sentences
from agent.text.words import terms
from agent.tools.catalog import traits_of
from agent.turn import Turn

MAX_SEARCHES = 2  # replies of up to two queries; one more for a message of several sentences
MAX_FAILURES = 3
MAX_LACKING = 2  # words of the question, in a passage that answers it by itself
_ADDRESS = re.compile(r"://|\w\.[a-z]{2,}")


def on_offer(view: View) -> list[Action]:
    """A tool for tables is not even mentioned until there is one, or it is tried on everything."""
    tables = has_tables(view)
    actions = [
        Action(tool["name"], tool["parameters"], traits_of(tool["name"], view.turn))
        for tool in view.tools
    ]
    return [a for a in actions if tables or not a.is_a_query]


def has_tables(view: View) -> bool:
    """A page's tables count from the next turn, so that the examples do not change within one."""
    described = any(turn.files_described for turn in (*view.history, view.turn))
    return described or any(source.tables for turn in view.history for source in turn.sources)


def next_actions(view: View) -> tuple[list[Action], bool]:
    """The tools that may be called now, and whether the model may answer instead."""
    turn = view.turn
    results = [step.result for step in turn.steps if step.result]
    outcomes = ["error" if has_failed(result) else result.outcome for result in results]
    failures = len(outcomes) - outcomes.count("ok")
    if view.must_answer or "repeated" in outcomes or failures >= MAX_FAILURES:
        return [], True

    actions = usable(view)
    for_files = [action for action in actions if action.traits.reads_files]
    if turn.started.attachments and for_files and not turn.steps:
        # Or it would work from the few values in the file's description. A chart reads it too.
        tables = has_tables(view)
        charts = [a for a in actions if tables and a.takes_lines and not a.traits.inputs]
        return [a for a in actions if a in for_files + charts], False
    if isinstance(last := turn.events[-1], ReplyRejected) and last.cause == "check":
        return _after_an_objection(turn, actions)
    made = attempts(turn)
    if failures == 1 and results[-1].outcome == "error" and not (made and made.second):
        return _after_an_error(turn, actions)
    return actions, True


def usable(view: View) -> list[Action]:
    return [action for action in on_offer(view) if _has_what_it_needs(action, view)]


def has_failed(result: ToolFinished) -> bool:
    """A query that matches no row is nearly always a wrong query."""
    is_empty = result.table and all(cell is None for row in result.table.rows for cell in row)
    return bool(is_empty) or result.outcome == "error"


def thinks_first(turn: Turn) -> bool:
    """A line on what it still needs keeps it from answering too soon.

    Where one passage has the question's words, that line only talks it out of the answer.
    """
    asked_for = [reply.calls for reply in turn.all(ModelReplied) if reply.calls][-1:]
    ids = {call.id for calls in asked_for for call in calls}
    latest = [
        s for s in turn.steps if s.call.id in ids and s.result and s.result.text != NOTHING_FOUND
    ]
    step = latest[-1] if latest else None  # of two searches, one may have found nothing
    if not (step and step.result and step.ok and turn.sources):
        return False
    traits = traits_of(step.call.tool, turn)
    if traits.kind != "retrieves" or traits.reads_files:
        return False
    # The results are in English, so a question in another language shares no words with them.
    asked = set(terms(turn.question) if may_be_english(turn.question) else ())
    lacking = min(len(asked - set(terms(line))) for line in step.result.text.split("\n"))
    return len(turn.steps) > 1 or lacking > MAX_LACKING


def _has_what_it_needs(action: Action, view: View) -> bool:
    """Otherwise the model makes up a file, an address, or numbers from its memory."""
    turn, turns = view.turn, (*view.history, view.turn)
    if action.traits.reads_files:
        return has_tables(view) or any(each.started.attachments for each in turns)
    if action.traits.kind == "retrieves":
        if "url" in action.parameters.get("required", ()):
            return any(
                _ADDRESS.search(each.question) or any(source.url for source in each.sources)
                for each in turns
            )
        rounds = sum(
            any(traits_of(call.tool, turn).kind == "retrieves" for call in reply.calls)
            for reply in turn.all(ModelReplied)
        )
        return rounds < MAX_SEARCHES + (len(sentences(turn.question)) > 1)
    can_look_up = any(each.traits.kind == "retrieves" for each in on_offer(view))
    fields = action.parameters.get("properties", {}).values()
    plots = any(field.get("items") == {"type": "number"} for field in fields) and not has_tables(
        view
    )
    if (action.traits.inputs or plots) and can_look_up and not turn.steps:
        said = " ".join([turn.question, *(each.answer for each in view.history[-1:])])
        return bool(read_figures(said) or FORMULA.search(said))
    return True


def began_without_its_numbers(turn: Turn) -> bool:
    """Its first sum failed, and the question needs a fact that it has not looked up."""
    first = turn.steps[0] if turn.steps else None
    failed = first and first.result and first.result.outcome == "error"
    is_a_sum = first and traits_of(first.call.tool, turn).inputs
    can_look_up = any(traits_of(t["name"], turn).kind == "retrieves" for t in turn.started.tools)
    return bool(failed and is_a_sum and can_look_up) and not gives_its_own_numbers(turn)


def _after_an_error(turn: Turn, actions: Sequence[Action]) -> tuple[list[Action], bool]:
    """It tries the same tool again, or looks something up."""
    failed = [action for action in actions if action.name == turn.steps[-1].call.tool]
    look_ups = [a for a in actions if a.traits.kind == "retrieves" and a not in failed]
    if len(turn.steps) == 1 and look_ups and began_without_its_numbers(turn):
        return look_ups, False
    return failed + look_ups, not (failed or look_ups)


def _after_an_objection(turn: Turn, actions: Sequence[Action]) -> tuple[list[Action], bool]:
    """A number lacks a source or a sum. What has computed once would only say the same again."""
    used = [
        a
        for a in actions
        if a.takes_lines and any(s.ok and s.call.tool == a.name for s in turn.steps)
    ]
    calculated = any(action.traits.inputs for action in used)
    if calculated and gives_its_own_numbers(turn):
        return list(actions), True
    left = [a for a in actions if a not in used and not (calculated and a.takes_lines)]
    return left, not left
