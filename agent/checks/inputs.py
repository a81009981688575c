"""Where the inputs of a calculation came from. A result is only as good as they are."""

import re
from collections.abc import Sequence
from dataclasses import replace

from agent.checks.constants import constant_name
from agent.checks.facts import Fact, Use, best_fact, converted
from agent.checks.figures import Figure, read_figures
from agent.checks.report import Origin

# Numbers that are part of the method: squares and cubes, log10, the digits to round to.
_METHOD = re.compile(
    r"(?:\^|\*\*) ?(?:[23](?![\d.])|\(1 ?/ ?[23]\))|(?<=[a-z]{3})\d+ ?\("
    r"|round(?=\((?:[^(),]|\([^()]*\))*(, ?\d\d? ?\)))"
)


def operands(expression: str) -> list[Figure]:
    method = [match.span(match.lastindex or 0) for match in _METHOD.finditer(expression)]
    figures = read_figures(expression)
    return [f for f in figures if not any(start <= f.start < end for start, end in method)]


def trace_inputs(figures: Sequence[Figure], use: Use, facts: Sequence[Fact]) -> list[Fact]:
    """A fact for each input: from the evidence, else a constant, else an assumption."""
    use = replace(use, is_input=True)
    found = [(figure, best_fact(figure, use, facts)) for figure in figures]
    units = {fact.figure.unit for _, fact in found if fact and fact.figure.unit}
    traced: list[Fact] = []
    for figure, fact in found:
        parts = trace_inputs(figure.parts, use, facts) if figure.parts else []
        if parts and not (fact and any(part.origin.kind == "assumption" for part in parts)):
            traced += parts  # 120/4 is two inputs, unless the evidence has the fraction only
            continue
        name = constant_name(figure, f"{use.question} {use.sentence}", units)
        if not name and figure.value == use.sentence.count("+") + 1 and "/" in use.sentence:
            name = "the count of the numbers averaged"
        if name and not (fact and _is_plainly_meant(fact, figure)):
            fact = Fact(figure, Origin("constant", figure.text, name))
        if not fact:
            origin = converted(figure, use, facts)
            fact = Fact(figure, origin or Origin("assumption", figure.text, "the model's own"))
        traced.append(fact)
    return traced


def _is_plainly_meant(fact: Fact, figure: Figure) -> bool:
    """A 60 that happens to be in a source is less likely to be meant than minutes in an hour."""
    exact = fact.figure.value == figure.value and not fact.origin.assumptions
    return exact and (fact.origin.kind != "source" or fact.figure.unit is not None)
