"""What kind of answer a question asks for, as far as its wording shows. Mostly for English."""

import re
from collections.abc import Iterator

from agent.text.languages import may_be_english
from agent.text.sentences import questions_in, sentences
from agent.text.units import Unit, unit_at
from agent.text.words import terms

LONG_QUESTION = 7  # words that carry meaning

WANTS_A_NUMBER = re.compile(
    r"(?i)\b(?:how (?:many|much|far|old|tall|high|heavy|deep|wide)|(?:what|which) (?:year|date|age"
    r"|percent\w*|number)|wie ?viel\w*|cuánt[oa]s?|combien|quant[oiae]s?)\b|^when (?:was|did)|多少"
)
WANTS_A_SUM = re.compile(
    r"(?i)\b(?:how many times (?:its|the|as|more|\w+er)|by how (?:many|much)|what (?:fraction|share"
    r"|proportion|percentage)|how (?:many|much) (?:\w+ ){0,2}(?:more|less|fewer|\w{3,}er than|apart"
    r"|between|before|after)|how much \w{3,}er|(?:difference|ratio) (?:in|of) .* between|combined"
    r"|altogether)\b"
)
WANTS_A_SHARE = re.compile(r"(?i)\bwhat (?:fraction|share|proportion|percent(?:age)?)\b")
WANTS_A_FACT = re.compile(
    r"(?i)\b(?:whom?|what|which|where|when|how (?:many|much|long|far|old|tall|high|deep|wide))\b"
)
WANTS_NO_AMOUNT = re.compile(r"(?i)\A(?:who|where|when|(?:in )?(?:what|which) year)\b")
YES_OR_NO = re.compile(r"(?i)(?:is|are|was|were|does|do|did|has|have) (?!I\b)(?P<rest>.+?)\?*")

_WANTS_A_UNIT = re.compile(
    r"(?i)\b(?:in|into|to|how many|en|em|cuánt[oa]s|combien de|wie viele)(?= )"
)
# An essay or advice is more than a look-up.
_NOT_PLAIN = re.compile(
    r"(?i)\A(?:please )?(?:write|explain|describe|summari[sz]e|compare|list|tell|draw|I)\b"
    r"|\b(?:why|my|our|your?self|in detail"
    r"|(?:should|can|could|do|did|will|would|am|are|shall|must|if) (?:I|we|you))\b"
)
_TWO_FACTS = re.compile(r"(?i)\b(?:or|in common|and (?:wh\w+|how))\b")
# It means nothing without the turn before.
_FOLLOW_UP = re.compile(
    r"(?i)\A(?:and|what about|(?:\S+ ){0,3}(?:it|its|he|his|she|her|they|their))\b"
    r"|\b(?:that|this|these|those)(?: \w+)?\W*\Z|\A(?:\w+ ){1,2}(?:that|this)\b"
)


def last_question(message: str) -> str:
    """Not "Give a decimal.", which may follow what is asked."""
    return (questions_in(message) or sentences(message))[-1]


def is_plain(message: str) -> bool:
    """One English sentence that stands alone, and that look-ups could settle."""
    is_one = len(sentences(message)) == 1 and may_be_english(message)
    return is_one and not (_NOT_PLAIN.search(message) or _FOLLOW_UP.search(message))


def asks_for_one_fact(message: str) -> bool:
    is_more = _TWO_FACTS.search(message) or YES_OR_NO.fullmatch(message.strip())
    return is_plain(message) and not is_more and bool(WANTS_A_FACT.search(message))


def is_long(question: str) -> bool:
    """A short one seldom asks for two facts in a row."""
    return len(set(terms(question))) >= LONG_QUESTION


def units_asked_for(question: str) -> Iterator[Unit]:
    for match in _WANTS_A_UNIT.finditer(question):
        unit, _ = unit_at(question, match.end())
        if unit and unit.kind != "date":
            yield unit
