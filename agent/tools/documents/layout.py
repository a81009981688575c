"""Find the tables in a grid of cells, among its titles, notes, footers and empty rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

from agent.tools.documents.columns import read_columns
from agent.tools.documents.document import Part, one_line, prose
from agent.tools.documents.limits import check_cells
from agent.tools.documents.numbers import UNSAVED_FORMULA, is_missing, is_year, read_number
from agent.tools.documents.table import Row, Table
from agent.tools.documents.total_rows import find_total_rows

_LOOK_AHEAD = 50


@dataclass(frozen=True)
class Origin:
    """What a format knows about its grid."""

    location: str | None = None
    name: str = ""
    mark: str = ""  # the decimal mark that the format suggests
    delimited: bool = False  # a stray separator can shift a row's cells


def read_grid(grid: Iterable[Sequence[str]], origin: Origin) -> list[Part]:
    parts: list[Part] = []
    for block in _blocks(to_rows(grid)):
        parts += _read_block(block, origin)
    return parts


def to_rows(grid: Iterable[Sequence[str]]) -> list[Row]:
    """The rows that hold anything. A gap in their numbers shows where an empty one was."""
    rows = []
    cells = 0
    for number, values in enumerate(grid, 1):
        cells += len(values) or 1
        check_cells(cells)
        text = "\t".join(map(one_line, values))
        if text.strip("\t-=_ "):
            rows.append(Row(number, text))
    return rows


def make_table(names: Sequence[str], rows: Sequence[Row], origin: Origin) -> Table:
    used: set[int] = set()
    for row in rows:
        used.update(index for index, cell in enumerate(row.cells) if cell)
    kept = sorted(used | {index for index, name in enumerate(names) if name})
    if kept != list(range(len(kept))):  # empty columns, before or within the table
        rows = [Row(row.number, "\t".join(_pick(row.cells, kept))) for row in rows]
    names = [name or f"column {n}" for n, name in enumerate(_pick(names, kept), 1)]
    repeats = Counter(names)
    names = [
        f"{name} (column {n})" if repeats[name] > 1 else name for n, name in enumerate(names, 1)
    ]
    columns = read_columns(names, rows, origin.mark)
    totals, doubtful = find_total_rows(columns, rows)
    return Table(columns, tuple(rows), origin.name, origin.location, totals, doubtful)


def _pick(cells: Sequence[str], indexes: list[int]) -> list[str]:
    return [cells[index] if index < len(cells) else "" for index in indexes]


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell]


def _numeric(row: Row) -> set[int]:
    cells = enumerate(row.cells)
    return {index for index, cell in cells if cell == UNSAVED_FORMULA or read_number(cell)}


def _is_header(row: Row) -> bool:
    """Words only, or words and then years, or a word and then 1, 2, 3."""
    cells = _filled(row)
    numbers = [row.cell(index) for index in sorted(_numeric(row))]
    if not numbers:
        return not all(map(is_missing, cells[1:] or cells))
    counting = len(numbers) > 2 and numbers == [str(n + 1) for n in range(len(numbers))]
    return 0 not in _numeric(row) and (counting or all(map(is_year, numbers)))


def _blocks(rows: list[Row]) -> Iterator[list[Row]]:
    """Split where a new header follows an empty row. An empty row alone ends nothing."""
    start = 0
    gap = None  # where the latest run of titles after an empty row began
    numeric: set[int] = set()
    for index, (above, row) in enumerate(pairwise(rows), 1):
        if gap is None and row.number > above.number + 1:
            gap = index
            for earlier in rows[max(start, index - 3) : index]:
                numeric |= _numeric(earlier)
        if gap is None or len(_filled(row)) == 1:
            continue
        own = _numeric(row)
        below = _numeric(rows[index + 1]) if index + 1 < len(rows) else set()
        heads_numbers = any(not is_missing(row.cell(column)) for column in below)
        years = len(own) > 1 and not all(is_year(above.cell(column)) for column in own)
        if (
            _is_header(row)
            and (years or not own)
            and heads_numbers
            and (numeric or gap - start > 1)
        ):
            yield rows[start:gap]
            start = gap
        gap, numeric = None, set()
    if rows:
        yield rows[start:]


def _read_block(rows: list[Row], origin: Origin) -> list[Part]:
    widths = Counter(len(_filled(row)) for row in rows[: _LOOK_AHEAD * 4])
    if widths[1] * 5 < widths.total() * 4:
        del widths[1]
    usual = max(widths, key=lambda width: (widths[width], width))
    start, end = _find_header(rows, usual)
    header = rows[start:end]
    repeated = {row.text for row in header}
    body, notes = [], []
    for index in range(end, len(rows)):
        row = rows[index]
        if usual > 1 and _is_note(row, rows[index - 1], len(rows) - index):
            notes.append(row)
        elif row.text not in repeated:
            body.append(row)
    if not body:
        return [*_as_prose(rows, origin)]
    table = make_table(_names(header), body, origin)
    if not header:
        table = replace(table, caveat="no header row was found, so the first row is counted")
    elif len(_numeric(header[-1])) == 1:
        table = replace(table, caveat=f"row {header[-1].number} is taken to be the header")
    if origin.delimited:
        table = _check_widths(table, header, body)
    return [*_as_prose(rows[:start], origin), table, *_as_prose(notes, origin)]


def _find_header(rows: list[Row], usual: int) -> tuple[int, int]:
    """Where the header starts and ends. It has no rows, one, or two."""
    full = (
        index
        for index, row in enumerate(rows[:_LOOK_AHEAD])
        if len(cells := _filled(row)) >= usual and not (len(cells) <= 2 and cells[0].endswith(":"))
    )
    first = next(full, 0)
    if not _is_header(rows[first]) or (usual == 1 and first + 1 < len(rows)):
        if usual == 1:  # titles look like the header, which is the last line above the numbers
            first = next((i for i, row in enumerate(rows[:5]) if _numeric(row)), 1)
        # A header with gaps is narrower than its data, and so may the first rows of data be.
        while first and _numeric(rows[first - 1]) and not _is_header(rows[first - 1]):
            first -= 1
        if not first or (usual > 2 and len(_filled(rows[first - 1])) == 1):
            return first, first
        first -= 1
    header = rows[first]
    names = header.cells
    if first and rows[first - 1].number + 1 == header.number:
        above = rows[first - 1]
        incomplete = len(set(names)) < len(names) or not names[0]
        if incomplete and any(above.cells[1:]) and _is_header(above):
            return first - 1, first + 1
    if first + 2 < len(rows) and _is_second_header(*rows[first : first + 3]):
        return first, first + 2
    return first, first + 1


def _is_second_header(header: Row, row: Row, below: Row) -> bool:
    """Units or subheadings: words above numbers, and no label of its own."""
    label = row.cell(0)
    unlabelled = (
        is_missing(label) or label == header.cell(0) or label[0] in "([" or 0 in _numeric(below)
    )
    above_numbers = any(not is_missing(row.cell(index)) for index in _numeric(below))
    return unlabelled and above_numbers and not _numeric(row)


def _names(header: list[Row]) -> list[str]:
    if len(header) < 2:
        return header[0].cells if header else []
    names = []
    group = ""
    for upper, lower in zip_longest(header[0].cells, header[1].cells, fillvalue=""):
        group = upper or (group if lower else "")  # a merged heading is stored in its first cell
        names.append(group if lower == group or is_missing(lower) else f"{group} {lower}".strip())
    return names


def _is_note(row: Row, above: Row, from_end: int) -> bool:
    """A line of text within or under the table, such as "Source: our survey"."""
    text = row.text.strip("\t")
    if "\t" in text:
        cells = _filled(row) if from_end <= 5 else []
        return len(cells) == 2 and cells[0].endswith(":") and row.number > above.number + 1
    if read_number(text) or text == UNSAVED_FORMULA:
        return False
    apart = "\t" not in row.text or row.number > above.number + 1
    return apart or bool(re.search(r"^[#*©]|: |(?:\S+ ){4}", text))


def _check_widths(table: Table, header: list[Row], body: list[Row]) -> Table:
    """A row with too many or too few separators may have its numbers in the wrong columns."""
    widths = Counter(row.text.count("\t") + 1 for row in body)
    usual = widths.most_common(1)[0][0]
    expected = max((len(row.cells) for row in header), default=usual)
    for row in body:
        width = row.text.count("\t") + 1
        if width > expected and (any(row.cells[expected:]) or width != usual):
            fault = (
                f"row {row.number} has {width} cells where {expected} are expected: "
                "put quotes around any value that holds the separator, and attach the file again"
            )
            return replace(table, fault=fault)
        if width < min(expected, usual) and not table.caveat and row not in table.total_rows:
            caveat = f"row {row.number} is short of cells, which are taken to be its last ones"
            table = replace(table, caveat=caveat)
    return table


def _as_prose(rows: list[Row], origin: Origin) -> Sequence[Part]:
    return prose("\n".join(" | ".join(_filled(row)) for row in rows), origin.location)
