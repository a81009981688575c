"""The built-in model as the loop sees it: picks one that works, and keeps its server alive."""

from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from threading import Event as Flag

from agent.events import Progress, TextDelta, Waiting
from agent.models.base import ContextOverflow, ModelError, Request, Stopped, Stream, Streamed
from agent.models.builtin import server
from agent.models.builtin.catalog import Candidate, Unusable, candidates
from agent.models.builtin.install import install, install_helpers
from agent.models.builtin.prefixes import load_prefix
from agent.models.client import ServedModel
from agent.settings import Settings

# It says nothing while it reads a long prompt or serves other people, and if it dies we know.
PATIENCE = 10
TRIES = 2  # a server that has died is started again, once
MAX_TOKENS = 1024  # in a reply; a small model that writes more is going round in circles
_TRIAL = Request(
    messages=({"role": "user", "content": "Use the calculate tool to work out 1234 * 5678."},),
    tools=(
        {
            "name": "calculate",
            "description": "Evaluate an arithmetic expression.",
            "parameters": {
                "type": "object",
                "properties": {"expression": {"type": "string"}},
                "required": ["expression"],
            },
        },
    ),
    max_tokens=120,
)


class BuiltinModel:
    def __init__(self, name: str | None, settings: Settings) -> None:
        timeout = settings.model_timeout * PATIENCE
        self._name, self._settings = name, settings.model_copy(update={"model_timeout": timeout})
        self._model = candidates(name, settings)[0]
        self._window = self._model.context_tokens(settings)
        self._prepared = False

    @property
    def name(self) -> str:
        return f"{self._model.name} (Built-in)"

    @property
    def identity(self) -> str:
        return f"builtin/{self._model.name}"

    @property
    def native_calls(self) -> bool | None:
        entry = self._model.entry
        if entry is None or (entry.native_calls and self._model.verdict != "passed"):
            return None
        return entry.native_calls

    @property
    def on_disk(self) -> bool:
        return self._model.path.is_file() and self._model.verdict != "failed"

    def context_tokens(self) -> int:
        return self._window

    def prepare(self, stop: Flag) -> Iterator[Progress]:
        note = ""  # stays in front of what follows, which would otherwise replace it at once
        models = candidates(self._name, self._settings)
        for model in models:
            try:
                with closing(self._get_ready(model, stop)) as steps:
                    for step in steps:
                        yield Progress(text=note + step.text, fraction=step.fraction)
            except Unusable as error:
                # If it has worked before, the cause may pass, as a lack of memory does.
                if model.path.exists() and not model.verdict:
                    model.remember("failed")
                if model is models[-1]:
                    raise
                note = f"{str(error).partition('. ')[0]}, so the next model is used. "
                yield Progress(text=note.strip())
            else:
                self._model, self._prepared = model, True
                return

    def _get_ready(self, model: Candidate, stop: Flag) -> Generator[Progress, None, None]:
        if model.entry and not model.path.exists():
            server.require_runtime()
        yield from install(model, stop)
        yield from install_helpers(model, self._settings, stop)
        for _ in range(TRIES):
            running = yield from server.acquire(model, self._settings, stop)
            try:
                client = ServedModel(running.endpoint, model.name, self._settings)
                yield from client.prepare(stop)
                self._window = client.context_tokens()
                # A model that the user named needs no trial, as there is no other to turn to.
                if not self._name and model.verdict != "passed":
                    yield from _trial(model, client, stop)
                    model.remember("passed")
                return
            except ModelError:
                if not running.died():
                    raise
            finally:
                running.release()
        raise _crashed(model)

    def stream(self, request: Request, stop: Flag) -> Stream:
        if not self._prepared:
            yield from self.prepare(stop)
        request = replace(request, max_tokens=request.max_tokens or MAX_TOKENS)
        shown = 0
        for attempt in range(TRIES):
            if attempt:
                yield Waiting(why="The built-in model stopped unexpectedly and is being restarted.")
            running = yield from server.acquire(self._model, self._settings, stop)
            client = ServedModel(running.endpoint, self._model.name, self._settings)
            # At temperature 0 a second try starts the same way, and that part is on the page.
            written = 0
            try:
                with closing(Streamed(_in_turn(running, client, request, stop))) as stream:
                    for event in stream:
                        if not isinstance(event, TextDelta):
                            yield event
                        elif (written := written + len(event.text)) > shown:
                            yield event.model_copy(update={"text": event.text[shown - written :]})
                            shown = written
                return stream.reply
            except ModelError as error:
                if isinstance(error, ContextOverflow) or not running.died():
                    raise
            finally:
                running.release()
        raise _crashed(self._model)


def _in_turn(running: server.Server, client: ServedModel, request: Request, stop: Flag) -> Stream:
    """Nobody else's request may come between a prefix and the request that it was loaded for."""
    while not running.busy.acquire(timeout=0.05):
        if stop.is_set():
            raise Stopped
    try:
        yield from load_prefix(running, client, request, stop)
        return (yield from client.stream(request, stop))
    finally:
        running.busy.release()


def _trial(model: Candidate, client: ServedModel, stop: Flag) -> Iterator[Progress]:
    """A model that is meant to make native calls has to make one."""
    if not (model.entry and model.entry.native_calls):
        return
    yield Progress(text=f"Trying a tool call on {model.name}")
    stream = Streamed(client.stream(_TRIAL, stop))
    try:
        deque(stream, maxlen=0)
        passed = any(call.name == "calculate" for call in stream.reply.calls)
    except ModelError:
        passed = False
    if not passed:
        raise Unusable(f"{model.name} failed a trial tool call. Choose another model.")


def _crashed(model: Candidate) -> Unusable:
    return Unusable(
        f"{model.name} keeps stopping. Memory may be short: close other programs, "
        "or choose another model."
    )
