"""An article's infobox as lines that make sense alone: "France – Area, Total: 643,801 km²"."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lxml.html import HtmlElement

BULLETS = "•·-– "
MAX_VALUE = 250


def infobox_lines(box: HtmlElement, title: str) -> list[str]:
    _separate(box)
    lines = []
    heading = parent = ""
    after_bullets = False
    for row in box.iter("tr"):
        cells = row.xpath("./th | ./td")
        texts = [
            " ".join(cell.text_content().split()).replace(" ;", ";").strip("; ") for cell in cells
        ]
        if len(cells) == 1 and cells[0].tag == "th":
            is_name = "above" in cells[0].get("class", "") or texts[0] == title
            heading, parent, after_bullets = "" if is_name else texts[0], "", False
        if len(cells) != 2 or not texts[0]:
            continue
        label, value = texts[0].strip(BULLETS + ":"), texts[1]
        if texts[0][0] in BULLETS:  # "• Total" belongs to the row or heading above it
            labels, after_bullets = [heading, parent, label], True
        else:
            if after_bullets:  # the heading was only for those bullets
                heading = ""
            labels, after_bullets = [heading, label], False
            parent = f"{label} ({value})" if 0 < len(value) <= 30 else label
        if 0 < len(value) <= MAX_VALUE:
            lines.append(f"{title} – {', '.join(filter(None, labels))}: {value}")
    return lines


def _separate(box: HtmlElement) -> None:
    """Keep apart what a browser shows on separate lines."""
    for element in box.iter("br", "li", "div", "p", "td", "th"):
        listed = element.tag == "li" or (element.tag == "br" and element.xpath("ancestor::td"))
        element.text = f" {element.text or ''}"
        element.tail = ("; " if listed else " ") + (element.tail or "")
