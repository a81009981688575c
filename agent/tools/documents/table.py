"""A table, once its header and its rows of data are known."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple


class Row(NamedTuple):
    number: int  # as a spreadsheet would show it
    text: str  # the cells, joined by tabs: a string each would take ten times the memory

    @property
    def cells(self) -> list[str]:
        return self.text.split("\t")

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def cell(self, index: int) -> str:
        cells = self.text.split("\t", index + 1)
        return cells[index] if index < len(cells) else ""


@dataclass(frozen=True)
class Column:
    index: int
    name: str
    # An identifier is a number that names something, such as a year or a postcode.
    kind: Literal["text", "identifier", "quantity"] = "text"
    marks: str = "."  # the decimal mark, or both when the table does not show which


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    rows: tuple[Row, ...]
    name: str = ""
    location: str | None = None
    total_rows: frozenset[Row] = frozenset()  # the table's own totals, which are not data
    doubtful_rows: frozenset[Row] = frozenset()  # may be totals, may be data
    caveat: str = ""  # a clause that belongs with every figure
    fault: str = ""  # why no figure can be given
    statistics: dict[int, str] = field(default_factory=dict)  # by column, filled when first used

    @cached_property
    def data(self) -> list[Row]:
        return [row for row in self.rows if row not in self.total_rows]

    @cached_property
    def size(self) -> int:
        return sum(len(row.text) + 1 for row in self.rows)

    def line(self, row: Row) -> str:
        """A row that names its columns, so that it can be read alone."""
        cells = zip(self.columns, row.cells, strict=False)
        return "; ".join(f"{column.name}: {cell}" for column, cell in cells if cell)

    def label(self, row: Row) -> str:
        """What to call a row: its first cells that are not quantities, or else its number."""
        cells = [
            (column, cell) for column, cell in zip(self.columns, row.cells, strict=False) if cell
        ]
        texts = [cell[:60] for column, cell in cells if column.kind == "text"]
        names = [
            f"{column.name} {cell}" if cell[0].isdigit() else cell[:60]
            for column, cell in cells
            if column.kind == "identifier"
        ]
        return ", ".join(texts[:2] + names[:1]) or f"row {row.number}"
