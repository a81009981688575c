"""Read a solution in words: the result that it comes to, and the sums that lead there."""

import math
import operator
import re
from contextlib import suppress
from decimal import Decimal
from itertools import permutations
from typing import NamedTuple

from agent.checks.arithmetic import find_sums
from agent.text.numbers import read_figures
from agent.text.sentences import sentences
from agent.tools.base import ToolError
from agent.tools.calculator import evaluate

MAX_SUMS = 15
MAX_OPERANDS = 6  # numbers of one sentence, among which a sum is looked for
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_LABEL = re.compile(r" ?\([^()]*[A-Za-z]{3}[^()]*\)")  # as in "14 (books) - 8 (read)"
_TERM = r"\(?(?:\d+(?:\.\d+)?[A-Za-z]?|[A-Za-z])(?![\w'])\)?"
_SIDE = rf"{_TERM}(?: [-+*/] {_TERM}){{0,8}}"
_EQUALITY = re.compile(rf"(?<![\w.])(?<!\d ){_SIDE} = {_SIDE}")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class Sum(NamedTuple):
    expression: str
    stated: Decimal | None  # None where another form of it follows, and not its value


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
    plain = _EQUALITY.sub(lambda found: "" if _is_algebra(found[0]) else found[0], working)
    sums = _sums_in(plain)
    if solved := _equation_in(working):
        # Its own steps have numbers from nowhere, such as the 3 of "x + 2x = 33, so 33 / 3".
        uses = (at for at, each in enumerate(sums) if solved.stated in _numbers_of(each))
        at = next(uses, len(sums))
        sums = [*sums[:at], solved, *(each for each in sums[at:] if each.stated != solved.stated)]
    ends = [index for index, each in enumerate(sums) if same(each.stated, result)]
    if ends:
        sums = sums[: ends[-1] + 1]
    else:  # it may have set the last sum out on one line, and given its value on another
        lines = (f"{line.rstrip('.')} = {result}" for line in sentences(working))
        tries = (each for line in lines for each in _written(line))
        last = next((each for each in tries if same(evaluate(each.expression), result)), None)
        if not last:
            return ""
        sums = [*sums, last]

    redone: list[str] = []
    slips: dict[Decimal, Decimal] = {}
    for each in sums[-MAX_SUMS:]:
        mended = _NUMBER.sub(lambda n: f"{slips.get(Decimal(n[0]), n[0])}", each.expression)
        redone = [*(line for line in redone if line != mended), mended]
        with suppress(ToolError):
            value = evaluate(mended)
            if each.stated is not None and not math.isclose(each.stated, value, rel_tol=0.01):
                slips[each.stated] = value
    spaced = (re.sub(r"(?<=[\d)%])([-+*/])(?! )", r" \1 ", line) for line in redone)
    # Without a name, a line that opens with a bracket or a minus could continue the one before.
    return "\n".join(
        f"step_{n} = {line}" if line[0] in "(-" else line for n, line in enumerate(spaced, 1)
    )


def _numbers_of(each: Sum) -> set[Decimal | None]:
    return {each.stated, *map(Decimal, _NUMBER.findall(each.expression))}


def _equation_in(working: str) -> Sum | None:
    """The first of its equations in one unknown that a number in it fits."""
    numbers = list(dict.fromkeys(figure.value for figure in reversed(read_figures(working))))
    for equation in filter(_is_algebra, _EQUALITY.findall(working.replace("$", ""))):
        filled = re.sub(r"(?<=\d)(?=[A-Za-z])", "*", equation)
        if len(set(re.findall("[A-Za-z]", equation))) == 1:
            roots = [number for number in numbers[:MAX_SUMS] if _fits(filled, number)]
            if len(roots) == 1:
                return Sum(f"solve({filled})", roots[0])
    return None


def _fits(equation: str, number: Decimal) -> bool:
    left, right = re.sub(r"[A-Za-z]", f"({number})", equation).split("=")
    with suppress(ToolError):
        return same(evaluate(left), evaluate(right))
    return False


def _is_algebra(equality: str) -> bool:
    """Not "x = 4", which only gives a result."""
    gives_result = re.search(r"^\w = [^A-Za-z]*$|^[^A-Za-z]*= [A-Za-z]$", equality)
    return bool(re.search("[A-Za-z]", equality)) and not gives_result


def _sums_in(working: str) -> list[Sum]:
    found: list[Sum] = []
    known: set[Decimal] = set()
    for sentence in (each for line in working.splitlines() for each in sentences(line)):
        # A third is left out, as it has no exact decimal.
        numbers = [abs(f.value) for f in read_figures(sentence) if len(str(f.value)) < 20]
        found += _written(sentence) or _implied(numbers[-MAX_OPERANDS:], known)
        known.update(numbers)
    return found


def _written(text: str) -> list[Sum]:
    """Not "half an hour is 30 minutes", which has one number to work with."""
    text = re.sub(r",? which (?:equals|is)", " =", _LABEL.sub("", text))
    return [
        Sum(each.expression, each.stated[0].value if len(each.stated) == 1 else None)
        for each in find_sums(text, read_figures(text))
        if len(each.operands) > 1 or not each.operands[0].parts
    ]


def _implied(numbers: list[Decimal], known: set[Decimal]) -> list[Sum]:
    """In any wording, as in "we divide 150 by 10, which gives 15": two numbers make a new one."""
    for at in reversed(range(len(numbers))):
        new = numbers[at]
        for left, right in permutations([n for n in numbers[:at] if n not in (0, 1, new)], 2):
            for sign, operation in _OPERATIONS.items():
                if new not in known and operation(left, right) == new:
                    return [Sum(f"{left:f}{sign}{right:f}", new)]
    return []
