"""JSON and JSON Lines. A list of records is a table; anything else is a line for each value."""

import json
from collections.abc import Iterator
from typing import Any

from agent.tools.documents.document import Document, Part, one_line, prose
from agent.tools.documents.layout import Origin, make_table, read_grid, to_rows
from agent.tools.documents.limits import UnreadableError, check_cells


def read_json(text: str) -> Document:
    return _document(_load(text, first_line=1)) if text.strip() else Document(())


def read_json_lines(text: str) -> Document:
    lines = enumerate(text.split("\n"), 1)
    return _document([_load(line, number) for number, line in lines if line.strip()])


def _load(text: str, first_line: int) -> Any:
    try:
        # Numbers keep their digits: a float would round them.
        return json.loads(text, parse_float=str, parse_int=str, parse_constant=str, strict=False)
    except json.JSONDecodeError as error:
        raise UnreadableError(
            f"is corrupt: line {first_line + error.lineno - 1} is not valid JSON ({error.msg}). "
            "Correct it, or name the file .txt to have it read as text."
        ) from error


def _document(value: Any) -> Document:
    lines = []
    tables: list[Part] = []
    for path, leaf in _leaves(value, ""):
        origin = Origin(name=path, mark=".")
        if not isinstance(leaf, list) or len(leaf) < 2:
            lines.append(f"{path}: {_text(leaf)}" if path else _text(leaf))
        elif all(isinstance(item, list) for item in leaf):
            tables += read_grid(([_text(cell) for cell in item] for item in leaf), origin)
        else:
            records = [dict(_leaves(item, "")) for item in leaf]
            keys = list(dict.fromkeys(key for record in records for key in record))
            check_cells(len(keys) * len(records))
            rows = to_rows([_text(record.get(key)) for key in keys] for record in records)
            names = [key or path or "value" for key in keys]
            tables += [make_table(names, rows, origin)] if rows else []
    return Document((*prose("\n".join(lines)), *tables))


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Nested objects, flattened to names such as "address.city"."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, f"{path}.{one_line(key)}" if path else one_line(key))
    elif isinstance(value, list) and len(value) == 1:
        yield from _leaves(value[0], path)
    else:
        yield path, value


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]" if value else ""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_text(inner)}" for key, inner in value.items()) + "}"
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)
