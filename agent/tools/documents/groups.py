"""Figures for the rows that a query names: "sales in North" means those whose Region is North."""

from collections.abc import Iterable

from agent.text import STOP_WORDS, words
from agent.tools.documents.statistics import count, describe
from agent.tools.documents.table import Column, Row, Table

_MAX_GROUPS = 4
_MAX_COLUMNS = 3

Condition = tuple[Column, str]  # a column, and the value that it must have


def group_lines(table: Table, query: str, matching: Iterable[Row]) -> list[str]:
    """A count and figures for each value named in `query`, and for all of them together."""
    conditions = _named_values(table, query, matching)[:_MAX_GROUPS]
    groups = [[condition] for condition in conditions]
    if 1 < len(conditions) == len({column for column, _ in conditions}):
        groups.insert(0, conditions)
    quantities = [column for column in table.columns if column.kind == "quantity"]
    asked = set(words(query))
    quantities.sort(key=lambda column: -len(asked & set(words(column.name))))
    lines = []
    for group in groups:
        rows = table.data
        gaps = ""
        for column, value in group:
            # Merged cells, and labels typed only once, leave the rows below them blank.
            if blank := sum(not row.cell(column.index) for row in rows):
                gaps = f" (not counting {count(blank, 'row')} with no {column.name})"
            rows = [row for row in rows if row.cell(column.index).casefold() == value.casefold()]
        if table.fault or (len(rows) == 1 and not gaps):
            continue
        where = " where " + " and ".join(f"{c.name} is {value}" for c, value in group) + gaps
        lines.append(f"Number of rows{where}: {len(rows):,}.")
        lines += [describe(table, column, rows, where) for column in quantities[:_MAX_COLUMNS]]
    return [line for line in lines if line]


def _named_values(table: Table, query: str, rows: Iterable[Row]) -> list[Condition]:
    phrase = f" {' '.join(words(query))} "
    labels = [column for column in table.columns if column.kind != "quantity"]
    found: dict[tuple[int, str], Condition] = {}
    for row in rows:
        cells = row.cells
        for column in labels:
            cell = cells[column.index] if column.index < len(cells) else ""
            name = " ".join(words(cell)) if len(cell) <= 80 else ""
            common = name in STOP_WORDS and cell not in query.split()  # Indiana is IN
            if name and f" {name} " in phrase and not common and row not in table.total_rows:
                found.setdefault((column.index, cell.casefold()), (column, cell))
    # "North East" does not also ask for North.
    names = {condition: " ".join(words(condition[1])) for condition in found.values()}
    return [
        condition
        for condition, name in names.items()
        if not any(
            name != other and f" {name} " in f" {other} " and phrase.count(f" {name} ") == 1
            for other in names.values()
        )
    ]
