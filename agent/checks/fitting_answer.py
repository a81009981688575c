"""Does the evidence give this as the answer to the question?

A sentence can be true and still not answer: asked when a team first won, a model says when it first
played. So the checks' model reads the question itself, followed by the answer's own words, and the
finder answers the question from the same passages without seeing the answer.
"""

import re
from collections.abc import Sequence

from agent.checks.entailment import Reader
from agent.checks.review import Review
from agent.models.finder import Find
from agent.report import Quote
from agent.text.languages import language_of
from agent.text.numbers import read_figures
from agent.text.questions import asks_for_one_fact, is_long
from agent.text.units import unit_at
from agent.text.words import terms

# The checks' model's log-odds, and the finder's.
FITS, FITS_WELL = 0.5, 3
FOUND = 0
MAX_QUOTES = 3

_DENIAL = re.compile(r"(?i)\b(?:not|no(?= [a-z]))\b|n't\b")
_NAMES_SOMETHING = re.compile(r"(?i)who|which|what (?!is|are|was|were|do|did|happen)")
_WHEN = re.compile(r"(?i)when|(?:in )?(?:what|which) year")
_RANKS = (
    r"most|least|first|last|best|worst|(?!\w*(?:(?<![eo])west|forest|interest|test|quest|harvest|suggest)\b)"
    r"[a-z]{3,}est"
)
_ASKS_FOR_A_RANK = re.compile(rf"\b(?<!at )(?!last\Z)(?:{_RANKS})\b(?! name)")
_GIVES_A_RANK = re.compile(
    rf"(?i)\b(?:{_RANKS}|top|only|main|major|record|debut|final)\b|\b(?:prima|lead|origin)"
)


def misfit(review: Review) -> str:
    """The words that a short answer adds to the question, if they do not seem to answer it."""
    question, reader = review.turn.question.strip().rstrip("?"), review.reader
    if not (reader and review.claims and review.is_short and asks_for_one_fact(question)):
        return ""
    quotes = [quote for claim in review.claims for quote in claim.quotes]
    worked_out = review.computed or any(n.is_result or n.restates for n in review.numbers)
    is_data = any(quote.source.kind == "tool" or "|" in quote.text for quote in quotes)
    if worked_out or is_data or language_of(as_passage(quotes)) != "en":
        return ""
    added = [_added(claim.statement.text, question) for claim in review.claims]
    is_second_hop = len(review.turn.steps) > 1 and is_long(question)
    for claim, words in zip(review.claims, added, strict=True):
        # Who did not play a part is no answer to who did.
        evades = _NAMES_SOMETHING.match(question) and _DENIAL.search(words)
        may_fit = words and claim.quotes and (not evades or _DENIAL.search(question))
        quotes = list(claim.quotes[:MAX_QUOTES])
        if len(review.turn.steps) == 1 and not is_long(question):
            # Or a stray sentence on another subject supplies the word that this one lacks.
            quotes = [quote for quote in quotes if quote.source.title == quotes[0].source.title]
        if may_fit and _fits(question, words, quotes, reader, is_second_hop):
            return ""
    return added[0]


def as_passage(quotes: Sequence[Quote]) -> str:
    return " ".join(f"{quote.source.title}: {quote.text}" for quote in quotes)


def _fits(
    question: str, words: str, quotes: Sequence[Quote], reader: Reader, is_second_hop: bool
) -> bool:
    """Each model is taken in by near misses of its own, so both must agree."""

    def follows(answer: str) -> float:
        return reader.compare(as_passage(quotes), f"{question}? {answer}.").follows

    def agrees(find: Find) -> bool:
        found = _content(find.words) - _content(question)
        return 0 < len(found) <= 2 * len(found & _content(words))

    if _ASKS_FOR_A_RANK.search(question) and not _GIVES_A_RANK.search(as_passage(quotes)):
        return False  # both take "widely spoken" for "most spoken"
    if not (finder := reader.finder):
        return follows(words) >= FITS
    sources = dict.fromkeys(quote.source for quote in quotes)
    finds = [find for source in sources for find in finder.find(question, source)]
    best, least = max(filter(agrees, finds), key=lambda find: find.odds, default=None), FITS
    if not best or best.odds < FOUND:
        # It seldom believes in an answer that takes two sentences, but it still points to it.
        best, least = finder.best_in(question, as_passage(quotes)), FITS_WELL
    if not agrees(best) or follows(words) < least:
        return False
    # A whole true sentence about another thing would carry the question along with it.
    return is_second_hop or follows(best.words) >= FITS


def _content(text: str) -> set[str]:
    """With "four miles" and "4 mi" as one thing."""
    figures = read_figures(text)
    spelt = {t for f in figures for t in terms(text[f.start : unit_at(text, f.end)[1]])}
    return (set(terms(text)) - spelt) | {str(figure.value.normalize()) for figure in figures}


def _added(sentence: str, question: str) -> str:
    words, asked = sentence.rstrip(".").split(), set(terms(question))
    new = [index for index, word in enumerate(words) if set(terms(word)) - asked]
    if _WHEN.match(question):  # the date alone, or the true words around it would carry it
        new = [index for index in new if re.search(r"\d", words[index])] or new
    return " ".join(words[new[0] : new[-1] + 1]) if new else ""
