"""Find a table's own total rows. Adding them to the data would count everything twice."""

import re
from collections.abc import Sequence
from decimal import Decimal

from agent.tools.documents.numbers import UNSAVED_FORMULA, read_number
from agent.tools.documents.table import Column, Row

_WORDS = (
    r"(?:(?:grand|sub)[ -]?)?totals?|sum|(?:zwischen|gesamt)?summe|(?:ins)?gesamt|totale|totaal"
    r"|totalt|suma|somme|summa|razem|итого|всего|合計|合计|总计|小計|합계|average|avg|mean|median"
)
_MENTION = re.compile(rf"\b(?:{_WORDS}|all|overall|world)\b", re.IGNORECASE)
_STARTS_OR_ENDS = re.compile(rf"^\W*(?:{_WORDS})\b|\b(?:{_WORDS})\W*$", re.IGNORECASE)
_ONLY = re.compile(rf"\W*(?:{_WORDS}|min|max|minimum|maximum|count)(?: ?\(.*\))?\W*", re.IGNORECASE)
_COLUMNS_CHECKED = 12


def find_total_rows(
    columns: Sequence[Column], rows: Sequence[Row]
) -> tuple[frozenset[Row], frozenset[Row]]:
    """The rows that are totals, and those that may be.

    A label is not proof, since Total is also a company, so the arithmetic is checked as well.
    """
    quantities = [column for column in columns if column.kind == "quantity"][:_COLUMNS_CHECKED]
    others = [column.index for column in columns if column.kind != "quantity"]
    if not quantities or len(rows) < 2:
        return frozenset(), frozenset()

    def labels(row: Row) -> list[str]:
        cells = row.cells
        texts = [cells[index] for index in others if index < len(cells) and cells[index]]
        # With no column of labels, "Total" is typed in a column of numbers.
        return texts or [cell for cell in cells[:1] if _ONLY.fullmatch(cell)]

    ends = {*rows[:1], *rows[-4:]}
    marked = {
        row
        for row in rows
        if (row in ends and any(map(_ONLY.fullmatch, labels(row))))
        or (_MENTION.search(row.text) and any(map(_MENTION.search, labels(row)[:2])))
        or (others and not any(map(row.cell, others)))
    }
    unmarked = [row for row in rows if row not in marked]
    last = unmarked[-1] if unmarked else rows[-1]
    matches = _matching_sums(quantities, rows, marked, {rows[0], last})
    totals, doubtful = set(), set()
    for row, matched in matches.items():
        texts = labels(row)
        filled = sum(bool(row.cell(column.index)) for column in quantities)
        adds_up = matched > 0 and matched * 2 >= filled
        if row not in marked:  # a total under any name, such as a country above its regions
            if matched == filled > 0 and len(unmarked) > 3 and others:
                (totals if matched > 1 else doubtful).add(row)
        elif adds_up:
            totals.add(row)
        elif any(map(_ONLY.fullmatch, texts)):
            alone = len(texts) < len(others) or (row in ends and len(texts) == 1)
            (totals if alone or UNSAVED_FORMULA in row.text else doubtful).add(row)
        elif any(map(_STARTS_OR_ENDS.search, texts[:2])) or (not texts and row == rows[-1]):
            (totals if UNSAVED_FORMULA in row.text else doubtful).add(row)
    return frozenset(totals), frozenset(doubtful)


def _matching_sums(
    quantities: Sequence[Column], rows: Sequence[Row], marked: set[Row], ends: set[Row]
) -> dict[Row, int]:
    """For each marked row and end row, the number of columns in which it is a sum of others."""
    matches = dict.fromkeys(marked | ends, 0)
    for column in quantities:
        sections = [Decimal(0)]  # the sums between one marked row and the next
        found = []
        running = Decimal(0)
        for row in rows:
            number = read_number(row.cell(column.index))
            value = number.value(column.marks[-1]) if number else Decimal(0)
            if row in matches and value:
                found.append((row, value, len(sections) - 1, running))
            if row in marked:
                sections.append(Decimal(0))
            else:
                sections[-1] += value
                running += value
        for row, value, section, above in found:
            if row in marked:
                sums = [*sections[section : section + 2], above, running]
                # Rows that were each rounded can miss their total by a little.
                matches[row] += any(abs(value - s) <= abs(value) / 2000 for s in sums)
            else:
                matches[row] += value == running - value
    return matches
