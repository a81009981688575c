"""Signs that a figure holds only for a period, or only for a part, of what was asked about.

The checks' model passes "scored 31 goals" on reading "scored 31 goals in the 1988 season".
"""

import re
from collections.abc import Iterator

from agent.checks.fitting_answer import as_passage
from agent.checks.review import Review
from agent.checks.wording import quoted
from agent.text.numbers import read_figures
from agent.text.questions import asks_for_one_fact
from agent.text.units import unit_at

WHOLE = 2  # the checks' model's log-odds

_PERIODS = {
    "hour": "hourly",
    "day": "daily",
    "week": "weekly",
    "month": "monthly",
    "year": "yearly|annual|annum",
    **dict.fromkeys(["weekend", "season", "quarter", "game", "match", "night"], ""),
}
_PERIOD = "|".join(_PERIODS)
# From the end of a figure, over the few words that say what it counts.
_SCOPE = re.compile(
    rf"(?: [a-z]+){{0,4}}? (?P<words>(?P<rate>an?|per|each|every) (?P<each>{_PERIOD})"
    rf"|(?:in|during|on) (?:the|its|his|her|their|a|one) (?:[\w–-]+ ){{1,2}}"
    rf"(?!year)(?P<one>{_PERIOD}))\b(?! (?:later|earlier|after|before|ago))"
)
_WANTS_A_TOTAL = re.compile(
    r"(?i)\b(?:in (?:total|all)|so far|to date|ever)\b"
    r"|^how m\w+ .*\b(?:has|have|had) \w+ (?!.*\bhave\b)"
)
_HOW_BIG = re.compile(
    r"(?i)how (?P<size>high|tall|long|deep|wide) (?P<be>is|was|are|were) (?P<it>[^,]+?)\?*"
)


def scope_doubts(review: Review) -> Iterator[str]:
    if review.is_short and not review.computed and asks_for_one_fact(review.turn.question):
        yield from _for_a_period(review)
        yield from _of_a_part(review)


def _for_a_period(review: Review) -> Iterator[str]:
    for number in (each for each in review.numbers if each.is_sourced and not each.figure.is_year):
        text = number.origin.quote.text if number.origin and number.origin.quote else ""
        same = (figure for figure in read_figures(text) if figure.value == number.figure.value)
        ends = (unit_at(text, figure.end)[1] for figure in same)  # "90 miles per hour" is whole
        for scope in filter(None, (_SCOPE.match(text, end) for end in ends)):
            period = scope["each"] or scope["one"]
            names = [period, _PERIODS[period], *re.findall(r"\d+", scope["words"])]
            named = re.compile("|".join(filter(None, names)), re.IGNORECASE)
            is_no_total = scope["rate"] and _WANTS_A_TOTAL.search(review.asked)
            if not named.search(review.asked) and (is_no_total or not named.search(review.text)):
                yield f"The source gives {number.figure.text} only as {quoted(scope['words'])}."


def _of_a_part(review: Review) -> Iterator[str]:
    """Asked how high a mountain is, a model gives its north face, in a true sentence."""
    asked = _HOW_BIG.fullmatch(review.asked)
    quotes = [quote for claim in review.claims for quote in claim.quotes[:2]]
    sizes = [each.figure for each in review.numbers if each.is_sourced and each.figure.unit]
    if not (asked and quotes and sizes and review.reader and (unit := sizes[0].unit)):
        return
    plainly = f"{asked['it']} {asked['be']} {sizes[0].text} {unit.name} {asked['size']}."
    if review.reader.compare(as_passage(quotes), plainly).follows < WHOLE:
        yield f"The evidence may give {sizes[0].text} for only a part of {asked['it']}."
