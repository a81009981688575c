"""A passage, read once into sentences with their terms and numbers."""

from dataclasses import dataclass
from functools import lru_cache

from agent.checks.figures import Figure, read_figures
from agent.checks.report import Span
from agent.text import sentence_spans, terms


@dataclass(frozen=True)
class Line(Span):
    terms: frozenset[str]  # without the numbers
    figures: tuple[Figure, ...]


def read_line(text: str, start: int = 0) -> Line:
    figures = tuple(read_figures(text))
    ends = [0, *(figure.end for figure in figures)]
    starts = [*(figure.start for figure in figures), len(text)]
    between = " ".join(text[end:start] for end, start in zip(ends, starts, strict=True))
    return Line(start, start + len(text), text, frozenset(terms(between)), figures)


@lru_cache(maxsize=1024)  # a page draws the same turns again on every click
def read_passage(text: str) -> tuple[Line, ...]:
    return tuple(read_line(text[start:end], start) for start, end in sentence_spans(text))
