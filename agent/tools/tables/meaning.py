"""Where SQL would quietly do something other than what a person means, change the query."""

import re
from decimal import Decimal

from sqlglot import exp

from agent.text.dates import month_number, read_date
from agent.tools.documents.numbers import read_number
from agent.tools.tables.reading import field_of
from agent.tools.tables.schema import Field, QueryError

_MATCHES = (exp.EQ, exp.NEQ, exp.In, exp.Like, exp.ILike)
_TAKES_TEXT = (exp.Like, exp.ILike, exp.Substring, exp.Left, exp.Right, exp.StartsWith, exp.Length)
_MIDDLES = (exp.Median, exp.PercentileCont)
_OTHER_NAMES = {"date_format": "strftime", "julianday": "julian"}  # MySQL's and SQLite's
_YES, _NO = {"yes", "y", "true", "1"}, {"no", "n", "false", "0"}
_DAY = re.compile(r"\d{4}-\d\d?-\d\d?")


def as_meant(tree: exp.Expr) -> exp.Expr:
    tree = tree.copy()
    for column in list(tree.find_all(exp.Column)):
        if field := field_of(column):
            _adjust(column, field)
    for node in list(tree.find_all(exp.Func, exp.Literal)):
        if isinstance(node, _MIDDLES):
            _take_exact_middle(node)
        elif isinstance(node, exp.Sum) and _is_interval(node.this):
            _add_up_times(node)
        elif isinstance(node, exp.Avg) and _is_a_test(node.this):
            _cast(node.this, "INTEGER")  # the share of rows for which it is true
        elif isinstance(node, exp.Count) and node.this and _is_a_test(node.this):
            # COUNT would take the rows for which it is false too.
            node.set("this", exp.Nullif(this=node.this, expression=exp.false()))
        elif isinstance(node, exp.Cast) and node.to.is_type("float"):
            node.set("to", exp.DataType.build("DOUBLE"))  # REAL and FLOAT keep only seven digits
        elif isinstance(node, exp.Anonymous) and node.name.lower() in _OTHER_NAMES:
            node.set("this", _OTHER_NAMES[node.name.lower()])
        elif node.is_string and isinstance(node.parent, exp.Predicate):
            _number_the_month(node, node.parent.this)
    is_grouped = isinstance(tree, exp.Select) and tree.args.get("group")
    if is_grouped and not tree.args.get("order"):  # or groups come in no order at all
        tree.set("order", exp.Order(expressions=[exp.Ordered(this=exp.var("ALL"))]))
    return tree


def spell_yes_and_no(tree: exp.Expr) -> None:
    """In a column of yes and no, 'true' and 1 can only mean yes."""
    for column in list(tree.find_all(exp.Column)):
        field = field_of(column)
        words = field.values.lower().split(", ") if field and field.type == "text" else []
        if words and set(words) <= _YES | _NO and isinstance(column.parent, exp.EQ | exp.NEQ):
            for literal in compared_with(column):
                side = _YES if literal.name.lower() in _YES else _NO
                own = [word for word in words if word in side]
                if literal.name.lower() in side and len(own) == 1:
                    literal.replace(exp.Literal.string(own[0]))


def _is_a_test(node: exp.Expr) -> bool:
    return isinstance(node.unnest(), exp.Predicate | exp.Connector | exp.Not)


def _take_exact_middle(middle: exp.Expr) -> None:
    """The median of exact decimals would be cut to their number of places."""
    ordered = (
        middle.parent.find(exp.Ordered) if isinstance(middle.parent, exp.WithinGroup) else None
    )
    value = (ordered or middle).this
    fields = [field_of(column) for column in value.find_all(exp.Column)]
    if all(field is None or field.type == "number" for field in fields):
        _cast(value, "DOUBLE")


def _add_up_times(total: exp.Expr) -> None:
    """DuckDB has no sum of intervals."""
    total.set("this", exp.func("epoch_us", total.this))
    while isinstance(total.parent, exp.Filter | exp.Window) and total.arg_key == "this":
        total = total.parent
    total.replace(exp.func("to_microseconds", exp.cast(total.copy(), "BIGINT")))


def _number_the_month(word: exp.Expr, other_side: exp.Expr) -> None:
    if _is_month(other_side):
        number = int(word.name) if word.name.isdecimal() else month_number(word.name)
        word.set("this", f"{number:02}" if number else word.name)


def compared_with(column: exp.Expr) -> list[exp.Literal]:
    """The constants on the other side of a comparison."""
    if not isinstance(column.parent, exp.Predicate):
        return []
    others = (node.this if isinstance(node, exp.Cast) else node for node in _siblings(column))
    return [node for node in others if isinstance(node, exp.Literal)]


def _siblings(node: exp.Expr) -> list[exp.Expr]:
    assert node.parent
    return [other for other in node.parent.iter_expressions() if other is not node]


def _is_month(node: exp.Expr) -> bool:
    """Whether it gives a month's number, which a model may compare with 'March' or with '3'."""
    if isinstance(node, exp.TimeToStr):
        return "%m" in (node.this.name, node.args["format"].name)
    is_extracted = isinstance(node, exp.Extract) and node.name.lower() == "month"
    return is_extracted or isinstance(node, exp.Month)


def _is_interval(node: exp.Expr) -> bool:
    if isinstance(node, exp.Sub | exp.Add):
        field = field_of(node.this)
        return bool(field and field.type == "timestamp") or _is_interval(node.this)
    return bool((field := field_of(node)) and field.type == "interval")


def _adjust(column: exp.Column, field: Field) -> None:
    parent = column.parent
    texts = [literal for literal in compared_with(column) if literal.is_string]
    if field.fault and not isinstance(parent, exp.Select | exp.Alias | exp.Count | exp.Group):
        raise QueryError(field.fault)
    if field.type == "text":
        if texts and isinstance(parent, _MATCHES):
            # An empty cell is not "yes", though SQL leaves it out of both = and <>.
            column.replace(exp.Coalesce(this=column.copy(), expressions=[exp.Literal.string("")]))
    elif isinstance(parent, _MATCHES) and any(_is_word(text.name, field) for text in texts):
        # Amount = 'TBC' asks about the cells that are not numbers.
        typed = (
            [exp.column(field.as_typed, column.table or None, quoted=True)]
            if field.as_typed
            else []
        )
        choices = [*typed, exp.cast(column.copy(), "VARCHAR"), exp.Literal.string("")]
        for literal in compared_with(column):
            literal.set("is_string", True)
        column.replace(exp.Coalesce(this=choices[0], expressions=choices[1:]))
    elif isinstance(parent, _TAKES_TEXT) and column.arg_key == "this":
        _cast(column, "VARCHAR")
    elif isinstance(parent, exp.Replace) and column.arg_key == "this":
        _cast(column, "VARCHAR")  # a model strips the $ that it saw in the file
    elif field.type == "interval" and isinstance(parent, exp.Mul):  # hours worked times a rate
        hours = exp.Div(this=exp.func("epoch", column.copy()), expression=exp.Literal.number(3600))
        column.replace(exp.paren(hours))
    elif field.type == "number":
        for text in texts:
            if (value := _number(text.name)) is not None:
                text.replace(exp.Literal.number(f"{value:f}"))
    elif field.type in ("date", "timestamp"):
        days = compared_with(column)
        for day in days:
            if len(readings := read_date(day.name)) == 1:
                day.set("this", readings[0].isoformat())
        if days and all(re.fullmatch(r"\d{4}-\d\d", day.name) for day in days):
            column.replace(exp.func("strftime", column.copy(), "'%Y-%m'", dialect="duckdb"))
        elif field.type == "timestamp" and days and all(_DAY.fullmatch(d.name) for d in days):
            _cast(column, "DATE")  # "up to 31 March" includes that day's afternoon


def _is_word(text: str, field: Field) -> bool:
    if field.type == "number":
        return _number(text) is None
    return field.type != "boolean" and not re.search(r"\d", text)


def _number(text: str) -> Decimal | None:
    number = read_number(text.strip())
    return number.value(".") if number else None


def _cast(node: exp.Expr, to: str) -> None:
    node.replace(exp.cast(node.copy(), to))
