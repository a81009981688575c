"""Strict scoring: the final number, or the answer as whole words in a short reply."""

import math
import re
from collections.abc import Sequence

from agent.text.numbers import Figure, read_figures
from agent.text.words import words

MAX_REPLY_WORDS = 40
MAX_LIST_MARKS = 3

_CITATION = re.compile(r"\[\d+(?:[,\s-]+\d+)*\]")
_CODE = re.compile(r"(?s)```.*?```")  # its lines are no list of guesses
_POWER_OF_UNIT = re.compile(r"(?<=m)\^?[23]\b")  # km2


def is_correct(reply: str, question: str, answers: Sequence[str], tolerance: float = 0) -> bool:
    reply = _CITATION.sub("", reply).replace("−", "-").strip()
    if words(question) and _phrase(question) in _phrase(reply):  # an echo chooses nothing
        answers = [answer for answer in answers if _phrase(answer) not in _phrase(question)]
    return bool(reply) and any(_matches(reply, question, each, tolerance) for each in answers)


def has_parts(reply: str, parts: Sequence[str], tolerance: float = 0) -> bool:
    """Each part may stand anywhere in the reply."""
    reply = _CITATION.sub("", reply)
    for part in parts:
        if (number := _as_number(part)) is None:
            if _phrase(part) not in _phrase(reply):
                return False
        elif not any(_equals(figure, number, tolerance) for figure in read_figures(reply)):
            return False
    return True


def _matches(reply: str, question: str, answer: str, tolerance: float) -> bool:
    if (number := _as_number(answer)) is not None:
        figures = read_figures(_POWER_OF_UNIT.sub("", reply))
        # "Seven" counts only where there are no digits: "7 for each one" does not end on 1.
        figures = tuple(figure for figure in figures if not figure.spelled) or figures
        if not figures or re.search(r"\d\S*(?: \w+)?,? or \W?\d", reply):
            return False
        # In "48 hours over the 8 weeks", the 8 only repeats the question.
        given = {figure.value for figure in read_figures(question)}
        figures = tuple(figure for figure in figures if figure.value not in given) or figures
        return _equals(figures[-1], number, tolerance)

    said, wanted = _phrase(reply), _phrase(answer)
    if wanted in (" yes ", " no "):
        return said.startswith(wanted) and not said.startswith(wanted + "or ")
    if wanted not in said or len(words(reply)) > MAX_REPLY_WORDS:
        return False
    marks = len(re.findall(r"[,;]\s|\n", _CODE.sub("", reply))) - answer.count(", ")
    if marks >= MAX_LIST_MARKS or f" or{wanted}" in said or f"{wanted}or " in said:
        return False
    if wanted in _phrase(question):  # "A or B?": naming A is no choice unless A leads, alone
        return said.startswith(wanted) and not said.startswith(wanted + "and ")
    return True


def _phrase(text: str) -> str:
    kept = [word for word in words(text) if word not in ("a", "an", "the")] or words(text)
    return f" {' '.join(kept)} "


def _as_number(answer: str) -> Figure | None:
    """The answer's number, if it is one written in digits and nothing else."""
    text = answer.strip(" $€£%,").removesuffix(".")
    figures = read_figures(text)
    if len(figures) == 1 and not figures[0].spelled and figures[0].text == text:
        return figures[0]
    return None


def _equals(found: Figure, expected: Figure, tolerance: float) -> bool:
    return math.isclose(found.value, expected.value, rel_tol=max(tolerance, 1e-9))


def interval(correct: int, total: int) -> tuple[float, float]:
    """Wilson's 95% interval, which stays sensible for few questions."""
    z = 1.96
    centre = (correct + z * z / 2) / (total + z * z)
    half = z * math.sqrt(correct * (total - correct) / total + z * z / 4) / (total + z * z)
    return max(0, centre - half), min(1, centre + half)
