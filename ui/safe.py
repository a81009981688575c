"""Show text from a user, a model, a page or a file as exactly that text.

Streamlit reads Markdown in labels, captions and alerts, where an image loads with no click.
"""

import re
from collections.abc import Iterable

import streamlit as st
from markupsafe import Markup

_PUNCTUATION = r"[!-/:-@\[-`{-~]"
# Streamlit finds icons, emoji, addresses and arrows after escapes are gone. Cutting the text in
# two at these places, with an empty element, hides them from it.
_CUT = re.compile(
    r"(?<=:)(?=[\w+/-])|(?<=www)(?=\.)|(?<=@)|(?<=[-<>~])(?=[-=>])", flags=re.IGNORECASE
)


def literal(text: str, limit: int | None = None) -> str:
    """Markdown for one line that reads as `text`, cut to `limit` characters."""
    line = " ".join(text.split())
    if limit and len(line) > limit:
        line = line[: limit - 1].rstrip() + "…"
    return ":small[]".join(re.sub(_PUNCTUATION, r"\\\g<0>", part) for part in _CUT.split(line))


def html(markup: Markup) -> None:
    """`Markup("<b>{}</b>").format(text)` escapes `text`, so only our own tags get through."""
    st.html(str(markup))


def error(message: str) -> None:
    st.error(literal(message), icon=":material/error:")


def warning(message: str) -> None:
    st.warning(literal(message), icon=":material/warning:")


def link(words: str, url: str | None, title: str = "") -> Markup:
    """A link that opens in a new tab. Only web addresses become links."""
    if not url or not re.match(r"https?://", url, flags=re.IGNORECASE):
        return Markup("{}").format(words)
    tag = Markup('<a href="{}" title="{}" target="_blank" rel="noopener noreferrer">{}</a>')
    return tag.format(url, title or url, words)


def tags(marks: Iterable[str]) -> Markup:
    return Markup(" ").join(Markup('<span class="tag">{}</span>').format(mark) for mark in marks)
