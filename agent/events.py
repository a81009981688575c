"""The events of a turn. They are its only record: everything else is derived from them."""

import json
import time
import uuid
from base64 import urlsafe_b64encode
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from agent.report import Report
from agent.results import Chart, MadeFile, Portion, Record, Rows, Source, Traits, Value

# Raise it, with a migration, when a saved event would no longer load as it is, in this release or
# an earlier one. Format 2 only adds to format 1.
FORMAT_VERSION = 2

Json = dict[str, Any]
Status = Literal["answered", "step_limit", "stopped", "failed", "interrupted"]
Outcome = Literal["ok", "error", "timeout", "repeated", "refused", "stopped"]
# A turn's part in research. The first two stand in the chat, and the rest are side turns.
Role = Literal["plan", "report", "planning", "question", "reword", "rewrite", "further", "summary"]


def new_id() -> str:
    return uuid.uuid4().hex


class Call(Record):
    """A tool call that the model asked for."""

    id: str = Field(default_factory=lambda: f"call_{new_id()[:12]}")
    tool: str
    arguments: Json


class Usage(Record):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Hesitation(Record):
    """A token that the model was not sure of, where its server reports probabilities."""

    start: int  # in the reply's text
    token: str
    chance: float
    rivals: dict[str, float] = Field(default_factory=dict)  # only for the first token


class Plan(Record):
    """What a report will look into."""

    title: str
    questions: tuple[str, ...]
    may_add: int = Field(default=1, ge=0)  # how many more questions the findings may add
    typed: tuple[str, ...] = ()  # the lines that a person wrote, and not the model


class Research(Record):
    """Marks a turn as part of a piece of research: see `agent/research/`."""

    id: str  # the same in all of its turns
    role: Role
    section: str = ""  # the plan's question that a side turn serves, or that a report redoes
    plan: Plan | None = None  # a report has one


class Timed(Record):
    at: float = Field(default_factory=time.time)


class TurnStarted(Timed):
    type: Literal["turn_started"] = "turn_started"
    id: str = Field(default_factory=new_id)
    question: str
    attachments: tuple[str, ...] = ()  # names of the files attached to this question
    model: str
    protocol: str
    system_prompt: str
    tools: tuple[Json, ...]  # name, description and parameters of each tool on offer
    traits: dict[str, Traits] = Field(default_factory=dict)  # by tool; format 1 has none
    retry_of: str | None = None  # the turn that this one is another try at
    follows: str | None = None  # which try at the question before was on show, if it had several
    branch_of: str | None = None  # the turn that this one is a what-if of
    fault: str | None = None  # a fault that was switched on for a lesson
    label: str | None = None  # names one side of a comparison
    imported: bool = False  # it came from a file, so nothing in it can be vouched for
    caution: str = ""  # what was changed in it on the way in
    research: Research | None = None
    by_workings: bool = False  # the program fills it, so no model asked for its steps

    @property
    def is_side(self) -> bool:
        return self.research is not None and self.research.role not in ("plan", "report")


class FilesDescribed(Timed):
    """What the model is told about the files attached to the question."""

    type: Literal["files_described"] = "files_described"
    text: str


class ModelRequested(Timed):
    """One request. `protocols/recorded_requests.py` writes these and rebuilds them."""

    type: Literal["model_requested"] = "model_requested"
    purpose: str  # what the model is asked for, in a few words
    messages: tuple[Json | str, ...]  # a string is the digest of a message recorded earlier
    tools: tuple[str, ...] = ()  # names of the tools sent as native functions
    response_schema: Json | None = None
    max_tokens: int | None = None
    grammar: str | None = None
    probabilities: bool = False
    shared_messages: int = 0  # how many of the first messages every conversation starts with
    left_out: tuple[str, ...] = ()  # what was shortened or dropped to fit the model's window


class ModelReplied(Timed):
    """A reply holds calls, or an answer, or neither: a decision that shapes the next request."""

    type: Literal["model_replied"] = "model_replied"
    model: str
    text: str  # as the model wrote it
    thought: str = ""
    calls: tuple[Call, ...] = ()
    reason: str = ""  # why Workings made those calls itself, in place of what the model wrote
    answer: str | None = None
    doubts: tuple[str, ...] = ()  # why the protocol distrusts that answer, in plain words
    confirmed: bool = False  # it was certain of its sums, or a second attempt agreed with them
    aside: bool = False  # it sifts a long result, and is no step of the turn
    hesitations: tuple[Hesitation, ...] = ()
    provider_data: Json | None = None  # sent back unchanged, to the same provider only
    sent: Json | None = None  # with the request, `dialect.sent_body` makes the body from this
    usage: Usage = Usage()
    seconds: float = 0


class ReplyRejected(Timed):
    """The last reply was unreadable, or its answer failed the checks."""

    type: Literal["reply_rejected"] = "reply_rejected"
    cause: Literal["format", "check"]
    correction: str  # what the model is told


class ProtocolSwitched(Timed):
    type: Literal["protocol_switched"] = "protocol_switched"
    to: str
    why: str


class Waiting(Timed):
    """The turn is held up by something other than the model's or a tool's own work."""

    type: Literal["waiting"] = "waiting"
    why: str
    seconds: float | None = None  # how long, where that is known
    fault: str | None = None


class ToolStarted(Timed):
    type: Literal["tool_started"] = "tool_started"
    call: Call
    edited: bool = False  # a person changed the arguments


class ToolFinished(Timed):
    type: Literal["tool_finished"] = "tool_finished"
    call_id: str
    outcome: Outcome
    text: str  # exactly what the model saw
    summary: str = ""  # a few words for the closed panel
    value: str | None = None  # a calculation's result, as a plain decimal
    values: tuple[Value, ...] = ()
    table: Rows | None = None
    chart: Chart | None = None
    files: tuple[MadeFile, ...] = ()
    portions: tuple[Portion, ...] = ()
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()  # for people: a fallback that was taken, a cache that was used
    seconds: float = 0
    edited: bool = False  # a person changed the result
    fault: str | None = None


class Compiled(Timed):
    """What research adds to the steps of its turn."""

    type: Literal["compiled"] = "compiled"
    plan: Plan | None = None  # as proposed
    calls: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # their ids, by section
    charts: tuple[Chart, ...] = ()
    doubts: tuple[str, ...] = ()  # the sections' own, which keep the tick from the whole


class TurnEnded(Timed):
    type: Literal["turn_ended"] = "turn_ended"
    status: Status
    answer: str = ""
    attached: tuple[int, ...] = ()  # in format 1, the offsets of citations the program added
    partial: str = ""  # what had been written of an answer that was cut short
    error: str | None = None


class Checked(Timed):
    """The verdict on the answer. It alone comes after the end, so that nobody waits for it."""

    type: Literal["checked"] = "checked"
    report: Report


class TextDelta(Record):
    """Streamed text. Live only, never saved."""

    type: Literal["text_delta"] = "text_delta"
    text: str
    thought: bool = False


class Progress(Record):
    """What a wait is for, such as a download or a place in a queue. Live only, never saved."""

    type: Literal["progress"] = "progress"
    text: str
    fraction: float | None = None


Live = TextDelta | Progress

Event = Annotated[
    TurnStarted
    | FilesDescribed
    | ModelRequested
    | ModelReplied
    | ReplyRejected
    | ProtocolSwitched
    | Waiting
    | ToolStarted
    | ToolFinished
    | Compiled
    | TurnEnded
    | Checked,
    Field(discriminator="type"),
]

_adapter: TypeAdapter[Event] = TypeAdapter(Event)


def to_json(event: Event) -> str:
    return event.model_dump_json()


def from_json(text: str) -> Event:
    return _adapter.validate_json(text)


def encodable(event: Event) -> Event:
    """JSON from a model or a site can hold half an emoji, which can be neither saved nor drawn."""
    text = json.dumps(event.model_dump(), ensure_ascii=False, default=_as_text)
    repaired = text.encode(errors="replace").decode()
    return event if repaired == text else from_json(repaired)


def _as_text(value: object) -> str:
    return urlsafe_b64encode(value).decode() if isinstance(value, bytes) else str(value)
