"""The commands that talk to the agent."""

import json
import sys
import threading
from contextlib import closing, redirect_stdout, suppress
from pathlib import Path
from typing import Annotated

import typer

from agent.api import Agent
from agent.checks import download_checker
from agent.cli.console import errors, output, plain
from agent.cli.terminal import follow, show_answer, show_progress
from agent.cli.tool import Files
from agent.conversations.example_questions import EXAMPLES
from agent.errors import WorkingsError
from agent.export.ask_json import as_json
from agent.export.formats import check_target, export_to
from agent.models import builtin
from agent.protocols import CHOICES
from agent.settings import load_settings
from agent.tools.catalog import available_tools

CHECKER = "checker"
ProtocolName = Annotated[str | None, typer.Option(help=f"One of {', '.join(CHOICES)}.")]


def new_agent(protocol: str | None = None) -> Agent:
    if problem := available_tools(load_settings(), wait=True).problem:
        errors.print(plain(problem, "yellow"))
    return Agent(protocol=protocol)


def ask(
    question: str,
    file: Files = None,
    protocol: ProtocolName = None,
    as_data: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    export: Annotated[Path | None, typer.Option(help="Write a .md, .json or .html file.")] = None,
) -> None:
    """Ask one question. Exits with 0 when it was answered."""
    try:
        if export:
            check_target(export)
        with redirect_stdout(sys.stderr if as_data else sys.stdout):  # a student's tool may print
            agent = new_agent(protocol)
            follow(agent, agent.stream(question, file or ()), errors if as_data else output)
    except WorkingsError as error:
        if as_data:
            print_failure(error)
        raise
    turn = agent.turns[-1]
    if as_data:
        print(json.dumps(as_json(turn, [])))
    else:
        show_answer(agent)
    if export:
        export_to(export, agent.turns)
    raise typer.Exit(0 if turn.status == "answered" else 1)


def print_failure(error: WorkingsError) -> None:
    nothing = {"answer": "", "sources": [], "steps": [], "flags": [], "files": []}
    print(json.dumps({**nothing, "status": "failed", "verdict": "unchecked", "error": str(error)}))


def chat(file: Files = None, protocol: ProtocolName = None) -> None:
    """Chat in the terminal. Type reset to forget the conversation, and quit to leave."""
    agent = new_agent(protocol)
    output.print("Ask anything. Type reset to start again, or quit to leave.", style="dim")
    while True:
        try:
            line = output.input("\nYou: ").strip()
        except EOFError:
            return
        if line.lower() in ("quit", "exit"):
            return
        if line.lower() == "reset":
            agent.reset()
            output.print("The conversation is forgotten.", style="dim")
        elif line:
            try:
                _answer(agent, line, [] if agent.turns else file or [])
            except WorkingsError as error:
                errors.print(plain(str(error), "red"))


def _answer(agent: Agent, question: str, files: list[Path]) -> None:
    """Ctrl-C stops the turn and not the chat, and what was written so far is shown."""
    earlier = len(agent.turns)
    events = (event for event in agent.stream(question, files))
    with suppress(KeyboardInterrupt), closing(events):
        follow(agent, events, output)
    if len(agent.turns) > earlier:
        show_answer(agent)


def demo(protocol: ProtocolName = None) -> None:
    """Run the example questions in turn."""
    agent = new_agent(protocol)
    for question in EXAMPLES:
        agent.reset()
        output.print(f"\nYou: {question}", style="bold cyan")
        follow(agent, agent.stream(question), output)
        show_answer(agent)
        if agent.turns[-1].status == "failed":
            raise typer.Exit(1)


def download(
    name: Annotated[str | None, typer.Argument(help="A built-in model, checker or finder.")] = None,
) -> None:
    """Fetch models now, so that the first question does not have to.

    With no name, all that the default set-up needs: the checks' model and the built-in one.
    """
    settings = load_settings()
    if name == CHECKER or (name is None and settings.checker):
        show_progress(download_checker(settings))
        output.print("The checks' model is ready.")
    if name != CHECKER:
        model = builtin.BuiltinModel(name, settings)
        show_progress(
            builtin.download(name, settings) if name else model.prepare(threading.Event())
        )
        output.print(plain(f"{model.name} is ready."))
