"""What the server and the child process that runs SQL tell each other."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal, Self

from agent.errors import WorkingsError
from agent.results import Rows

Type = Literal["text", "number", "date", "timestamp", "interval", "boolean"]
ORDERED_AS_TEXT = "is text, so it is ordered as a dictionary would."


class QueryError(WorkingsError):
    """The model reads it. It holds no SQL, because a small model would copy that."""


class NoSuchTable(QueryError):
    pass


class _Shared:
    """A query's tree refers to these, and is copied often. They never change, so one will do."""

    def __deepcopy__(self, memo: object) -> Self:
        return self


@dataclass(frozen=True)
class Field(_Shared):
    """A column as SQL sees it."""

    name: str
    type: Type = "text"
    unit: str = ""
    values: str = ""  # a few of them, or their range
    as_typed: str = ""  # the text column that holds its cells that could not be read
    units_in: str = ""  # the column that gives each row's unit, where they differ
    units_certain: bool = True  # a Currency column may be about only some of the numbers
    note: str = ""  # how it was read, where that was not certain
    fault: str = ""  # why it cannot be calculated with


@dataclass(frozen=True)
class Schema(_Shared):
    name: str
    fields: tuple[Field, ...]
    rows: int
    aliases: tuple[str, ...] = ()
    total_rows: int = 0  # how many of the table's own totals were left out
    hidden_in: str = ""  # the column that marks hidden rows
    doubtful: tuple[tuple[int, str], ...] = ()  # the index and label of what may be a total
    notes: tuple[str, ...] = ()
    fault: str = ""  # why it cannot be queried

    @property
    def shown(self) -> list[Field]:
        """All but the columns that only keep another's unreadable cells."""
        keepers = {field.as_typed for field in self.fields}
        return [field for field in self.fields if field.name not in keepers]

    def field(self, name: str) -> Field | None:
        return next((f for f in self.fields if f.name.lower() == name.lower()), None)


@dataclass(frozen=True)
class QueryResult:
    rows: Rows
    tables: tuple[str, ...]  # those that were read
    rows_of: int  # how many rows there were before any filter


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def plain_name(text: str) -> str:
    """`Q3 Sales` is q3_sales."""
    return re.sub(r"[\W_]+", "_", text.lower()).strip("_")


def nearest(wanted: str, names: Iterable[str]) -> str | None:
    by_lower = {name.lower(): name for name in names}
    close = get_close_matches(wanted.lower(), by_lower, n=1, cutoff=0.7)
    within = [name for name in by_lower if len(wanted) > 2 and wanted.lower() in name]
    return next((by_lower[name] for name in [*close, *sorted(within, key=len)]), None)
