"""Everything that an answer may rest on: questions, passages, results of tools, today's date.

Never the model's own earlier words, the text of an error, or arguments that a tool echoes back.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from agent.checks.facts import Fact, Use, facts_of
from agent.checks.figures import Figure, every_reading, month_figures, read_figures
from agent.checks.inputs import operands, trace_inputs
from agent.checks.passage import read_passage
from agent.checks.report import Origin, OriginKind, Quote
from agent.checks.units import unit_named
from agent.events import Source, ToolFinished
from agent.text import terms
from agent.tools.digits import at_a_glance
from agent.tools.web.addresses import typed_urls
from agent.turn import Step, Turn

_TODAY = re.compile(r"(?i)\btoday(?: is|'s date)[^\n]{0,40}?\d{4}(?:-\d\d-\d\d)?")
_SOURCE_HEADING = re.compile(r"(?m)^\[(\d+)\] .*\n")
_ADDRESS = re.compile(r"https?://\S+")
_REFERS_BACK = frozenset(terms("result answer total earlier previous again last before"))
_SEARCHED = ("web", "wikipedia", "library", "note")


@dataclass
class Evidence:
    facts: list[Fact] = field(default_factory=list)
    passages: dict[int, list[Source]] = field(default_factory=dict)  # by source number
    edited: set[Source] = field(default_factory=set)  # retrieved by a step that a person edited
    urls: set[str] = field(default_factory=set)
    results: list[tuple[Step, str]] = field(default_factory=list)  # what other tools returned

    def sources(self, numbers: Iterable[int]) -> list[Source]:
        return [source for n in numbers for source in self.passages.get(n, [])]


def gather(turn: Turn, history: Sequence[Turn]) -> Evidence:
    evidence = Evidence()
    turns = [turn, *reversed(history)]  # where two facts fit equally, the first is taken
    for each in turns:
        label = "your question" if each is turn else "an earlier question"
        evidence.facts += _facts_in(each.question, Origin("question", "", label))
        evidence.urls.update(typed_urls(each.question))
        for step in each.steps:
            if step.ok:
                _add_sources(evidence, step)
    for today in _TODAY.findall(turn.started.system_prompt):
        for fact in _facts_in(today, Origin("date", "", "today's date")):
            evidence.facts.append(replace(fact, needs_context=True))

    # Results come second, and in order, because each may be an input of the next. A passage
    # counts whenever it was found: looking a number up afterwards is how a model corrects itself.
    for each in reversed(turns):
        about = frozenset(terms(each.question))
        for step in each.steps:
            if step.ok:
                evidence.facts[:0] = [
                    replace(
                        fact,
                        about=fact.about | about | _REFERS_BACK,
                        needs_context=each is not turn,
                    )
                    for fact in _results(evidence, step, Use("", each.question, about))
                ]
    return evidence


def _facts_in(text: str, origin: Origin) -> Iterator[Fact]:
    about = frozenset(terms(text))
    text = _ADDRESS.sub(" ", text)
    for figure in [*read_figures(text), *month_figures(text)]:
        yield from facts_of(figure, Fact(figure, replace(origin, value=figure.text), text, about))


def _add_sources(evidence: Evidence, step: Step) -> None:
    assert step.result
    for source in _as_shown(step.result):
        known = evidence.passages.setdefault(source.n, [])
        if source not in known:
            known.append(source)
            evidence.urls.update(filter(None, [source.url]))
            evidence.facts += _source_facts(source, step)
            if step.edited:
                evidence.edited.add(source)


def _as_shown(result: ToolFinished) -> list[Source]:
    """A result's passages. If a person rewrote the result, they are read back from its text."""
    if not result.edited:
        return list(result.sources)
    sources = {str(source.n): source for source in result.sources}
    _, *parts = _SOURCE_HEADING.split(result.text)
    return [
        sources[n].model_copy(update={"passage": passage.strip()})
        for n, passage in zip(parts[::2], parts[1::2], strict=True)
        if n in sources
    ]


def _source_facts(source: Source, step: Step) -> Iterator[Fact]:
    label = f"[{source.n}] {source.title}"
    origin = Origin("source", "", label, call_id=step.call.id, edited=step.edited)
    title, lowered = frozenset(terms(source.title)), source.passage.lower()
    lines = read_passage(source.passage)
    for line in lines:
        quote = Quote(source, line.start, line.end)
        is_prose = source.kind in _SEARCHED and "|" not in line.text
        for figure in [*line.figures, *month_figures(line.text)]:
            found = replace(origin, value=figure.text, quote=quote)
            fact = Fact(figure, found, line.text, line.terms | title, is_prose, is_prose, lowered)
            yield from facts_of(figure, fact)
    opening = Quote(source, 0, lines[0].end if lines else 0)
    named = f"{source.title}, {source.location or ''}"
    for fact in _facts_in(named, replace(origin, quote=opening)):
        yield replace(fact, needs_context=True)


def _results(evidence: Evidence, step: Step, use: Use) -> list[Fact]:
    """The numbers that a step returned, each with the origins of the step's inputs."""
    result, arguments = step.result, step.call.arguments
    assert result
    text = _SOURCE_HEADING.split(result.text, maxsplit=1)[0] if result.sources else result.text
    kind: OriginKind
    unit = None
    if step.call.tool == "calculate":
        kind, label = "calculation", str(arguments.get("expression", ""))
        given = operands(label)
        text = text.rpartition(" = ")[2]
    elif step.call.tool == "unit_converter":
        start = f"{arguments.get('value', '')} {arguments.get('from_unit', '')}"
        kind, label = "conversion", f"{start} to {arguments.get('to_unit', '')}"
        from_unit = unit_named(str(arguments.get("from_unit", "")))
        given = [replace(f, unit=from_unit) for f in operands(str(arguments.get("value", "")))]
        unit = unit_named(str(arguments.get("to_unit", "")))
    else:
        kind, label = "tool", step.call.tool
        numeric = [value for value in arguments.values() if type(value) in (int, float)]
        given = read_figures("; ".join(map(str, numeric)))
        evidence.results.append((step, text))

    inputs = trace_inputs(given, replace(use, sentence=label), evidence.facts)
    if kind == "tool":  # a small argument, as in `days=3`, is a choice and not a claim
        chosen = ("assumption", "constant")
        inputs = [f for f in inputs if not (f.origin.kind in chosen and f.figure.is_short)]
    origins = [_typed(fact.origin) if step.started.edited else fact.origin for fact in inputs]
    if kind == "conversion":  # an exchange rate
        origins += [_whole_passage(source, step) for source in result.sources]
    origin = Origin(kind, "", label, tuple(origins), call_id=step.call.id, edited=step.edited)

    echoes = read_figures(json.dumps(arguments, ensure_ascii=False))
    echoed = {reading.value for figure in echoes for reading in every_reading(figure)}
    facts = [
        fact
        for fact in _facts_in(text, origin)
        if fact.figure.value not in echoed or (result.edited and kind == "calculation")
    ]
    if kind != "tool":  # "exactly 7/12" gives no 7
        facts = [fact for fact in facts if fact.figure.text == fact.origin.value]
    if result.value and not result.edited and re.fullmatch(r"-?\d+(\.\d+)?", result.value):
        value = Decimal(result.value)
        figure = Figure(0, 0, result.value, value, unit=unit)
        # Millions went in without their zeros, so millions come out.
        scales = {f.figure.scale for f in inputs if f.figure.value not in {g.value for g in given}}
        for scale in sorted(scales - {Decimal(1)}):
            figure = figure.also(value * scale, scale, unit)
        facts[:0] = facts_of(figure, Fact(figure, replace(origin, value=at_a_glance(value))))
    return facts


def _typed(origin: Origin) -> Origin:
    """In arguments that a person edited, a new number is theirs and not the model's."""
    if origin.kind != "assumption":
        return origin
    return Origin("question", origin.value, "typed into this step", edited=True)


def _whole_passage(source: Source, step: Step) -> Origin:
    quote = Quote(source, 0, len(source.passage))
    return Origin("source", "rate", f"[{source.n}] {source.title}", (), quote, step.call.id)
