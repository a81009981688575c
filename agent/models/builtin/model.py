"""The built-in model as the loop sees it: picks one that works, and keeps its server alive."""

from collections.abc import Generator, Iterator
from contextlib import closing
from threading import Event as Flag

from agent.events import Progress, TextDelta, Waiting
from agent.models.base import ModelError, Reply, Request, Stream
from agent.models.builtin import server
from agent.models.builtin.catalog import Candidate, Unusable, candidates
from agent.models.builtin.install import install
from agent.models.builtin.llama import CONTEXT_TOKENS
from agent.models.client import ServedModel
from agent.settings import Settings

# It says nothing while it reads a long prompt or serves other people, and if it dies we know.
PATIENCE = 10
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
        self._window = min(CONTEXT_TOKENS, settings.context_tokens or CONTEXT_TOKENS)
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
                if model.path.exists():
                    model.remember("failed")
                if model is models[-1]:
                    raise
                note = f"{str(error).partition('. ')[0]}, so the next model is used. "
                yield Progress(text=note.strip())
            else:
                self._model, self._prepared = model, True
                return

    def _get_ready(self, model: Candidate, stop: Flag) -> Generator[Progress, None, None]:
        yield from install(model, stop)
        running = yield from server.acquire(model, stop)
        try:
            client = ServedModel(running.endpoint, model.name, self._settings)
            yield from client.prepare(stop)
            self._window = client.context_tokens()
            if model.entry and model.entry.native_calls and model.verdict != "passed":
                yield Progress(text=f"Trying a tool call on {model.name}")
                if not _makes_a_call(client, stop):
                    if self._name:  # the user asked for it, and it may do with another protocol
                        return
                    raise Unusable(f"{model.name} failed a trial tool call. Choose another model.")
            model.remember("passed")
        except ModelError:
            if running.child.ended(within=0.5):
                raise _crashed(model) from None
            raise
        finally:
            running.release()

    def stream(self, request: Request, stop: Flag) -> Stream:
        if not self._prepared:
            yield from self.prepare(stop)
        shown = 0
        for last_try in (False, True):
            running = yield from server.acquire(self._model, stop)
            client = ServedModel(running.endpoint, self._model.name, self._settings)
            # At temperature 0 a second try starts the same way, and that part is on the page.
            written = 0
            try:
                with closing(client.stream(request, stop)) as events:
                    while True:
                        event = next(events)
                        if not isinstance(event, TextDelta):
                            yield event
                        elif (written := written + len(event.text)) > shown:
                            yield event.model_copy(update={"text": event.text[shown - written :]})
                            shown = written
            except StopIteration as end:
                reply: Reply = end.value
                return reply
            except ModelError:
                if not running.child.ended(within=0.5):
                    raise
            finally:
                running.release()
            if not last_try:
                yield Waiting(why="The built-in model stopped unexpectedly and is being restarted.")
        raise _crashed(self._model)


def _makes_a_call(client: ServedModel, stop: Flag) -> bool:
    events = client.stream(_TRIAL, stop)
    try:
        while True:
            next(events)
    except StopIteration as end:
        return any(call.name == "calculate" for call in end.value.calls)
    except ModelError:
        return False


def _crashed(model: Candidate) -> Unusable:
    return Unusable(
        f"{model.name} keeps stopping. Memory may be short: close other programs, "
        "or choose another model."
    )
