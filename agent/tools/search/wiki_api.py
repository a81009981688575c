"""Requests to a MediaWiki site, made as Wikimedia asks: named, one at a time, pausing on 429."""

import math
import threading
import time
from dataclasses import dataclass

from agent.events import Json
from agent.settings import Settings
from agent.tools.search.backend import BackendError
from agent.tools.search.service import Refused, request_json
from agent.tools.web.deadline import seconds_left
from agent.tools.web.identity import user_agent

LONGEST_WAIT = 3.0  # for a longer one, another backend is quicker


class _Line:
    """The queue for one site, shared by every conversation."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.closed_until = 0.0


_lines: dict[str, _Line] = {}


@dataclass(frozen=True)
class Wiki:
    settings: Settings
    deadline: float

    @property
    def url(self) -> str:
        language = self.settings.wikipedia_language
        return self.settings.wikipedia_url or f"https://{language}.wikipedia.org/w/api.php"

    def call(self, **parameters: str | int) -> Json:
        line = _lines.setdefault(self.url, _Line())
        if not line.lock.acquire(timeout=seconds_left(self.deadline)):
            raise TimeoutError
        try:
            reply = self._send(line, {"format": "json", "formatversion": 2, **parameters})
        finally:
            line.lock.release()
        if "error" in reply:  # errors come with HTTP 200
            raise BackendError(f"reported an error ({reply['error']['code']:.40})")
        return reply

    def _send(self, line: _Line, parameters: Json) -> Json:
        headers = {"User-Agent": user_agent(self.settings)}
        for _ in range(2):
            wait = line.closed_until - time.monotonic()
            if wait > min(LONGEST_WAIT, seconds_left(self.deadline)):
                break
            time.sleep(max(wait, 0))
            try:
                return request_json(
                    "GET", self.url, self.deadline, params=parameters, headers=headers
                )
            except Refused as error:
                if error.status != 429:
                    raise
                line.closed_until = time.monotonic() + error.wait
        wait = math.ceil(max(line.closed_until - time.monotonic(), 1))
        advice = "" if self.settings.contact else ". Set WORKINGS_CONTACT for a higher limit"
        raise BackendError(f"is limiting requests (HTTP 429) for another {wait} s{advice}")
