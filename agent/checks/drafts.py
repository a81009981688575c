"""What a draft still lacks."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.checks.check import claims_in
from agent.checks.entailment import load_reader
from agent.checks.fitting_answer import misfit
from agent.checks.passage import read_line
from agent.checks.question_doubts import gives_no_number, needs_working, passed_over
from agent.checks.remarks import found_nothing
from agent.checks.review import SHORT_ANSWER, Review
from agent.checks.tracing import trace
from agent.settings import Settings
from agent.text.languages import may_be_english
from agent.text.names import read_names
from agent.text.questions import is_long
from agent.turn import Turn


@dataclass(frozen=True)
class Shortfalls:
    working: bool  # the question asks for a sum or a conversion, and it only quotes figures
    source: bool  # it has a name or a number that no result has, or is about something else
    amount: bool  # that is an amount, so it may have been worked out in the head
    support: bool  # the checks' model finds a sentence of it in no result
    result: bool  # it has a number from nowhere, and not the one that was calculated
    answer: bool  # it answers only a part of the question, or none
    misfit: str  # its words, where the checks' model does not find them to be the answer


def shortfalls(
    draft: str, turn: Turn, history: Sequence[Turn], settings: Settings | None
) -> Shortfalls:
    traced = trace(draft, turn, history)
    is_read = settings and len(traced.statements) <= SHORT_ANSWER and not traced.evidence.computed
    reader = load_reader(settings) if settings and is_read else None
    claims = list(claims_in(traced, reader)) if reader else []
    review = Review(turn, draft, traced.evidence, traced.numbers, claims, reader)
    untraced = [each.figure for each in traced.numbers if each.doubtful]
    gave_up = found_nothing(draft)
    words = "" if gave_up else misfit(review)
    is_a_guess = _has_unknown_name(review, history) or bool(words and _is_off_the_subject(review))
    return Shortfalls(
        working=not gave_up and needs_working(review),
        source=bool(untraced) or is_a_guess,
        support=any(claim.finding in ("contradicted", "not found") for claim in claims),
        amount=any(not figure.is_year for figure in untraced),
        result=any(not each.origin for each in traced.numbers) and not review.stated,
        answer=gave_up or gives_no_number(review) or bool(passed_over(review)),
        misfit=words,
    )


def _has_unknown_name(review: Review, history: Sequence[Turn]) -> bool:
    """Only in English: a translated name is spelt anew, and German gives nouns capitals."""
    if not may_be_english(review.text):
        return False
    said = [text for each in history for text in (each.question, each.answer)]
    passages = [source.with_title for source in review.evidence.steps]
    known = " ".join([review.turn.question, *said, *passages])
    roots = read_line(known).roots
    return any(not read_line(name.text).roots <= roots for name in read_names(review.text, known))


def _is_off_the_subject(review: Review) -> bool:
    """Neither the draft nor its passages have any of the names in the question.

    The answer to a long one may rest on a second search, which rightly has none of them.
    """
    sources = {quote.source for claim in review.claims for quote in claim.quotes[:1]}
    have = read_line(" ".join([review.text, *(s.with_title for s in sources)])).roots
    names = [read_line(name.text).roots for name in read_names(review.turn.question)]
    return bool(names) and not is_long(review.turn.question) and all(map(have.isdisjoint, names))
