"""OpenAI's Responses API, the only one on which its newest models take tools."""

from agent.events import Json, TextDelta, Usage
from agent.models.base import Reply, Request
from agent.models.chat_api import finished_calls, own_data
from agent.models.endpoint import Endpoint
from agent.models.failures import Failure
from agent.models.thinking import ReplyText

PATH = "/responses"
_LEAST_OUTPUT_TOKENS = 16


def body(request: Request, endpoint: Endpoint, model: str) -> Json:
    result: Json = {
        "model": model,
        "input": [item for message in request.messages for item in _items(message, endpoint)],
        "stream": True,
        # Nothing is kept on the server, so the reasoning comes to us, encrypted, to send back.
        "store": False,
        "include": ["reasoning.encrypted_content"],
    }
    if request.tools:  # strict is the default here, and it forbids optional arguments
        result["tools"] = [{"type": "function", **tool, "strict": False} for tool in request.tools]
    if request.response_schema:
        schema = {"name": "reply", "schema": request.response_schema, "strict": False}
        result["text"] = {"format": {"type": "json_schema", **schema}}
    if request.max_tokens:
        result["max_output_tokens"] = max(request.max_tokens, _LEAST_OUTPUT_TOKENS)
    return result


def _items(message: Json, endpoint: Endpoint) -> list[Json]:
    if message["role"] == "tool":
        output = {"call_id": message["tool_call_id"], "output": message["content"]}
        return [{"type": "function_call_output", **output}]
    items: list[Json] = []
    if message.get("content"):
        items.append({"role": message["role"], "content": message["content"]})
    for call in message.get("tool_calls") or ():
        items.append({"type": "function_call", "call_id": call["id"], **call["function"]})
    # Reasoning that led to nothing is refused.
    return [*own_data(message, endpoint).get("reasoning", ()), *items] if items else []


class Reader:
    def __init__(self, endpoint: Endpoint) -> None:
        self.words = ReplyText()
        self._endpoint = endpoint
        self._items: list[Json] = []
        self._response: Json | None = None

    def read(self, event: Json) -> list[TextDelta]:
        match event.get("type"):
            case "response.output_text.delta" | "response.refusal.delta":
                return self.words.add_text(event["delta"])
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                return self.words.add_thought(event["delta"])
            case "response.output_item.done":
                self._items.append(event["item"])
            case "response.completed" | "response.incomplete":
                self._response = event["response"]
            case "response.failed":
                raise Failure("refused", event["response"].get("error"))
            case "error":
                raise Failure("refused", event)
        return []

    def reply(self) -> Reply:
        if self._response is None:
            raise Failure("cut")
        unfinished = (self._response.get("incomplete_details") or {}).get("reason")
        if unfinished == "content_filter":
            raise Failure("filtered")
        calls = [
            (item["call_id"], item["name"], item["arguments"])
            for item in self._items
            if item["type"] == "function_call" and not unfinished
        ]
        reasoning = [item for item in self._items if item["type"] == "reasoning"]
        data = {"server": self._endpoint.id, "reasoning": reasoning}
        usage = self._response.get("usage") or {}
        return Reply(
            text=self.words.text,
            thought=self.words.thought,
            calls=finished_calls(calls),
            provider_data=data if reasoning else None,
            usage=Usage(
                prompt_tokens=usage.get("input_tokens") or 0,
                completion_tokens=usage.get("output_tokens") or 0,
            ),
            truncated=bool(unfinished),
        )
