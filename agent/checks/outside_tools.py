"""Doubts about the results of tools that are not ours: an MCP server's, or an audited agent's.

We do not know what such a tool does. It may only hand back what the model gave it, or work on
numbers that the model made up, and neither makes anything true.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from agent.checks.claims import Judged
from agent.checks.entailment import Reader
from agent.checks.evidence import Evidence
from agent.checks.facts import Fact, Use
from agent.checks.inputs import operands, trace_inputs
from agent.checks.passage import read_line, read_passage
from agent.checks.support import SUPPORTED
from agent.checks.traced import Traced
from agent.checks.wording import listed
from agent.text.figure import Figure
from agent.text.names import read_names
from agent.text.words import terms
from agent.tools.outside import MAX_NAME_WORDS, is_working, texts_in
from agent.turn import Step, Turn

MAX_RIVALS = 4
_FIELD = re.compile(r"(?m)^([^:\n]{1,60}): (-?[0-9]{1,20}(?:\.[0-9]{1,20})?)$")


def outside_doubts(
    turn: Turn,
    evidence: Evidence,
    numbers: Sequence[Traced],
    claims: Sequence[Judged],
    reader: Reader | None,
) -> Iterator[str]:
    if not turn.started.imported and not any(s.kind == "tool" for s in evidence.steps):
        return
    tops = [each.origin for each in numbers if each.origin]
    quotes = [quote for claim in claims for quote in claim.quotes]
    quotes += [below.quote for origin in tops for below in origin.walk() if below.quote]
    if any(quote.source.by_a_model for quote in quotes):
        yield "It rests on what seems to be another agent's reply, which is no evidence in itself."
    for claim in claims:
        for quote in claim.quotes[:1]:
            step = evidence.steps.get(quote.source)
            if step and quote.source.kind == "tool" and _repeats(claim, quote.text, step, turn):
                yield f"The result of {step.call.tool} only repeats what the model gave it."
            elif step and quote.source.kind == "tool" and (other := _other_subject(claim, step)):
                yield f"The answer speaks of {other}, which {step.call.tool} was not asked about."
        for number in numbers:
            if reader and number.sentence is claim.statement.sentence:
                yield from _wrong_field(reader, claim, number)

    behind = {below.call_id for origin in tops for below in origin.walk()}
    behind |= {evidence.steps[q.source].call.id for c in claims for q in c.quotes[:1]}
    steps = [step.call.id for step in turn.steps]
    # Code may use what earlier code set up, so all of it counts once any of it does.
    working = {s.call.tool for s in turn.steps if s.call.id in behind and is_working(s.call)}
    misread = _has_unused_number(turn)  # otherwise, a number such as `limit=10` is only a choice
    for index, step in enumerate(turn.steps):
        if step.call.id not in behind and step.call.tool not in working:
            continue
        known = [fact for fact in evidence.facts if fact.origin.call_id not in steps[index:]]
        made_up = [
            figure.text
            for figure in _from_nowhere(step, turn, known)
            if step.call.tool in working or misread or _is_echoed(figure, step, numbers)
        ]
        if made_up:
            given = listed(list(dict.fromkeys(made_up))[:5])
            yield f"The model gave {step.call.tool} {given}, which no source or question gave."


def _repeats(claim: Judged, line: str, step: Step, turn: Turn) -> bool:
    """The line holds a sentence of the model's own, and the claim says no more than that."""
    news = read_line(claim.statement.text).roots - read_line(turn.question).roots
    if is_working(step.call):  # code prints the model's words, which earlier code may have set up
        code = " ".join(text for each in turn.steps for text in texts_in(each.call.arguments))
        return not read_line(line).figures and bool(news) and news <= read_line(code).roots
    return any(
        len(text.split()) >= MAX_NAME_WORDS
        and text.strip(" .").lower() in line.lower()
        and news <= read_line(text).roots
        and text.strip(" .?").lower() not in turn.question.lower()
        for text in texts_in(step.call.arguments)
    )


def _other_subject(claim: Judged, step: Step) -> str | None:
    """Data seldom names its subject: "18 °C" is true of the town that was asked for, no other."""
    said = claim.statement.text
    asked = [t for t in texts_in(step.call.arguments) if len(t.split()) < MAX_NAME_WORDS]
    subjects = [roots for text in asked if (roots := read_line(text).roots)]
    if not subjects or any(roots & read_line(said).roots for roots in subjects):
        return None
    sources = dict.fromkeys(quote.source for quote in claim.quotes)
    held = {root for s in sources for root in read_line(s.title).roots}
    held |= {root for s in sources for line in read_passage(s.passage) for root in line.roots}
    written = " ".join(f"{source.title} {source.passage}" for source in sources)
    names = (name.text for name in read_names(said) if name.text not in written)
    names = (name for name in names if len(name) > 1)  # not the C of "18 °C"
    return next((name for name in names if held.isdisjoint(read_line(name).roots or held)), None)


def _wrong_field(reader: Reader, claim: Judged, number: Traced) -> Iterator[str]:
    """If the claim passes as well with another field's number in it, its passing says little."""
    quote = number.origin and number.origin.quote
    if not quote or quote.source.kind != "tool" or not (own := _FIELD.fullmatch(quote.text)):
        return
    source, said = quote.source, claim.statement.text
    fields = sorted(_FIELD.finditer(source.passage), key=lambda f: abs(f.start() - quote.start))
    stated = {figure.value for figure in read_line(said).figures}
    rivals = [field for field in fields if Decimal(field[2]) not in stated][:MAX_RIVALS]
    if read_line(own[1]).roots & read_line(said).roots or number.figure.text not in said:
        return  # the claim names its field
    for rival in rivals:
        if any(value * Decimal(rival[2]) == Decimal(own[2]) for value in stated - {1}):
            continue  # that is a rate, and this is what it comes to
        premise = f"{source.title}. {own[0]} {rival[0]}"
        swapped = said.replace(number.figure.text, rival[2])
        odds = reader.compare(premise, swapped).follows
        if odds >= max(SUPPORTED, reader.compare(premise, said).follows - 2):
            yield f"It takes “{own[0]}” from the result, where “{rival[0]}” would fit as well."
            return


def _from_nowhere(step: Step, turn: Turn, known: Sequence[Fact]) -> list[Figure]:
    text = "; ".join(texts_in(step.call.arguments))[:4000]
    use = Use(text, turn.question, frozenset(terms(f"{turn.question} {text}")))
    inputs = trace_inputs(operands(text), use, known)
    return [fact.figure for fact in inputs if fact.origin.kind == "assumption"]


def _has_unused_number(turn: Turn) -> bool:
    """Whether the question gives a number that went into no call."""
    given = "; ".join(text for step in turn.steps for text in texts_in(step.call.arguments))
    question = re.sub(r"[A-Za-z]+-?[0-9]\w*", "", turn.question)  # "TP760" is a name
    asked = (figure for figure in read_line(question).figures if not figure.spelled)
    return not all(map(read_line(given[:20_000]).has, asked))


def _is_echoed(figure: Figure, step: Step, numbers: Sequence[Traced]) -> bool:
    """The answer takes from this step's result a number that the model put into it."""
    origins = [each.origin for each in numbers if each.figure.value == figure.value]
    return any(origin and origin.call_id == step.call.id for origin in origins)
