"""Workings, a plain function-calling loop and smolagents, on the same model, search and questions.

pip install -r benchmarks/requirements.txt
python -m benchmarks.compare DATA_FOLDER --limit 8 --out comparison.jsonl
"""

import json
import os
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from agent import Agent
from agent.evaluation.run import share
from agent.events import Json
from agent.models.builtin import BuiltinModel, server
from agent.models.builtin.catalog import candidate
from agent.models.endpoint import Endpoint
from agent.settings import load_settings
from benchmarks import rivals
from benchmarks.question_sets import held_out

MODEL = "smollm3-3b"
# The sets that need only the tools that every system is given.
SETS = ("search_then_calculate", "lookup", "svamp", "gsm8k", "multihop")
# Asked first and not counted, so that the server has read Workings' fixed prompt.
WARM_UP = ("Where was Nikola Tesla born?",)


@contextmanager
def running_server() -> Iterator[Endpoint]:
    settings = load_settings()
    list(BuiltinModel(MODEL, settings).prepare(threading.Event()))
    running = server.claim(candidate(MODEL, settings), settings)
    assert running
    try:
        yield running.endpoint
    finally:
        running.release()


def workings(agent: Agent) -> Callable[[str], str]:
    def ask(question: str) -> str:
        agent.reset()
        return agent.ask(question).answer

    for question in WARM_UP:
        ask(question)
    return ask


def main(
    data: Path,
    limit: int = 8,
    skip: int = 0,
    out: Path = Path("comparison.jsonl"),
    against: list[str] | None = None,
) -> None:
    """Ask LIMIT questions of each set, after the first SKIP. Run it again to carry on."""
    os.environ.update(
        WORKINGS_PROVIDER="builtin",
        WORKINGS_MODEL=MODEL,
        WORKINGS_OFFLINE="1",
        WORKINGS_LIBRARY=str(data / "corpus.jsonl"),
    )
    questions = [question for _, question in held_out(data, SETS, limit, skip)]
    rows = [json.loads(line) for line in out.read_text().splitlines()] if out.exists() else []
    with running_server() as endpoint:
        systems: dict[str, Callable[[], Callable[[str], str]]] = {
            "Workings": lambda: workings(Agent()),
            "Workings, native": lambda: workings(Agent(protocol="native")),
            "Plain loop": lambda: rivals.plain_loop(endpoint),
            "ToolCallingAgent": lambda: rivals.smolagent(endpoint, "ToolCallingAgent"),
            "CodeAgent": lambda: rivals.smolagent(endpoint, "CodeAgent"),
        }
        names = ["Workings", *(against or list(systems)[1:])]
        for name in names:
            done = {row["id"] for row in rows if row["system"] == name}
            if not (waiting := [question for question in questions if question.id not in done]):
                continue
            ask = systems[name]()
            for question in waiting:
                began = time.monotonic()
                answer = ask(question.question)
                row = {"system": name, "id": question.id, "seconds": time.monotonic() - began}
                rows.append(row | {"answer": answer, "correct": question.accepts(answer)})
                with out.open("a") as file:
                    print(json.dumps(rows[-1]), file=file)

    ids = {question.id for question in questions}
    report({name: [r for r in rows if r["system"] == name and r["id"] in ids] for name in names})


def report(results: dict[str, list[Json]]) -> None:
    print("| System | Right | Mean s | Seconds per right answer |\n|---|---|---|---|")
    for name, rows in results.items():
        right, seconds = [row["correct"] for row in rows], [row["seconds"] for row in rows]
        cost = f"{sum(seconds) / sum(right):.1f}" if any(right) else "none right"
        print(f"| {name} | {share(right)} | {statistics.mean(seconds):.1f} | {cost} |")


if __name__ == "__main__":
    typer.run(main)
