"""Sentences and words of plain text, for search, evidence selection and the checks."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

_STOP_WORDS = """
    a about after all also am an and any are as at be been before being both but by can could did
    do does each for from had has have he her hers him his how i if in into is it its just many
    me much my of on or our s she so some such t than that the their them then there these they
    this those to us very was we were what when where which while who whom whose why will with
    would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

# A full stop, with any closing quotes and citation markers, or else a line break.
_BOUNDARY = re.compile(r"""[.!?]["'”’)*_]{0,3}(?: ?\[\d[\d, ]{0,20}\]){0,9}\.?(?=\s)|[。！？]|\n""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mr|Mrs|Ms|Dr|Prof|St|Mt|Ft|Jr|Sr|No|Nos|Gen|Col|Lt|Capt|Rev|Sen|Gov|Inc|Ltd|Co"
    r"|Bros|Fig|Vol|vs?|ca?|approx|e\.g|i\.e|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|^\s*\d{1,2})$"
)
_LOWER_CASE_NEXT = re.compile(r" {1,3}[a-z]")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Start and end of each sentence. A citation after the full stop belongs to its sentence."""
    spans = []
    start = 0
    for match in _BOUNDARY.finditer(text):
        before = text[max(start, match.start() - 8) : match.start()]
        if (match[0] == "." and _ABBREVIATION.search(before)) or (
            match[0] != "\n" and _LOWER_CASE_NEXT.match(text, match.end())
        ):
            continue
        spans.append((start, match.end()))
        start = match.end()
    spans.append((start, len(text)))
    return [
        (end - len(part.lstrip()), start + len(part.rstrip()))
        for start, end in spans
        if (part := text[start:end]).strip()
    ]


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def words(text: str) -> list[str]:
    """Lower-case words, without accents."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", decomposed))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer keeps state while it works, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]
