"""Reads a unit as people write it ("sq ft", "L/100km", "miles per UK gallon") into its parts."""

import itertools
import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

from agent.tools.base import ToolError
from agent.tools.units.registry import Dimension, size
from agent.tools.units.words import Meaning, in_region, meanings

MAX_LENGTH = 80
MAX_PARTS = 6
MAX_READINGS = 500
LONGEST_NAME = 4  # words, as in "parts per million"

_REGIONS = {"us": "us", "usa": "us", "american": "us", "uk": "uk", "imperial": "uk", "imp": "uk"}
_REGIONS |= {"british": "uk", "metric": "metric"}
_DIFFERENCE = re.compile(r"(?i)delta[_ ]?|[Δ∆]|\b(?:temperature )?(?:difference|change|interval)\b")
_DEGREES = re.compile(r"(?i)(?:\bdeg(?:rees?)?[ _]?|° ?)(?=(?:[cfkr]\b|cel|cent|fa|kel|ran))")
_TOKEN = re.compile(
    r"[A-Za-z]*H2O|[^\W\d_]+|°[CFKRcfkr]\b|(?:\^|(?<=[^\W\d]))-?\d+|\d+|['′]+|[^\s_]"
)
_POWERS_BEFORE = {"square": 2, "sq": 2, "cubic": 3, "cu": 3}
_POWERS_AFTER = {"squared": 2, "cubed": 3}
_FILLERS = ("*", "·", "⋅", "×", "-", ".", ",", "(", ")", "liquid")
# In psi and foot-pounds a pound is a force. Alone it stays a mass, so that lb to N is refused.
_FORCES = {"pound": "force_pound", "ounce": "force_ounce"}


@dataclass(frozen=True)
class Unit:
    """One way to read a phrase."""

    parts: tuple[tuple[Meaning, int], ...]  # each with its power
    difference: bool  # a change of temperature, not a point on the scale

    @property
    def factor(self) -> Fraction:
        return Fraction(math.prod(size(m.definition).factor ** power for m, power in self.parts))

    @property
    def zero(self) -> Fraction:
        return size(self.parts[0][0].definition).zero

    @property
    def rank(self) -> int:
        return sum(meaning.rank for meaning, _ in self.parts)

    @property
    def dimension(self) -> Dimension:
        powers: Counter[str] = Counter()
        for meaning, power in self.parts:
            powers.update({base: n * power for base, n in size(meaning.definition).dimension})
        return frozenset((base, n) for base, n in powers.items() if n)


def readings(phrase: str) -> list[Unit]:
    if len(phrase) > MAX_LENGTH:
        raise ToolError("That is too long for a unit. Give only its name, such as km or mph.")
    text = unicodedata.normalize("NFKC", re.sub("[º˚]", "°", phrase).replace("″", '"'))
    text = text.replace("−", "-").replace("**", "^").replace("’", "'").replace("”", '"')
    text = re.sub(r"\^ *[({]?(-?\d+)[)}]?", r"^\1", text)
    text = re.sub(r"(?i)\bu\.([sk])\b\.?", r"U\1 ", text)
    text, differences = _DIFFERENCE.subn(" ", text)
    text = re.sub(r"°(?=[A-Za-z]{2})", "", _DEGREES.sub("°", text))
    parts = _parts(text, phrase)
    if not 0 < len(parts) <= MAX_PARTS:
        raise _unknown(phrase)
    if len(parts) > 1:
        parts = [(_with_forces(options), power) for options, power in parts]
    choices = [[(meaning, power) for meaning in _distinct(options)] for options, power in parts]
    if math.prod(map(len, choices)) > MAX_READINGS:
        raise _unknown(phrase)
    return [Unit(choice, differences > 0) for choice in itertools.product(*choices)]


def _parts(text: str, phrase: str) -> list[tuple[list[Meaning], int]]:
    """Everything after a / or "per" divides, as in J/kg·K."""
    if re.search(r"\) *[\^\d*·]|\([^)]*/[^)]*\) *\S|/ *\([^)]*/|\d\.\d", text):
        raise _unknown(phrase)  # brackets that would change that rule
    words, region = _without_region([w for w in _TOKEN.findall(text) if w not in _FILLERS], phrase)
    parts: list[tuple[list[Meaning], int]] = []
    side, power = 1, 1
    while words:
        word, length = words[0].lower(), 1
        touching = re.search(rf"(?:\^|[^\W\d]){re.escape(word.lstrip('^'))}(?!\d)", text)
        if word in ("/", "per") or (parts and word in ("a", "an") and words[0].islower()):
            side = -1
        elif word in _POWERS_BEFORE and len(words) > 1:
            power = _POWERS_BEFORE[word]
        elif parts and (word in _POWERS_AFTER or (touching and re.fullmatch(r"\^?-?[1-4]", word))):
            exponent = _POWERS_AFTER.get(word) or int(word.lstrip("^"))
            if abs(parts[-1][1]) != 1:
                raise _unknown(phrase)
            parts[-1] = (parts[-1][0], parts[-1][1] * exponent)
        elif word.isdecimal() and (side < 0 or words[:2] == ["1", "/"]):  # L/100km, 1/s
            if word not in ("1", "10", "100", "1000"):
                raise _unknown(phrase)
            parts.append(([Meaning(word)], side))
        else:
            options, length = _longest_name(words, phrase)
            parts.append(([in_region(m, region) if region else m for m in options], side * power))
            power = 1
        words = words[length:]
    return parts


def _without_region(words: list[str], phrase: str) -> tuple[list[str], str | None]:
    if len(words) == 1 or "thermal" in phrase.lower() or re.search(r"/ *us\b|\bus/", phrase):
        return words, None  # us, the microsecond, and the British thermal unit
    regions = {_REGIONS[word.lower()] for word in words if word.lower() in _REGIONS}
    if len(regions) > 1:
        raise _unknown(phrase)
    return [word for word in words if word.lower() not in _REGIONS], min(regions, default=None)


def _longest_name(words: list[str], phrase: str) -> tuple[list[Meaning], int]:
    for length in range(min(len(words), LONGEST_NAME), 0, -1):
        name = words[:length]
        # Pint has names such as mile_per_hour and square_rod, but here they are read by parts.
        by_parts = "per" in name and not name[0].lower().startswith("part")
        if not by_parts and (options := meanings(" ".join(name))):
            return options, length
    raise _unknown(phrase)


def _with_forces(options: list[Meaning]) -> list[Meaning]:
    masses = [meaning for meaning in options if meaning.definition in _FORCES]
    return options + [Meaning(_FORCES[mass.definition], rank=mass.rank + 1) for mass in masses]


def _distinct(options: list[Meaning]) -> list[Meaning]:
    best: dict[str, Meaning] = {}
    for meaning in options:
        best.setdefault(meaning.definition, meaning)
    return list(best.values())


def _unknown(phrase: str) -> ToolError:
    return ToolError(
        f"Unknown unit {phrase!r}. Give one unit with no amount, such as km, sq ft, km/h or USD."
    )
