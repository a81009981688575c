"""Signs that a query over a table asks something other than the question did."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from agent.checks.passage import ROOT_LETTERS, read_line
from agent.checks.results import Computed
from agent.checks.wording import listed, quoted
from agent.results import Rows
from agent.text.languages import may_be_english
from agent.text.names import read_names
from agent.text.numbers import read_figures
from agent.text.words import terms, words

_WHICH = re.compile(r"(?i)\b(?:which|what) ([a-z]{3,})\b(?! of)")
_ADDS_UP = re.compile(r"(?i)^(?!.*\b(?:single|one)\b).*\b(?:most|fewest|(?<!at )least|total)\b")
_EXTREME_OF_GROUPS = re.compile(r"(?is)\b(?:min|max)\(.*\bgroup by\b")
_PICKED = re.compile(r'"([^"]+)" = (\d+)(?![\d.-])')
_COLUMN = re.compile(r'"([^"]+)"(?: (\w+)(?: \((\d+) to (\d+)\))?)?')
_FILLER = frozenset(terms("table row rows number text date one ones other yes"))


def query_doubts(
    question: str, answer: str, queries: Sequence[Computed], described: str
) -> Iterator[str]:
    """`described` is what the model was told of the tables: their columns, and some values."""
    results = [each.step.result for each in queries if each.step.result]
    tables = [result.table for result in results if result.table]
    yield from (caveat for rows in tables for caveat in rows.caveats)
    for each in queries:
        sql, labels = each.origin.label, each.grid.labels(0) if each.grid and each.grid.rows else []
        for label in labels:
            if re.search(rf"(?i)(?:select|,)\s*'{re.escape(label)}'\s*(?:as\b|,|from\b)", sql) and (
                sql.lower().count(label.lower()) == 1 and " union " not in sql.lower()
            ):
                yield f"The model wrote {quoted(label)} into the query; it is not from the table."
        for name in re.findall(r'(?i)count\(\*\) as "?(\w+)', sql):
            is_a_column = f'"{name.lower()}" number' in described.lower()
            if is_a_column and sql.lower().count(name.lower()) == 1:
                yield f"The query counts rows, and does not use the amounts in the column {name}."
    for rows in tables:
        first = rows.rows[0] if len(rows.rows) == 1 else ()
        if len(first) > 1 and first[0] in (None, "") and "group by" in rows.query.lower():
            yield f"The query picked the rows that have no {rows.columns[0]}."
    if not queries or not may_be_english(question):
        return
    yield from (step.why for rows in tables for step in wrong_steps(question, rows))
    for pick in (pick for rows in tables for pick in invented_picks(question, rows)):
        yield f"The query picks {pick[1]} {pick[2]}, which the question does not give."
    if _EXTREME_OF_GROUPS.search(" ".join(t.query for t in tables)) and _WHICH.search(question):
        yield "The query takes one row from each group, where the question may mean their total."
    shown = [source.passage for result in results for source in result.sources]
    used = _roots(" ".join([*(each.origin.label for each in queries), *shown]))

    names = [name.text for name in read_names(question)]
    lost = [name for name in names if used.isdisjoint(read_line(name).roots or used)]
    # A word of the question that is a column's name matters too.
    columns = [_roots(name) for name in _telling_columns(described)]
    asked = _roots(question)
    missed = {root for name in columns if name <= asked and not name & used for root in name}
    headers, said = set(words(described)), words(question)
    for word, following in zip(said, [*said[1:], ""], strict=True):
        # "Orders" are the rows, and "order revenue" is revenue. Neither is the column Order.
        means_column = (word[-1] != "s" or word in headers) and not _roots(following) & used
        if _roots(word) & missed and means_column:
            lost.append(word)
    if lost:
        yield f"The question names {listed(lost)}, which the query does not mention."
    elif (which := _WHICH.search(question)) and _roots(which[1]) - used - _roots(answer):
        yield f"The question asks which {which[1]}, and neither the query nor the answer says."


def invented_picks(question: str, rows: Rows) -> Iterator[re.Match[str]]:
    given = {reading.value for figure in read_figures(question) for reading in figure.readings}
    return (pick for pick in _PICKED.finditer(rows.query) if Decimal(pick[2]) not in {*given, 0})


class WrongStep(NamedTuple):
    why: str
    start: str  # of the query as it should be, up to and with the right function


def wrong_steps(question: str, rows: Rows) -> Iterator[WrongStep]:
    sql, asked = rows.query, terms(question)
    picks = re.search(r"(?i)\bmonth\((?=[^()]*\) = )", sql)
    if picks and "quarter" in asked and "month" not in asked:
        why = "The question is about quarters, and the query picks single months."
        yield WrongStep(why, f"{sql[: picks.start()]}quarter(")
    adds = re.search(r"(?i)\b(?:sum|count|avg)\(", sql)
    if not adds and _ADDS_UP.search(question) and (extreme := _EXTREME_OF_GROUPS.search(sql)):
        why = "The query takes one row from each group, and does not add the rows up."
        yield WrongStep(why, f"{sql[: extreme.start()]}SUM(")
    amounts = [row for row in rows.rows if len(row) == 1 and isinstance(row[0], int | float)]
    if len(amounts) > 1 and re.match(r"(?i)how (?:much|many)\b(?!.*\b(?:each|per)\b)", question):
        yield WrongStep(
            f"The query lists {len(amounts)} amounts, and not their total.", "SELECT SUM("
        )


def _telling_columns(described: str) -> list[str]:
    """Not a date, which is often named by a verb, nor the number of the row, such as Order."""
    names = []
    for size, fields in re.findall(r"(?m)^Table \w+ \(([\d,]+) row(.*)", described):
        for name, kind, low, high in _COLUMN.findall(fields):
            numbers_rows = low and int(high) - int(low) + 1 == int(size.replace(",", ""))
            if kind != "date" and not numbers_rows:
                names.append(name)
    return names


def _roots(text: str) -> frozenset[str]:
    return frozenset(term[:ROOT_LETTERS] for term in terms(text) if term not in _FILLER)
