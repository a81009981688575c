"""What a tool says about itself, and the data that its results carry beside their text."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")


class Traits(Record):
    """How a tool is drawn and checked. Nothing else may depend on a tool's name."""

    label: str = ""  # "Search"; when empty, the tool's name is shown
    icon: str = "build"  # a Material symbol
    headline: str = ""  # a call in a few words, as in "$value $from_unit to $to_unit"
    kind: Literal["retrieves", "computes", "other"] = "other"
    network: bool = False
    reads_files: bool = False  # it is of use only once something is attached or has been read
    inputs: tuple[str, ...] = ()  # arguments whose numbers must come from the evidence


class Source(Record):
    """A passage that a tool retrieved. The program gives it its number, `n`."""

    kind: Literal["web", "wikipedia", "rates", "file", "library", "note", "lesson", "tool"]
    title: str
    passage: str
    url: str | None = None
    location: str | None = None  # "page 3", "sheet Sales", "slide 2"
    n: int = 0
    edited: bool = False  # a person changed the passage
    tables: str = ""  # for a page that was read, the key under which its tables are kept
    ocr: bool = False  # it was read from a picture, so a letter or a digit may be wrong
    by_a_model: bool = False  # it is, or may be, what another agent replied

    @property
    def with_title(self) -> str:
        """The passage may say only "he" or "it" for what the title names."""
        return f"{self.title}. {self.passage}"


class Value(Record):
    """One thing that was computed: a line of a worksheet, a root, a conversion."""

    name: str = ""
    expression: str  # as the tool read it
    shown: str  # the result for people: "129,293.43", "5 ft 11 in", "Tuesday 2 March 2027"
    number: str | None = None  # the result as a plain decimal, where it is one number
    unit: str = ""
    given: tuple[str, ...] = ()  # the quantities typed into it: "2000", "3%", "48 months"
    uses: tuple[str, ...] = ()  # the names of earlier values that it refers to


Cell = str | int | float | bool | None


class Rows(Record):
    """A table that a tool returned."""

    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    query: str = ""  # what produced them
    rows_in: int | None = None  # how many rows the query read
    more: bool = False  # there were more rows than these
    given: tuple[str, ...] = ()  # the numbers typed into the query
    caveats: tuple[str, ...] = ()  # what was left out or guessed, in sentences


class Chart(Record):
    """What to draw, never how: no file or model can supply a specification."""

    kind: Literal["bar", "line", "scatter", "pie", "histogram"]
    data: Rows
    x: str
    y: tuple[str, ...] = ()
    series: str | None = None
    title: str = ""


class Portion(Record):
    """How much of a document a result shows."""

    title: str
    spans: tuple[tuple[int, int], ...]  # the ranges of its passages that are shown
    total: int  # how many passages it has
    places: tuple[str, ...] = ()  # where those that are shown stand: "page 3"


class MadeFile(Record):
    name: str
    media_type: str
    data: bytes
