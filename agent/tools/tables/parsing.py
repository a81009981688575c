"""Read a model's SQL into a tree. Its names may be quoted as in any database, or not at all."""

import re
from collections.abc import Mapping
from contextlib import suppress

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError

from agent.tools.tables.schema import QueryError, Schema, quoted

_ON_TEXT = r"(?i)\b(sum|avg|min|max|median|year|quarter|month|(?:month|day)name)\('([^']+)'\)"
_APOSTROPHE = re.compile(r"(?<=[^\W\d])'(?=[^\W\d])")
_QUOTED = r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|--[^\n]*"""


def parse(sql: str, schemas: Mapping[str, Schema]) -> exp.Expr:
    sql = _requote(sql, schemas)
    try:
        statements = sqlglot.parse(sql, read="duckdb")
    except (SqlglotError, RecursionError) as error:
        statements = _in_another_dialect(sql)
        if not statements:
            faults = error.errors if isinstance(error, ParseError) else []
            where = f" near “{faults[0]['highlight'][:40]}”" if faults else ""
            raise QueryError(
                f"That is not valid SQL{where}. Column names go in double quotes, and text in "
                "single quotes."
            ) from None
    trees = [tree for tree in statements if tree and not isinstance(tree, exp.Semicolon)]
    reads = len(trees) == 1 and isinstance(trees[0], exp.Query)
    if not reads or trees[0].find(exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.Into):
        raise QueryError("Write one SELECT statement. Tables can only be read.")
    return _as_meant(trees[0])


def _as_meant(tree: exp.Expr) -> exp.Expr:
    """Slips that the database would refuse, and that can mean only one thing."""
    for select in tree.find_all(exp.Select):
        group, shown = select.args.get("group"), select.expressions
        plain = [place for place, each in enumerate(shown, 1) if not each.find(exp.AggFunc)]
        keys = group.expressions if group and not select.is_star else []
        if len(keys) == len(plain) == 1 and keys[0].is_int:
            keys[0].replace(exp.Literal.number(plain[0]))
    for join in tree.find_all(exp.Join):
        on = join.args.get("on")
        is_bare = isinstance(on, exp.EQ) and isinstance(on.left, exp.Column) and not on.left.table
        if on and is_bare and on.this == on.expression:
            join.set("on", None)
            join.set("using", [on.this.this])
    return tree


def _requote(sql: str, schemas: Mapping[str, Schema]) -> str:
    """`Unit Price`, [Unit Price] and a bare Unit Price all become "Unit Price"."""
    sql = re.sub(r"(?i)^\s*```(?:sql)?|```\s*$", "", sql).strip()
    names = {field.name.lower() for schema in schemas.values() for field in schema.fields}
    # SUM('Price') can only mean the column.
    sql = re.sub(
        _ON_TEXT, lambda m: f"{m[1]}({quoted(m[2])})" if m[2].lower() in names else m[0], sql
    )
    # Where Price and Cost are columns too, Price-Cost may be a subtraction.
    bare = [
        name
        for name in names
        if name in sql.lower() and re.search(r"[^\W\d]", name) and not name.isidentifier()
        if "." in name or not set(re.findall(r"\w+", name)) <= names
        if not re.fullmatch(r"\w+\(.*\)|(?:order|group) by|.* (?:as|from)", name)
    ]
    choices = "|".join(map(re.escape, sorted(bare, key=len, reverse=True))) or "(?!)"

    def requote(match: re.Match[str]) -> str:
        if match["bracketed"] and match["bracketed"].lower() not in {*names, *schemas}:
            return match[0]  # a list
        name = match["ticked"] or match["bracketed"] or match["bare"]
        return quoted(name) if name else match[0]

    pattern = (
        rf"(?<![\w\"'])(?P<bare>{choices})(?!\w)|{_QUOTED}"
        r"|`(?P<ticked>[^`]+)`|(?<![\w)\]])\[(?P<bracketed>[^\]]+)\]"
    )
    return re.sub(pattern, requote, sql, flags=re.IGNORECASE)


def _in_another_dialect(sql: str) -> list[exp.Expr | None]:
    """SQL Server's TOP, MySQL's DATEDIFF of two dates, and 'St Mary's' with its one apostrophe."""
    with suppress(SqlglotError, RecursionError):
        if _APOSTROPHE.search(sql):
            return sqlglot.parse(_APOSTROPHE.sub("''", sql), read="duckdb")
        if re.match(r"(?i)select\s+(?:distinct\s+)?top\b", sql):
            return sqlglot.parse(sql, read="tsql")
        if re.search(r"(?i)\bdatediff\b", sql):
            return sqlglot.parse(sql, read="databricks")
    return []
