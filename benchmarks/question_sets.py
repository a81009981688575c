"""Score the agent on the questions that its prompts were not tuned on, from all nine sets.

python -m benchmarks.question_sets DATA_FOLDER --limit 24 --out results.jsonl
"""

import json
import os
import statistics
from collections import deque
from collections.abc import Sequence
from itertools import islice, zip_longest
from pathlib import Path

import typer

from agent import Agent
from agent.evaluation.run import Question, evaluate, read_questions, share, summary
from agent.events import Json
from agent.text.json_lines import read_json_lines

SETS = (
    *("search_then_calculate", "lookup", "svamp", "gsm8k", "multihop"),
    *("everyday", "office_tables", "wiki_tables", "languages"),
)


def held_out(data: Path, names: Sequence[str], limit: int, skip: int) -> list[tuple[str, Question]]:
    """One from each set in turn, so that a run that is stopped early is still balanced.

    Tuning starts from the top of a set, with its first, third, fifth... question. So the others
    come first here, and both are taken from the far end. A set that runs out starts again.
    """
    sets = []
    for name in names:
        questions = read_questions(data / f"{name}.jsonl")
        ordered = deque(questions[1::2][::-1] + questions[0::2][::-1])
        ordered.rotate(-skip)
        sets.append([(name, question) for question in islice(ordered, limit)])
    return [pair for pairs in zip_longest(*sets) for pair in pairs if pair]


def main(data: Path, limit: int = 24, skip: int = 0, out: Path = Path("results.jsonl")) -> None:
    """Ask LIMIT questions of each set, after the first SKIP. Run it again to carry on."""
    os.environ.update(WORKINGS_OFFLINE="1", WORKINGS_LIBRARY="")
    on_notes = Agent()
    os.environ["WORKINGS_LIBRARY"] = str(data / "corpus.jsonl")
    on_corpus = Agent()
    on_corpus.ask("Where was Nikola Tesla born?")  # loading is not counted

    out.touch()
    done = {row["id"]: row for _, row in read_json_lines(out)}
    rows = []
    for name, question in held_out(data, SETS, limit, skip):
        if not (row := done.get(question.id)):
            row = evaluate(on_notes if name == "everyday" else on_corpus, question) | {"set": name}
            with out.open("a") as file:
                print(json.dumps(row), file=file)
        rows.append(row)
    report(rows)


def report(rows: Sequence[Json]) -> None:
    print("| Set | Right | Median s |\n|---|---|---|")
    for name in SETS:
        if own := [row for row in rows if row["set"] == name]:
            seconds = statistics.median(row["seconds"] for row in own)
            print(f"| {name} | {share([row['correct'] for row in own])} | {seconds:.1f} |")
    for name, value in summary(rows).items():
        print(f"{name}: {value}")


if __name__ == "__main__":
    typer.run(main)
