"""Signs that a calculation is not the one that the question asked for."""

import re
from collections.abc import Iterator

from agent.checks.cells import Grid, Place
from agent.checks.passage import read_line
from agent.checks.query_doubts import query_doubts
from agent.checks.results import Computed
from agent.checks.review import Review
from agent.checks.wording import listed
from agent.events import ModelReplied
from agent.text.figure import Figure
from agent.text.numbers import every_reading, read_figures
from agent.text.units import PERCENT, unit_at, units_in

_PER = re.compile(r" ?/| (?:per|an?|each|every)(?= )")
_NO_QUANTITY = re.compile(r"(?i)one|once|pair|couple|double|(?:\w+-)?(?:first|second|\w+th|third)")


def working_doubts(review: Review) -> Iterator[str]:
    if review.computed and (last := review.computed[-1]).value and last.facts:
        # An equation's roots, or the separate sums of a worksheet, may each be what was asked for.
        ends = [each for each in review.end_results if each.step is last.step]
        if not any(each in review.behind for each in ends[-2:]):
            yield f"The last calculation gave {last.value.shown}, which the answer does not use."
    if not review.stated:
        return
    yield from _swapped_results(review)
    kinds = {origin.kind for origin in review.origins}
    if review.turn.sources and kinds == {"calculation", "constant"}:
        yield "The calculation uses no number from the question or the sources."
    writer = review.turn.last(ModelReplied)
    unused = [figure.text for figure in quantities(review) if not _is_used(figure, review)]
    if unused and not (writer and writer.confirmed):  # a problem may give more than it needs
        yield f"The question gives {listed(unused)}, which the calculation does not use."
    yield from _rates_taken_once(review)
    yield from _mixed_units(review)
    queries = [each for each in review.behind if each.grid]
    yield from query_doubts(review.turn.question, review.text, queries, review.evidence.described)


def _swapped_results(review: Review) -> Iterator[str]:
    """Of `ann = 12` and `bob = 30`, "Ann has 30" states the wrong one."""
    named = [each for each in review.end_results if each.value and each.value.name]
    rows = [[each.value.name.replace("_", " "), each.value.shown] for each in named if each.value]
    grid = Grid(["", ""], rows)
    for number in review.numbers:
        for row in (row for row, each in enumerate(named) if each.origin is number.origin):
            span = number.figure.start, number.figure.end
            meant = Place(grid, row, 1).misfit(number.sentence.prose, *span, [])
            if meant and meant.text != rows[row][1] and named[meant.row].step is named[row].step:
                name = rows[meant.row][0]
                yield f"The worksheet has {meant.text} for “{name}”, not {number.figure.text}."


def _mixed_units(review: Review) -> Iterator[str]:
    """Square miles from one source and square kilometres from another, as bare numbers."""
    for each in review.behind:
        inputs = each.origin.inputs
        if any(figure.unit for figure in each.given) or any(i.kind != "source" for i in inputs):
            continue
        units = {
            figure.unit
            for origin in inputs
            for figure in read_figures(origin.quote.text if origin.quote else "")
            if figure.unit and figure.unit.kind and figure.text == origin.value
        }
        if len(units) > len({unit.kind for unit in units}):
            names = listed(sorted(unit.name for unit in units))
            yield f"The calculation mixes figures in {names}, and converts none of them."


def _rates_taken_once(review: Review) -> Iterator[str]:
    """As when "$200 a month" goes into a formula as a single sum of 200."""
    question = review.turn.question
    for figure in read_figures(question):
        per = _PER.match(question, unit_at(question, figure.end)[1])
        period, end = unit_at(question, per.end()) if per else (None, 0)
        if not period or period.kind != "time" or figure.unit == PERCENT:
            continue
        for each in review.behind:
            call = re.fullmatch(r"[a-z_]+\((.*)\)", each.value.expression) if each.value else None
            if call and any(_is_only(text, figure, each) for text in call[1].split(", ")):
                rate = question[figure.start : end]
                yield f"The question gives {rate}, and the calculation takes it as a single sum."


def _is_only(argument: str, figure: Figure, computed: Computed) -> bool:
    """Whether a formula over time has the bare amount as that argument."""
    named = {each.value.name: each.value.shown for each in computed.uses if each.value}
    text = named.get(argument, argument)
    over_time = any(unit.kind == "time" for unit in units_in(computed.origin.label))
    bare_amount = not any(unit.kind == "time" for unit in units_in(text))
    return (
        over_time and bare_amount and [f.value for f in read_figures(text, "en")] == [figure.value]
    )


def quantities(review: Review) -> Iterator[Figure]:
    """Those of the question, without the ones that only say what to look up."""
    question = review.turn.question
    quotes = [origin.quote for origin in review.origins if origin.quote and origin.kind == "source"]
    looked_up = read_line(" ".join(f"{q.source.title} {q.source.passage}" for q in quotes))
    for figure in read_figures(question):
        in_a_name = re.search(r"[A-Za-z]-?\Z", question[: figure.start])
        about_the_answer = re.match(r" (?:decimal|significant|d\.?p\b)", question[figure.end :])
        is_quantity = not (in_a_name or about_the_answer or _NO_QUANTITY.fullmatch(figure.text))
        if (
            is_quantity
            and figure.value != 1
            and not (quotes and (figure.is_year or looked_up.has(figure)))
        ):
            yield figure


def _is_used(figure: Figure, review: Review) -> bool:
    values = {reading.value.copy_abs() for reading in every_reading(figure)}
    values |= {1 / figure.value} if figure.spelled and figure.value else set()  # half, as "/ 2"
    for each in review.behind:
        typed = [*each.given, *read_figures(each.origin.label, "en")]
        if any(r.value.copy_abs() in values for one in typed for r in every_reading(one)):
            return True
        if each.grid and len(each.grid.rows) in values:  # "the top three"
            return True
        if any(o.kind == "question" and o.value == figure.text for o in each.origin.walk()):
            return True
    # "Three friends" or "the two rivers" is as often a description as an amount.
    return figure.spelled and any(
        len(each.given) + len(each.uses) in values for each in review.behind
    )
