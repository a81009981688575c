"""Numbers as people type them in a table: 1,234.50 and 1.234,50 €, (12) and 12-, 5% and 3 kg."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

UNSAVED_FORMULA = "(formula with no saved value)"
MISSING = frozenset({"", "-", "--", "–", "—", ".", "..", "?", "na", "n/a", "n.a.", "nan", "null"})

_CURRENCY = (
    r"(?:[A-Z]{0,2}[$¢£¥฿\u20a0-\u20c0]|USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|INR|SEK|NOK|DKK|PLN"
    r"|kr\.?|Rs\.?|zł)"
)
_CELL = re.compile(
    rf"(?P<before>[-+(]?) ?(?P<currency>{_CURRENCY})? ?(?P<sign>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?P<exponent>[eE][-+]?\d{1,2})?(?:[.,]-|\.)?(?P<close>\)?)"
    rf" ?(?P<unit>{_CURRENCY}|%|°[CF]?|[^\W\d_]{{1,10}}[23]?(?:/[^\W\d_]{{1,5}})?)?(?P<after>[-)]?)"
)
# Digits by their decimal mark. Groups are of three, or of two and then three as in India.
_DIGITS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|[1-9]\d?(?:,\d\d)+[{group}]\d{{3}})"
        rf"(?:[{mark}]\d+)?"
    )
    for mark, group in (".,", ",.")
}
_PLAIN = re.compile(r"-?\d{1,30}(?:\.(?:\d{1,2}|\d{4,30}))?", re.ASCII)
_NOT_A_UNIT = re.compile(  # 3 May, 5 pm, 4th
    r"(?i)(?:jan|feb|apr|aug|sep|oct|nov|dec)[a-z]*|mar(?:ch)?|may|june?|july?|[ap]m|st|nd|rd|th"
)
_TYPOGRAPHY = str.maketrans("−–’", "--'")


class Number(NamedTuple):
    """A cell's value by each decimal mark. Only a cell like 1,234 has two that differ."""

    by_point: Decimal | None
    by_comma: Decimal | None
    unit: str = ""

    @property
    def ambiguous(self) -> bool:
        both = self.by_point is not None and self.by_comma is not None
        return both and self.by_point != self.by_comma

    @property
    def mark(self) -> str:
        """The decimal mark that this cell proves, if it proves one."""
        return "," if self.by_point is None else "." if self.by_comma is None else ""

    def value(self, mark: str) -> Decimal:
        value = self.by_comma if (self.mark or mark) == "," else self.by_point
        assert value is not None
        return value


@lru_cache(maxsize=10_000)
def read_number(cell: str) -> Number | None:
    if _PLAIN.fullmatch(cell):  # most cells, and several times quicker
        value = Decimal(cell)
        return Number(value, None if "." in cell else value)
    if len(cell) > 50 or re.search(r"\d[²³¹⁰-⁹]", cell):  # a power or a footnote is no digit
        return None
    match = _CELL.fullmatch(unicodedata.normalize("NFKC", cell).translate(_TYPOGRAPHY))
    if not match or _NOT_A_UNIT.fullmatch(match["unit"] or ""):
        return None
    signs = match["before"] + match["sign"] + match["close"] + match["after"]
    if signs not in ("", "+", "-", "()"):
        return None
    sign = "-" if signs in ("-", "()") else ""
    by_point, by_comma = (
        Decimal(
            sign
            + re.sub(rf"[^\d{mark}]", "", match["digits"]).replace(",", ".")
            + (match["exponent"] or "")
        )
        if pattern.fullmatch(match["digits"])
        else None
        for mark, pattern in _DIGITS.items()
    )
    if by_point is None and by_comma is None:
        return None
    if match["currency"] in ("$", "£") and "," in cell and by_point is not None:
        by_comma = None  # nobody writes $1,200 for a dollar and twenty cents
    return Number(by_point, by_comma, " ".join(filter(None, match.group("currency", "unit"))))


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit))


def is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(?:1[5-9]|20)\d\d(?:\.0)?", cell))


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING
