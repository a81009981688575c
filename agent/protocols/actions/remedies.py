"""Send back a draft that guesses or stops short, and name the one step that would mend it.

Merely told of a fault, a small model repeats its last call and then its draft. So it is not shown
the draft again, and the grammar leaves it only that step.
"""

from dataclasses import dataclass

from agent.checks import shortfalls
from agent.events import ModelReplied, ReplyRejected
from agent.prompts import actions as wording
from agent.protocols.actions import reading_route
from agent.protocols.actions.choices import next_actions, usable
from agent.protocols.actions.doubts import SHORT_ANSWER
from agent.protocols.actions.grammar import exactly, grammar
from agent.protocols.actions.hesitations import chance_of_calling
from agent.protocols.base import Decision, View
from agent.results import Value
from agent.text.numbers import read_figures
from agent.text.questions import WANTS_A_SUM, units_asked_for
from agent.text.sentences import sentences
from agent.text.units import unit_at
from agent.tools.catalog import traits_of

MAX_SENT_BACK = 2
# The chance that it gave to a tool before it answered without one. For small talk and for writing
# it is next to none. A follow-up takes more, as the earlier turns' calls raise it.
TEMPTED, TEMPTED_AGAIN = 0.03, 0.2


@dataclass(frozen=True)
class Remedy:
    objection: str  # for the trace
    note: str  # for the model
    grammar: str


def remedy_for(view: View, draft: Decision | ModelReplied) -> Remedy | None:
    """`view` is from before the draft."""
    turn, answer = view.turn, draft.answer or ""
    earlier = [each.correction for each in turn.all(ReplyRejected) if each.cause == "check"]
    if view.must_answer or len(earlier) >= MAX_SENT_BACK:
        return None
    if not turn.steps:
        found = _from_memory(view, draft)
    elif len(sentences(answer)) > SHORT_ANSWER:
        found = []
    elif (result := turn.steps[-1].result) and result.values:
        found = _after_calculating(view, answer, result.values[-1])
    else:
        found = _after_searching(view, answer)
    return next((each for each in found if each.objection not in earlier), None)


def _from_memory(view: View, draft: Decision | ModelReplied) -> list[Remedy]:
    given = {figure.value for figure in read_figures(view.turn.question)}
    did_a_sum = len(given) > 1 and any(
        figure.value not in given for figure in read_figures(draft.answer or "")
    )
    is_short = len(sentences(draft.answer or "")) <= SHORT_ANSWER
    did_a_sum = did_a_sum and (is_short or view.turn.question.rstrip().endswith(("?", "？")))
    actions = [a for a in next_actions(view)[0] if a.traits.inputs or a.traits.kind == "retrieves"]
    chance = chance_of_calling([action.name for action in actions], draft.hesitations)
    hesitated = is_short and chance >= (TEMPTED_AGAIN if view.history else TEMPTED)
    if not (actions and draft.hesitations and (did_a_sum or hesitated)):
        return []
    return [Remedy("It answered from memory.", "", grammar(actions, may_answer=False))]


def _after_calculating(view: View, answer: str, result: Value) -> list[Remedy]:
    if not (result.number and shortfalls(answer, view.turn, view.history, None).result):
        return []
    note = wording.state_the_result(result.shown)
    return [Remedy("It did not copy the result rightly.", note, grammar([], may_answer=True))]


def _after_searching(view: View, answer: str) -> list[Remedy]:
    turn, actions = view.turn, usable(view)
    traits = [traits_of(step.call.tool, turn) for step in turn.steps if step.ok]
    if not traits or any(each.kind != "retrieves" or each.reads_files for each in traits):
        return []
    lacks = shortfalls(answer, turn, view.history, view.settings)
    calculators = [a for a in actions if a.takes_lines and a.traits.inputs and a.text_parameter]
    searches = [a for a in actions if a.name == turn.steps[-1].call.tool and a.is_a_search]
    found = []
    if lacks.working and calculators and (conversion := _conversion(answer, turn.question)):
        rules = exactly(calculators[0], conversion)
        return [Remedy(wording.NOT_CONVERTED, "", rules)]
    if lacks.working and calculators:
        rules = grammar(calculators[:1], may_answer=False, think=True)
        return [Remedy("It did not work out what was asked.", wording.WORK_IT_OUT, rules)]
    if lacks.amount and calculators:
        rules = grammar([*searches, calculators[0]], may_answer=False, think=True)
        found.append(Remedy("No result has that number.", wording.NO_OWN_NUMBERS, rules))
    elif (lacks.source or lacks.answer or lacks.misfit) and reading_route.finder_for(view):
        return [] if reading_route.was_tried(turn) else [Remedy(wording.READ_AGAIN, "", "")]
    if lacks.source or lacks.misfit:
        note = wording.not_the_answer(lacks.misfit) if lacks.misfit else wording.DO_NOT_GUESS
        rules = grammar([], may_answer=True, think=True)
        found.append(Remedy("The results do not say that.", note, rules))
    return found


def _conversion(answer: str, question: str) -> str:
    """Where the draft has one figure in another unit, and the question has none to go with it."""
    has_its_own = any(f.unit and f.unit.kind != "date" for f in read_figures(question))
    wanted = next(
        (unit for unit in units_asked_for(question) if unit.kind not in ("", "dollars")), None
    )
    if not wanted or has_its_own or WANTS_A_SUM.search(question):
        return ""
    given = [
        answer[figure.start : unit_at(answer, figure.end)[1]]
        for figure in read_figures(answer)
        if figure.unit and figure.unit.kind == wanted.kind and figure.unit != wanted
    ]
    return f"{given[0]} to {wanted.name}" if len(given) == 1 else ""
