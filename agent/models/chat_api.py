"""The Chat Completions API: the body of a request, and a reply put together from its chunks."""

import json
import math
from dataclasses import dataclass

from agent.events import Json, TextDelta, Usage, new_id
from agent.models.base import RawCall, Reply, Request
from agent.models.failures import Failure
from agent.models.providers import Provider
from agent.models.thinking import ReplyText, well_formed

PATH = "/chat/completions"
# What Gemini accepts in place of its own signature, on a call that another model made.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_WORDS_OF_DETAIL = {"reasoning.text": "text", "reasoning.summary": "summary"}

RIVALS = 5  # of each token, where probabilities are asked for


def conversation(request: Request, provider: Provider, server: str, pictures: list[str]) -> Json:
    """The messages and tools of a body. `pictures` are addresses."""
    messages = [_message(message, provider, server) for message in request.messages]
    if pictures:
        asked = [message for message in messages if message["role"] == "user"][-1]
        images = [{"type": "image_url", "image_url": {"url": url}} for url in pictures]
        asked["content"] = [{"type": "text", "text": asked["content"]}, *images]
    tools = [{"type": "function", "function": tool} for tool in request.tools]
    return {"messages": messages, "tools": tools} if tools else {"messages": messages}


def options(request: Request, provider: Provider) -> Json:
    """Only what is needed, because for each further parameter some server answers 400."""
    result: Json = {"stream": True}
    if request.grammar and provider.takes_grammar:
        result["grammar"] = request.grammar
    elif request.response_schema and provider.takes_schema:
        schema = {"name": "reply", "schema": request.response_schema}
        result["response_format"] = {"type": "json_schema", "json_schema": schema}
    if request.max_tokens:
        result[provider.limit_parameter] = request.max_tokens
    if provider.takes_usage_option:
        result["stream_options"] = {"include_usage": True}
    if provider.local:
        result["temperature"] = 0
    if request.stop and provider.local:  # hosted models may refuse it, or stop while thinking
        result["stop"] = list(request.stop)
    if request.probabilities and provider.local:
        result |= {"logprobs": True, "top_logprobs": RIVALS}
    return result


def _with_chance(entry: Json) -> tuple[str, float]:
    chance = 0.0 if entry["logprob"] is None else math.exp(min(entry["logprob"], 0))
    return well_formed(entry["token"]), chance


def own_data(message: Json, server: str) -> Json:
    """A message's provider data, if this server made it. Others refuse it."""
    data = message.get("provider_data") or {}
    return data if data.get("server") == server else {}


def _message(message: Json, provider: Provider, server: str) -> Json:
    data = own_data(message, server)
    sent = {key: value for key, value in message.items() if key != "provider_data"}
    if "reasoning_details" in data:
        sent["reasoning_details"] = data["reasoning_details"]
    if calls := [_call(call) for call in sent.pop("tool_calls", None) or ()]:
        for call, extra in zip(calls, data.get("extra_content", ()), strict=False):
            if extra:
                call["extra_content"] = extra
        if provider.signs_calls:
            calls[0].setdefault("extra_content", _UNSIGNED)
        sent |= {"tool_calls": calls, "content": sent.get("content") or None}
    return sent


def _call(call: Json) -> Json:
    """Ollama refuses a history in which arguments are anything but a JSON object."""
    if _is_object(call["function"]["arguments"]):
        return dict(call)
    return {**call, "function": {**call["function"], "arguments": "{}"}}


def _is_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


def finished_calls(calls: list[tuple[str, str, str]]) -> tuple[RawCall, ...]:
    """Calls from (id, name, arguments), with a new id wherever one is missing or repeated."""
    by_id: dict[str, RawCall] = {}
    for given, name, arguments in calls:
        id = given if given and given not in by_id else f"call_{new_id()[:12]}"
        by_id[id] = RawCall(id, well_formed(name), well_formed(arguments))
    return tuple(by_id.values())


@dataclass
class _GrowingCall:
    id: str
    index: int | None
    name: str = ""
    arguments: str = ""
    extra_content: Json | None = None  # Gemini's signature


class ChatReader:
    def __init__(self, server: str, stop: tuple[str, ...]) -> None:
        self.words = ReplyText(stop)
        self._server = server
        self._calls: list[_GrowingCall] = []
        self._tokens: list[tuple[str, float]] = []
        self._rivals: list[dict[str, float]] = []
        self._details: list[Json] = []
        self._usage = Usage()
        self._finish_reason = ""
        self._started = False

    def read(self, chunk: Json) -> list[TextDelta]:
        """Takes one chunk, or a whole reply from a server that does not stream."""
        groq = chunk.get("x_groq") or {}
        choice = (chunk.get("choices") or [{}])[0]
        if error := groq.get("error") or choice.get("error"):
            raise Failure("refused", error)
        if usage := chunk.get("usage") or groq.get("usage"):
            self._usage = Usage(
                prompt_tokens=usage.get("prompt_tokens") or 0,
                completion_tokens=usage.get("completion_tokens") or 0,
            )
        self._started = True
        whole = choice.get("message") if "delta" not in choice else None
        reason = choice.get("finish_reason") or ("stop" if whole else self._finish_reason)
        self._finish_reason = reason.lower()
        delta = whole or choice.get("delta") or {}
        for position, piece in enumerate(delta.get("tool_calls") or ()):
            self._add_to_call({**piece, "index": position} if whole else piece)
        for fragment in delta.get("reasoning_details") or ():
            self._add_detail(fragment)
        for entry in (choice.get("logprobs") or {}).get("content") or ():
            self._tokens.append(_with_chance(entry))
            self._rivals.append(dict(map(_with_chance, entry.get("top_logprobs") or ())))
        thought = delta.get("reasoning") or delta.get("reasoning_content") or ""
        text = delta.get("content") or delta.get("refusal") or ""
        if isinstance(text, list):
            text = "".join(part.get("text") or "" for part in text)
        return self.words.add_thought(thought) + self.words.add_text(text)

    def _add_detail(self, fragment: Json) -> None:
        """OpenRouter streams a block of reasoning in fragments, and wants it back whole."""
        last = self._details[-1] if self._details else {}
        words = _WORDS_OF_DETAIL.get(fragment.get("type", ""))
        same_block = all(last.get(name) == fragment.get(name) for name in ("type", "index"))
        # The signature closes its block, so words after it start another.
        if not words or not same_block or (last.get("signature") and fragment.get(words)):
            self._details.append(dict(fragment))
            return
        joined = (last.get(words) or "") + (fragment.get(words) or "")
        last |= {name: value for name, value in fragment.items() if value} | {words: joined}

    def _add_to_call(self, piece: Json) -> None:
        """Ids and indexes may be missing or repeated, so neither alone says which call is meant."""
        function = piece.get("function") or {}
        id, index = str(piece.get("id") or ""), piece.get("index")
        name, arguments = function.get("name") or "", function.get("arguments")
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else json.dumps(arguments)

        same_id = [call for call in self._calls if not id or call.id == id]
        matches = [call for call in same_id if index in (None, call.index)]
        if not matches and not name:  # nothing to start a call with
            matches = same_id
        call = matches[-1] if matches else None
        another = arguments.startswith("{") or (call and name not in ("", call.name))
        if call is None or (another and _is_object(call.arguments)):
            call = _GrowingCall(id, index, name=call.name if call and not name else "")
            self._calls.append(call)
        if name != call.name:  # some servers send it in pieces, others again with each piece
            call.name += name
        call.arguments += arguments
        call.extra_content = piece.get("extra_content") or call.extra_content

    def reply(self) -> Reply:
        reason = self._finish_reason
        if "malformed_function_call" in reason:
            raise Failure("refused", reason)
        if reason in ("", "error"):
            raise Failure("unfinished" if self._started else "empty")
        if reason.startswith("content_filter"):
            raise Failure("filtered")
        # Gemini says "stop" even when it made calls. Only "length" makes them unsafe to run.
        calls = [] if reason == "length" else [c for c in self._calls if c.name or c.arguments]
        data: Json = {"reasoning_details": self._details} if self._details else {}
        if any(call.extra_content for call in calls):
            data["extra_content"] = [call.extra_content for call in calls]
        return Reply(
            text=self.words.text,
            thought=self.words.thought,
            calls=finished_calls([(call.id, call.name, call.arguments) for call in calls]),
            provider_data={"server": self._server, **data} if data else None,
            usage=self._usage,
            truncated=reason == "length" and not self.words.stopped,
            tokens=tuple(self._tokens),
            rivals=tuple(self._rivals),
        )
