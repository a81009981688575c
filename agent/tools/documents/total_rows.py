"""Find a table's own total rows. Adding them to the data would count everything twice.

A label is no proof, since Total is also a company and Max a person, so the sums are checked too.
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import takewhile

from agent.tools.documents.numbers import UNSAVED_FORMULA, read_number
from agent.tools.documents.table import Column, Row

_TOTAL = (
    r"(?:(?:grand|sub)[ -]?)?totals?|sum|(?:zwischen|gesamt)?summe|(?:ins)?gesamt|totale|totaal"
    r"|totalt|suma|somme|summa|razem|итого|всего|合計|合计|总计|小計|합계"
)
_MENTIONS_TOTAL = re.compile(rf"(?i)\b(?:{_TOTAL})\b")
_IS_TOTAL = re.compile(rf"(?i)\W*(?:{_TOTAL})(?: ?\(.*\))?\W*")
_IS_STATISTIC = re.compile(
    r"(?i)\W*(?:(?:\w+ )?(?:average|avg)|mean|median|min(?:imum)?|max(?:imum)?"
    r"|count|rows|records)\W*"
)
_COLUMNS_CHECKED = 12


def find_total_rows(
    columns: Sequence[Column], rows: Sequence[Row]
) -> tuple[frozenset[Row], frozenset[Row]]:
    """The rows that are totals, and those that may be."""
    quantities = [column for column in columns if column.kind == "quantity"][:_COLUMNS_CHECKED]
    others = [column.index for column in columns if column.kind != "quantity"]
    if not quantities or len(rows) < 2:
        return frozenset(), frozenset()

    def labels(row: Row) -> list[str]:
        # "Total" may also be typed in a column of numbers.
        cells = [row.cell(index) for index in sorted({0, *others})]
        return [
            cell for cell in cells if cell and not read_number(cell) and cell != UNSAVED_FORMULA
        ]

    named = {
        row
        for row in rows
        if _MENTIONS_TOTAL.search(row.text)
        if any(len(text) <= 50 and _MENTIONS_TOTAL.search(text) for text in labels(row))
    }
    totals, doubtful = _statistics_at_end([(row, labels(row)) for row in rows[-8:]])
    blank = {row for row in rows if others and not any(map(row.cell, others))}
    marked = named | blank | totals | doubtful
    data = [row for row in rows if row not in marked]
    # A total may go by any name, such as a country's above its regions.
    ends = {data[0], data[-1]} if len(data) > 3 else set()
    matches = [_sums(column, rows, marked, named, ends) for column in quantities]
    for row in (marked | ends) - totals:
        matched = sum(row in match for match in matches)
        filled = sum(bool(row.cell(column.index)) for column in quantities)
        if row in named:
            # With other labels beside it, the row may also hold another table's data.
            alone = len(labels(row)) == 1
            proven = matched == filled > 0 or (alone and (matched or UNSAVED_FORMULA in row.text))
            (totals if proven else doubtful).add(row)
        elif row in doubtful:
            if matched:
                totals.add(row)
        elif matched and (matched == filled or row in blank):
            proven = matched > 1 or blank == {row} == {rows[-1]}
            (totals if proven else doubtful).add(row)
        elif blank == {row} == {rows[-1]}:
            (totals if UNSAVED_FORMULA in row.text else doubtful).add(row)
    return frozenset(totals), frozenset(doubtful - totals)


def _statistics_at_end(last: list[tuple[Row, list[str]]]) -> tuple[set[Row], set[Row]]:
    """Rows such as Average and Count: certain when there are several, doubtful when alone."""

    def is_summary(labels: list[str]) -> bool:
        return len(labels) == 1 and any(p.fullmatch(labels[0]) for p in (_IS_STATISTIC, _IS_TOTAL))

    run = list(takewhile(lambda item: is_summary(item[1]), reversed(last)))
    names = {labels[0].casefold() for _, labels in run}
    if run and run[-1][1][0].casefold() in ("max", "min") and not names >= {"max", "min"}:
        run.pop()  # the last person on the list
    rows = {row for row, labels in run if _IS_STATISTIC.fullmatch(labels[0])}
    return (rows, set()) if len(run) > 1 else (set(), rows)


def _sums(
    column: Column, rows: Sequence[Row], marked: set[Row], named: set[Row], ends: set[Row]
) -> set[Row]:
    """The marked rows and end rows that, in this column, sum up other rows."""
    matching: set[Row] = set()
    for mark in column.marks if marked or ends else "":
        sections: list[list[Decimal]] = [[]]  # the values between one marked row and the next
        candidates = []
        running = Decimal(0)
        for row in rows:
            number = read_number(row.cell(column.index))
            value = number.value(mark) if number else Decimal(0)
            if number and (row in marked or row in ends):
                candidates.append((row, value, len(sections) - 1, running))
            if row in marked:
                sections.append([])
            elif number:
                sections[-1].append(value)
                running += value
        size = sum(map(len, sections))
        for row, value, index, above in candidates:
            beside = sections[index : index + 2]
            if row in named:  # rows that were each rounded can miss their total by a little
                sums = [above, running, *map(sum, beside)]
                found = any(abs(value - total) <= abs(value) / 200 for total in sums)
            elif row in marked:
                sums = [sum(section) for section in beside if len(section) > 1]
                is_mean = size > 1 and abs(value - running / size) <= abs(value) / 200
                found = bool(value) and (value in sums or (size > 1 and value == running))
                found = found or (is_mean and bool(_IS_STATISTIC.fullmatch(row.cell(0))))
            else:
                found = bool(value) and value == running - value
            if found:
                matching.add(row)
    return matching
