"""Turn a model's written working into one expression for the calculator.

Small models choose the right operations far more often than they carry them out. So the
operations are kept and the model's own results are thrown away: "43 * 23 = 999" and then
"999 + 8 = 1007" become "(43 * 23) + 8".
"""

import re
from fractions import Fraction

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+"
# "3/4", with no spaces, is one number: its 3 and its 4 are not the results of earlier steps.
_PROPER = "|".join(f"{top}/{bottom}" for bottom in range(2, 13) for top in range(1, bottom))
_VALUE = rf"(?<![/^])(?:{_PROPER})(?!\.?\d|\^)|{_NUMBER}"
# A number with its brackets, and up to three words of units after it.
_OPERAND = rf"(?:\( ?)*-?(?:{_NUMBER})%?(?: ?\))*(?: ?/?[A-Za-z]{{2,}}){{0,3}}(?: ?\))*"
_MIDDLE = r"(?:[\d() ]|[.,](?=\d))"  # of "2 * 3 + 4 = 6 + 4 = 10", but not past the sentence's end
_EQUATION = re.compile(
    rf"(?<![\w.,)])({_OPERAND}(?: ?[-+*/^] ?{_OPERAND})+) ?= ?"
    rf"(?:{_MIDDLE}+[-+*/](?:{_MIDDLE}|[-+*/])+= ?)*(-?(?:{_VALUE}))(?![\d,.]*\w)"
)
_ANSWER = re.compile(rf"answer is:? ?(?:.*= ?)?(-?(?:{_VALUE}))", re.IGNORECASE)


def as_expression(working: str) -> str | None:
    """The expression behind the working's answer. None when no equation leads to it."""
    text = re.sub(r"[$€£] ?", "", working).replace("×", "*").replace("÷", "/").replace("−", "-")
    text = re.sub(r"(?<=[\w)]) x (?=[\d(.])", " * ", text)
    made_by: dict[Fraction, str] = {}
    expression = None
    for equation in _EQUATION.finditer(text):
        if re.search(r"[\w)] ?[-+*/^] ?\Z", text[: equation.start()][-4:]):
            continue  # the tail of some algebra
        bare = re.sub(r" ?/?[A-Za-z]+", "", equation[1])
        if bare.count("(") != bare.count(")"):
            continue
        expression = re.sub(
            rf"(?:(?<![\d)] )(?<![\d)])-)?(?:{_VALUE})",
            lambda number: _expanded(number[0], made_by),
            bare,
        )
        made_by[_value(equation[2])] = expression
    answers = _ANSWER.findall(text)
    return made_by.get(_value(answers[-1])) if answers else expression


def _value(number: str) -> Fraction:
    return Fraction(number.replace(",", ""))


def _expanded(number: str, made_by: dict[Fraction, str]) -> str:
    earlier = made_by.get(_value(number)) or ("/" in number and number)
    return f"({earlier})" if earlier else number.replace(",", "")
