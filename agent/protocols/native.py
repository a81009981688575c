"""Function calling: the server takes the tools' schemas and returns calls as data."""

import json
import re

from agent import prompts
from agent.events import Call, Json, ModelReplied
from agent.models.base import RawCall, Reply
from agent.protocols.base import (
    Decision,
    Prompt,
    Protocol,
    Unreadable,
    View,
    transcript,
    whole_answer,
)

# Some servers pass on a call that they could not parse as if it were the answer.
_CALL_AS_TEXT = re.compile(
    r'^(?:<tool_call>|<function=|\[TOOL_(?:CALLS|REQUEST)\])|\A\s*\[?\{\s*"name":\s*"\w+",\s*'
    r'"(?:arguments|parameters)"',
    re.MULTILINE,
)


class Native(Protocol):
    def prompt(self, view: View) -> Prompt:
        turns = [*view.history, view.turn]
        used = {call.id for t in turns for reply in t.all(ModelReplied) for call in reply.calls}
        return transcript(view, _exchange, lambda reply: _read(reply, used), str, None)


def _exchange(reply: ModelReplied, results: list[str]) -> list[Json]:
    message: Json = {
        "role": "assistant",
        "content": reply.text or None,
        "tool_calls": [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.tool, "arguments": json.dumps(call.arguments)},
            }
            for call in reply.calls
        ],
    }
    if reply.provider_data:
        message["provider_data"] = reply.provider_data
    return [message] + [
        {"role": "tool", "tool_call_id": call.id, "content": text}
        for call, text in zip(reply.calls, results, strict=True)
    ]


def _read(reply: Reply, used_ids: set[str]) -> Decision:
    if reply.calls and not reply.truncated:
        calls = tuple(_call(raw, used_ids) for raw in reply.calls)
        return Decision(calls, thought=reply.text.strip())
    if _CALL_AS_TEXT.search(reply.text):
        raise Unreadable(prompts.CALL_AS_TEXT)
    return Decision(answer=whole_answer(reply.text, reply))


def _call(raw: RawCall, used_ids: set[str]) -> Call:
    try:
        call = Call(tool=raw.name, arguments=json.loads(raw.arguments.strip() or "{}"))
    except ValueError:
        raise Unreadable(prompts.bad_arguments(raw.name)) from None
    # Some servers number their calls from zero in every reply.
    return call if raw.id in used_ids else call.model_copy(update={"id": raw.id})
