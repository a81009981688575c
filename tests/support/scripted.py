"""A model that plays back a script and records what it was asked."""

import json

from agent import Agent
from agent.events import TextDelta, new_id
from agent.models.base import RawCall, Reply


def calls(*pairs):
    """A native reply that asks for each (tool, arguments) pair."""
    return Reply(calls=tuple(RawCall(new_id(), name, json.dumps(args)) for name, args in pairs))


class ScriptedModel:
    """Each item of the script is a text, a Reply, an exception, or a function of the request."""

    name = "scripted"

    def __init__(self, *script, native_calls=True, window=32_000):
        self.script, self.requests = list(script), []
        self.identity, self.native_calls, self.window = "scripted", native_calls, window

    def prepare(self, stop):
        return iter(())

    def context_tokens(self):
        return self.window

    def stream(self, request, stop):
        self.requests.append(request)
        item = self.script.pop(0)
        if callable(item):
            item = item(request)
        if isinstance(item, BaseException):
            raise item
        reply = Reply(text=item) if isinstance(item, str) else item
        for start in range(0, len(reply.text), 5):
            yield TextDelta(text=reply.text[start : start + 5])
        return reply


def json_agent(*script, tools=None, **options):
    """An agent on the json protocol, whose replies are like "calculate: 6 * 7" or "answer: 42"."""
    return Agent(tools, model=ScriptedModel(*script), protocol="json", **options)


def tools_of(turn):
    return [step.call.tool for step in turn.steps]


def hesitant(text, token, chance=0.1, **rivals):
    """A reply in which the model gave that token a low probability."""
    before, _, after = text.rpartition(token)
    tokens = (before, 1.0), (token, chance), (after, 1.0)
    return Reply(text=text, tokens=tokens, rivals=({}, rivals, {}))
