"""The exact half of the checks: numbers, links, citation numbers and claimed actions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from agent.checks import wording
from agent.checks.actions import claimed_action, not_done
from agent.checks.evidence import Evidence, gather
from agent.checks.links import allow_known
from agent.checks.numbers import trace_numbers
from agent.checks.prose import Answer, read_answer
from agent.checks.remarks import is_remark
from agent.checks.statements import Statement, statements
from agent.checks.traced import Traced
from agent.report import Citation, Flag, FlagKind, Link
from agent.text.spans import Span
from agent.turn import Turn

_ASKS_THE_DATE = re.compile(r"(?i)\b(?:today|date|(?:day|month|year) is it|current year)\b")


@dataclass(frozen=True)
class Trace:
    turn: Turn
    answer: Answer
    evidence: Evidence
    statements: Sequence[Statement]
    numbers: Sequence[Traced]
    links: Sequence[Link]
    flags: Sequence[Flag]
    states: bool  # it is more than a greeting, a question or "I found nothing"
    from_memory: bool  # no tool ran, and no earlier evidence is in its numbers or citations

    @property
    def has_evidence(self) -> bool:
        return bool(self.evidence.steps)

    @property
    def citations(self) -> list[Citation]:
        attached = self.turn.ended.attached if self.turn.ended else ()
        return [replace(c, attached=c.start in attached) for c in self.answer.citations]

    def matters(self, number: Traced) -> bool:
        """A refusal that repeats the question's numbers has had nothing traced."""
        return number.doubtful or not is_remark(number.sentence.prose)


def trace(text: str, turn: Turn, history: Sequence[Turn]) -> Trace:
    evidence = gather(text, turn, history)
    texts = [turn.question, *(source.with_title for source in evidence.steps)]
    answer = read_answer(text, evidence.passages, {source.title for source in evidence.steps})
    said = list(statements(answer, turn.question, " ".join(texts)))
    numbers = trace_numbers(answer, said, turn.question, evidence.facts)
    links = allow_known(answer.links, evidence.urls, texts)

    doubtful = [each for each in numbers if each.doubtful]
    states = bool(doubtful) or any(not is_remark(each.text) for each in said)
    cites = any(n in evidence.passages for each in answer.citations for n in each.numbers)
    # After a tool has failed, a number from nowhere is a fault and not a memory.
    had_tools = any(step.ok for step in turn.steps) or bool(turn.steps and doubtful)
    from_memory = states and not (had_tools or cites or _is_backed(numbers, turn.question))
    if from_memory:  # a wrong sum is wrong wherever it is from
        numbers = doubtful = [each for each in doubtful if each.contradiction]

    flags = [
        *(_flag(link, "link", wording.UNKNOWN_LINK) for link in links if not link.allowed),
        *(_flag(each.number, "number", wording.doubt(each)) for each in doubtful),
        *_unknown_sources(answer, evidence),
        *_things_not_done(said, turn, history),
    ]
    return Trace(turn, answer, evidence, said, numbers, links, flags, states, from_memory)


def _flag(span: Span, kind: FlagKind, reason: str) -> Flag:
    return Flag(span.start, span.end, span.text, kind, reason)


def _unknown_sources(answer: Answer, evidence: Evidence) -> Iterator[Flag]:
    for citation in answer.citations:
        if unknown := [n for n in citation.numbers if n not in evidence.passages]:
            yield _flag(citation, "citation", wording.no_such_source(unknown))


def _things_not_done(
    said: Sequence[Statement], turn: Turn, history: Sequence[Turn]
) -> Iterator[Flag]:
    for statement in said:
        action = claimed_action(statement.sentence.words)
        if action and (why := not_done(action, turn, history)):
            yield _flag(statement.sentence, "claim", why)


def _is_backed(numbers: Sequence[Traced], question: str) -> bool:
    """Whether the numbers rest on evidence at all. Repeating the question does not count."""
    kinds = {"source", "calculation", "tool"}
    if any(each.doubtful for each in numbers):  # then a short match may be mere chance
        numbers = [each for each in numbers if not each.figure.is_short]
    else:
        kinds |= {"arithmetic", "date"} if _ASKS_THE_DATE.search(question) else {"arithmetic"}
    origins = (below for each in numbers if each.origin for below in each.origin.walk())
    return any(origin.kind in kinds for origin in origins)
