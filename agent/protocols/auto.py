"""`auto`: native calls where they work, and the json protocol where they do not."""

import hashlib
from collections.abc import Generator, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from agent import prompts
from agent.errors import WorkingsError
from agent.events import Event, Live, Progress, ProtocolSwitched, ReplyRejected, Waiting
from agent.history import tokens
from agent.models.base import MalformedCall, Reply, Request, ToolsRefused
from agent.protocols import CHOICES

if TYPE_CHECKING:
    from agent.job import Job, Setup

MAX_MALFORMED = 3


def first_protocol(setup: "Setup") -> str:
    if setup.protocol not in CHOICES:
        raise WorkingsError(f"There is no protocol {setup.protocol!r}. Use {', '.join(CHOICES)}.")
    if setup.protocol != "auto":
        return setup.protocol
    return "json" if setup.model.native_calls is False else _recall(setup) or "native"


def reconsider(job: "Job") -> Iterator[ProtocolSwitched]:
    """Before each request: is there now a reason to give up on native calls?"""
    if not _may_switch(job):
        return
    if first_protocol(job.setup) == "json" and not job.turn.steps:
        # The model was only settled once the turn had started.
        yield ProtocolSwitched(to="json", why="This model does not make native tool calls.")
    elif sum(r.cause == "format" for r in job.turn.all(ReplyRejected)) >= MAX_MALFORMED:
        why = f"The model wrote {MAX_MALFORMED} calls that could not be read."
        # One bad turn does not undo the proof that native calls work.
        proven = _recall(job.setup) == "native"
        yield ProtocolSwitched(to="json", why=why) if proven else _switch(job, why)


def refused(job: "Job", refusal: ToolsRefused) -> ProtocolSwitched:
    if not _may_switch(job):
        raise WorkingsError(
            "This model does not take native tool calls. Choose the auto or json protocol."
        ) from refusal
    return _switch(job, "The server refused to take tools for this model.")


def dropped_tools(
    job: "Job", request: Request, reply: Reply
) -> Generator[Event | Live, None, bool]:
    """After a native reply: switch, and return True, if the model never saw its tools."""
    setup = job.setup
    if reply.calls:
        _remember(setup, "native")
    if not _may_switch(job) or setup.model.native_calls or _recall(setup) == "native":
        return False
    # Answering with no call may be right. It is suspect when the server counted too few tokens
    # for the schemas to have been in the prompt. Then a trial call settles it.
    if reply.usage.prompt_tokens >= tokens(request.messages) + tokens(request.tools) / 3:
        return False
    yield Progress(text="Checking that this model can call tools")
    if (yield from _makes_a_trial_call(job)):
        _remember(setup, "native")
        return False
    yield _switch(job, "The server drops tools silently: the model made no call when told to.")
    return True


def _makes_a_trial_call(job: "Job") -> Generator[Waiting, None, bool]:
    request = Request((prompts.user(prompts.TRIAL),), (prompts.TRIAL_TOOL,), max_tokens=400)
    stream = job.setup.model.stream(request, job.stop)
    try:
        while True:
            if isinstance(event := next(stream), Waiting):
                yield event
    except StopIteration as end:
        reply: Reply = end.value
        return bool(reply.calls or (reply.truncated and reply.thought))  # still thinking it over
    except (ToolsRefused, MalformedCall):
        return False


def _may_switch(job: "Job") -> bool:
    return job.setup.protocol == "auto" and job.turn.protocol == "native"


def _switch(job: "Job", why: str) -> ProtocolSwitched:
    _remember(job.setup, "json")
    return ProtocolSwitched(to="json", why=why)


def _note(setup: "Setup") -> Path:
    name = hashlib.sha256(setup.model.identity.encode()).hexdigest()[:16]
    return setup.settings.home / "protocols" / name


def _recall(setup: "Setup") -> str | None:
    with suppress(OSError):
        if (protocol := _note(setup).read_text()) in ("native", "json"):
            return protocol
    return None


def _remember(setup: "Setup", protocol: str) -> None:
    if _recall(setup) != protocol:
        with suppress(OSError):  # forgetting only costs finding out again
            _note(setup).parent.mkdir(parents=True, exist_ok=True)
            _note(setup).write_text(protocol)
