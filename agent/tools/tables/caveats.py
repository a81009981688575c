"""What a reader of a result should know, found by asking about the rows that went into it."""

import unicodedata
from collections.abc import Iterator
from typing import Any

import duckdb
from sqlglot import exp

from agent.text.digits import counted
from agent.tools.tables.database import Database
from agent.tools.tables.reading import field_of, tables_of, written
from agent.tools.tables.schema import ORDERED_AS_TEXT, Field, QueryError, Schema, quoted

_MONTHS = "(jan|febr)uary|march|april|may|june|july|august|(septem|octo|novem|decem)ber|jan|feb|apr"
_SPELLINGS = 2_000  # distinct values that are compared
_ADDS = (exp.Sum, exp.Avg)
_WEIGHS = (*_ADDS, exp.Median, exp.Min, exp.Max, exp.Ordered, exp.GT, exp.GTE, exp.LT, exp.LTE)


class TableUse:
    """One use of a table in a query, and the rows that its joins and its filter let through."""

    def __init__(self, table: exp.Table, database: Database) -> None:
        self.database, self.table = database, table
        self.schema: Schema = table.meta["schema"]
        self.select = table.parent_select or table.root()
        self.columns = [
            column
            for column in self.select.find_all(exp.Column)
            if column.meta.get("source") == table.alias_or_name
        ]
        stars = [star for star in self.select.expressions if star.is_star]
        named = (field for column in self.columns if (field := field_of(column)))
        self.fields = list(dict.fromkeys(self.schema.fields if stars else named))

    def name(self, column: str) -> str:
        return f"{quoted(self.table.alias_or_name)}.{quoted(column)}"

    def ask(self, figures: str, *, filtered: bool = True, grouped: bool = False) -> tuple[Any, ...]:
        """Aggregates over those rows. If `grouped`, they are from the group with the largest."""
        if filtered and isinstance(self.select, exp.Select):
            parts = [self.table.root().args.get("with_"), f"SELECT {figures}"]
            parts += [self.select.args["from_"], *self.select.args.get("joins", [])]
            parts += [self.select.args.get("where")]
            if grouped and (keys := self._group_keys()):
                parts += [f"GROUP BY {', '.join(map(written, keys))} ORDER BY 1 DESC"]
            sql = " ".join(p if isinstance(p, str) else written(p) for p in parts if p)
            try:
                return next(iter(self.database.rows(sql)), (0, None))
            except (duckdb.BinderException, duckdb.CatalogException):
                pass  # the filter refers to something outside itself, so ask about all rows
        source = f"{quoted(self.schema.name)} AS {quoted(self.table.alias_or_name)}"
        return self.database.rows(f"SELECT {figures} FROM {source}")[0]

    def _group_keys(self) -> list[exp.Expr]:
        group = self.select.args.get("group")
        shown = self.select.expressions
        if group and group.args.get("all"):
            return [each.unalias() for each in shown if not each.find(exp.AggFunc)]
        aliased = {each.alias.lower(): each for each in shown if each.alias}
        return [
            (
                shown[int(key.name) - 1] if key.is_int else aliased.get(key.name.lower(), key)
            ).unalias()
            for key in (group.expressions if group else [])
        ]

    def within(self, field: Field, *kinds: type[exp.Expr]) -> list[exp.Expr]:
        """The nodes of these kinds that hold the field."""
        found = (c.find_ancestor(*kinds, exp.Select) for c in self.columns if field_of(c) == field)
        return [node for node in found if node and not isinstance(node, exp.Select)]


def uses_of(tree: exp.Expr, database: Database) -> list[TableUse]:
    return [TableUse(table, database) for table in tables_of(tree)]


def caveats_of(use: TableUse) -> Iterator[str]:
    schema = use.schema
    yield from schema.notes
    for field in use.fields:
        yield from filter(None, [field.note, _left_out(use, field), _units(use, field)])
        yield from filter(
            None, [_repeats(use, field), _ordered_as_text(use, field), _twin_spellings(use, field)]
        )
        if field.type == "interval" and _names_units_of_time(use.select):
            yield f"In {field.name}, a time with two parts is read as hours and minutes."
    if schema.hidden_in:
        (hidden,) = use.ask(f"count_if({use.name(schema.hidden_in)})")
        if hidden:
            yield (
                f"This includes {counted(hidden, 'row')} hidden or filtered out in the sheet "
                f"(marked in the column {schema.hidden_in})."
            )
    if schema.doubtful:
        indexes = ", ".join(str(index) for index, _ in schema.doubtful)
        (first,) = use.ask(f"min({use.name('rowid')}) FILTER ({use.name('rowid')} IN ({indexes}))")
        if first is not None:
            label = dict(schema.doubtful)[first]
            yield f"This includes a row that may itself be a total of others ({label})."


def _names_units_of_time(select: exp.Expr) -> bool:
    """Sums and ranks of 3:30 are right whether it is hours or minutes. Its seconds are not."""
    return bool(select.find(exp.Interval, exp.Extract, exp.TimeToUnix, exp.Anonymous, exp.Minute))


def _left_out(use: TableUse, field: Field) -> str:
    if not field.as_typed:
        return ""
    typed = use.name(field.as_typed)
    # A dash is how people write an empty cell.
    unread = f"FILTER ({use.name(field.name)} IS NULL AND trim({typed}, '-–—− ') <> '')"
    # A filter on this very column has already dropped them, whatever they stood for.
    filtered = not use.within(field, exp.Where)
    cells, example = use.ask(f"count({typed}) {unread}, min({typed}) {unread}", filtered=filtered)
    if not cells:
        return ""
    how_many = counted(cells, "cell")
    return f"Left out: {how_many} of {field.name} with no {field.type} (“{example[:40]}”)."


def _units(use: TableUse, field: Field) -> str:
    """Dollars and euros have no sum."""
    if not field.units_in:
        return ""
    unit = use.name(field.units_in)
    present = f"FILTER ({use.name(field.name)} IS NOT NULL)"
    figures = f"count(DISTINCT {unit}) {present}, list(DISTINCT {unit} ORDER BY {unit}) {present}"
    kinds, units = use.ask(figures, grouped=True)
    if kinds < 2:
        units = use.ask(figures)[1] or []
        return f"Here {field.name} is in {units[0]}." if len(units) == 1 and units[0] else ""
    named = " and ".join(unit or "plain numbers" for unit in units[:5])
    sums = use.within(field, *_ADDS)
    is_converted = all(len(list(node.find_all(exp.Column))) > 1 for node in sums)
    if field.units_certain and not is_converted:
        raise QueryError(
            f"{field.name} mixes {named}, which cannot be added up. "
            f"Group or filter by {quoted(field.units_in)}."
        )
    return f"These rows mix {named} (see {field.units_in}), and nothing was converted for you."


def _repeats(use: TableUse, field: Field) -> str:
    """A join repeats a row for each of its matches, and a sum then counts it each time."""
    alone = [
        node
        for node in use.within(field, *_ADDS)
        if all(c.meta.get("source") == use.table.alias_or_name for c in node.find_all(exp.Column))
    ]
    if not alone or not use.select.args.get("joins"):
        return ""
    row = use.name("rowid")
    extra = use.ask(f"count({row}) - count(DISTINCT {row})", grouped=True)[0]
    repeated = (
        f"The join repeats rows of {use.schema.name}, so {field.name} is counted more than once."
    )
    return repeated if extra else ""


def _ordered_as_text(use: TableUse, field: Field) -> str:
    parents = [column.parent for column in use.columns if field_of(column) == field]
    in_a_range = any(isinstance(parent, exp.Between) for parent in parents)
    if field.type != "text" or not (in_a_range or any(isinstance(p, _WEIGHS) for p in parents)):
        return ""
    name = use.name(field.name)
    digits = f"length(regexp_extract({name}, '^\\W*(\\d+)', 1))"
    lengths, months = use.ask(
        f"count(DISTINCT nullif({digits}, 0)), "
        f"count_if(regexp_matches({name}, '(?i)\\b({_MONTHS})\\b')) * 2 > count({name})"
    )
    return (
        f"{field.name} {ORDERED_AS_TEXT}"
        if lengths > 1 or months or (in_a_range and not lengths)
        else ""
    )


def _twin_spellings(use: TableUse, field: Field) -> str:
    """“North” and “North.” would make two groups, and a filter would find only one."""
    is_sorted_by = use.select.args.get("group") or use.within(field, exp.Predicate, exp.Distinct)
    if field.type != "text" or not is_sorted_by:
        return ""
    name = quoted(field.name)
    sql = f"SELECT DISTINCT {name} FROM {quoted(use.schema.name)} WHERE {name} IS NOT NULL"
    seen: dict[str, str] = {}
    for (value,) in use.database.rows(sql, _SPELLINGS):
        bare = unicodedata.normalize("NFKC", value).casefold().rstrip(".,;: ")
        if bare and (twin := seen.setdefault(bare, value)) != value:
            both = " and ".join(f"“{each[:40]}”" for each in sorted([twin, value]))
            return f"{field.name} holds both {both}, which count as different values."
    return ""


def tie_at_limit(tree: exp.Expr, database: Database) -> str:
    """The "highest" is not the only one when the next row has the same value."""
    limit, order = tree.args.get("limit"), tree.args.get("order")
    if not (isinstance(tree, exp.Select) and order and isinstance(limit, exp.Limit)):
        return ""
    if limit.args.get("limit_options") or not limit.expression.is_int:
        return ""
    if tree.args.get("offset") or tree.args.get("distinct"):
        return ""
    last = int(limit.expression.name)
    keys = [each.this for each in order.expressions]
    if not last or (any(key.is_int for key in keys) and tree.is_star):
        return ""
    keys = [tree.expressions[int(key.name) - 1].unalias() if key.is_int else key for key in keys]
    probe = tree.select(*(key.copy() for key in keys)).limit(2).offset(last - 1)
    try:
        pair = [row[-len(keys) :] for row in database.rows(written(probe), 2)]
    except duckdb.BinderException:
        return ""
    tied = len(pair) == 2 and pair[0] == pair[1]
    return (
        "There is a tie: the limit cuts off a row that ranks the same as the last." if tied else ""
    )
