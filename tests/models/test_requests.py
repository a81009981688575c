"""What each provider is sent."""

import copy

import pytest

from agent.events import Usage
from agent.models.base import ModelError, RawCall, Reply
from tests.support.asking import CALCULATE, answered, ask, model_on, question, shown
from tests.support.chat_server import call_piece, chat_server, delta, error, finish

SCHEMA = {"type": "object", "properties": {"answer": {"type": "string"}}}
SIGNATURE = {"google": {"thought_signature": "AbC="}}
WITH_TOOLS = question(tools=(CALCULATE,))
LOCAL = {"max_tokens", "response_format", "stream_options", "temperature"}


@pytest.mark.parametrize(
    ("provider", "extras"),
    [
        ("openai", {"max_completion_tokens", "response_format", "stream_options"}),
        ("groq", {"max_completion_tokens"}),
        ("gemini", {"max_tokens", "response_format", "stream_options"}),
        ("anthropic", {"max_tokens", "stream_options"}),
        ("openrouter", {"max_tokens", "response_format"}),
        *((provider, LOCAL) for provider in ("ollama", "lmstudio", "llamacpp", "custom")),
    ],
)
def test_each_provider_gets_only_the_parameters_it_takes(server, provider, extras):
    server.script.append("ok")
    ask(model_on(server, provider), question(response_schema=SCHEMA, max_tokens=50))
    (body,) = server.chats
    assert set(body) == {"model", "messages", "stream"} | extras
    assert body.get("temperature", 0) == 0
    assert (
        "response_format" not in body or body["response_format"]["json_schema"]["schema"] == SCHEMA
    )


def test_tools_go_without_tool_choice_or_parallel_tool_calls(server):
    server.script.append("ok")
    ask(model_on(server, "groq"), WITH_TOOLS)
    assert set(server.chats[0]) == {"model", "messages", "stream", "tools"}
    assert server.chats[0]["tools"] == [{"type": "function", "function": CALCULATE}]


def test_refused_parameters_are_left_out_from_then_on():
    def strict(body):
        refused = [name for name in LOCAL if name in body]
        return error(400, f"Unsupported parameter: '{refused[0]}'") if refused else "ok"

    with chat_server(otherwise=strict) as server:
        model, request = model_on(server), question(response_schema=SCHEMA, max_tokens=50)
        assert ask(model, request).text == ask(model, request).text == "ok"
    assert len(server.chats) == len(LOCAL) + 2
    assert server.chats[-1]["max_completion_tokens"] == 50


@pytest.mark.parametrize("arguments", ["", "[1]", '{"x": ', "null"])
def test_history_holds_only_objects_as_arguments_and_null_beside_calls(server, arguments):
    server.script.append("ok")
    request = question("Hi", *answered(Reply(calls=(RawCall("a", "calculate", arguments),))))
    before = copy.deepcopy(request)
    ask(model_on(server, "ollama"), request)
    call = {"id": "a", "type": "function", "function": {"name": "calculate", "arguments": "{}"}}
    assert server.chats[0]["messages"][1] == {
        "role": "assistant",
        "content": None,
        "tool_calls": [call],
    }
    assert request == before


def test_geminis_signature_goes_back_on_its_call_and_to_gemini_only(server):
    first = [call_piece("calculate", "{}", id=""), call_piece(extra_content=SIGNATURE)]
    server.script += [[*first, call_piece("calculate", "{}", id=""), finish()], "ok", "ok"]
    request = question("Hi", *answered(ask(model_on(server, "gemini"))))
    ask(model_on(server, "gemini"), request)
    ask(model_on(server, "groq"), request)
    gemini, groq = (chat["messages"][1]["tool_calls"] for chat in server.chats[1:])
    assert [call.get("extra_content") for call in gemini] == [SIGNATURE, None]
    assert [call.get("extra_content") for call in groq] == [None, None]


def test_gemini_is_told_to_skip_the_signature_of_another_models_call(server):
    server.script.append("ok")
    reply = Reply(calls=(RawCall("a", "calculate", "{}"), RawCall("b", "calculate", "{}")))
    ask(model_on(server, "gemini"), question("Hi", *answered(reply)))
    first, second = server.chats[0]["messages"][1]["tool_calls"]
    assert (
        first["extra_content"]["google"]["thought_signature"] == "skip_thought_signature_validator"
    )
    assert "extra_content" not in second


def test_openrouters_reasoning_details_go_back_in_order_and_to_it_only(server):
    details = [
        {"type": "reasoning.text", "text": "Hm"},
        {"type": "reasoning.encrypted", "data": "x"},
    ]
    chunks = [delta(reasoning_details=[detail]) for detail in details]
    server.script += [[*chunks, call_piece("calculate", "{}", id="a"), finish()], "ok", "ok"]
    request = question("Hi", *answered(ask(model_on(server, "openrouter"))))
    ask(model_on(server, "openrouter"), request)
    ask(model_on(server, "groq"), request)
    assert server.chats[1]["messages"][1]["reasoning_details"] == details
    assert set(server.chats[2]["messages"][1]) == {"role", "content", "tool_calls"}


@pytest.mark.parametrize("name", [None, "gpt-6-sol", "gpt-5.6-terra"])
def test_openai_models_that_take_tools_only_without_reasoning(server, name):
    server.script.append("ok")
    ask(model_on(server, "openai", name), WITH_TOOLS)
    assert server.chats[0]["model"] == (name or "gpt-6-luna")
    assert server.chats[0]["reasoning_effort"] == "none"


REASONING = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "secret"}
CALL = {"type": "function_call", "call_id": "c1", "name": "calculate", "arguments": '{"x":1}'}
TEXT = {"type": "response.output_text.delta", "delta": "42."}
DONE = {
    "type": "response.completed",
    "response": {"usage": {"input_tokens": 7, "output_tokens": 3}},
}


def items(*finished):
    return [{"type": "response.output_item.done", "item": item} for item in finished]


@pytest.mark.parametrize("name", ["gpt-6-astra", "gpt-6.1-sol"])
def test_a_round_of_tools_on_the_responses_api(server, name):
    thought = {"type": "response.reasoning_summary_text.delta", "delta": "Hm."}
    server.script += [[thought, *items(REASONING, {**CALL, "id": "fc_1"}), DONE], [TEXT, DONE]]
    model = model_on(server, "openai", name)
    first = ask(model, WITH_TOOLS)
    assert first.calls == (RawCall("c1", "calculate", '{"x":1}'),)
    assert (first.thought, first.usage) == ("Hm.", Usage(prompt_tokens=7, completion_tokens=3))

    request = question("Hi", *answered(first), response_schema=SCHEMA, max_tokens=5)
    assert ask(model, request, events=(events := [])).text == shown(events) == "42."
    assert {received.path for received in server.requests} == {"/v1/responses"}
    one, two = server.chats
    assert one["tools"] == [{"type": "function", **CALCULATE, "strict": False}]
    assert one["store"] is False
    output = {"type": "function_call_output", "call_id": "c1", "output": "42"}
    assert two["input"] == [{"role": "user", "content": "Hi"}, REASONING, CALL, output]
    assert (two["text"]["format"]["schema"], two["max_output_tokens"]) == (SCHEMA, 16)


def test_an_unknown_model_is_led_to_the_responses_api_by_its_refusals(server):
    server.script += [
        error(
            400, "Function tools with reasoning_effort are not supported", param="reasoning_effort"
        ),
        error(400, "Unsupported value: 'none'", param="reasoning_effort"),
        [TEXT, DONE],
        [TEXT, DONE],
    ]
    model = model_on(server, "openai", "gpt-7")
    assert ask(model, WITH_TOOLS).text == ask(model, WITH_TOOLS).text == "42."
    assert [chat.get("reasoning_effort") for chat in server.chats] == [None, "none", None, None]
    assert [received.path for received in server.requests[2:]] == ["/v1/responses"] * 2


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ([], "broke off"),
        ([{"type": "error", "code": "insufficient_quota", "message": "No"}], "out of credit"),
        ([{"type": "response.failed", "response": {"error": {"message": "Oops"}}}], "Oops"),
    ],
)
def test_a_response_that_fails_is_not_an_answer(server, ending, words):
    server.script.append([TEXT, *ending])
    with pytest.raises(ModelError, match=words):
        ask(model_on(server, "openai", "gpt-6-astra"))


def test_an_incomplete_response_is_truncated_and_its_calls_are_not_run(server):
    details = {"incomplete_details": {"reason": "max_output_tokens"}}
    server.script.append([*items(CALL), {"type": "response.incomplete", "response": details}])
    reply = ask(model_on(server, "openai", "gpt-6-astra"))
    assert reply.truncated and not reply.calls
