"""Text to tokens. Every way to write a thing (×, x, times, \\cdot) becomes the same token."""

import re
import unicodedata
from dataclasses import dataclass

from agent.tools.base import ToolError
from agent.tools.calculator import dates
from agent.tools.calculator.functions import CONSTANTS, FUNCTIONS


@dataclass(frozen=True)
class Token:
    kind: str  # "number", "fraction", "date", "function", "constant", "scale", "end" or a symbol
    text: str  # a number's digits, or a function's standard name
    written: str = ""
    spaced: bool = False  # whether a space comes before it


SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "lakh": 10**5, "million": 10**6}
SCALES |= {"crore": 10**7, "billion": 10**9, "trillion": 10**12, "quadrillion": 10**15}
_SUFFIXES = {"k": "thousand", "m": "million", "b": "billion", "t": "trillion"}

# Each symbol or name, and its other spellings. LaTeX commands are listed without the backslash.
_SPELLINGS = {
    "+": "plus|➕",
    "-": "minus|negative|−|–|—|‐|‑|‒|➖",
    "*": "×|x|✕|✖|⨯|∗|·|⋅|∙|•|times|multiplied by|cdot|ast",
    "/": "∕|⁄|over|out of",
    "÷": "divided by|div|➗",
    "^": "**|ˆ|to the power of|to the power|raised to the power of|raised to",
    "%": "percent|per cent|pct",
    "°": "º|˚|deg|degree|degrees|^\\circ|^{\\circ}",
    "(": "\\(",
    ")": "\\)",
    "[": "\\[",
    "]": "\\]",
    "|": "lvert|rvert|vert",
    ",": ";",
    "mod": "modulo|bmod",
    "rad": "radian|radians",
    "frac": "dfrac|tfrac",
    "binom": "dbinom",
    "days": ".days|in days",
    "between": "days between|number of days between|days from",
    "and": "to|until",
    "pi": "π",
    "tau": "τ",
    "million": "mn|millions",
    "billion": "bn|billions",
    "sqrt": "√|square root",
    "cbrt": "∛|cube root",
    "ln": "natural log|natural logarithm",
    "abs": "fabs|absolute value",
    "ceil": "ceiling",
    "trunc": "int",
    "pow": "power",
    "factorial": "fact",
    "comb": "c|ncr|combin|combinations|binomial",
    "perm": "p|npr|permut|permutations",
    "gcd": "gcf|hcf",
    "sum": "fsum",
    "prod": "product",
    "len": "count",
    "min": "minimum",
    "max": "maximum",
    "mean": "average|avg|fmean",
    "csc": "cosec",
    **{f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    **dict.fromkeys(("//", "!", "{", "}", "_", "of", "off", "choose", "squared", "cubed"), ""),
    **dict.fromkeys(("in degrees", "half", "lfloor", "rfloor", "lceil", "rceil"), ""),
}
_MEANINGS = {name: name for name in (*_SPELLINGS, *FUNCTIONS, *CONSTANTS, *SCALES)}
_MEANINGS |= {way: name for name, ways in _SPELLINGS.items() for way in ways.split("|") if way}
_KINDS = dict.fromkeys(FUNCTIONS, "function") | dict.fromkeys(CONSTANTS, "constant")
_KINDS |= dict.fromkeys(SCALES, "scale")
_PHRASES = "|".join(
    re.escape(way) + ("(?![a-z])" if way[-1].isalpha() else "")
    for way in sorted(_MEANINGS, key=len, reverse=True)
    if len(way) > 1 and not way.isalpha()
    if not way[-1].isdigit()
)

_CURRENCIES = {"$": "$", "dollar": "$", "usd": "$", "€": "€", "euro": "€", "eur": "€"}
_CURRENCIES |= {
    "£": "£",
    "gbp": "£",
    "¥": "¥",
    "yen": "¥",
    "₹": "₹",
    "rupee": "₹",
    "₩": "₩",
    "₽": "₽",
}

_WRAPPING = re.compile(
    r"(?:(?:what is|what['’]s|how much is|calculate|compute|evaluate|find):?|=)?(.*?)"
    r"(?:(?<!\s)\s*(?:=\s*\??|equals\??|\?|(?<!\.)\.|;))?",
    re.IGNORECASE | re.DOTALL,
)
_TOKEN = re.compile(
    rf"""
    (?P<skip> \s+ | \\(?:left|right|displaystyle)(?![a-z]) | \\[,;!\ ] | the\b )
  | (?P<partial_dates> {dates.PARTIAL_DATES} )
  | (?P<date> {dates.DATE} )
  | (?P<fraction> \d+\ \d\d?[/⁄]\d+(?!\.?\d) | \d+⁄\d+ | (?:\d+\ ?)?[¼-¾⅐-⅞] )
  | (?P<number> 0x[\da-f]+ | 0b[01]+ | 0o[0-7]+ |
        (?: [1-9]\d{{0,2}} (?P<separator>[,\ '’]|\{{,\}}|\\,) \d{{3}} (?:(?P=separator)\d{{3}})* (?!\d)
          | [1-9]\d?(?:,\d\d)+,\d{{3}}(?!\d)  # India's 12,34,567
          | \d+(?:_\d+)*
          | (?=\.\d)
        ) (?:\.\d*)? (?:e[-+−]?\d+)? )
  | (?P<superscript> [⁺⁻]?[⁰¹²³⁴-⁹]+ )
  | (?P<subscript> [₀-₉]+ )
  | (?P<word> {_PHRASES}
      | (?:(?:math|np|numpy|statistics)\.|\\)? (?:log(?:10|2|1p)(?!\.?\d)|a(?:rc)?tan2(?=\()|expm1|[a-z]+)
      | \\[%$] | . )
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII | re.DOTALL,
)


def tokenize(expression: str) -> list[Token]:
    text = "".join(map(_plain, expression)).strip().strip("`").strip()
    if wrapped := _WRAPPING.fullmatch(text):
        text = wrapped[1]
    if re.search(r"[\w)%!] *[\r\n]\s*(?:[\w(]|-\S)", text):
        raise ToolError("That is more than one line. Give one expression at a time.")
    tokens: list[Token] = []
    currencies = set()
    spaced = False
    for match in _TOKEN.finditer(text):
        kind, written = str(match.lastgroup), match[0]
        if currency := _CURRENCIES.get(written.lower().lstrip("\\").removesuffix("s")):
            currencies.add(currency)
            continue
        if kind == "partial_dates":
            raise ToolError(f"Those look like dates without a full year or a day. {dates.HOW}")
        if kind in ("superscript", "subscript"):
            tokens += _raised_or_lowered(kind, written)
        elif kind == "word":
            after_number = bool(tokens) and tokens[-1].kind == "number" and not spaced
            # 5k is plain enough, but 5m and 300K are only millions and thousands beside money.
            if after_number and (written == "k" or (currencies and written.lower() in _SUFFIXES)):
                written = _SUFFIXES[written.lower()]
            tokens.append(_word(written, spaced))
        elif kind != "skip":
            tokens.append(Token(kind, written, written, spaced))
        spaced = kind == "skip"
    if len(currencies) > 1:
        raise ToolError("That mixes currencies. Convert them to one with unit_converter first.")
    return [*tokens, Token("end", "")]


def _plain(character: str) -> str:
    """Full-width forms and special spaces become ordinary ones, and invisible marks go."""
    if unicodedata.category(character) == "Cf" or character == "\ufe0f":
        return ""
    if unicodedata.decomposition(character).startswith(("<wide>", "<font>")) or character.isspace():
        return unicodedata.normalize("NFKC", character)
    return character


def _raised_or_lowered(kind: str, written: str) -> list[Token]:
    digits = unicodedata.normalize("NFKC", written)
    symbols = ["^" if kind == "superscript" else "_", *(["-"] if digits[0] == "−" else [])]
    number = Token("number", digits.lstrip("+−"), written)
    return [*(Token(symbol, symbol, written) for symbol in symbols), number]


def _word(written: str, spaced: bool) -> Token:
    word = written.lower()
    name = _MEANINGS.get(word) or _MEANINGS.get(word.lstrip("\\").rpartition(".")[2])
    if name is None:
        raise ToolError(_unknown(written[:30]))
    return Token(_KINDS.get(name, name), name, written, spaced)


def _unknown(written: str) -> str:
    if written.lower().rpartition(".")[2] in ("std", "stddev", "sd", "var"):
        return "Write stdev or variance for a sample, and pstdev or pvariance for a population."
    if written in ("=", "<", ">"):
        return "Equations and comparisons are not supported. Give one side, such as (11 - 3) / 2."
    if written[-1].isalpha():
        return (
            f"Unknown name {written!r}. Write numbers in digits, with no variables or units, "
            "such as 12.5 * sqrt(2)."
        )
    return f"Cannot read {written!r}. Use numbers, + - * / ^ and functions, such as 12.5 * sqrt(2)."
