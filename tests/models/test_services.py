"""Each service as its own documentation or source describes it, played by a loopback server."""

import json
import math
from dataclasses import replace

import pytest

from agent import Agent
from agent.events import ProtocolSwitched, ReplyRejected, Waiting
from agent.models.base import ContextOverflow, MalformedCall, ModelError
from agent.models.connect import list_models
from agent.models.dialect import sent_body
from agent.models.providers import ModelChoice
from agent.settings import load_settings
from tests.support.asking import CALCULATE, KEY, answered, ask, model_on, prepared, question, shown
from tests.support.chat_server import call_piece, chat_server, delta, error, finish, tool_calls
from tests.support.server import Response

SUM = ("calculate", {"expression": "6*7"})
LLAMA_CPP = {"/props": {"default_generation_settings": {"n_ctx": 8192}}}
OLLAMA = {"/api/ps": {"models": [{"name": "m", "context_length": 8192}]}}


def detail(kind, index=0, **fields):
    fragment = {"type": f"reasoning.{kind}", "index": index, "format": "anthropic-claude-v1"}
    return {**fragment, **fields}


def test_openrouter_gets_its_reasoning_back_in_whole_blocks(server):
    whole = [
        detail("text", text="Six sevens. " * 500, signature="c2ln"),
        detail("text", text="Once more.", signature="Mg=="),
        detail("encrypted", 1, data="AA"),
        detail("encrypted", 1, data="BB"),
        detail("summary", 2, summary="A product."),
    ]
    fragments = [
        *[detail("text", text=word, signature=None) for word in ["Six ", "sevens. "] * 500],
        detail("text", signature="c2ln"),
        detail("text", text="Once more.", signature=""),
        detail("text", text="", signature="Mg=="),
        *whole[2:4],
        *[detail("summary", 2, summary=word) for word in ("A ", "product.")],
    ]

    def claude(body):
        if body["messages"][-2]["reasoning_details"] != whole:
            return error(400, "Invalid `signature` in `thinking` block")
        return "It is 42."

    server.script += [
        [*(delta(reasoning_details=[f]) for f in fragments), *tool_calls(SUM)],
        claude,
    ]
    assert Agent(model=model_on(server, "openrouter")).ask("6*7?").answer == "It is 42."


@pytest.mark.parametrize("inside_a_stream", [False, True])
@pytest.mark.parametrize(
    ("metadata", "kind", "words"),
    [
        ({"error_type": "context_length_exceeded"}, ContextOverflow, "too large"),
        ({"raw": '{"error": {"message": "prompt is too long"}}'}, ContextOverflow, "too long"),
        ({"error_type": "payment_required"}, ModelError, "out of credit"),
        ({"error_type": "content_policy_violation"}, ModelError, "content filter"),
        ({"raw": f"No such region for {KEY}"}, ModelError, "No such region for"),
    ],
)
def test_openrouter_names_the_cause_in_its_metadata(server, inside_a_stream, metadata, kind, words):
    fault = {"code": 400, "message": "Provider returned error", "metadata": metadata}
    chunk = {**finish("error"), "error": fault}
    server.script.append([chunk] if inside_a_stream else Response({"error": fault}, 400))
    with pytest.raises(kind, match=words) as raised:
        ask(model_on(server, "openrouter"))
    assert KEY not in str(raised.value)


def test_an_overflow_behind_openrouter_is_shrunk_and_sent_again(server):
    overflow = {"error_type": "context_length_exceeded"}
    server.script += [
        "Long. " * 900,
        error(400, "Provider returned error", metadata=overflow),
        "Hi.",
    ]
    agent = Agent(model=model_on(server, "openrouter"))
    agent.ask("Say much.")
    assert agent.ask("Say hi.").answer == "Hi."
    assert len(json.dumps(server.chats[2])) < len(json.dumps(server.chats[1]))


def test_output_that_groq_could_not_parse_is_asked_for_again(server):
    message = "Parsing failed. The model generated output that could not be parsed."
    server.script += [error(400, message, code="output_parse_failed", failed_generation="x"), "Hi."]
    turn = Agent(model=model_on(server, "groq")).ask("Say hi.")
    assert (turn.answer, len(turn.all(ReplyRejected))) == ("Hi.", 1)


def gemini_quota(quota, limit):
    metric = "generativelanguage.googleapis.com/generate_content_free_tier_requests"
    message = (
        "You exceeded your current quota, please check your plan and billing details.\n"
        f"* Quota exceeded for metric: {metric}, limit: {limit}, model: m\nPlease retry in 0.01s."
    )
    violation = {"quotaMetric": metric, "quotaId": f"GenerateRequests{quota}PerProjectPerModel"}
    details = [{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]}]
    fault = {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}
    return Response([{"error": fault}], 429)


@pytest.mark.parametrize(
    ("quota", "limit", "words"),
    [("PerDay", 20, "tomorrow"), ("PerDay", 0, "key's plan"), ("PerMinute", 0, "key's plan")],
)
def test_a_quota_that_no_wait_mends_is_not_waited_for(server, quota, limit, words):
    server.script += [gemini_quota(quota, limit), "Never asked."]
    with pytest.raises(ModelError, match=words):
        ask(model_on(server, "gemini"))


def test_geminis_limit_by_the_minute_is_waited_for(server):
    server.script += [gemini_quota("PerMinute", 10), "Hi."]
    events = []
    assert ask(model_on(server, "gemini"), events=events).text == "Hi."
    assert isinstance(events[0], Waiting)


def message_events(text, phase):
    item = {"type": "message", "role": "assistant", "phase": phase}
    return [
        {"type": "response.output_item.added", "item": item},
        {"type": "response.output_text.delta", "delta": text},
        {"type": "response.output_item.done", "item": item},
    ]


def test_responses_gets_each_messages_phase_back(server):
    call = {
        "type": "function_call",
        "call_id": "c1",
        "name": SUM[0],
        "arguments": json.dumps(SUM[1]),
    }
    done = {"type": "response.completed", "response": {}}
    server.script += [
        [
            *message_events("Working it out.", "commentary"),
            {"type": "response.output_item.done", "item": call},
            done,
        ],
        [*message_events("Got it.", "commentary"), *message_events("42.", "final_answer"), done],
        [*message_events("Welcome.", "final_answer"), done],
    ]
    agent = Agent(model=model_on(server, "openai", "gpt-6-astra"))
    assert agent.ask("6*7?").answer == "42."
    agent.ask("Thanks.")
    said = [item for item in server.chats[2]["input"] if item.get("role") == "assistant"]
    assert [(item["content"], item["phase"]) for item in said] == [
        ("Working it out.", "commentary"),
        ("42.", "final_answer"),
    ]


LOST_ERROR = [delta(reasoning="I should calculate."), delta(role="assistant", content="")]


@pytest.mark.parametrize("provider", ["ollama", "custom"])
def test_a_call_that_ollama_lost_is_asked_for_again(provider):
    with chat_server(LOST_ERROR, tool_calls(SUM), "It is 42.", pages=OLLAMA) as server:
        turn = Agent(model=model_on(server, provider)).ask("6*7?")
    assert (turn.answer, len(turn.all(ReplyRejected))) == ("It is 42.", 1)


def test_a_model_whose_calls_ollama_keeps_losing_gets_another_protocol():
    with chat_server(*[LOST_ERROR] * 3, pages=OLLAMA) as server:
        turn = Agent(model=model_on(server, "ollama")).ask("6*7?")
    assert [event.to for event in turn.all(ProtocolSwitched)] == ["json"]


@pytest.mark.parametrize(("provider", "tools"), [("ollama", ()), ("groq", (CALCULATE,))])
def test_any_other_early_end_is_no_bad_call(server, provider, tools):
    server.script.append(LOST_ERROR)
    with pytest.raises(ModelError, match="broke off") as raised:
        ask(model_on(server, provider), question(tools=tools))
    assert not isinstance(raised.value, MalformedCall)


@pytest.mark.parametrize("provider", ["lmstudio", "custom"])
def test_the_model_that_lm_studio_has_loaded_answers(provider):
    loaded = {"nomic": 512, "small": 16_384}

    def states(_):
        kinds = {"huge": "llm", "nomic": "embeddings", "small": "vlm"}
        rows = [{"id": name, "type": kind, "state": "not-loaded"} for name, kind in kinds.items()]
        for row in rows:
            if row["id"] in loaded:
                row |= {"state": "loaded", "loaded_context_length": loaded[row["id"]]}
        return {"data": rows}

    names, pages = ("huge", "nomic", "small"), {"/api/v0/models": states}
    with chat_server(otherwise="Hi.", models=names, pages=pages) as server:
        choice = ModelChoice(provider, base_url=server.base_url)
        assert list_models(choice, load_settings())[0] == "small"
        model = prepared(model_on(server, provider, model=None))
        ask(model)
        assert model.context_tokens() == 16_384
        loaded = {"huge": 8_192}
        ask(prepared(model))
    assert [chat["model"] for chat in server.chats] == ["small", "huge"]


STEERED = question(grammar='root ::= "a"', response_schema={"type": "object"}, probabilities=True)


@pytest.mark.parametrize(
    ("provider", "pages", "sent"),
    [
        ("custom", LLAMA_CPP, {"grammar", "logprobs"}),
        ("custom", OLLAMA, {"response_format", "logprobs"}),
        ("gemini", {}, {"response_format"}),
    ],
)
def test_a_grammar_goes_only_to_llama_cpp(provider, pages, sent):
    with chat_server("a", pages=pages) as server:
        ask(prepared(model_on(server, provider)), STEERED)
    assert server.chats[0].keys() & {"grammar", "response_format", "logprobs"} == sent


def test_the_probability_of_each_token_comes_back(server):
    chunk = delta(content="Hi")
    others = [{"token": "Yo", "logprob": math.log(0.5)}]
    entry = {"token": "Hi", "logprob": math.log(0.25), "top_logprobs": others}
    chunk["choices"][0]["logprobs"] = {"content": [entry]}
    server.script.append([chunk, finish()])
    reply = ask(model_on(server), STEERED)
    assert reply.tokens == (("Hi", pytest.approx(0.25)),)
    assert reply.rivals == ({"Yo": pytest.approx(0.5)},)


def test_a_server_that_refuses_probabilities_and_stops_is_asked_without(server):
    def strict(body):
        odd = next((name for name in ("stop", "top_logprobs", "logprobs") if name in body), None)
        return error(400, f"Unknown parameter: '{odd}'") if odd else "Hi."

    server.script += [strict] * 4
    assert ask(model_on(server), replace(STEERED, stop=("!",))).text == "Hi."


@pytest.mark.parametrize(
    ("pieces", "text"),
    [(["One.\nres", "ult: 2", " more"], "One."), (["One.\nres", "t.\nre"], "One.\nrest.\nre")],
)
def test_text_ends_at_a_stop_even_where_the_server_goes_on(server, pieces, text):
    server.script.append([*(delta(content=piece) for piece in pieces), finish()])
    events = []
    reply = ask(model_on(server, "openai"), question(stop=("\nresult:",)), events=events)
    assert reply.text == shown(events) == text
    assert "stop" not in server.chats[0]


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "messages[0].content must be a string"),
        error(404, "No endpoints found that support image input"),
        error(500, "image input is not supported - hint: you may need to provide the mmproj"),
    ],
)
def test_pictures_go_to_a_model_until_it_refuses_them(server, refusal):
    server.script += ["A cat.", refusal, "No idea.", "Still none."]
    model, request = model_on(server), question("What is it?", pictures=(b"\xff\xd8",))
    assert [ask(model, request).text for _ in range(3)] == ["A cat.", "No idea.", "Still none."]
    seen, _, *blind = (chat["messages"][0]["content"] for chat in server.chats)
    assert seen[1]["image_url"]["url"] == "data:image/jpeg;base64,/9g="
    assert blind == ["What is it?"] * 2


def test_a_refusal_for_another_reason_does_not_cost_a_model_its_pictures(server):
    server.script += [error(400, "Bad day."), error(400, "Bad day."), "A cat."]
    model, request = model_on(server), question("What is it?", pictures=(b"\xff\xd8",))
    with pytest.raises(ModelError):
        ask(model, request)
    ask(model, request)
    assert isinstance(server.chats[-1]["messages"][0]["content"], list)


@pytest.mark.parametrize("provider", ["gemini", "openrouter", "custom"])
def test_the_body_that_was_sent_can_be_made_again(server, provider):
    signed = call_piece(SUM[0], "{}", id="c", extra_content={"google": {"thought_signature": "s"}})
    server.script += [[signed, finish()], error(400, "max_tokens is not allowed"), "42."]
    model = model_on(server, provider)
    request = question("6*7?", *answered(ask(model)), tools=(CALCULATE,), max_tokens=9)
    stored = json.dumps(ask(model, request).sent)
    assert sent_body(request, json.loads(stored)) == server.chats[-1]
    assert not any(secret in stored for secret in (KEY, "127.0.0.1", "6*7"))


@pytest.mark.parametrize(
    "refusal",
    [
        error(401, "Bad key"),
        error(402, "Add credit to org-1234"),
        error(404, "The model m does not exist"),
        error(429, "Rate limit for org-1234", {"Retry-After": "3600"}),
        error(413, "Too large for org-1234"),
        error(400, "Odd request from org-1234"),
    ],
)
def test_an_error_has_a_form_with_nothing_of_the_set_up(server, refusal):
    server.script.append(refusal)
    with pytest.raises(ModelError) as raised:
        ask(model_on(server, "groq"))
    public = raised.value.public.lower()
    assert public and not any(word in public for word in ("key", "setting", "org-", "credit"))
