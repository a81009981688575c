"""The built-in server's saved prefix, grammar and GPU fallback, on the real SmolLM2-135M."""

import os
from dataclasses import replace
from threading import Event
from typing import Literal

import pytest

from agent import prompts, tool
from agent.events import Progress
from agent.models.base import Request
from agent.models.builtin import BuiltinModel, server
from agent.models.transport import fetch
from agent.prompts import sifting
from agent.protocols.actions import lines
from agent.protocols.actions.grammar import grammar, one_line, starting_with
from agent.protocols.written_calls import CallReader
from agent.settings import load_settings
from agent.tools.catalog import BUILT_IN
from tests.support.asking import ask, prepared
from tests.support.real_models import TINY

SHARED = prompts.system("You answer questions on geography. " * 10)


@pytest.fixture
def model(use_model):
    use_model(TINY)
    server.shut_down()
    yield BuiltinModel(TINY, load_settings())
    server.shut_down()


def asking(text):
    return Request((SHARED, prompts.user(text)), max_tokens=8, shared_messages=1)


def reads_its_instructions(model, request):
    ask(model, request, events=(events := []))
    return any(isinstance(event, Progress) and "instructions" in event.text for event in events)


def tokens_read(request):
    """How much of the request llama.cpp had to read, by its own count."""
    endpoint = server._current.endpoint
    body = {"messages": list(request.messages), "max_tokens": 1}
    return fetch(endpoint, f"{endpoint.url}/chat/completions", Event(), 60, body)["timings"][
        "prompt_n"
    ]


def test_the_prefix_outlives_the_server_and_a_damaged_one_is_made_again(model):
    assert reads_its_instructions(model, asking("Where is Rome?"))
    server.shut_down()
    assert not reads_its_instructions(model, asking("Where is Oslo?"))
    assert tokens_read(asking("Where is Bern?")) < 20

    server.shut_down()
    (saved,) = (load_settings().models_folder / "prefixes").iterdir()
    os.truncate(saved, saved.stat().st_size // 2)
    assert reads_its_instructions(model, asking("Where is Oslo?"))
    assert "Paris" in ask(model, replace(asking("The capital of France?"), max_tokens=20)).text


def test_students_who_take_turns_keep_what_was_read_for_each(model):
    students = [asking(f"{name} wants to know about rivers. " * 4) for name in ("Al", "Bo", "Cy")]
    for request in students:
        ask(model, request)
    assert [tokens_read(request) < 10 for request in students] == [True] * 3


def test_a_model_that_fails_on_the_gpu_runs_on_the_processor(model, monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        """
import os, xllamacpp
real = xllamacpp.Server
xllamacpp.get_device_info = lambda: [
    {"type": xllamacpp.ggml_backend_dev_type.GGML_BACKEND_DEVICE_TYPE_GPU}
]
xllamacpp.Server = lambda params: os._exit(1) if params.n_gpu_layers else real(params)
"""
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(server, "_failed_on_gpu", set())
    assert any("did not load on the GPU" in step.text for step in model.prepare(Event()))
    assert ask(model, asking("Where is Rome?")).text


@tool
def book(room: Literal["grand hall", 'the "Café"'], heated: bool, floor: Literal[1, 2] = 1) -> str:
    """Book a room."""
    return "Booked."


@tool
def clock() -> str:
    """The time."""
    return "Noon."


@tool
def lamp(on: bool = True) -> str:
    """Switch the lamp."""
    return "Done."


def test_the_grammar_gets_a_valid_call_of_any_tool_out_of_any_model(model):
    for each in (book, clock, lamp):
        actions = [lines.Action(each.name, each.schema["parameters"], each.traits)]
        said = prompts.user(f"Say {each.name}."), prompts.assistant(each.name)
        request = Request(
            (*said, said[0]), max_tokens=80, grammar=grammar(actions, may_answer=False)
        )
        (call,) = lines.read(ask(prepared(model), request), actions, CallReader(())).calls
        assert call.tool == each.name and each.arguments.model_validate(call.arguments)


def test_llama_cpp_takes_the_grammars_of_the_built_in_tools(model):
    actions = [lines.Action(each.name, each.schema["parameters"], each.traits) for each in BUILT_IN]
    labels = tuple(f"{action.name}:" for action in actions)
    said = prompts.user("Say calculate."), prompts.assistant("calculate")
    for rules, start in [
        (grammar(actions, may_answer=False), labels),
        (grammar(actions, may_answer=True, think=True), "think: I need "),
        (grammar([], may_answer=True, points=True), "answer:\n- "),
        (one_line(["Not found.", "No way"]), "calculate"),
        (starting_with(actions[0], "SELECT SUM("), f"{labels[0]} SELECT SUM("),
        (sifting.grammar(['He said "no" \\ 3½.'], most=2), ('He said "no" \\ 3½.', "None")),
    ]:
        request = Request((*said, said[0]), max_tokens=30, grammar=rules)
        assert ask(model, request).text.startswith(start)
