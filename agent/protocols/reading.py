"""Forgiving readers for what models write as text."""

import json
import re
from collections.abc import Sequence

from agent.events import Json

_FENCED = re.compile(r"```[\w-]*\n(.*?)\n?```", re.DOTALL)
MAX_REPAIRED_CHARACTERS = 4000


def unfenced(text: str) -> str:
    """The text inside a code fence that wraps all of it."""
    match = _FENCED.fullmatch(text.strip())
    return (match[1] if match else text).strip()


def unquoted(text: str) -> str:
    return text.strip().strip("\"'`“”‘’").strip()


def json_object(text: str) -> Json | None:
    """The first JSON object in `text`, even among prose, or with stray quotes and commas."""
    start = re.search(r"""\{\s*(?:\}|["'“]?\w+["'”]?\s*:)""", text)
    if not start:
        return None
    text = text[start.start() :]
    try:
        value, _ = json.JSONDecoder(strict=False).raw_decode(text)
    except (ValueError, RecursionError):
        if "}" not in text[:MAX_REPAIRED_CHARACTERS]:
            return None  # cut short: repairing it would turn half an expression into a whole one
        from json_repair import repair_json

        end = text.rindex("}", 0, MAX_REPAIRED_CHARACTERS) + 1
        try:
            value = repair_json(text[:end], return_objects=True)
        except (ValueError, RecursionError):
            return None
    return value if isinstance(value, dict) else None


def by_position(tool: str, values: Sequence[object], tools: Sequence[Json]) -> Json:
    """Name arguments by the order of the tool's parameters. Extra ones fail in the tool's check."""
    names = [n for s in tools if s["name"] == tool for n in s["parameters"]["properties"]]
    return {
        names[index] if index < len(names) else f"argument_{index + 1}": value
        for index, value in enumerate(values)
    }
