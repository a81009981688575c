"""Signs that an answer, true as it may be, is not an answer to what was asked."""

import re
from collections.abc import Iterator

from agent.checks.fitting_answer import misfit
from agent.checks.passage import read_line
from agent.checks.remarks import found_nothing
from agent.checks.review import Review
from agent.checks.wording import listed
from agent.checks.working_doubts import quantities
from agent.text.languages import may_be_english
from agent.text.numbers import read_figures
from agent.text.questions import (
    LONG_QUESTION,
    WANTS_A_NUMBER,
    WANTS_A_SHARE,
    WANTS_A_SUM,
    units_asked_for,
)
from agent.text.sentences import questions_in, sentences
from agent.text.units import PERCENT, SHARE
from agent.text.words import terms, words

_OPEN = re.compile(r"(?i)\b(?:who|what|which|where|when)\b")


def question_doubts(review: Review) -> Iterator[str]:
    if found_nothing(sentences(review.text)[0]):
        yield "The answer says that what was asked was not found."
    if gives_no_number(review):
        yield "The question asks for a number, and the answer gives no new one."
    if _only_quotes(review):
        yield "The question asks for a calculation, and the answer only quotes figures."
    if misfit(review):
        yield "The evidence says this, but does not clearly give it as the answer to the question."
    if _says_nothing_new(review):
        yield "The answer only says again what the question says."
    if _answers_too_few(review):
        yield "There are several questions, and the answer does not give a number for each."
    yield from _other_units(review)
    if review.is_short and (lost := passed_over(review)):
        yield f"The answer may be to only a part of the question: it leaves out {listed(lost)}."


def _says_nothing_new(review: Review) -> bool:
    """A choice, or a yes, needs no new word."""
    question = review.turn.question
    is_open = _OPEN.search(review.asked) and not re.search(r"\bor\b", question)
    new = set(terms(review.text)) - set(terms(question))
    return bool(is_open) and not new and not review.computed


def _answers_too_few(review: Review) -> bool:
    """Each question that asks for a number needs one of its own."""
    wanted = [each for each in questions_in(review.turn.question) if WANTS_A_NUMBER.search(each)]
    new = [each for each in review.numbers if not each.is_given]
    return 0 < len(new) < len(wanted)


def gives_no_number(review: Review) -> bool:
    origins = (each.origin for each in review.numbers if each.origin)
    is_new = any(origin.kind not in ("question", "constant") for origin in origins)
    spelled = any(figure.spelled for figure in read_figures(review.text))
    return bool(WANTS_A_NUMBER.search(review.asked)) and not is_new and not spelled


def needs_working(review: Review) -> bool:
    """There are figures to work from, and the question asks for more than they say."""
    if any(each.is_result for each in review.numbers) or not review.numbers:
        return False
    if _only_quotes(review) or any(_other_units(review)):
        return True
    in_the_head = any(each.doubtful and not each.figure.is_year for each in review.numbers)
    own = [figure for figure in quantities(review) if not figure.is_year]
    asked = review.asked
    if in_the_head:
        return bool(own or WANTS_A_SUM.search(asked) or any(units_asked_for(asked)))
    return bool(own and WANTS_A_NUMBER.search(asked))


def _only_quotes(review: Review) -> bool:
    looked_up = [each for each in review.numbers if each.is_sourced]
    worked_out = any(each.is_result for each in review.numbers)
    if WANTS_A_SHARE.search(review.asked):
        has_share = any(figure.unit in (PERCENT, SHARE) for figure in read_figures(review.text))
        return bool(looked_up) and not (worked_out or has_share)
    return bool(WANTS_A_SUM.search(review.asked)) and len(looked_up) > 1 and not worked_out


def _other_units(review: Review) -> Iterator[str]:
    units = {figure.unit for figure in read_figures(review.text) if figure.unit}
    for wanted in units_asked_for(review.asked):
        given = [unit.name for unit in units if unit.kind and unit.kind == wanted.kind]
        if given and wanted not in units:
            yield f"The question asks for {wanted.name}, and the answer is in {listed(given)}."


def passed_over(review: Review) -> list[str]:
    """The question's words that neither the answer nor a source behind it has, if they are many.

    A model that has found the first of two facts may stop there, with a true sentence.
    """
    question, sources = review.turn.question, review.turn.sources
    if len(review.turn.steps) != 1 or review.computed or not may_be_english(question):
        return []
    said = read_line(review.text).roots
    passages = [read_line(source.with_title).roots for source in sources]
    have = said | max(passages, key=lambda roots: len(roots & said), default=said)
    asked = {word: roots for word in words(review.asked) if (roots := read_line(word).roots)}
    lost = [word for word, roots in asked.items() if not roots & have]
    return lost if len(asked) >= LONG_QUESTION and len(lost) >= len(asked) / 3 else []
