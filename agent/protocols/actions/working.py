"""Read a solution in words: the result that it comes to, and the sums that lead there."""

import math
import re
from contextlib import suppress
from decimal import Decimal

from agent.checks.arithmetic import Sum, find_sums
from agent.text.numbers import read_figures
from agent.text.sentences import sentences
from agent.tools.base import ToolError
from agent.tools.calculator import evaluate

MAX_SUMS = 15
_LABEL = re.compile(r" ?\([^()]*[A-Za-z]{3}[^()]*\)")  # as in "14 (books) - 8 (read)"
_TERM = r"\(?(?:\d+(?:\.\d+)?[A-Za-z]?|[A-Za-z])(?![\w'])\)?"
_SIDE = rf"{_TERM}(?: [-+*/] {_TERM}){{0,8}}"
_EQUALITY = re.compile(rf"(?<![\w.]){_SIDE} = {_SIDE}")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def result_of(working: str) -> Decimal | None:
    figures = [figure for each in sentences(working)[-1:] for figure in read_figures(each)]
    return figures[-1].value if figures else None


def same(one: Decimal | str | None, other: Decimal | str | None) -> bool:
    if one is None or other is None:
        return False
    return math.isclose(float(one), float(other), rel_tol=1e-3)


def worksheet_of(working: str) -> str:
    """Empty if no sum gives its result. A slip in one sum is not carried into the next."""
    result = result_of(working)
    sums = _sums(_EQUALITY.sub(lambda found: "" if _is_algebra(found[0]) else found[0], working))
    ends = [index for index, each in enumerate(sums) if same(each.stated[0].value, result)]
    if ends:
        sums = sums[: ends[-1] + 1]
    else:  # it may have set the last sum out on one line, and given its value on another
        tries = (s for line in sentences(working) for s in _sums(f"{line.rstrip('.')} = {result}"))
        last = next((each for each in tries if same(each.value, result)), None)
        if not last:
            return _equation_for(working, result)
        sums = [*sums, last]

    lines: list[str] = []
    slips: dict[Decimal, Decimal] = {}
    for each in sums[-MAX_SUMS:]:
        mended = _NUMBER.sub(lambda n: f"{slips.get(Decimal(n[0]), n[0])}", each.expression)
        lines = [*(line for line in lines if line != mended), mended]
        stated = each.stated[0].value
        if len(each.stated) == 1 and not math.isclose(stated, each.value, rel_tol=0.01):
            slips[stated] = each.value
    spaced = (re.sub(r"(?<=[\d)%])([-+*/])", r" \1 ", line) for line in lines)
    # Without a name, a line that opens with a bracket or a minus could continue the one before.
    return "\n".join(
        f"step_{n} = {line}" if line[0] in "(-" else line for n, line in enumerate(spaced, 1)
    )


def _equation_for(working: str, result: Decimal | None) -> str:
    """The first of its equations in one unknown that the result fits."""
    for equation in filter(_is_algebra, _EQUALITY.findall(working.replace("$", ""))):
        filled = re.sub(r"(?<=\d)(?=[A-Za-z])", "*", equation)
        left, right = re.sub(r"[A-Za-z]", f"({result})", filled).split("=")
        unknowns = set(re.findall("[A-Za-z]", equation))
        with suppress(ToolError):
            if len(unknowns) == 1 and same(evaluate(left), evaluate(right)):
                return f"solve({filled})"
    return ""


def _is_algebra(equality: str) -> bool:
    """Not "x = 4", which only gives a result."""
    gives_result = re.search(r"^\w = [^A-Za-z]*$|^[^A-Za-z]*= [A-Za-z]$", equality)
    return bool(re.search("[A-Za-z]", equality)) and not gives_result


def _sums(text: str) -> list[Sum]:
    text = re.sub(r",? which (?:equals|is)", " =", _LABEL.sub("", text))
    return list(find_sums(text, read_figures(text)))
