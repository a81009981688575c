"""The model's own signs that an answer may be wrong.

The checks cannot see a wrong formula on the right inputs, or a true sentence that answers another
question. But a model that is guessing gives its tokens low probabilities, and seldom guesses the
same way twice.
"""

import re
from collections.abc import Iterator

from agent.events import ModelReplied, ReplyRejected
from agent.prompts import actions as wording
from agent.protocols.actions import table_reading
from agent.protocols.actions.hesitations import SHAKY_CALL, chance_of_label, sureness
from agent.protocols.actions.lines import ANSWER
from agent.protocols.actions.second_attempt import Attempts, attempts
from agent.protocols.actions.working import result_of, same
from agent.protocols.base import Decision
from agent.text.numbers import read_figures
from agent.text.sentences import sentences
from agent.text.words import STOP_WORDS, words
from agent.tools.catalog import traits_of
from agent.turn import Turn

# Chances of writing the same thing again, below which SmolLM3 was about as often wrong as right.
SHAKY_WORD = 0.4
SHAKY_LABEL = 0.45
SHORT_ANSWER = 2  # sentences; a longer one can be worded in too many ways to judge it so
PRESSED = "At first the model found no answer in these results, so this is only the likeliest one."


def doubts(turn: Turn, decision: Decision, text: str) -> tuple[str, ...]:
    """In plain words, for the person who asked."""
    return (
        *_about_the_working(turn, decision.answer or ""),
        *_about_the_answer(turn, decision, text),
    )


def _about_the_working(turn: Turn, answer: str) -> Iterator[str]:
    if table_reading.was_tried(turn):
        yield "The model read this from the rows by eye, with no query to confirm it."
        return
    if (made := attempts(turn)) and made.second:
        if made.overruled and made.step.result and (values := made.step.result.values):
            yield f"The model worked this out twice, and the first time it got {values[-1].shown}."
        elif not made.step.ok:
            yield "The model's first calculation failed, so nothing confirms its second."
        elif not made.agree or _gives_another_unknown(made, answer):
            yield "The model worked this out twice, and did not get the same result."
        return
    if turn.draft and turn.steps and (last := turn.steps[-1].result) and last.outcome == "error":
        yield "The model's first answer was sent back, and the step to mend it failed."
    elif _guessed_first(turn):
        yield "The model guessed this number before it worked it out, so read its steps."
    computed = {
        s.call.id for s in turn.steps if s.ok and traits_of(s.call.tool, turn).kind == "computes"
    }
    was_told_what = False  # then its chances say nothing
    for event in turn.events:
        if isinstance(event, ReplyRejected):
            was_told_what = event.correction == wording.NOT_CONVERTED
        if was_told_what or not isinstance(event, ModelReplied):
            continue
        if any(call.id in computed for call in event.calls) and sureness(event) < SHAKY_CALL:
            yield "The model was unsure how to work this out, so read its steps."
            return


def _gives_another_unknown(made: Attempts, answer: str) -> bool:
    """The second attempt came to one unknown of the equations, and the answer lacks that one."""
    has_several = made.step.result and not made.step.result.value
    result = result_of(made.second.text) if made.second else None
    return bool(has_several) and not any(same(f.value, result) for f in read_figures(answer))


def _guessed_first(turn: Turn) -> bool:
    """Made to show its working, it may only dress its guess up: 2 becomes 1 + 1."""
    values = [value for step in turn.steps if step.result for value in step.result.values]
    given = [figure for value in values for text in value.given for figure in read_figures(text)]
    texts = (step.result.text for step in turn.steps if step.result and step.result.sources)
    shown = [figure for text in texts for figure in read_figures(text) if figure.value > 2]
    found = {figure.value / figure.scale for figure in shown}
    is_empty = all(figure.is_short and figure.value not in found for figure in given)
    return bool(turn.draft and turn.sources and values) and is_empty


def _about_the_answer(turn: Turn, decision: Decision, text: str) -> Iterator[str]:
    """Only for an answer picked from a passage. One that states a result has little to choose."""
    if not turn.steps or traits_of(turn.steps[-1].call.tool, turn).kind != "retrieves":
        return
    if len(sentences(decision.answer or "")) > SHORT_ANSWER:
        return
    if text.startswith(ANSWER) and chance_of_label(decision.hesitations) < SHAKY_LABEL:
        yield "The model was not sure that it had found enough to answer."
    # The words that the question does not have are the ones that answer it.
    known, start = {*STOP_WORDS, *words(turn.question)}, text.rfind(decision.answer or "")
    for each in decision.hesitations:
        word = words(re.split(r"\W", text[each.start :])[0])
        if each.start >= start and each.chance < SHAKY_WORD and not known.issuperset(word):
            yield "The model hesitated over this answer, so it may not be what you asked for."
            return
