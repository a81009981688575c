"""Excel workbooks, a sheet at a time."""

import datetime
import re
from collections.abc import Iterator
from contextlib import closing
from decimal import Decimal
from functools import lru_cache
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from agent.tools.documents.document import Document, Part, one_line
from agent.tools.documents.layout import Origin, read_grid
from agent.tools.documents.limits import MAX_UNPACKED_BYTES, check_characters
from agent.tools.documents.numbers import UNSAVED_FORMULA
from agent.tools.documents.office import check_archive


def read_excel(data: bytes) -> Document:
    from openpyxl import load_workbook

    check_archive(data, MAX_UNPACKED_BYTES)
    with ZipFile(BytesIO(data)) as archive:
        # Programs that write formulas without working them out save 0 or nothing, and set this.
        stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        sheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
        has_formulas = any(re.search(rb"[<:]f[ >]", archive.read(name)) for name in sheets)
    parts: list[Part] = []
    # openpyxl gives either a cell's saved value or its formula, so it reads the file twice.
    with (
        closing(load_workbook(BytesIO(data), read_only=True, data_only=True)) as values,
        closing(load_workbook(BytesIO(data), read_only=True) if has_formulas else values) as typed,
    ):
        for sheet in values.worksheets:
            name = one_line(sheet.title) + " (hidden)" * (sheet.sheet_state != "visible")
            grid = _grid(sheet, typed[sheet.title] if has_formulas else None, stale)
            parts += read_grid(grid, Origin(f"sheet {name}", name, mark="."))
            check_characters(Document(tuple(parts)).size)
    return Document(tuple(parts))


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs state a size that leaves rows out
    yield from sheet.iter_rows()


def _grid(sheet: Any, formulas: Any, stale: bool) -> Iterator[list[str]]:
    typed_rows = _rows(formulas) if formulas else iter(())
    for row in _rows(sheet):
        texts = [_text(cell) for cell in row]
        for index, typed in enumerate(next(typed_rows, ())):
            saved = row[index]
            missing = saved.value is None and saved.data_type != "str"  # "str": it gave ""
            if typed.data_type == "f" and (missing or (stale and saved.value == 0)):
                texts[index] = UNSAVED_FORMULA
        yield [*texts, ""]  # a sheet leaves out a row's last cells when they are empty


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    # Excel keeps 15 digits. What follows them in a float is noise, as in 0.30000000000000004.
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")
    unit = _unit(cell.number_format)
    return f"{number.scaleb(2):f}%" if unit == "%" else f"{number:f} {unit}"


@lru_cache(maxsize=256)
def _unit(number_format: str) -> str:
    """The percent or currency sign that a cell is shown with."""
    if "%" in re.sub(r'"[^"]*"|[\\_].', "", number_format):
        return "%"
    sign = re.search("[$£¥€₹]", number_format.replace("[$", "["))  # [$€-407] is euros
    return sign[0] if sign else ""
