"""The one llama.cpp server of this process, shared by all its threads and sessions."""

import re
import secrets
import threading
from collections.abc import Generator
from pathlib import Path
from threading import Event as Flag

from agent.events import Progress
from agent.models.base import Stopped
from agent.models.builtin.catalog import Candidate, Unusable
from agent.models.builtin.child import Child
from agent.models.endpoint import Endpoint
from agent.models.providers import PROVIDERS
from agent.settings import Settings

_lock = threading.Lock()
_current: "Server | None" = None


class Server:
    def __init__(self, path: Path, context_tokens: int) -> None:
        self.path, self.users = path, 0
        self._key = secrets.token_urlsafe()
        job = {"path": str(path), "key": self._key, "context_tokens": context_tokens}
        self.child = Child("agent.models.builtin.llama:serve", job)

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint(PROVIDERS["builtin"], f"{self.child.report['address']}/v1", self._key)

    def died(self) -> bool:
        """For use after a failed request. Its connections may close a moment before it ends."""
        return self.child.ended(within=0.8)

    def release(self) -> None:
        with _lock:
            self.users -= 1
            if not self.users and self.child.ended():
                self.child.close()


def acquire(model: Candidate, settings: Settings, stop: Flag) -> Generator[Progress, None, Server]:
    """A running server for this model, started if need be. The caller must `release` it."""
    while (server := _claim(model.path.resolve(), model.context_tokens(settings))) is None:
        yield Progress(text="Waiting for another built-in model to finish its reply")
        if stop.wait(0.3):
            raise Stopped
    try:
        if not server.child.report:
            yield Progress(text=f"Loading {model.name}")
        while not server.child.report:
            if server.child.ended(within=0.05):
                raise Unusable(_why_not(model, server.child.log()))
            if stop.is_set():
                raise Stopped
    except BaseException:
        server.release()
        raise
    return server


def _claim(path: Path, context_tokens: int) -> Server | None:
    """Two models would not fit in a laptop's memory, so one replaces the other when it is idle."""
    global _current
    with _lock:
        if _current is None or _current.path != path or _current.child.ended():
            if _current and not _current.users:
                _current.child.close()
            elif _current and not _current.child.ended():
                return None
            _current = Server(path, context_tokens)
        _current.users += 1
        return _current


def users() -> int:
    """How many requests are running or waiting."""
    with _lock:
        return _current.users if _current else 0


def shut_down() -> None:
    """Frees the model's memory. The next request starts the server again."""
    global _current
    with _lock:
        if _current:
            _current.child.close()
        _current = None


def _why_not(model: Candidate, log: str) -> str:
    reason = re.search(r"(?:error loading model|Error): (.{1,200})", log)
    detail = f" ({reason[1].strip()})" if reason else ""
    mend = f"delete {model.path} to fetch it anew" if model.entry else "check the file"
    return (
        f"{model.name} did not load{detail}. Close other programs if memory is short, {mend}, "
        "or choose another model."
    )
