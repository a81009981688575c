"""Where the sentences of a text begin and end."""

import re

# A full stop, with any closing quotes and citation markers, or else a line break.
_BOUNDARY = re.compile(
    r"""[.!?]["'”’)*_]{0,3}(?: ?\[\^?\d[\d, ]{0,20}\]){0,9}\.?(?=\s)|[。！？]|\n"""
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mr|Mrs|Ms|Dr|Prof|St|Mt|Ft|Jr|Sr|Nos|Gen|Col|Lt|Capt|Rev|Sen|Gov|Inc|Ltd|Co"
    r"|Bros|Fig|Vol|vs?|ca?|approx|e\.g|i\.e|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|^\s*\d{1,2})$"
)
_GOES_ON = re.compile(r" {1,3}[a-z]|(?<=\bNo\.) \d")  # or "No. 5"


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Start and end of each sentence. A citation after the full stop belongs to its sentence."""
    spans = []
    start = 0
    for match in _BOUNDARY.finditer(text):
        before = text[max(start, match.start() - 8) : match.start()]
        if (match[0] == "." and _ABBREVIATION.search(before)) or (
            match[0] != "\n" and _GOES_ON.match(text, match.end())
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


def questions_in(text: str) -> list[str]:
    return [sentence for sentence in sentences(text) if sentence.endswith(("?", "？"))]
