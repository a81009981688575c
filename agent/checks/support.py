"""Does a passage say what a claim says? Judged by shared words and numbers, with no model."""

from dataclasses import dataclass

from agent.checks.figures import Figure, every_reading
from agent.checks.passage import Line, read_line, read_passage
from agent.checks.rounding import rounds
from agent.checks.units import agree


@dataclass(frozen=True)
class Support:
    supported: bool
    score: float  # from 0 to 1
    sentence: str  # the passage's closest sentence
    start: int  # its offsets in the passage
    end: int


def has_figure(line: Line, figure: Figure) -> bool:
    return any(
        rounds(stated, known.value) and agree(stated.unit, known.unit)
        for each in line.figures
        for known in every_reading(each)
        for stated in figure.readings
    )


def support(claim: str, passage: str, title: str = "") -> Support:
    said, lines = read_line(claim), read_passage(passage)
    if not lines:
        return Support(False, 0, "", 0, 0)
    best = max(
        lines,
        key=lambda line: (
            len(said.terms & line.terms) + sum(has_figure(line, f) for f in said.figures)
        ),
    )
    known = frozenset().union(*(line.terms for line in lines), read_line(title).terms)
    found = [any(has_figure(line, f) for line in lines) for f in said.figures if not f.spelled]
    score = (len(said.terms & known) + sum(found)) / max(1, len(said.terms) + len(found))
    return Support(score >= 0.6 and all(found), score, best.text, best.start, best.end)
