"""Real turns that come with Workings, so that Replay works before any model is downloaded.

Each file is an ordinary export: `workings ask QUESTION --export agent/teaching/recorded/NAME.json`.
"""

from functools import cache
from pathlib import Path

from agent.export.archive import read_json
from agent.turn import Turn, history_of

FOLDER = Path(__file__).with_name("recorded")


@cache
def recorded_turns() -> list[tuple[Turn, list[Turn]]]:
    """Each turn with its history, in the order of the files' names."""
    archives = [read_json(path.read_bytes()) for path in sorted(FOLDER.glob("*.json"))]
    return [(turn, history_of(turn, each.turns)) for each in archives for turn in each.turns]
