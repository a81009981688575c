"""What the next request allows and says, given how the turn has gone so far."""

from dataclasses import replace
from typing import NamedTuple

from agent.events import Event, ModelReplied, ReplyRejected
from agent.prompts import actions as wording
from agent.protocols.actions import second_attempt
from agent.protocols.actions.choices import (
    began_without_its_numbers,
    next_actions,
    on_offer,
    thinks_first,
)
from agent.protocols.actions.grammar import grammar, starting_with
from agent.protocols.actions.remedies import Remedy, remedy_for
from agent.protocols.actions.second_query import SECOND_QUERY, faulty_query
from agent.protocols.base import View
from agent.text.languages import language_of, may_be_english
from agent.text.sentences import questions_in
from agent.turn import Turn


class NextStep(NamedTuple):
    purpose: str
    grammar: str
    notes: list[str]  # for the end of the last message, which a small model heeds most


def next_step(view: View) -> NextStep:
    turn = view.turn
    faulty = faulty_query(view)
    if faulty and faulty.reply is turn.last(ModelReplied) and not view.must_answer:
        rules = starting_with(faulty.action, faulty.fault.start)
        return NextStep(SECOND_QUERY, rules, [wording.query_again(faulty.fault.why)])

    allowed, may_answer = next_actions(view)
    rules, notes = grammar(allowed, may_answer, thinks_first(turn), points=turn.was_sifted), []
    if remedy := _remedy_in_hand(view):
        rules = remedy.grammar
        notes.append(remedy.note)
    elif on_offer(view) and not allowed:
        notes.append(wording.ANSWER_NOW)
    elif may_answer and _is_objection(turn.events[-1]):
        notes.append(wording.NO_EXCUSES)  # or it defends its draft, with more numbers from nowhere
    if turn.steps and may_answer and len(questions_in(turn.question)) > 1:
        notes.append(wording.ANSWER_EACH)
    if may_answer and turn.was_sifted:
        notes.append(wording.point_by_point(turn.question))  # or it sums a book up in one
    if turn.steps and not may_be_english(turn.question):
        notes.append(wording.answer_in(language_of(turn.question)))  # the results are in English
    return NextStep("Call tools or answer" if allowed else "Give a last answer", rules, notes)


def as_shown(view: View) -> Turn:
    """The turn without what the model would only repeat, defend or mix up."""
    hidden = _attempt_set_aside(view)
    events = [event for event in view.turn.events if event is not hidden]
    # A draft that was sent back is shown only while the model has to answer the objection itself.
    open_objection = None if _remedy_in_hand(view) else events[-1]
    return Turn([e for e in events if not _is_objection(e) or e is open_objection])


def _attempt_set_aside(view: View) -> ModelReplied | None:
    if began_without_its_numbers(view.turn):
        return view.turn.all(ModelReplied)[0]
    if made := second_attempt.attempts(view.turn):
        return made.first if made.overruled else made.second
    faulty, steps = faulty_query(view), view.turn.steps
    came_to_nothing = view.must_answer if len(steps) < 2 else not any(s.ok for s in steps[1:])
    return faulty.reply if faulty and not came_to_nothing else None


def _remedy_in_hand(view: View) -> Remedy | None:
    """The one that the last draft was sent back for, unless something else sent it back."""
    events = view.turn.events
    draft, verdict = events[-2:][0], events[-1]
    if not (isinstance(verdict, ReplyRejected) and isinstance(draft, ModelReplied)):
        return None
    remedy = remedy_for(replace(view, turn=Turn(events[:-2])), draft)
    return remedy if remedy and remedy.objection == verdict.correction else None


def _is_objection(event: Event) -> bool:
    return isinstance(event, ReplyRejected) and event.cause == "check"
