"""The shapes in which servers really send a reply."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.events import Usage
from agent.models import client
from agent.models.base import ModelError
from agent.models.thinking import ReplyText
from tests.support.asking import ask, model_on, shown
from tests.support.chat_server import USAGE, delta, finish, says, tool_calls
from tests.support.chat_server import call_piece as piece
from tests.support.server import Response

A, B = '{"x": 1}', '{"y": {"z": 2}}'
ONE, TWO, TWICE = [("calc", A)], [("calc", A), ("find", B)], [("calc", A), ("calc", B)]

CALL_STREAMS = {
    "normal": (tool_calls(*TWO)[:-2], TWO),
    "interleaved": (
        [
            piece("calc", A[:3], index=0, id="a"),
            piece("find", B[:6], index=1, id="b"),
            piece(arguments=A[3:], index=0),
            piece(arguments=B[6:], index=1),
        ],
        TWO,
    ),
    "no index, split arguments": (
        [
            piece("calc", A[:3], id="a"),
            piece(arguments=A[3:]),
            piece("find", B[:6], id="b"),
            piece(arguments=B[6:]),
        ],
        TWO,
    ),
    "all at index 0": ([piece("calc", A, index=0, id="a"), piece("find", B, index=0, id="b")], TWO),
    "empty ids": ([piece("calc", A, id=""), piece("find", B, id="")], TWO),
    "empty ids, same tool": ([piece("calc", A, id=""), piece("calc", B, id="")], TWICE),
    "no ids, name first": (
        [piece("calc", ""), piece(arguments=A), piece("calc", ""), piece(arguments=B)],
        TWICE,
    ),
    "one id for all": ([piece("calc", A, index=0, id="a"), piece("find", B, index=1, id="a")], TWO),
    "one id and index": (
        [piece("calc", A, index=0, id="a"), piece("calc", B, index=0, id="a")],
        TWICE,
    ),
    "id and name repeated": (
        [piece("calc", part, index=0, id="a") for part in ("", A[:3], A[3:], "")],
        ONE,
    ),
    "name in pieces": ([piece("ca", index=0, id="a"), piece("lc", A, index=0)], ONE),
    "index counts the pieces": ([piece("calc", A[:3], index=0), piece(None, A[3:], index=1)], ONE),
    "arguments as an object": ([piece("calc", json.loads(A), index=0, id="a")], ONE),
    "broken arguments stay as sent": ([piece("calc", '{"x', index=0)], [("calc", '{"x')]),
}


@pytest.mark.parametrize("case", CALL_STREAMS)
def test_calls_are_put_together_even_when_the_reason_is_stop(server, case):
    chunks, expected = CALL_STREAMS[case]
    server.script.append([*chunks, finish("stop")])
    calls = ask(model_on(server)).calls
    assert [(call.name, call.arguments) for call in calls] == expected
    assert len({call.id for call in calls} - {""}) == len(expected)


def test_text_streams_and_usage_arrives_in_a_chunk_with_no_choices(server):
    server.script.append([": PROCESSING\n\n", {"choices": []}, *says("One two three")])
    reply = ask(model_on(server), events=(events := []))
    assert [event.text for event in events] == ["One ", "two ", "three"]
    assert reply.text == "One two three"
    assert reply.usage == Usage(prompt_tokens=90, completion_tokens=9)


def test_groq_puts_usage_under_its_own_key(server):
    server.script.append([delta(content="Hi"), {**finish(), "x_groq": {"usage": USAGE["usage"]}}])
    assert ask(model_on(server, "groq")).usage.prompt_tokens == 90


def test_calls_cut_off_by_the_output_limit_are_not_run(server):
    server.script.append([piece("calc", A, index=0, id="a"), finish("length")])
    reply = ask(model_on(server))
    assert reply.truncated and reply.calls == ()


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ([], "broke off"),
        (['data: {"choi'], "broke off"),
        (
            [{"error": {"code": 502, "message": "Upstream died"}, **finish("error")}],
            "Upstream died",
        ),
        ([finish("error")], "broke off"),
        ([{"choices": [{"delta": {}, "error": {"message": "Gone"}}]}], "Gone"),
        ([{**finish(), "x_groq": {"error": "over capacity"}}], "over capacity"),
        (['event: error\ndata: {"error": "Model crashed"}\n\n'], "Model crashed"),
        ([finish("content_filter")], "content filter"),
        ([{"choices": ["odd"]}], "did not answer like"),
    ],
)
def test_a_reply_that_breaks_off_is_neither_an_answer_nor_repeated(server, ending, words):
    server.script.append([delta(content="The answer is"), *ending])
    with pytest.raises(ModelError, match=words):
        ask(model_on(server))
    assert len(server.chats) == 1


def test_a_connection_lost_in_the_middle_is_an_error(server):
    headers = {"Content-Type": "text/event-stream", "Content-Length": "9999"}
    server.script.append(Response(f"data: {json.dumps(delta(content='The'))}\n\n", 200, headers))
    with pytest.raises(ModelError, match="broke off"):
        ask(model_on(server))


def test_a_reply_that_never_ends_is_ended(server, monkeypatch):
    monkeypatch.setattr(client, "MOST_CHUNKS", 50)
    server.script.append(iter(lambda: delta(content="la "), None))
    with pytest.raises(ModelError, match="would not stop"):
        ask(model_on(server))
    assert server.hung_up.wait(30)


def test_a_server_that_does_not_stream_is_understood(server):
    calls = [{"id": "a", "function": {"name": name, "arguments": text}} for name, text in TWO]
    message = {"content": "Let me see.", "tool_calls": calls}
    server.script.append(Response({"choices": [{"message": message}], "usage": USAGE["usage"]}))
    reply = ask(model_on(server))
    assert reply.text == "Let me see."
    assert [(call.name, call.arguments) for call in reply.calls] == TWO


def test_an_emoji_split_between_chunks_is_joined(server):
    server.script.append([delta(content="\ud83c"), delta(content="\udf19"), finish()])
    assert ask(model_on(server)).text == "🌙"


@pytest.mark.parametrize(
    "chunks",
    [
        [delta(reasoning="Hm, "), delta(reasoning="easy."), delta(content="Four.")],
        [delta(reasoning_content="Hm, easy."), delta(content="\n\nFour.")],
        [delta(reasoning="Hm, easy.", reasoning_content="Hm, easy."), delta(content="Four.")],
        [delta(content=part) for part in ("<th", "ink>Hm, easy.</", "think", ">Four.")],
    ],
)
def test_reasoning_is_the_thought_and_stays_out_of_the_answer(server, chunks):
    server.script.append([*chunks, finish()])
    reply = ask(model_on(server), events=(events := []))
    assert (reply.thought, reply.text) == ("Hm, easy.", "Four.")
    assert (shown(events, thought=True), shown(events)) == ("Hm, easy.", "Four.")


@pytest.mark.parametrize(
    ("written", "thought", "text"),
    [
        ("\n<think>\na < b\n</think>\n\nYes, 1 < 2 <", "a < b", "Yes, 1 < 2 <"),
        ("no opening tag\n</think>\nYes.", "no opening tag", "Yes."),
        ("<think>never closed", "never closed", ""),
        ("<think>a</think>One.\n<think>b</think>Two.", "ab", "One.\nTwo."),
        ("It writes <think> and then </think>.", "", "It writes <think> and then </think>."),
        ("The tag `</think>` ends it.", "", "The tag `</think>` ends it."),
        ('{"query": "<think> tag"}', "", '{"query": "<think> tag"}'),
    ],
)
@given(cuts=st.lists(st.integers(0, 50), max_size=12))
def test_think_tags_give_the_same_result_wherever_the_chunks_end(written, thought, text, cuts):
    words, edges = ReplyText(), [0, *sorted(cuts), None]
    for position in range(len(edges) - 1):
        words.add_text(written[edges[position] : edges[position + 1]])
    words.finish()
    assert (words.thought, words.text) == (thought, text)
