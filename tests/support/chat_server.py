"""A loopback stand-in for an OpenAI-compatible server that plays back a script.

    with chat_server(tool_calls(("calculate", {"expression": "6*7"})), "It is 42.") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        ...
        assert server.chats[1]["messages"][-1]["role"] == "tool"

Each item of the script answers one request. It is a text, a list or generator of chunks, a
Response, or a function from the request's body to one of those. Among the chunks, a string is
sent as it is, a number is a pause in seconds, and a threading.Event holds the stream until it is
set. When the script has run out, `otherwise` answers.
"""

import json
import re
import threading
import time
from contextlib import contextmanager

from agent.events import new_id
from tests.support.server import Response, serve

MODEL = "stand-in"
USAGE = {"choices": [], "usage": {"prompt_tokens": 90, "completion_tokens": 9}}


def delta(**fields):
    return {"choices": [{"index": 0, "delta": fields}]}


def finish(reason="stop"):
    return {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}


def call_piece(name=None, arguments=None, **fields):
    """A chunk with part of a call. `fields` are its id, index or extra_content."""
    function = {"name": name, "arguments": arguments}
    function = {key: value for key, value in function.items() if value is not None}
    return delta(tool_calls=[{**fields, "function": function}])


def says(text, thought=None, pause=0):
    """A text, word by word, with `pause` seconds after each."""
    chunks = [delta(reasoning=thought)] if thought else []
    for word in re.findall(r"\S+\s*|\s+", text):
        chunks += [delta(content=word), pause]
    return [*chunks, finish(), USAGE]


def tool_calls(*pairs, thought=None):
    """A reply that asks for each (tool, arguments) pair."""
    chunks = [delta(reasoning=thought)] if thought else []
    for index, (name, arguments) in enumerate(pairs):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        chunks += [
            call_piece(name, "", index=index, id=f"call_{new_id()[:8]}", type="function"),
            call_piece(arguments=text[:5], index=index),
            call_piece(arguments=text[5:], index=index),
        ]
    return [*chunks, finish("tool_calls"), USAGE]


def error(status, message, headers=None, **fields):
    return Response({"error": {"message": message, **fields}}, status, headers or {})


def _events(chunks, server):
    try:
        for chunk in chunks:
            if isinstance(chunk, threading.Event):
                # Comments keep flowing, because only a write notices that the client has gone.
                while not chunk.wait(0.05):
                    yield ": waiting\n\n"
            elif isinstance(chunk, int | float):
                time.sleep(chunk)
            else:
                yield chunk if isinstance(chunk, str) else f"data: {json.dumps(chunk)}\n\n"
    except GeneratorExit:
        server.hung_up.set()
        raise
    yield "data: [DONE]\n\n"


@contextmanager
def chat_server(*script, otherwise=None, models=(MODEL,), pages=None):
    """Yields a server with `base_url`, `script` (which may be added to), `chats` (the bodies of
    the chat requests), `requests` (all of them) and `hung_up` (set when a client leaves a stream).

    `pages` maps further paths to a JSON body, a Response, or a function of the request.
    """
    listing = {"data": [{"id": name} if isinstance(name, str) else name for name in models]}
    pages = {"/v1/models": listing, **(pages or {})}

    def respond(received):
        if received.path not in ("/v1/chat/completions", "/v1/responses"):
            page = pages.get(received.path, Response("404 page not found", 404))
            page = page(received) if callable(page) else page
            return page if isinstance(page, Response) else Response(page)
        server.chats.append(received.json)
        item = server.script.pop(0) if server.script else otherwise
        item = item(received.json) if callable(item) else item
        if item is None:
            return error(400, "The stand-in's script has run out.")
        if isinstance(item, Response):
            return item
        chunks = says(item) if isinstance(item, str) else item
        return Response(_events(chunks, server), headers={"Content-Type": "text/event-stream"})

    with serve(respond) as server:
        server.base_url, server.script, server.chats = f"{server.url}/v1", list(script), []
        server.hung_up = threading.Event()
        yield server
