"""Does the evidence give this as the answer to the question?

A sentence can be true and still not answer: asked when a team first won, a model says when it first
played. So the checks' model reads the question itself, followed by the answer's own words.
"""

import re
from collections.abc import Sequence

from agent.checks.review import Review
from agent.report import Quote
from agent.text.languages import language_of
from agent.text.sentences import sentences
from agent.text.words import terms

FITS = 0.5  # log-odds
MAX_CLAIMS = 2
MAX_QUOTES = 3

_DENIAL = re.compile(r"(?i)\bnot\b|n't\b")
_NAMES_SOMETHING = re.compile(r"(?i)who|which|what (?!is|are|was|were|do|did|happen)")
_WHEN = re.compile(r"(?i)when|(?:in )?(?:what|which) year")
_OPEN = re.compile(r"(?i)\b(?:who|what|which|where|when|how (?:many|much))\b")
# A choice is worked out from two facts, and advice is more than a fact.
_NOT_PLAIN = re.compile(r"(?i)\b(?:or|I|my|you)\b")
# It means nothing without the turn before.
_FOLLOW_UP = re.compile(
    r"(?i)\A(?:and|what about|(?:\S+ ){0,3}(?:it|its|he|his|she|her|they|their|that|this))\b"
)


def misfit(review: Review) -> str:
    """The words that a short answer adds to the question, if they do not seem to answer it."""
    question, reader = review.turn.question.strip().rstrip("?"), review.reader
    if not (reader and 0 < len(review.claims) <= MAX_CLAIMS and _is_plain(question)):
        return ""
    quotes = [quote for claim in review.claims for quote in claim.quotes]
    worked_out = review.computed or any(n.is_result or n.restates for n in review.numbers)
    is_data = any(quote.source.kind == "tool" or "|" in quote.text for quote in quotes)
    if worked_out or is_data or language_of(as_passage(quotes)) != "en":
        return ""
    added = [_added(claim.statement.text, question) for claim in review.claims]
    for claim, words in zip(review.claims, added, strict=True):
        # Who did not play a part is no answer to who did.
        evades = _DENIAL.search(words) and _NAMES_SOMETHING.match(question)
        if words and not (evades and not _DENIAL.search(question)):
            passage = as_passage(claim.quotes[:MAX_QUOTES])
            if reader.compare(passage, f"{question}? {words}.").follows >= FITS:
                return ""
    return added[0]


def as_passage(quotes: Sequence[Quote]) -> str:
    return " ".join(f"{quote.source.title}: {quote.text}" for quote in quotes)


def _added(sentence: str, question: str) -> str:
    words, asked = sentence.rstrip(".").split(), set(terms(question))
    new = [index for index, word in enumerate(words) if set(terms(word)) - asked]
    if _WHEN.match(question):  # the date alone, or the true words around it would carry it
        new = [index for index in new if re.search(r"\d", words[index])] or new
    return " ".join(words[new[0] : new[-1] + 1]) if new else ""


def _is_plain(question: str) -> bool:
    is_one = len(sentences(question)) == 1 and language_of(question) in ("en", "")
    stands_alone = not (_NOT_PLAIN.search(question) or _FOLLOW_UP.match(question))
    return is_one and stands_alone and bool(_OPEN.search(question))
