"""Have the model answer from the search results alone, with no examples and no tools.

Among the examples, it takes a passage that nearly answers for one that does, and overlooks others.
Alone with the results it does neither so often, and it has less to read.
"""

import re
from dataclasses import replace

from agent.checks import shortfalls
from agent.checks.remarks import found_nothing
from agent.events import Json, ModelReplied
from agent.models.base import Reply
from agent.models.finder import Find, Finder
from agent.prompts import actions as wording
from agent.protocols.actions.grammar import one_line
from agent.protocols.actions.hesitations import chance_of_label, hesitations
from agent.protocols.actions.leads import searched_for, second_searches
from agent.protocols.actions.lines import bare_answer
from agent.protocols.actions.reading_route import finder_for
from agent.protocols.base import Decision, View
from agent.text.questions import is_long
from agent.text.words import terms
from agent.turn import Turn

# It is asked again if its chance for "Not found." was under this, and the finder's odds over that.
IN_TWO_MINDS = ((0.8, 5), (0.5, -10))
_REFUSALS = (wording.NOT_FOUND, "The text does not")
GRAMMAR = one_line(_REFUSALS)


def is_pressed(turn: Turn) -> bool:
    """It was in two minds about "Not found.", so now it is not offered that way out."""
    last = turn.last(ModelReplied)
    return bool(last and not last.calls and last.answer is None)


def messages(view: View) -> tuple[Json, ...]:
    turn, hint = view.turn, None
    if is_pressed(turn) and (finder := finder_for(view)):
        best = _best_find(turn, finder)
        is_new = set(terms(best.words)) - searched_for(turn)
        hint = best.words if is_new else ""
    return request_about(view, _found(turn), hint)


def request_about(view: View, found: str, hint: str | None = None) -> tuple[Json, ...]:
    earlier = [(each.question, each.answer) for each in view.history[-1:] if each.answer]
    prompt = view.turn.started.system_prompt
    return wording.close_reading(prompt, earlier, found, view.turn.question, hint)


def visible(text: str) -> str:
    return "" if any(each.startswith(text[: len(each)]) for each in _REFUSALS) else text


def gives_up(answer: str) -> bool:
    return answer.startswith(_REFUSALS) or found_nothing(answer)


def read(reply: Reply, view: View) -> Decision:
    """Where the answer is missing or falls short, the turn searches once more."""
    turn, finder = view.turn, finder_for(view)
    assert finder
    answer = bare_answer(reply)
    draft = Decision(answer=answer, hesitations=hesitations(reply))
    gave_up = gives_up(answer)
    lacks = None if gave_up else shortfalls(answer, turn, view.history, view.settings)
    if lacks and (lacks.working or lacks.amount):
        return draft  # to be sent back for a calculation
    has_a_gap = not lacks or lacks.source or lacks.support or lacks.answer
    stopped_short = lacks and lacks.misfit and is_long(turn.question)
    if is_pressed(turn):
        protests = re.search(r"\b(?:no|not)\b", answer)  # "There is no such character."
        is_a_guess = bool(has_a_gap or protests or (lacks and lacks.misfit))
        return replace(draft, answer=wording.NO_ANSWER_FOUND) if is_a_guess else draft
    if (has_a_gap or stopped_short) and (calls := second_searches(view, finder)):
        return replace(draft, answer=None, calls=calls, reason=wording.SEARCHING_ON)
    if gave_up and _found(turn) and not view.must_answer:
        chance, odds = chance_of_label(draft.hesitations), _best_find(turn, finder).odds
        if any(chance < most and odds > least for most, least in IN_TWO_MINDS):
            return replace(draft, answer=None)
    is_borne_out = lacks and not (lacks.source or lacks.support)
    return draft if is_borne_out else replace(draft, answer=wording.NO_ANSWER_FOUND)


def _found(turn: Turn) -> str:
    texts = [step.result.text for step in turn.steps if step.result and step.ok]
    return "\n".join(t for t in texts if t not in (wording.NOTHING_FOUND, wording.NOTHING_NEW))


def _best_find(turn: Turn, finder: Finder) -> Find:
    """In what was shown, or in the whole of the last search's best passage."""
    shown = _found(turn)
    whole = [step.result.sources[0] for step in turn.steps if step.result and step.result.sources]
    finds = finder.best_in(turn.question, shown), finder.find(turn.question, whole[-1])[0]
    return max(finds, key=lambda find: (find.words in shown, find.odds))
