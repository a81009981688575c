"""What the loop needs of a model."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from threading import Event as Flag
from typing import Protocol

from agent.errors import WorkingsError
from agent.events import Json, Live, Progress, Usage, Waiting

ASK = "Tell whoever runs Workings."


@dataclass(frozen=True)
class Request:
    """Messages are in Chat Completions form.

    An assistant message may also have a "provider_data" key. The client never sends that key:
    it puts the data back where its provider expects it, if that provider made it.
    """

    messages: tuple[Json, ...]
    tools: tuple[Json, ...] = ()  # name, description, parameters
    response_schema: Json | None = None
    max_tokens: int | None = None
    stop: tuple[str, ...] = ()  # the reply's text ends before the first of these, on any server
    pictures: tuple[bytes, ...] = field(default=(), repr=False)  # JPEGs, for a model that can see
    probabilities: bool = False  # ask a local server for `Reply.tokens`
    shared_messages: int = 0  # so many of the first messages are the same in every conversation
    grammar: str | None = None  # GBNF, for llama.cpp only, in place of `response_schema`


@dataclass(frozen=True)
class RawCall:
    id: str  # never empty, and unique within its reply
    name: str
    arguments: str  # as sent: not always valid JSON


@dataclass(frozen=True)
class Reply:
    text: str = ""  # without the model's reasoning
    thought: str = ""
    calls: tuple[RawCall, ...] = ()
    provider_data: Json | None = None
    usage: Usage = field(default_factory=Usage)
    truncated: bool = False  # it ran into the limit on output tokens
    tokens: tuple[tuple[str, float], ...] = ()  # each token written, with its probability
    rivals: tuple[dict[str, float], ...] = ()  # the likeliest tokens in each of those places
    sent: Json | None = None  # with the request, `dialect.sent_body` makes the body from this


Stream = Generator[Live | Waiting, None, Reply]


class Streamed:
    """Loop over it for a stream's events. Once they have run out, `reply` is the whole reply."""

    reply: Reply

    def __init__(self, stream: Stream) -> None:
        self._stream = stream

    def __iter__(self) -> Iterator[Live | Waiting]:
        self.reply = yield from self._stream

    def close(self) -> None:
        self._stream.close()


class Model(Protocol):
    @property
    def name(self) -> str:
        """For people, as in "smollm2-1.7b (Built-in)". Never holds a key or an address."""

    @property
    def identity(self) -> str:
        """The same for the same model on the same server, from one run to the next."""

    @property
    def native_calls(self) -> bool | None:
        """False: known to lack them. True: makes them or refuses aloud. None: may drop them."""

    def prepare(self, stop: Flag) -> Iterator[Progress]:
        """Get ready for a turn: download, load or restart. It may settle the properties above."""

    def context_tokens(self) -> int:
        """How many tokens one request and its reply may hold together."""

    def stream(self, request: Request, stop: Flag) -> Stream:
        """Yield text as it comes, then return the whole reply. Raises ModelError or Stopped."""


class ModelError(WorkingsError):
    """The model gave no usable reply.

    `public` says so to someone who cannot change the set-up, such as a student. It has no advice
    on keys or settings, and none of the server's own words.
    """

    def __init__(self, message: str, public: str = f"The model is not available. {ASK}") -> None:
        super().__init__(message)
        self.public = public


class ToolsRefused(ModelError):
    """The server does not take tools for this model."""


class MalformedCall(ModelError):
    """The server rejected a call that the model itself wrote."""


class ContextOverflow(ModelError):
    """The request is too large for the model's window, or for the plan's limit."""


class Stopped(Exception):
    """The user pressed Stop."""
