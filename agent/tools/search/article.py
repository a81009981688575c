"""The parts of a Wikipedia article that match a query."""

from collections.abc import Sequence

import lxml.html
from lxml.html import HtmlElement

from agent.text import terms, words
from agent.tools.base import ToolError
from agent.tools.documents import parse
from agent.tools.passages import rank
from agent.tools.search.infobox import infobox_lines

MAX_PASSAGES = 2
INFOBOX_SIZE = 600
# Footnote marks go too: a model would take "[3]" for one of its own sources.
CLUTTER = {
    "reference", "references", "reflist", "refbegin", "navbox", "sidebar", "hatnote", "noprint",
    "metadata", "toc", "mw-editsection", "sortkey",
}  # fmt: skip
SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")

Passage = tuple[str, str | None]  # text, and where in the article it is


def best_passages(html: str, names: Sequence[str], query: str) -> list[Passage]:
    """Best first. `names` are the article's title, then the other names that led to it."""
    # The subject's name is all over its article, so the other words decide.
    subject = set(terms(" ".join(names)))
    wanted = " ".join(word for word in words(query) if set(terms(word)) - subject)
    root = _clean(html)
    lines = []
    for box in root.xpath(".//*[contains(@class, 'infobox')][.//tr]"):
        if root in box.iterancestors():  # one inside another has been read already
            _flatten(box)
            lines += infobox_lines(box, names[0])
            box.drop_tree()
    body = _body(root) if wanted else []
    ranked = rank([f"{where or ''} {text}" for text, where in body], wanted, MAX_PASSAGES)
    passages = [body[index] for index in ranked]
    # Other lines fill the room that is left, since "how tall" shares no word with "Height".
    matching = rank([line.removeprefix(names[0]) for line in lines], wanted, len(lines))
    facts = ""
    for index in dict.fromkeys([*matching, *range(len(lines))]):
        if len(facts) + len(lines[index]) <= INFOBOX_SIZE:
            facts += lines[index] + "\n"
    if facts:
        passages.insert(0 if matching else len(passages), (facts.strip(), "infobox"))
    return passages


def meanings(html: str) -> list[str]:
    """The titles that a disambiguation page lists, in its order."""
    links = _clean(html).xpath(".//li/descendant::a[@title][1][not(contains(@class, 'new'))]")
    return list(dict.fromkeys(link.get("title") for link in links))


def _clean(html: str) -> HtmlElement:
    root = lxml.html.fragment_fromstring(html, create_parent="article")
    for element in root.xpath(".//style | .//*[@class or @style]"):
        hidden = "display:none" in element.get("style", "").replace(" ", "")
        if hidden or element.tag == "style" or CLUTTER & set(element.classes):
            element.drop_tree()
    for power in root.xpath(".//sup"):  # or 10²² would read as 1022
        text = power.text_content().strip()
        if text.lstrip("+-−").isdecimal():
            power.clear(keep_tail=True)
            power.text = text.translate(SUPERSCRIPTS)
            power.drop_tag()
    return root


def _flatten(box: HtmlElement) -> None:
    """Keep apart what a browser shows on separate lines."""
    for element in box.iter("br", "li", "div", "p", "td", "th"):
        listed = element.tag == "li" or (element.tag == "br" and element.xpath("ancestor::td"))
        element.text = " " + (element.text or "") if element.tag != "br" else None
        element.tail = ("; " if listed else " ") + (element.tail or "")


def _body(root: HtmlElement) -> list[Passage]:
    page = b"<html><body>" + lxml.html.tostring(root) + b"</body></html>"
    try:
        return [(part.text, part.location) for part in parse("article.html", page).passages]
    except ToolError:  # nothing but an infobox
        return []
