"""The result of a tool that is not ours, an MCP server's or another agent's, as a source."""

import json
import re
from collections.abc import Iterator

from agent.events import Call, Json
from agent.results import Source, Value
from agent.tools.base import ToolResult
from agent.tools.delegating import may_be_a_model

MAX_NAME_WORDS = 4
MAX_CELL_CHARACTERS = 80

_NUMBER = re.compile(r"-?[0-9]{1,300}(?:\.[0-9]{1,300})?")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT(?P<hour>\d\d):(?P<minute>\d\d)[\d:.+Z-]*")
_OPERAND = re.compile(r"(?<![\w.])[0-9]+(?:,[0-9]{3}\b)*(?:\.[0-9]+)?%?")
_WORKING = re.compile(
    r"[\d)%] ?(?:[*+^×÷]|\*\*) ?[\d(.]|[\d)] [-/] [\d(]|\A(?!\d{4}-\d\d-)[\d.]+[-/][\d.]+\Z"
    r"|\b(?:print|sqrt|sum|round|final_answer)\(|(?m:^\w+ = \S)"
)
_ONE_RESULT = re.compile(
    r"(?:[A-Za-z ]{1,24}[: ] ?)?(?P<number>-?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?)"
    r"(?P<unit>(?: ?[^\s\d.]{1,12})?)\.?"
)


def outside_result(call: Call, text: str, is_an_agent: bool = False) -> ToolResult:
    """The model reads `text` as it is. The checks and the citations use the rest."""
    passage = readable(text.strip())
    summary = " ".join(passage[:200].split())[:60] or "nothing came back"
    given = texts_in(call.arguments)
    by_a_model = is_an_agent or may_be_a_model(call, text)
    if not by_a_model and (value := _calculation(call, passage)):
        return ToolResult(text, value=value.number, values=(value,), summary=summary)
    # Words that the model wrote into the call, and got back, are not the tool's.
    own = "\n".join(given)
    lines = [line for line in passage.split("\n") if len(line) < 3 or line.strip() not in own]
    passage = "\n".join(lines).strip() or "(Nothing that the model did not give it.)"
    # The checks read a title as a part of its passage. "Oslo" says what "18 °C" is about, but a
    # whole sentence of the model's own must not pass for something that the tool said.
    names = [each for each in given if len(each.split()) < MAX_NAME_WORDS and not is_working(call)]
    title = " ".join(" ".join([_spaced(call.tool), *names]).split())[:120]
    location = " ".join(", ".join(each for each in given if each not in names).split())[:80]
    source = Source(
        kind="tool", title=title, location=location or None, passage=passage, by_a_model=by_a_model
    )
    number = passage if _NUMBER.fullmatch(passage) and not by_a_model else None
    return ToolResult(text, (source,) if text.strip() else (), number, summary=summary)


def texts_in(arguments: object) -> list[str]:
    if isinstance(arguments, dict | list):
        values = arguments.values() if isinstance(arguments, dict) else arguments
        return [text for value in values for text in texts_in(value)]
    return [] if arguments is None or isinstance(arguments, bool) else [str(arguments)]


def is_working(call: Call) -> bool:
    """Whether the model wrote arithmetic or code into it."""
    return any(_WORKING.search(text) for text in texts_in(call.arguments))


def _calculation(call: Call, passage: str) -> Value | None:
    """Numbers went in and one came out, so it is checked as our own calculator's result is."""
    texts = texts_in(call.arguments)
    typed = [text for text in texts if _NUMBER.fullmatch(text) or _WORKING.search(text)]
    given = [number for text in typed for number in _OPERAND.findall(text)]
    result = (
        _ONE_RESULT.fullmatch(passage.rpartition("=")[2].strip()) if len(passage) < 300 else None
    )
    if not given or not result or "\n" in passage:
        return None
    expression = ", ".join(texts)[:300]
    return Value(
        expression=expression if is_working(call) else f"{call.tool}({expression})",
        shown=result["number"] + result["unit"],
        number=result["number"].replace(",", ""),
        unit=result["unit"].strip(),
        given=tuple(given[:50]),
    )


def readable(text: str) -> str:
    """JSON as labelled lines and tables, which people and the checks' model read far better."""
    try:
        # Numbers stay as they were written: 12.50 is not 12.5. Objects may follow one another.
        listed = "[" + re.sub(r"\}\n\{", "},{", text) + "]" if text.startswith("{") else text
        data = json.loads(listed, parse_float=str, parse_int=str)
        return "\n".join(_lines("", data)).strip() or text
    except (ValueError, RecursionError):
        return text


def _lines(label: str, data: object) -> Iterator[str]:
    if isinstance(data, dict) and data:
        for key, value in data.items():
            yield from _lines(f"{label} {_spaced(key)}".strip(), value)
    elif isinstance(data, list) and _is_table(data):
        rows = [[_spaced(key) for key in data[0]], ["---"] * len(data[0])]
        rows += [[_written(row[key]) for key in data[0]] for row in data]
        yield f"{label}\n"
        yield from (f"| {' | '.join(row)} |" for row in rows)
        yield ""
    elif isinstance(data, list) and not all(map(_is_cell, data)):
        for item in data:
            yield from _lines(label, item)
    else:
        yield f"{label}: {_written(data)}" if label else _written(data)


def _is_table(rows: list[Json]) -> bool:
    return len(rows) > 1 and all(
        isinstance(row, dict)
        and len(row) > 1
        and row.keys() == rows[0].keys()
        and all(map(_is_cell, row.values()))
        for row in rows
    )


def _is_cell(value: object) -> bool:
    if isinstance(value, str):
        return len(value) <= MAX_CELL_CHARACTERS and not re.search(r"[|\n]", value)
    return not isinstance(value, dict | list)


def _written(value: object) -> str:
    if isinstance(value, list) and value:
        return "; ".join(map(_written, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str) and (moment := _MOMENT.fullmatch(value)):
        hour = int(moment["hour"])  # an answer may give either form
        twelve = f"{(hour - 1) % 12 + 1}:{moment['minute']} {'AM' if hour < 12 else 'PM'}"
        return f"{value.replace('T', ' ')} ({twelve})"
    return value if isinstance(value, str) else "none"


def _spaced(name: str) -> str:
    return re.sub(r"_+|(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name).strip()
