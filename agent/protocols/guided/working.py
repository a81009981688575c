"""Turn a model's written working into one expression for the calculator.

Small models choose the right operations far more often than they carry them out. So the
operations are kept and the model's own results are thrown away: "43 * 23 = 999" and then
"999 + 8 = 1007" become "(43 * 23) + 8".
"""

import re
from decimal import Decimal

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+"
# A number with its brackets, and up to three words of units after it.
_OPERAND = rf"(?:\( ?)*-?(?:{_NUMBER})%?(?: ?\))*(?: ?/?[A-Za-z]{{2,}}){{0,3}}(?: ?\))*"
_EQUATION = re.compile(
    rf"(?<![\w.,)])({_OPERAND}(?: ?[-+*/^] ?{_OPERAND})+) ?= ?"
    rf"(?:[\d.,() ]+[-+*/][-\d.,()+*/ ]+= ?)*(-?(?:{_NUMBER}))(?![\d,.]*\w)"
)
_ANSWER = re.compile(rf"answer is:? ?(?:.*= ?)?(-?(?:{_NUMBER}))", re.IGNORECASE)


def as_expression(working: str) -> str | None:
    """The expression behind the working's answer. None when no equation leads to it."""
    text = re.sub(r"[$€£] ?", "", working).replace("×", "*").replace("÷", "/").replace("−", "-")
    text = re.sub(r"(?<=[\w)]) x (?=[\d(.])", " * ", text)
    made_by: dict[Decimal, str] = {}
    expression = None
    for equation in _EQUATION.finditer(text):
        if re.search(r"[\w)] ?[-+*/^] ?\Z", text[: equation.start()][-4:]):
            continue  # the tail of some algebra
        bare = re.sub(r" ?/?[A-Za-z]+", "", equation[1])
        if bare.count("(") != bare.count(")"):
            continue
        expression = re.sub(
            rf"(?:(?<![\d)] )(?<![\d)])-)?(?:{_NUMBER})",
            lambda number: _expanded(number[0], made_by),
            bare,
        )
        made_by[_value(equation[2])] = expression
    answers = _ANSWER.findall(text)
    return made_by.get(_value(answers[-1])) if answers else expression


def _value(number: str) -> Decimal:
    return Decimal(number.replace(",", ""))


def _expanded(number: str, made_by: dict[Decimal, str]) -> str:
    earlier = made_by.get(_value(number))
    return f"({earlier})" if earlier else number.replace(",", "")
