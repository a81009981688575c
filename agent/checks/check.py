"""The checks from start to finish: read the answer, gather the evidence, compare the two.

Numbers, links and citation numbers are traced exactly, at once. What the sentences mean is read
by a small model. Only an answer that passes both, and raises no doubt, is "checked".
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace

from agent.checks import wording
from agent.checks.actions import claimed_action
from agent.checks.attaching import Cited, attach, missing
from agent.checks.claims import Judge, Judged
from agent.checks.computed_claims import computed_claim
from agent.checks.doubts import doubts
from agent.checks.entailment import Reader, fetch_reader, load_reader
from agent.checks.premises import premises
from agent.checks.remarks import found_nothing, is_remark
from agent.checks.review import Review
from agent.checks.statements import Statement, clauses
from agent.checks.traced import Traced
from agent.checks.tracing import Trace, trace
from agent.events import Checked, Progress
from agent.report import Claim, Flag, Quote, Report, Verdict
from agent.settings import Settings, load_settings
from agent.turn import Turn

# One answer at a time. Taking turns pair by pair would make all of a class's verdicts late.
_reading = threading.Lock()


def record_check(
    turn: Turn, history: Sequence[Turn], settings: Settings
) -> Iterator[Progress | Checked]:
    """Check a finished turn's answer, unless that has been done, and add the report to it."""
    if not turn.answer or turn.report:
        return
    traced, reader = trace(turn.answer, turn, history), None
    if traced.has_evidence:  # small talk is no reason to fetch a model
        yield from fetch_reader(settings)
        yield Progress(text="Checking the answer")
        reader = load_reader(settings)
    with _reading if reader else nullcontext():
        report = report_on(traced, reader)
    turn.events.append(checked := Checked(report=report))
    yield checked


def check_turn(turn: Turn, history: Sequence[Turn]) -> Report:
    """The report on a finished turn's answer: the recorded one, or else a new one."""
    copy = Turn(list(turn.events))
    list(record_check(copy, history, load_settings()))
    return copy.report or Report()


def trace_turn(turn: Turn, history: Sequence[Turn]) -> Report:
    """What can be said at once, without the model. It never earns a tick."""
    return report_on(trace(turn.answer, turn, history), None)


def objection_to(answer: str, turn: Turn, history: Sequence[Turn]) -> str | None:
    """What to tell the model about a draft. Only exact findings are sure enough to ask it."""
    traced = trace(answer, turn, history)
    if traced.from_memory and not any(flag.kind == "claim" for flag in traced.flags):
        return None
    return wording.objection(traced.flags, sorted(traced.evidence.passages))


def report_on(traced: Trace, reader: Reader | None) -> Report:
    claims = list(claims_in(traced, reader)) if reader else []
    from_memory = traced.from_memory and not any(c.finding == "supported" for c in claims)
    if from_memory:  # one label says it all
        claims = []
    flags = [*traced.flags, *(flag for claim in claims for flag in _flags(claim, traced.flags))]
    review = Review(
        traced.turn, traced.answer.text, traced.evidence, traced.numbers, claims, reader
    )
    reasons = doubts(review) if claims and not flags else []
    verdict: Verdict = "checked" if claims else "unchecked"
    if flags or reasons:
        verdict = "flagged" if flags else "unsure"

    cited = attach(traced.answer, claims)
    claimed = {claim.statement.sentence.start for claim in claims}
    numbers = [n for n in traced.numbers if n.sentence.start in claimed or traced.matters(n)]
    steps = traced.evidence.steps
    report = Report(
        answer=cited.text,
        verdict=verdict,
        doubts=tuple(reasons),
        readings=wording.readings(review.stated),
        flags=tuple(sorted(map(cited.moved, flags), key=lambda flag: (flag.start, -flag.end))),
        claims=tuple(cited.moved(_claim(claim)) for claim in claims),
        numbers=tuple(cited.moved(each.number) for each in numbers),
        citations=tuple(
            sorted([*map(cited.moved, traced.citations), *cited.added], key=lambda c: c.start)
        ),
        links=tuple(map(cited.moved, traced.links)),
        cited=_cited(traced, cited, claims),
        from_memory=from_memory,
        edited=any(origin.edited for origin in review.origins)
        or any(steps[q.source].edited for c in claims for q in c.quotes if q.source in steps)
        or any(s.edited and s.call.id == c.call_id for s in traced.turn.steps for c in claims),
    )
    return replace(report, summary=wording.summary(report, unread=not reader and traced.states))


def claims_in(traced: Trace, reader: Reader) -> Iterator[Judged]:
    judge = Judge(reader, traced.evidence, traced.turn.question)
    for statement in traced.statements:
        numbers = [each for each in traced.numbers if each.sentence is statement.sentence]
        if judged := _judged(judge, statement, numbers):
            yield judged


def _judged(judge: Judge, statement: Statement, numbers: Sequence[Traced]) -> Judged | None:
    sentence, text = statement.sentence, statement.text
    if text.endswith(("?", "？")) or not text:
        return None
    if found_nothing(text) and is_remark(text) and len(clauses(text)) == 1:
        return None  # it names what was asked, and claims nothing
    if sentence.is_heading:  # a title claims nothing, but a headline does
        return judge.denial(statement) if len(text.split()) > 3 else None
    if claimed_action(text) and len(clauses(text)) == 1 and " that " not in text and not numbers:
        return None  # the trace has settled it
    if doubtful := [each for each in numbers if each.doubtful]:
        denied = any(each.contradiction for each in doubtful)
        return Judged(statement, "contradicted" if denied else "not found")
    if judged := computed_claim(judge, statement, numbers):
        return judged
    if sentence.cell_of and len(numbers) == 1 and numbers[0].is_in_its_cell:
        origin = numbers[0].origin
        if (
            origin
            and origin.quote
            and origin.quote.source.n in (sentence.cites or [origin.quote.source.n])
        ):
            return Judged(statement, "supported", (origin.quote,))
    if judge.evidence.computed and numbers and all(each.is_given for each in numbers):
        judged = judge.claim(statement, numbers)  # it may only be setting out the working
        return judged if judged and judged.finding in ("supported", "contradicted") else None
    return judge.claim(statement, numbers)


def _flags(claim: Judged, exact: Sequence[Flag]) -> Iterator[Flag]:
    sentence = claim.statement.sentence
    span = sentence.start, sentence.end, sentence.text
    if claim.miscited:
        yield Flag(*span, "citation", wording.miscited(claim.miscited, missing(claim)))
    elif claim.finding in ("contradicted", "not found") and not any(
        flag.kind == "number" and sentence.start <= flag.start < sentence.end for flag in exact
    ):
        yield Flag(*span, "claim", wording.unsupported(claim.finding, claim.quotes, sentence.cites))


def _claim(judged: Judged) -> Claim:
    sentence = judged.statement.sentence
    return Claim(
        *(sentence.start, sentence.end, sentence.text),
        finding=judged.finding,
        context=judged.statement.before,
        quotes=judged.quotes,
        attached=tuple(missing(judged)),
        call_id=judged.call_id,
    )


def _cited(traced: Trace, cited: Cited, claims: Sequence[Judged]) -> tuple[Quote, ...]:
    """One quote for each cited source: the first that supports a claim, or else the closest."""
    passages = traced.evidence.passages
    numbers = {n for citation in [*traced.citations, *cited.added] for n in citation.numbers}
    quotes = [
        q for claim in sorted(claims, key=lambda c: c.finding != "supported") for q in claim.quotes
    ]
    quotes += [each.origin.quote for each in traced.numbers if each.origin and each.origin.quote]

    def closest(n: int) -> Quote:
        citing = " ".join(each.text for each in traced.statements if n in each.sentence.cites)
        premise = next(premises(citing, passages[n]), None)
        return premise.quotes[0] if premise and premise.coverage else Quote(passages[n][0], 0, 0)

    return tuple(
        next((quote for quote in quotes if quote.source.n == n), None) or closest(n)
        for n in sorted(numbers & passages.keys())
    )
