"""Judge a statement that reports what a step computed.

No passage says that 51 buns are left, so the numbers are traced exactly, and the words around them
may add nothing that the question and the step do not have. Any other clause is an ordinary claim.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent.checks.cells import Grid
from agent.checks.claims import MAYBE_FACTUAL, Judge, Judged
from agent.checks.passage import read_line
from agent.checks.results import Computed
from agent.checks.statements import Statement, clauses
from agent.checks.support import SUPPORTED
from agent.checks.traced import Traced
from agent.report import Finding, Origin, Quote
from agent.text.dates import WEEKDAYS
from agent.text.languages import may_be_english
from agent.text.names import read_names
from agent.text.numbers import read_figures

MAX_NEW_WORDS = 5
SURE_DENIAL = 3  # log-odds

_COMPARES = re.compile(
    r"(?i)\b(?:than|most|least|more|less|fewer|best|worst|top|leads?|led|\w{3,}(?<!inter)est)\b"
)
_ASKS_FOR_ONE = re.compile(r"(?i)\bwhich \w+[^s\W] .*\b(?:most|least|best|worst|\w{3,}est)\b")
_ORDER: Sequence[Finding] = ("supported", "unclear", "not found", "contradicted")


def computed_claim(judge: Judge, statement: Statement, numbers: Sequence[Traced]) -> Judged | None:
    """None if the statement rests on no step's result."""
    results = [each for each in numbers if each.is_result]
    named = [each for each in judge.evidence.computed if _names_its_result(statement.text, each)]
    origins = [each.origin for each in results if each.origin] + [c.origin for c in named[-1:]]
    if not origins:
        return None
    call_id = next((origin.call_id for origin in origins if origin.call_id), None)
    step = [each for each in judge.evidence.computed if each.step.call.id == call_id]
    quotes = _quotes(origins, step)
    known = " ".join([judge.evidence.topic, *_words_of(origins, step), *(q.text for q in quotes)])

    findings: list[Finding] = [_ranking(judge, statement, each.grid) for each in step if each.grid]
    stated = [each.fact for each in numbers]
    if results and all(each.restates and each.restates not in stated for each in results):
        # A conversion says what its source says, so the model can tell if it is the right figure.
        converted = judge.against(statement, statement.text, numbers)
        if converted.finding == "supported":
            return _cited(replace(converted, call_id=call_id), judge)
        findings.append("unclear")
    for clause in clauses(statement.text):
        own = [each for each in numbers if each.figure.text in clause]
        new_words = read_line(clause).roots - read_line(known).roots
        if any(each.is_result for each in own) or any(_names_its_result(clause, c) for c in named):
            findings.append(_wording(judge, clause, known, len(new_words)))
            findings.append(_direction(judge, clause, own))
        elif any(each.is_sourced for each in own) or _adds(judge, clause, own, len(new_words)):
            other = judge.against(statement, clause, own)
            findings.append(other.finding)
            quotes = (*other.quotes[:1], *quotes)
    finding: Finding = max(findings, key=_ORDER.index) if findings else "supported"
    return _cited(Judged(statement, finding, tuple(dict.fromkeys(quotes)), call_id), judge)


def _adds(judge: Judge, clause: str, numbers: Sequence[Traced], new_words: int) -> bool:
    return new_words >= 2 and judge.factual(clause, numbers) >= MAYBE_FACTUAL


def _cited(judged: Judged, judge: Judge) -> Judged:
    """A result may cite the sources of its inputs, and no other."""
    cites = [n for n in judged.statement.sentence.cites if n in judge.evidence.passages]
    inputs = [figure for quote in judged.quotes for figure in read_figures(quote.text)]
    used = {quote.source.n for quote in judged.quotes}
    for source in judge.evidence.sources(cites):
        if any(read_line(source.passage).has(figure) for figure in inputs if not figure.is_short):
            used.add(source.n)
    return replace(judged, miscited=() if used.intersection(cites) else tuple(cites))


def _names_its_result(text: str, computed: Computed) -> bool:
    """A result that is no number: a row's label, a weekday, a formula."""
    if computed.grid:
        rows = computed.grid.rows
        if len(rows) == 1:
            return any(
                re.search(r"[^\W\d]", cell) and cell.lower() in text.lower() for cell in rows[0]
            )
        return max(computed.grid.naming(text), default=0) >= 1
    value = computed.value
    return bool(value and not value.number and bare(value.shown) in bare(text))


def bare(formula: str) -> str:
    """So that "3x²" is "3*x**2"."""
    formula = formula.replace("**", "^").replace("²", "^2").replace("³", "^3").replace("−", "-")
    return re.sub(r"[\s*·×${}\\,]", "", formula.lower())


def _quotes(origins: Sequence[Origin], step: Sequence[Computed]) -> tuple[Quote, ...]:
    quotes = [below.quote for origin in origins for below in origin.walk() if below.quote]
    sources = [
        s for each in step if each.grid and each.step.result for s in each.step.result.sources
    ]
    return tuple(dict.fromkeys(quotes or [Quote(s, 0, len(s.passage)) for s in sources]))


def _words_of(origins: Sequence[Origin], step: Sequence[Computed]) -> Iterator[str]:
    for below in (below for origin in origins for below in origin.walk()):
        yield f"{below.label} {below.value}".replace("_", " ")
        if below.quote:
            yield f"{below.quote.source.title} {below.quote.source.passage}"
    for each in step:
        yield each.step.result.text.replace("_", " ") if each.step.result else ""


def _wording(judge: Judge, clause: str, known: str, new_words: int) -> Finding:
    """The right number under the wrong name is a wrong answer."""
    days = {day for day in WEEKDAYS if day in known}
    if days and any(day in clause and day not in days for day in WEEKDAYS):
        return "contradicted"
    if not may_be_english(f"{judge.question} {clause}"):
        return "supported"  # capitals and shared words say little across languages
    roots = read_line(known).roots
    names = (read_line(name.text).roots for name in read_names(clause, judge.known))
    strange = any(name and name.isdisjoint(roots) and len(max(name, key=len)) > 3 for name in names)
    return "unclear" if strange or new_words > MAX_NEW_WORDS else "supported"


def _direction(judge: Judge, clause: str, numbers: Sequence[Traced]) -> Finding:
    """In "K2 is 238 m taller than Everest" the number is right, and the rest is not."""
    origins = [each.origin for each in numbers if each.is_result and each.origin]
    quotes = dict.fromkeys(o.quote for origin in origins for o in origin.walk() if o.quote)
    if len(quotes) < 2 or not re.search(r"\bthan\b", clause):
        return "supported"
    for each in numbers:
        clause = clause.replace(each.with_unit, "")
    passage = " ".join(f"{quote.source.title}: {quote.text}" for quote in quotes)
    denied = judge.reader.compare(passage, re.sub(r"[$€£]| {2,}", " ", clause)).denied
    return "unclear" if denied > SURE_DENIAL else "supported"


def _ranking(judge: Judge, statement: Statement, grid: Grid) -> Finding:
    """Which row is highest is worked out exactly, and the model reads whether that was said."""
    if len(grid.rows) == 1 and (labels := grid.labels(0)):
        # The one row that came back is the answer to "which", so no other can be.
        said = read_line(f"{judge.question} {statement.in_context(statement.text)}").roots
        names = [read_line(label).roots for label in labels]
        return "unclear" if all(name and name.isdisjoint(said) for name in names) else "supported"
    if len(grid.rows) < 2 or not _COMPARES.search(statement.text):
        return "supported"
    named = [row for row, score in enumerate(grid.naming(statement.text)) if score >= 1]
    if len(named) == len(grid.rows) > 2:  # a list of them all picks none out
        return "unclear" if _ASKS_FOR_ONE.search(judge.question) else "supported"
    if not named:
        return "supported"
    odds = judge.reader.compare(grid.ranked(named), statement.in_context(statement.text))
    if odds.denied > SURE_DENIAL:
        return "contradicted"
    return "supported" if odds.follows >= SUPPORTED or odds.denied < -SURE_DENIAL else "unclear"
