"""A protocol is how a model is asked, and how its reply is read."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agent import prompts
from agent.events import Call, Hesitation, Json
from agent.models.base import Reply, Request
from agent.protocols.window import Exchange, fit, tokens
from agent.settings import Settings
from agent.tools.base import ToolContext, ToolResult
from agent.turn import Turn


class Unreadable(Exception):
    """A reply that does not follow the protocol. The message is the correction to send."""


@dataclass(frozen=True)
class View:
    """What the next request is built from."""

    turn: Turn
    history: Sequence[Turn]
    budget: int  # tokens
    must_answer: bool
    context: ToolContext | None = None  # with it, a draft can be checked and a table looked at

    @property
    def settings(self) -> Settings | None:
        return self.context.settings if self.context else None

    @property
    def tools(self) -> tuple[Json, ...]:
        return self.turn.started.tools


@dataclass(frozen=True)
class Decision:
    """What a reply means: calls, an answer, or neither."""

    calls: tuple[Call, ...] = ()
    answer: str | None = None
    thought: str = ""
    reason: str = ""  # see `ModelReplied`
    doubts: tuple[str, ...] = ()  # why the answer should not get a tick, in plain words
    confirmed: bool = False  # see `ModelReplied`
    objection: str = ""  # why the protocol sends this answer back
    hesitations: tuple[Hesitation, ...] = ()


@dataclass(frozen=True)
class Prompt:
    """A request, with the way to read its reply."""

    purpose: str
    request: Request
    read: Callable[[Reply], Decision]  # raises Unreadable
    visible: Callable[[str], str]  # the part of a half-written reply to show
    thinking: bool = False  # whether that part is a thought, and not the answer
    left_out: tuple[str, ...] = ()


class Protocol(ABC):
    @abstractmethod
    def prompt(self, view: View) -> Prompt: ...

    def show(self, result: ToolResult, call: Call, turn: Turn, settings: Settings) -> str:
        """The text that the model will see of a tool's result."""
        return prompts.tool_result(result.text, result.sources)


def transcript(
    view: View,
    exchange: Exchange,
    read: Callable[[Reply], Decision],
    visible: Callable[[str], str],
    instructions: str | None,
) -> Prompt:
    """The whole conversation as one request, for protocols that let the model choose freely.

    `instructions` explain a text format. With None, the tools go as native functions.
    """
    system = view.turn.started.system_prompt
    if instructions and view.tools:
        system = f"{system}\n\n{prompts.tool_list(view.tools)}\n\n{instructions}"
    tools = () if instructions or view.must_answer else view.tools
    first = [prompts.system(system)]
    last = [prompts.user(prompts.LAST_STEP)] if view.must_answer else []
    budget = view.budget - tokens(first + last) - tokens(tools)
    messages, left_out = fit(view.turn, view.history, exchange, budget)
    purpose = "Give a last answer" if view.must_answer else "Call tools or answer"
    request = Request((*first, *messages, *last), tools)
    return Prompt(purpose, request, read, visible, left_out=left_out)


def whole_answer(text: str, reply: Reply) -> str:
    """An empty or unfinished reply is never passed off as an answer."""
    if reply.truncated:
        raise Unreadable(prompts.CUT_OFF)
    if not text.strip():
        raise Unreadable(prompts.EMPTY_REPLY)
    return text.strip()
