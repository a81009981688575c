"""How one model wants to be asked: what its provider's row says, corrected by its refusals."""

import re

from agent.events import Json
from agent.models import chat_api, responses_api
from agent.models.base import Request
from agent.models.endpoint import Endpoint
from agent.models.failures import Failure

Reader = chat_api.Reader | responses_api.Reader


class Dialect:
    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self._endpoint, self._model = endpoint, model
        row = endpoint.provider
        self._responses = bool(row.responses_models and re.match(row.responses_models, model))
        self._no_effort = bool(row.no_effort_models and re.match(row.no_effort_models, model))
        self._refused: set[str] = set()

    def phrase(self, request: Request) -> tuple[str, Json, Reader]:
        """The URL, the body, and what reads the reply."""
        api = responses_api if self._responses else chat_api
        body = api.body(request, self._endpoint, self._model)
        if self._no_effort and not self._responses:
            body["reasoning_effort"] = "none"
        if "max_tokens" in self._refused and request.max_tokens:
            body["max_completion_tokens"] = request.max_tokens
        body = {name: value for name, value in body.items() if name not in self._refused}
        return self._endpoint.url + api.PATH, body, api.Reader(self._endpoint)

    def learn(self, failure: Failure, sent: Json) -> bool:
        """Change what the server objected to. False when there is nothing left to change."""
        if "messages" not in sent:
            return False
        if failure.names("reasoning_effort") and "reasoning_effort" not in sent:
            self._no_effort = True
            return True
        if failure.names("reasoning_effort") or failure.names("v1/responses"):
            self._responses = True
            return True
        for name in ("temperature", "stream_options", "max_tokens", "response_format"):
            if name in sent and failure.names(name):
                self._refused.add(name)
                return True
        return False
