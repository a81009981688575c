"""Errors, waits and Stop."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from threading import Event
from types import SimpleNamespace

import pytest

from agent.models import client, transport
from agent.models.base import ContextOverflow, MalformedCall, ModelError, Stopped, ToolsRefused
from tests.support.asking import ask, model_on, prepared, question
from tests.support.chat_server import chat_server, delta, error, finish
from tests.support.real_models import free_port
from tests.support.server import Response


def gemini(code, status, message):
    return Response([{"error": {"code": code, "status": status, "message": message}}], code)


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        (error(401, "Incorrect API key provided"), ModelError, "did not accept the key"),
        (gemini(400, "INVALID_ARGUMENT", "API key not valid."), ModelError, "not accept the key"),
        (error(404, "Gone", code="model_not_found"), ModelError, "no model named m; .* retired"),
        (error(404, "model 'm' not found"), ModelError, "no model named m"),
        (error(400, "The model `m` has been decommissioned"), ModelError, "retired"),
        (error(429, "Check your plan", type="insufficient_quota"), ModelError, "out of credit"),
        (error(429, "No", code="credit_balance_exhausted"), ModelError, "out of credit"),
        (error(429, "No", code="project_spend_limit_exceeded"), ModelError, "out of credit"),
        (error(429, "No", code="organization_usage_limit_exceeded"), ModelError, "out of credit"),
        (error(402, "Insufficient credits", code=402), ModelError, "out of credit"),
        (error(200, "Insufficient credits", code=402), ModelError, "out of credit"),
        (error(429, "Daily limit", {"Retry-After": "7200"}), ModelError, "Try again in 2 hours"),
        (error(429, "Please try again in 7m12.5s."), ModelError, "Try again in 7 minutes"),
        (error(400, "m does not support tools"), ToolsRefused, "does not take tools"),
        (error(404, "No endpoints found that support tool use"), ToolsRefused, "tools"),
        (error(400, '"auto" requires --enable-auto-tool-choice'), ToolsRefused, "tools"),
        (error(500, "tools param requires --jinja flag"), ToolsRefused, "tools"),
        (error(400, "`tool calling` is not supported with this model"), ToolsRefused, "tools"),
        (error(400, "Bad", code="tool_use_failed", failed_generation="<f"), MalformedCall, "Bad"),
        ([{"error": {"code": "tool_use_failed", "message": "None"}}], MalformedCall, "None"),
        (error(500, "error parsing tool call: raw='{'"), MalformedCall, "rejected a tool call"),
        ([finish("MALFORMED_FUNCTION_CALL")], MalformedCall, "rejected a tool call"),
        (gemini(400, "INVALID_ARGUMENT", "Odd field"), ModelError, 'It said: "Odd field"'),
        (Response({"error": "No models loaded"}, 400), ModelError, "No models loaded"),
        (Response({"detail": [{"msg": "Bad field"}]}, 422), ModelError, "Bad field"),
        (Response("404 page not found", 404), ModelError, "usually ends in /v1"),
        (Response("<html>Hi", 200, {"Content-Type": "text/html"}), ModelError, "ends in /v1"),
        (Response("<html>Denied", 403), ModelError, r"choose another model\.$"),
        ([], ModelError, "empty reply"),
    ],
)
def test_each_failure_has_its_own_sentence_and_is_not_retried(server, answer, kind, words):
    server.script.append(answer)
    with pytest.raises(ModelError, match=words) as caught:
        ask(model_on(server))
    assert caught.type is kind
    assert len(server.chats) == 1


@pytest.mark.parametrize(
    ("answer", "window"),
    [
        (error(400, "Too long", code="context_length_exceeded"), 32_000),
        (error(400, "Your input exceeds the context window of this model"), 32_000),
        (error(400, "The maximum context length is 8192 tokens. You requested 9000"), 8192),
        (error(400, "Please reduce the length of the messages"), 32_000),
        (error(400, "prompt is too long: 21000 tokens > 20000 maximum"), 20_000),
        (gemini(400, "X", "The input token count (9000) exceeds the tokens allowed (8000)"), 8000),
        (error(400, "Too long", type="exceed_context_size_error", n_ctx=2048), 2048),
        (
            error(400, "request (5000 tokens) exceeds the available context size (4096 tokens)"),
            4096,
        ),
        (Response({"error": "Tokens to keep is greater than the context length"}), 32_000),
        (error(400, "the prompt is longer than the context length"), 32_000),
        (error(413, "On TPM: Limit 6000, Requested 7000", code="rate_limit_exceeded"), 6000),
        (error(429, "Request too large on TPM: Limit 30,000, Requested 31,000."), 30_000),
        (error(400, "The maximum context length is 64000 tokens"), 32_000),
    ],
)
def test_an_overflow_is_named_and_its_limit_becomes_the_window(server, answer, window):
    server.script.append(answer)
    model = model_on(server)
    with pytest.raises(ContextOverflow):
        ask(model)
    assert (len(server.chats), prepared(model).context_tokens()) == (1, window)


def test_an_empty_stream_from_lm_studio_is_an_overflow(server):
    server.script.append([])
    with pytest.raises(ContextOverflow):
        ask(model_on(server, "lmstudio"))


class Clock(Event):
    """A stop flag that notes each wait and skips it."""

    def __init__(self):
        super().__init__()
        self.waits = []

    def wait(self, timeout=None):
        self.waits.append(timeout)
        return False


@pytest.mark.parametrize(
    ("answer", "seconds"),
    [
        (error(429, "Slow down", {"Retry-After": "17"}), 17),
        (error(429, "Slow down", {"Retry-After": "soon"}), 2),
        (error(429, "Slow down", {"Retry-After": formatdate(0, usegmt=True)}), 0),
        (error(429, "Rate limit: Limit 8000, Used 7000. Please try again in 1m2.5s."), 62.5),
        (gemini(429, "RESOURCE_EXHAUSTED", "Check your billing. Please retry in 250ms."), 0.25),
        ([{"error": {"code": 429, "message": "Upstream"}}], 2),
        (error(503, "Loading model"), 1),
        (error(529, "Overloaded"), 1),
    ],
)
def test_a_wait_is_announced_and_lasts_as_long_as_the_server_asks(server, answer, seconds):
    server.script += [answer, "ok"]
    assert ask(model_on(server), stop=(clock := Clock()), events=(events := [])).text == "ok"
    assert [events[0].seconds] == clock.waits == [seconds]
    assert "Trying again in" in events[0].why


@pytest.mark.parametrize(
    ("status", "cause", "words"), [(429, "rate", "rate"), (500, "busy", "fault")]
)
def test_retries_end(status, cause, words):
    with (
        chat_server(otherwise=error(status, "No")) as server,
        pytest.raises(ModelError, match=words),
    ):
        ask(model_on(server), stop=Clock())
    assert len(server.chats) == len(client.BACKOFF[cause]) + 1


def test_a_server_that_is_down_is_named_with_the_way_to_start_it():
    model = model_on(SimpleNamespace(base_url=f"127.0.0.1:{free_port()}"), "ollama")
    for use in (prepared, ask):
        with pytest.raises(ModelError, match=r"Ollama could not be reached.*ollama serve"):
            use(model)


@pytest.fixture
def mute():
    """Takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        yield SimpleNamespace(base_url=f"http://{address}", address=address, accept=listener.accept)


def test_a_silent_server_times_out(mute):
    with pytest.raises(ModelError, match=r"silent.*WORKINGS_MODEL_TIMEOUT"):
        ask(prepared(model_on(mute, model_timeout=0.1)))


def test_keep_alive_comments_do_not_hold_a_turn_for_ever(server, monkeypatch):
    monkeypatch.setattr(transport, "CONNECT_SECONDS", 1)
    server.script.append([Event()])
    with pytest.raises(ModelError, match="silent"):
        ask(model_on(server, model_timeout=0.2))


@pytest.mark.parametrize(
    ("scheme", "use"), [("http", "ask"), ("https", "ask"), ("http", "prepare")]
)
def test_stop_closes_a_connection_that_has_had_no_answer(mute, scheme, use):
    mute.base_url = f"{scheme}://{mute.address}"
    model, stop = model_on(mute), Event()
    steps = model.stream(question(), stop) if use == "ask" else model.prepare(stop)
    with ThreadPoolExecutor() as pool:
        result = pool.submit(list, steps)
        with mute.accept()[0] as connection:
            connection.settimeout(8)  # less than any timeout of the client's own
            connection.recv(1)
            stop.set()
            assert isinstance(result.exception(8), Stopped)
            while connection.recv(65536):
                pass


@pytest.mark.parametrize("how", ["stop", "close"])
def test_leaving_a_stalled_stream_hangs_up(server, how):
    server.script.append([delta(content="The"), Event()])
    stream = model_on(server).stream(question(), stop := Event())
    assert next(stream).text == "The"
    if how == "stop":
        stop.set()
        with pytest.raises(Stopped):
            next(stream)
    else:
        stream.close()
    assert server.hung_up.wait(30)


def test_stop_ends_a_wait(server):
    server.script.append(error(429, "Slow down", {"Retry-After": "100"}))
    stream = model_on(server).stream(question(), stop := Event())
    assert next(stream).seconds == 100
    with ThreadPoolExecutor() as pool:
        result = pool.submit(next, stream)
        time.sleep(0.05)
        stop.set()
        assert isinstance(result.exception(30), Stopped)
    assert len(server.chats) == 1
