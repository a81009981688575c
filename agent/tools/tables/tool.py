"""The query_table tool: SQL over every table in the conversation."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from agent.results import Cell, Rows, Source
from agent.text.digits import counted
from agent.tools.base import ToolContext, ToolError, ToolResult, tool
from agent.tools.documents import Document
from agent.tools.tables.conversation import Named, Tables, tables_in
from agent.tools.tables.description import BUDGET, describe
from agent.tools.tables.pages import keep_tables
from agent.tools.tables.schema import NoSuchTable, QueryError, QueryResult, Schema
from agent.tools.worker import OverLimit, Workers

MAX_SQL = 5_000
MAX_ROWS = 5_000  # in the panel, the downloads and the saved conversation
MAX_CHARACTERS = 1_000_000
SHOWN_ROWS = 40  # to the model
SHOWN_CHARACTERS = 2_500
PAGE_TABLES = 5
PAGE_BUDGET = 900
SECONDS = 10  # DuckDB stops most statements sooner by itself
MEMORY = 600 * 2**20  # of a child process, besides its tables

_workers = Workers("agent.tools.tables.engine", size=3)


def describe_files(names: Sequence[str], context: ToolContext) -> str:
    tables = [each for each in tables_in(context).named if each.source.title in names]
    return _describe(tables, question=context.question)


def with_page_tables(
    result: ToolResult, document: Document, data: bytes, context: ToolContext
) -> ToolResult:
    """The result of reading a page, made to say which tables it adds to the conversation."""
    if not (result.sources and (key := keep_tables(document, data))):
        return result
    first = result.sources[0].model_copy(update={"tables": key})
    named = [each for each in tables_in(context, first).named if each.source.url == first.url]
    # Small tables are read whole as text, and many of them only lay the page out.
    large = sorted(named, key=lambda each: -len(each.table.rows))[:PAGE_TABLES]
    described = _describe([each for each in large if len(each.table.rows) > 2], PAGE_BUDGET)
    text = f"{result.text}\n{described}".strip()
    return replace(result, text=text, sources=(first, *result.sources[1:]))


def _describe(tables: Sequence[Named], budget: int = BUDGET, question: str = "") -> str:
    if not tables:
        return ""
    from agent.tools.tables.mentions import with_values_asked_about  # it imports pyarrow

    _workers.prepare()
    return describe([with_values_asked_about(*_load(each), question) for each in tables], budget)


@tool(
    label="Query table",
    icon="table",
    kind="computes",
    reads_files=True,
    describe_files=describe_files,
)
def query_table(sql: str, context: ToolContext) -> ToolResult:
    """Run one DuckDB SELECT on the tables of attached files and pages read.
    Use it to count, add up, filter, rank or join rows."""
    if re.fullmatch(r"(?is)\s*(?:show|describe|desc|summarize|pragma table_info)\b[^;]*;?\s*", sql):
        tables = _tables(context).named
        asked = [each for each in tables if each.name in re.findall(r"\w+", sql.lower())]
        return ToolResult(_describe(asked or tables), summary="the columns")
    answer, source = run_query(sql, context)
    return present(answer, source)


def run_query(
    sql: str, context: ToolContext, max_rows: int = MAX_ROWS, max_characters: int = MAX_CHARACTERS
) -> tuple[QueryResult, Source]:
    """The rows, and the source that they are to be cited as."""
    if len(sql) > MAX_SQL:
        raise ToolError(f"The query is too long: the limit is {MAX_SQL:,} characters.")
    _workers.prepare()
    found = _tables(context)
    tables = found.named
    loaded = [_load(each) for each in tables]
    # A child answers only from tables that were loaded under this very key.
    key = " ".join(f"{each.name}={each.table.id}" for each in tables)
    memory = MEMORY + 5 * sum(rows.nbytes for _, rows in loaded)
    limits: dict[str, Any] = {"memory": memory, "stop": context.stop}
    try:
        with _workers.borrow(patience=30, stop=context.stop) as worker:
            if not worker.call("holds", key, seconds=30, **limits):
                worker.call("load", key, loaded, seconds=30, **limits)
            request = (key, sql, max_rows, max_characters)
            answer: QueryResult = worker.call("answer", *request, seconds=SECONDS, **limits)
    except OverLimit as error:
        raise ToolError(f"The query was not answered. {error}") from None
    except QueryError as error:
        problems = found.problems if isinstance(error, NoSuchTable) else []
        raise ToolError(" ".join([str(error), *problems])) from None
    read = [each for each in tables if each.name in answer.tables]
    rows = answer.rows.model_copy(update={"caveats": answer.rows.caveats + _twins(read, tables)})
    return replace(answer, rows=rows), _source(read, sql)


def _twins(read: list[Named], tables: list[Named]) -> tuple[str, ...]:
    """A table on another page with the same columns may be the rest of the one that was read."""

    def shape(each: Named) -> tuple[object, ...]:
        return each.source, *(column.name for column in each.table.columns)

    shapes = {shape(each) for each in read if not each.table.in_workbook and each.table.location}
    twins = [each.name for each in tables if shape(each) in shapes and each not in read]
    return (
        (f"Not included, though with the same columns: {', '.join(twins[:5])}.",) if twins else ()
    )


def present(answer: QueryResult, source: Source) -> ToolResult:
    rows = answer.rows
    passage, shown = pipe_table(rows)
    part = "" if rows.rows_in == answer.rows_of else f"{rows.rows_in:,} of "
    went_in = f"{part}{counted(answer.rows_of, 'row')}"
    size = f"{'over ' if rows.more else ''}{counted(len(rows.rows), 'row')}"
    lines = [f"From {went_in}.", *rows.caveats]
    if shown < len(rows.rows) or rows.more:
        lines.append(f"The result has {size}; only the first {shown} are shown.")
    return ToolResult(
        text=" ".join(lines),
        sources=(source.model_copy(update={"passage": passage}),),
        table=rows,
        summary=f"{size} from {went_in}",
        notes=rows.caveats,
    )


def pipe_table(rows: Rows) -> tuple[str, int]:
    """The first rows as a Markdown table, and how many they are."""
    lines = [_line(rows.columns), "|" + "---|" * len(rows.columns)]
    for row in rows.rows[:SHOWN_ROWS]:
        if len(lines) > 2 and sum(map(len, lines)) > SHOWN_CHARACTERS:
            break
        lines.append(_line(row))
    return "\n".join(lines), len(lines) - 2


def _line(cells: Sequence[Cell]) -> str:
    room = max(SHOWN_CHARACTERS // len(cells), 60)
    return "| " + " | ".join(_shown(cell, room) for cell in cells) + " |"


def _shown(cell: Cell, room: int) -> str:
    if isinstance(cell, float):  # six places are plenty, unless the number is tiny
        return f"{Decimal(repr(round(cell, 6)) if abs(cell) >= 1 else f'{cell:.7g}'):f}"
    text = "" if cell is None else " ".join(str(cell).split()).replace("|", "\\|")
    return text if len(text) <= room else f"{text[:room].rpartition(' ')[0] or text[:room]}…"


def _tables(context: ToolContext) -> Tables:
    found = tables_in(context)
    if not found.named:
        raise ToolError(
            " ".join(found.problems)
            or "There is no table in this conversation's files or in the pages that were read."
        )
    return found


def _load(named: Named) -> tuple[Schema, Any]:
    from agent.tools.tables.loading import load  # it imports pyarrow

    schema, rows = load(named.table)
    return replace(schema, name=named.name, aliases=named.aliases), rows


def _source(tables: list[Named], sql: str) -> Source:
    """A source is known by its title and its location, so each query needs its own location."""
    digest = hashlib.sha256(" ".join(sql.split()).encode(errors="replace")).digest()
    tag = "".join("bcdfghjkmnpqrstvwxz"[byte % 19] for byte in digest[:4])
    places = dict.fromkeys(each.table.location for each in tables if each.table.location)
    titles = dict.fromkeys(each.source.title for each in tables)
    return tables[0].source.model_copy(
        update={"title": ", ".join(titles), "location": ", ".join([*places, f"query {tag}"])}
    )
