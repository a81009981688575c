"""A query for as much of a table as a small model can read, chosen by a question's words."""

import re
from collections.abc import Mapping, Sequence

from agent.text.words import STOP_WORDS, terms, words
from agent.tools.base import ToolContext
from agent.tools.tables.conversation import tables_in
from agent.tools.tables.loading import load
from agent.tools.tables.mentions import MAX_COLUMNS, MAX_ROWS
from agent.tools.tables.schema import quoted
from agent.tools.tables.tool import SHOWN_ROWS

CHARACTERS = 1_400  # about half a minute's reading on a processor
ENOUGH_COLUMNS = 7  # more are added only if the question needs them

Cells = Mapping[str, Sequence[str]]  # in lower case, by column


def are_plain(context: ToolContext) -> bool:
    """Whether every table was read, with no column that is ambiguous or mixes units."""
    tables = tables_in(context)
    schemas = [load(each.table)[0] for each in tables.named]
    fields = [field for schema in schemas for field in schema.fields]
    has_faults = any(s.fault for s in schemas) or any(f.fault or f.units_in for f in fields)
    return bool(schemas) and not (has_faults or tables.problems)


def query(context: ToolContext, tried: str) -> str:
    """Empty if too many rows may matter. `tried` is SQL that names the table, if there are more."""
    tables = tables_in(context).named
    meant = [each for each in tables if len(tables) == 1 or each.name in re.findall(r"\w+", tried)]
    if len(meant) != 1 or not 0 < len(meant[0].table.rows) <= MAX_ROWS:
        return ""
    schema, rows = load(meant[0].table)
    cells = {
        field.name: ["" if c is None else str(c).lower() for c in rows[field.name].to_pylist()]
        for field in schema.shown[:MAX_COLUMNS]
    }
    asked = set(terms(context.question))
    named = [name for name in cells if asked.intersection(terms(name))]
    found = _mentions(cells, context.question)
    labels = [field.name for field in schema.shown[:MAX_COLUMNS] if field.type == "text"][:2]
    needed = {*named, *labels, *(name for name, _ in found)}

    def for_rows(chosen: set[int], filters: Sequence[tuple[str, str]]) -> str:
        if not (columns := _columns_that_fit(cells, needed, chosen)):
            return ""
        tests = " OR ".join(f"{quoted(name)} ILIKE '%{word}%'" for name, word in filters)
        select = f"SELECT {', '.join(map(quoted, columns))} FROM {meant[0].name}"
        return f"{select} WHERE {tests}" if tests else select

    if whole := for_rows(set(range(schema.rows)), ()):
        return whole
    best, rarest_first = "", sorted(found, key=lambda mention: len(found[mention]))
    for count in range(1, len(found) + 1):
        filters = rarest_first[:count]
        if not (wider := for_rows(set().union(*(found[each] for each in filters)), filters)):
            break
        best = wider
    return best


def _mentions(cells: Cells, question: str) -> dict[tuple[str, str], set[int]]:
    """The rows that have a word of the question, by the column and the word."""
    found = {}
    for word in dict.fromkeys(words(question)):
        if len(word) > 2 and word.isalnum() and word not in STOP_WORDS:
            for name, values in cells.items():
                rows = {row for row, value in enumerate(values) if word in value}
                if any(word in words(values[row]) for row in rows):
                    found[name, word] = rows
    return found


def _columns_that_fit(cells: Cells, needed: set[str], rows: set[int]) -> list[str]:
    """Those that are needed, and as many others as there is room for. Empty if there is none."""
    sizes = {name: sum(len(values[row]) + 3 for row in rows) for name, values in cells.items()}
    room, kept = CHARACTERS - sum(sizes[name] for name in needed), set(needed)
    if room < 0 or len(rows) > SHOWN_ROWS:
        return []
    for name in (name for name in cells if name not in needed):
        if sizes[name] <= room and len(kept) < ENOUGH_COLUMNS:
            room -= sizes[name]
            kept.add(name)
    return [name for name in cells if name in kept]
