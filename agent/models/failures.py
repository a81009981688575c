"""What went wrong with a request, whether trying again can help, and how to say it."""

import json
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from agent.events import Json
from agent.models.base import ContextOverflow, MalformedCall, ModelError, ToolsRefused
from agent.models.endpoint import Endpoint

Kind = Literal["refused", "unreachable", "silent", "cut", "empty", "unreadable", "filtered"]
Cause = Literal[
    Kind, "billing", "overflow", "call", "tools", "key", "rate", "model", "moved", "path", "busy"
]

_DECISIVE_STATUSES: dict[int, Cause] = {401: "key", 402: "billing", 413: "overflow"}
# Beyond those, servers agree on little, so their words decide: OpenRouter's "no tools" is a 404,
# and OpenAI's "no credit" a 429. The first match wins.
_SIGNS: tuple[tuple[Cause, str], ...] = (
    (
        "billing",
        r"insufficient_quota|credit_balance_exhausted|credit balance is too low"
        r"|_spend_limit_exceeded|organization_usage_limit_exceeded",
    ),
    (
        "overflow",
        r"context_length_exceeded|exceeds the context window|maximum context length"
        r"|reduce the length|prompt is too long|input token count|exceed_context_size"
        r"|exceeds the available context size|(greater|longer) than the context length"
        r"|context size has been exceeded|request too large",
    ),
    ("call", r"tool_use_failed|malformed_function_call|(error parsing|failed to parse) tool call"),
    (
        "tools",
        r"(not|n't) support (tool|function)|support tool use|--enable-auto-tool-choice"
        r"|requires --jinja|(tools?|tool calling|tool use|function calling)\W* (is |are )?"
        r"(not supported|unsupported)|(unsupported|unknown|unrecognized) [a-z ]+:? \W?tools\b",
    ),
    (
        "key",
        r"invalid_api_key|api_key_invalid|api key not valid|valid api key|authentication_error",
    ),
    ("rate", r"rate.?limit|resource_exhausted"),
    (
        "model",
        r"model_not_found|model_decommissioned|not a valid model|not_found_error.*model"
        r"|\bmodels?\b.{0,120}(not found|does not exist|decommissioned|no longer available)",
    ),
    ("busy", r"overloaded|server_error"),
)
_STATUSES: dict[int, Cause] = {
    404: "path",
    405: "path",
    408: "busy",
    409: "busy",
    429: "rate",
    501: "path",
}
_NAMED_LIMIT = re.compile(
    r"(?:maximum context length is|context length of only|available context size \(|n_ctx:"
    r"|tokens allowed \(?|\bLimit:?|tokens >) ?(\d[\d,]{2,})"
)


class Failure(Exception):
    """A request failed. Its details may quote a key, so only `explain` puts them into words."""

    def __init__(
        self, kind: Kind, body: Any = None, status: int = 0, headers: dict[str, str] | None = None
    ) -> None:
        super().__init__(kind)
        self.kind, self.headers, self.error = kind, headers or {}, _error_object(body)
        self.message = str(self.error.get("message") or self.error.get("detail") or "")[:4000]
        code = str(self.error.get("code"))  # inside a 200, the real status is here
        self.status = status or (int(code) if re.fullmatch(r"[45]\d\d", code) else 0)

    @property
    def cause(self) -> Cause:
        if self.kind != "refused":
            return self.kind
        if self.status in _DECISIVE_STATUSES:
            return _DECISIVE_STATUSES[self.status]
        fields = (self.error.get(name) or "" for name in ("code", "type", "status", "param"))
        text = " ".join([*map(str, fields), self.message]).lower()
        for cause, pattern in _SIGNS:
            if re.search(pattern, text):
                return cause
        if 300 <= self.status < 400:
            return "moved"
        return _STATUSES.get(self.status, "busy" if self.status >= 500 else "refused")

    def names(self, parameter: str) -> bool:
        """Whether the server refused the request on account of this parameter."""
        named = f"{self.error.get('param')} {self.message}"
        return self.cause in ("refused", "path", "tools") and parameter in named

    @property
    def named_limit(self) -> int | None:
        """The most tokens that the server says it takes."""
        if isinstance(self.error.get("n_ctx"), int):
            return int(self.error["n_ctx"])
        match = _NAMED_LIMIT.search(self.message)
        return int(match[1].replace(",", "")) if match else None

    @property
    def retry_after(self) -> float | None:
        """The seconds that the server asks us to wait, in a header or in its message."""
        header = self.headers.get("retry-after", "").strip()
        if re.fullmatch(r"\d{1,9}(\.\d+)?", header):
            return float(header)
        with suppress(ValueError):
            return max(0, parsedate_to_datetime(header).timestamp() - time.time())
        if match := re.search(r"(?:try again|retry) in ((?:\d+(?:\.\d+)?[hms]+)+)", self.message):
            units = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}
            parts = re.findall(r"([\d.]+)(ms|h|m|s)", match[1])
            return sum(float(number) * units[unit] for number, unit in parts)
        return None


def _error_object(body: Any) -> Json:
    """An error may be an object or a string, wrapped in a list or under "error"."""
    if isinstance(body, list) and body:
        return _error_object(body[0])
    if isinstance(body, dict):
        return _error_object(body["error"]) if body.get("error") else body
    if body is None or str(body).lstrip().startswith("<"):  # a proxy's page says nothing of use
        return {}
    return {"message": body if isinstance(body, str) else json.dumps(body)}


def explain(failure: Failure, endpoint: Endpoint, model: str | None) -> ModelError:
    who, provider = endpoint.subject, endpoint.provider
    words = " ".join(endpoint.redact(failure.message).split())
    said = f' It said: "{words[:300]}{"…" if len(words) > 300 else ""}"' if words else ""
    match failure.cause:
        case "overflow":
            return ContextOverflow(
                f"The request is too large for {model}. Ask something shorter, start a new chat, "
                f"or choose a model with a larger context window.{said}"
            )
        case "empty" if provider.silent_overflow:
            return ContextOverflow(
                f"{who} sent an empty reply, as it does when a request is too large. "
                "Load the model with a larger context length, or start a new chat."
            )
        case "tools":
            return ToolsRefused(
                f"{who} does not take tools for {model}. Choose the auto or json protocol, "
                f"or another model.{said}"
            )
        case "call":
            return MalformedCall(
                f"{who} rejected a tool call that the model wrote. Try again, "
                f"or choose the json protocol.{said}"
            )
        case "key":  # never quoted: this is where servers repeat the key
            problem = "did not accept the key" if endpoint.key else "needs a key"
            or_set = f", or set {endpoint.key_variable}" if endpoint.key_variable else ""
            text = f"{who} {problem}. Paste a valid one in the settings{or_set}."
        case "billing":
            text = (
                f"{who} says that the account is out of credit or over its spending limit. "
                "Add credit there, or choose another provider."
            )
        case "rate":
            wait = failure.retry_after
            when = f"in {duration(wait)}" if wait else "in a minute"
            text = (
                f"{who}'s rate limit is used up. Try again {when}, or choose another model.{said}"
            )
        case "model":
            pull = f", or run `ollama pull {model}`" if provider.id == "ollama" else ""
            text = (
                f"{who} has no model named {model}; it may be misspelt or retired. "
                f"Choose one from the list in the settings{pull}.{said}"
            )
        case "unreachable" if "CERTIFICATE" in words.upper():
            text = (
                f"{who} has a certificate that this computer does not trust. "
                "Check the address, or point SSL_CERT_FILE at your network's certificate."
            )
        case "unreachable":
            text = f"{who} could not be reached. {provider.if_down}"
        case "silent":
            text = (
                f"{who} went silent for too long. Try again, "
                "or allow a slow model more seconds with WORKINGS_MODEL_TIMEOUT."
            )
        case "cut":
            text = f"{who} broke off before the reply was finished. Try again."
        case "empty":
            text = f"{who} sent an empty reply. Try again, or start a new chat if this one is long."
        case "filtered":
            text = f"{who}'s content filter stopped the reply. Put the question another way."
        case "moved":
            text = (
                f"{who} redirects to another address, and keys are not sent on. "
                "Give the final address; it may start with https."
            )
        case "path" | "unreadable":
            text = (
                f"{who} did not answer like an OpenAI-compatible API. "
                f"Check its address, which usually ends in /v1, and the model's name.{said}"
            )
        case "busy":
            text = f"{who} is overloaded or has a fault of its own. Try again shortly.{said}"
        case _:
            text = f"{who} refused the request. Try again, or choose another model.{said}"
    return ModelError(text)


def duration(seconds: float) -> str:
    size, unit = (3600, "hour") if seconds > 5400 else (60, "minute")
    if seconds <= 90:
        size, unit = 1, "second"
    count = max(1, round(seconds / size))
    return f"{count} {unit}{'' if count == 1 else 's'}"
