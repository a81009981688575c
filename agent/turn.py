"""A turn: a list of events, and what can be read from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from agent.events import (
    Call,
    Checked,
    Event,
    FilesDescribed,
    ModelReplied,
    ProtocolSwitched,
    ReplyRejected,
    Status,
    ToolFinished,
    ToolStarted,
    TurnEnded,
    TurnStarted,
)
from agent.report import Report
from agent.results import Source

E = TypeVar("E")


@dataclass(frozen=True)
class Step:
    """One tool call, with its result once it has one."""

    started: ToolStarted
    result: ToolFinished | None
    thought: str
    reason: str = ""  # why Workings made the call, if the model did not

    @property
    def call(self) -> Call:
        return self.started.call

    @property
    def ok(self) -> bool:
        return self.result is not None and self.result.outcome == "ok"

    @property
    def edited(self) -> bool:
        return self.started.edited or (self.result is not None and self.result.edited)


@dataclass
class Turn:
    """Any prefix of a turn's events is a turn too: that is how replay and what-if work."""

    events: list[Event]

    def all(self, kind: type[E]) -> list[E]:
        return [event for event in self.events if isinstance(event, kind)]

    def last(self, kind: type[E]) -> E | None:
        return next((event for event in reversed(self.events) if isinstance(event, kind)), None)

    @property
    def started(self) -> TurnStarted:
        first = self.events[0]
        assert isinstance(first, TurnStarted)
        return first

    @property
    def ended(self) -> TurnEnded | None:
        return next((event for event in self.events[-2:] if isinstance(event, TurnEnded)), None)

    @property
    def report(self) -> Report | None:
        """None until the answer has been checked."""
        last = self.events[-1]
        return last.report if isinstance(last, Checked) else None

    @property
    def files_described(self) -> str:
        described = self.last(FilesDescribed)
        return described.text if described else ""

    @property
    def id(self) -> str:
        return self.started.id

    @property
    def question(self) -> str:
        return self.started.question

    @property
    def answer(self) -> str:
        if self.report:
            return self.report.answer
        return self.ended.answer if self.ended else ""

    @property
    def status(self) -> Status | None:
        """None while the turn is running."""
        return self.ended.status if self.ended else None

    @property
    def model(self) -> str:
        """The model that replied. On a first run, the built-in one is settled after the start."""
        return (self.last(ModelReplied) or self.started).model

    @property
    def protocol(self) -> str:
        switch = self.last(ProtocolSwitched)
        return switch.to if switch else self.started.protocol

    @property
    def steps(self) -> list[Step]:
        results = {result.call_id: result for result in self.all(ToolFinished)}
        why = {c.id: (r.thought, r.reason) for r in self.all(ModelReplied) for c in r.calls}
        return [
            Step(started, results.get(started.call.id), *why.get(started.call.id, ("", "")))
            for started in self.all(ToolStarted)
        ]

    @property
    def edited(self) -> bool:
        return any(step.edited for step in self.steps)

    @property
    def was_sifted(self) -> bool:
        """Whether a result was so long that the model read it in parts."""
        return any(reply.aside for reply in self.all(ModelReplied))

    @property
    def open_calls(self) -> list[Call]:
        """Calls that have no result yet, with the arguments they were started with, if so."""
        calls = {call.id: call for reply in self.all(ModelReplied) for call in reply.calls}
        calls |= {started.call.id: started.call for started in self.all(ToolStarted)}
        done = {result.call_id for result in self.all(ToolFinished)}
        return [call for call in calls.values() if call.id not in done]

    @property
    def draft(self) -> str | None:
        """The answer that the checks sent back for repair, if they did."""
        for reply, verdict in pairwise(self.events):
            sent_back = isinstance(verdict, ReplyRejected) and verdict.cause == "check"
            if sent_back and isinstance(reply, ModelReplied):
                return reply.answer
        return None

    @property
    def unreadable_in_a_row(self) -> int:
        count = 0
        for event in self.events:
            if isinstance(event, ReplyRejected) and event.cause == "format":
                count += 1
            elif isinstance(event, ToolStarted | ProtocolSwitched):
                count = 0
        return count

    @property
    def sources(self) -> list[Source]:
        """Every passage retrieved. Passages of one source share its number."""
        return [source for result in self.all(ToolFinished) for source in result.sources]

    @property
    def tokens(self) -> int:
        usages = [reply.usage for reply in self.all(ModelReplied)]
        return sum(usage.prompt_tokens + usage.completion_tokens for usage in usages)

    @property
    def seconds(self) -> float:
        return (self.ended or self.events[-1]).at - self.started.at

    def restarted(self, **changes: object) -> "Turn":
        """A copy, with these fields of its start changed."""
        return Turn([self.started.model_copy(update=changes), *self.events[1:]])

    def closing(self, status: Status, error: str | None = None, partial: str = "") -> list[Event]:
        """The events that end this turn early, so that every call still has one result."""
        events: list[Event] = []
        started = {step.call.id for step in self.steps}
        for call in self.open_calls:
            if call.id not in started:
                events.append(ToolStarted(call=call))
            text = "The turn ended before this call finished."
            events.append(
                ToolFinished(call_id=call.id, outcome="stopped", text=text, summary="stopped")
            )
        return [*events, TurnEnded(status=status, error=error, partial=partial)]


def versions(turns: Sequence[Turn]) -> list[list[Turn]]:
    """Each question of the chat with its retries, oldest first. No what-ifs or side turns."""
    questions: list[list[Turn]] = []
    tries_of: dict[str | None, list[Turn]] = {}
    for turn in turns:
        if not (turn.started.branch_of or turn.started.is_side):
            tries = tries_of[turn.id] = tries_of.get(turn.started.retry_of, [])
            if not tries:
                questions.append(tries)
            tries.append(turn)
    return questions


def main_line(turns: Sequence[Turn]) -> list[Turn]:
    """A turn for each question: the try that the chat went on from, or the last with an answer."""
    followed = {turn.started.follows for turn in turns}

    def rank(turn: Turn) -> tuple[bool, bool]:
        return turn.id in followed, bool(turn.ended and turn.ended.answer)

    return [max(reversed(tries), key=rank) for tries in versions(turns)]


def history_of(turn: Turn, turns: Sequence[Turn]) -> list[Turn]:
    """The earlier turns that `turn` could see. A what-if has the history of its original."""
    ids = [each.id for each in turns]
    position = ids.index(turn.id)
    while (original := turns[position].started.branch_of) in ids[:position]:
        position = ids.index(original)
    if turns[position].started.is_side:
        return []
    so_far = turns[: position + 1]
    questions = zip(main_line(so_far), versions(so_far), strict=True)
    return [chosen for chosen, tries in questions if tries[-1] is not so_far[-1]]


def number_sources(found: Iterable[Source], turns: Sequence[Turn]) -> tuple[Source, ...]:
    """Give each source the number it already has in the conversation, or the next free one."""

    def identity(source: Source) -> tuple[str, str | None]:
        return source.url or f"{source.kind}:{source.title}", source.location

    numbers = {identity(source): source.n for turn in turns for source in turn.sources}
    numbered = []
    for source in found:
        n = numbers.setdefault(identity(source), max(numbers.values(), default=0) + 1)
        numbered.append(source.model_copy(update={"n": n}))
    return tuple(numbered)
