"""Exact figures about a table, so that a model never adds up the few rows that it sees.

A model may be shown one line alone, so each line is one sentence with its own caveats.
"""

import re
from collections.abc import Sequence
from decimal import Context, Decimal, localcontext

from agent.tools.documents.columns import MAX_NUMERIC_COLUMNS
from agent.tools.documents.numbers import (
    UNSAVED_FORMULA,
    is_currency,
    is_missing,
    read_number,
)
from agent.tools.documents.table import Column, Row, Table

_EXACT = Context(prec=400)
_MEAN = Context(prec=10)
_NAMED_COLUMNS = 30


def overview(table: Table) -> list[str]:
    """The table's shape, then a line for each column of numbers."""
    for column in table.columns:
        if column.kind != "text" and column.index not in table.statistics:
            table.statistics[column.index] = describe(table, column, table.data)
    return [_shape(table), *(line for line in table.statistics.values() if line)]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def describe(table: Table, column: Column, rows: Sequence[Row], where: str = "") -> str:
    """One column's figures over `rows`. `where` says how those rows were chosen."""
    subject = f"{column.name}{where}"
    if table.fault:
        return f"{subject} has no total, because {table.fault}."
    units, stray = set(), []
    values: dict[str, list[Decimal]] = {mark: [] for mark in column.marks}
    counted = []
    ambiguous = ""
    for row in rows:
        cell = row.cell(column.index)
        if number := read_number(cell):
            counted.append(row)
            units.add(number.unit)
            for mark in column.marks:
                values[mark].append(number.value(mark))
            ambiguous = ambiguous or (cell if number.ambiguous else "")
        elif cell == UNSAVED_FORMULA:
            return (
                f"{subject} has no total, because row {row.number} is a formula with no saved "
                "value: open the file in a spreadsheet, save it and attach it again."
            )
        elif not is_missing(cell):
            stray.append(row)
    if not counted:
        return ""
    numbers = values[column.marks[-1]]
    if column.kind == "identifier":
        return f"{subject} runs from {min(numbers)} to {max(numbers)} (labels, so not added up)."
    if mixture := _mixture(table, counted, units):
        return f"{subject} has no total, because it mixes {mixture}: ask about one of them."
    with localcontext(_EXACT):
        if ambiguous and len(column.marks) > 1:
            figures = (
                f"{subject} is ambiguous, because {ambiguous} can be read two ways: "
                f"the total is {sum(values['.']):f} with a decimal point but "
                f"{sum(values[',']):f} with a decimal comma, so ask the user which is meant"
            )
        else:
            figures = f"{subject}: {_figures(table, counted, numbers, max(units))}"
    return "; ".join([figures, *_caveats(table, column, rows, counted, stray)]) + "."


def _shape(table: Table) -> str:
    names = ", ".join(column.name[:80] for column in table.columns[:_NAMED_COLUMNS])
    if len(table.columns) > _NAMED_COLUMNS:
        names += " and more"
    if len(table.columns) > MAX_NUMERIC_COLUMNS:
        names += f" (only the first {MAX_NUMERIC_COLUMNS} are added up)"
    besides = f", not counting {count(len(table.total_rows), 'total row')}," * bool(
        table.total_rows
    )
    title = f"The table “{table.name}”" if table.name else "The table"
    shape = f"{count(len(table.data), 'row')}{besides} and {count(len(table.columns), 'column')}"
    return f"{title} has {shape}: {names}."


def _figures(table: Table, rows: list[Row], values: list[Decimal], unit: str) -> str:
    def show(value: Decimal) -> str:
        return f"{value:f}{' ' * (unit not in ('', '%'))}{unit}"

    def extreme(value: Decimal) -> str:
        ties = values.count(value) - 1
        holder = table.label(rows[values.index(value)])
        return f"{show(value)} ({holder}{f' and {ties:,} more' if ties else ''})"

    total = sum(values, Decimal(0))
    mean = total / len(values)
    mean = _MEAN.plus(mean) if abs(mean) < 1_000_000 else round(mean, 4)
    text = f"total (sum) {show(total)}"
    doubtful = [i for i, row in enumerate(rows) if row in table.doubtful_rows]
    if doubtful:
        rest = total - sum(values[index] for index in doubtful)
        names = _name_rows(table, [rows[index] for index in doubtful])
        text += f" with, or {show(rest)} without, what may itself be a total ({names}), and with it"
    return (
        f"{text}{'' if doubtful else ','} mean (average) {show(mean.normalize())}, "
        f"minimum (lowest) {extreme(min(values))}, maximum (highest) {extreme(max(values))}, "
        f"over {count(len(values), 'row')}"
    )


def _mixture(table: Table, rows: list[Row], units: set[str]) -> str:
    """The different units in a column, if any. A currency sign is often typed only once."""
    if len(units - {""}) > 1 or (len(units) > 1 and not is_currency(max(units))):
        return " and ".join(unit or "plain numbers" for unit in sorted(units)[:5])
    for column in table.columns:
        if re.fullmatch(r"(?i)currency(?:.code)?|ccy|währung|devise|moneda", column.name):
            currencies = {row.cell(column.index).upper() for row in rows} - {""}
            if len(currencies) > 1:
                return " and ".join(sorted(currencies)[:5])
    return ""


def _caveats(
    table: Table, column: Column, rows: Sequence[Row], counted: list[Row], stray: list[Row]
) -> list[str]:
    caveats = [table.caveat] if table.caveat else []
    if stray:
        example = f"“{stray[0].cell(column.index)[:40]}” in row {stray[0].number}"
        caveats.append(f"incomplete: leaves out {count(len(stray), 'unreadable cell')} ({example})")
    if empty := len(rows) - len(counted) - len(stray):
        caveats.append(f"no value in {count(empty, 'other row')}")
    if table.total_rows and len(rows) == len(table.data):
        names = _name_rows(table, sorted(table.total_rows))
        caveats.append(f"leaves out the table's own totals ({names})")
    for other in table.columns:
        is_unit = re.fullmatch(r"(?i)units?|uom|unit of measure", other.name)
        if is_unit and other.kind == "text" and len({r.cell(other.index) for r in counted}) > 1:
            caveats.append(f"these rows do not all have the same {other.name}")
    return caveats


def _name_rows(table: Table, rows: Sequence[Row]) -> str:
    return ", ".join(table.label(row) for row in rows[:3]) + " and more" * (len(rows) > 3)
