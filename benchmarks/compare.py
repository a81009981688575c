"""Workings, a plain function-calling loop and smolagents, on the same model, search and questions.

pip install -r benchmarks/requirements.txt
python -m benchmarks.compare DATA_FOLDER --limit 10 --out comparison.jsonl
"""

import json
import os
import random
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path

import typer

from agent import Agent
from agent.evaluation.run import Question, read_questions
from agent.evaluation.scoring import interval
from agent.events import Json, ModelReplied
from agent.models.builtin import server
from agent.models.builtin.catalog import candidate
from agent.models.endpoint import Endpoint
from agent.settings import load_settings
from benchmarks import rivals

MODEL = "smollm2-1.7b"
SETS = ("search_then_calculate", "lookup", "svamp", "gsm8k", "multihop")
# Asked first and not counted, so that the server has read Workings' fixed prompts.
WARM_UP = (
    "Where was Nikola Tesla born?",
    "What is 6 times 7?",
    "Ana has 9 figs. She eats 2. How many are left?",
)


@contextmanager
def running_server() -> Iterator[Endpoint]:
    settings = load_settings()
    steps = server.acquire(candidate(MODEL, settings), settings, threading.Event())
    try:
        while True:
            next(steps)
    except StopIteration as end:
        running: server.Server = end.value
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


def drawn(path: Path, limit: int) -> list[Question]:
    """Not the first ones, which the prompts were tuned on. A larger draw holds a smaller one."""
    questions = read_questions(path)
    random.Random(path.name).shuffle(questions)
    return questions[:limit]


def main(data: Path, limit: int = 10, out: Path = Path("comparison.jsonl")) -> None:
    """Ask LIMIT questions of each set. Run it again to carry on, or with more."""
    os.environ.update(
        WORKINGS_PROVIDER="builtin",
        WORKINGS_MODEL=MODEL,
        WORKINGS_OFFLINE="1",
        WORKINGS_LIBRARY=str(data / "corpus.jsonl"),
        WORKINGS_CONTEXT_TOKENS="8192",  # smolagents' prompts need the model's whole window
    )
    # One from each set in turn, so that a run that is stopped early is still balanced.
    draws = [drawn(data / f"{name}.jsonl", limit) for name in SETS]
    questions = [question for turn in zip_longest(*draws) for question in turn if question]
    rows = [json.loads(line) for line in out.read_text().splitlines()] if out.exists() else []
    agent = Agent()
    list(agent.setup.model.prepare(threading.Event()))

    with running_server() as endpoint:
        systems: dict[str, Callable[[], Callable[[str], str]]] = {
            "Workings": lambda: workings(agent),
            "Plain loop": lambda: rivals.plain_loop(endpoint),
            "smolagents ToolCallingAgent": lambda: rivals.smolagent(endpoint, "ToolCallingAgent"),
            "smolagents CodeAgent": lambda: rivals.smolagent(endpoint, "CodeAgent"),
        }
        for name, start in systems.items():
            done = {row["id"] for row in rows if row["system"] == name}
            if not (waiting := [question for question in questions if question.id not in done]):
                continue
            ask = start()
            for question in waiting:
                began = time.monotonic()
                answer = ask(question.question)
                row = {"system": name, "id": question.id, "seconds": time.monotonic() - began}
                row |= {"answer": answer, "correct": question.accepts(answer)}
                if name == "Workings":
                    replies = agent.turns[-1].all(ModelReplied)
                    row["model_seconds"] = sum(reply.seconds for reply in replies)
                rows.append(row)
                with out.open("a") as file:
                    print(json.dumps(row), file=file)

    ids = {question.id for question in questions}
    report({name: [r for r in rows if r["system"] == name and r["id"] in ids] for name in systems})


def report(results: dict[str, list[Json]]) -> None:
    ours = sum(row["seconds"] for row in results["Workings"])
    print("| System | Right | 95% interval | Mean s | Median s | Time against Workings |")
    print("|---|---|---|---|---|---|")
    for name, rows in results.items():
        right, seconds = sum(row["correct"] for row in rows), [row["seconds"] for row in rows]
        low, high = interval(right, len(rows))
        print(
            f"| {name} | {right}/{len(rows)} | {low:.0%} to {high:.0%} "
            f"| {statistics.mean(seconds):.1f} | {statistics.median(seconds):.1f} "
            f"| {sum(seconds) / ours:.1f}× |"
        )
    inside = sum(row["model_seconds"] for row in results["Workings"])
    print(f"\nWorkings spent {1 - inside / ours:.1%} of its time outside the model.")


if __name__ == "__main__":
    typer.run(main)
