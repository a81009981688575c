"""Word documents, as they read with all tracked changes accepted."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

from agent.tools.documents.document import Document, one_line
from agent.tools.documents.embedded import Grid, read_blocks, repeated
from agent.tools.documents.limits import MAX_MARKUP_BYTES, UnreadableError
from agent.tools.documents.office import check_archive

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
_SECOND_COPY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_BREAKS = {f"{_W}p": "\n", f"{_W}br": "\n", f"{_W}tab": " ", f"{_W}noBreakHyphen": "-"}
_MARGINS = {"header": "page header", "footer": "page footer"} | {
    name: name for name in ("footnotes", "endnotes", "comments")
}


def read_word(data: bytes) -> Document:
    import docx
    from docx.oxml import parse_xml

    check_archive(data, MAX_MARKUP_BYTES)
    document = docx.Document(BytesIO(data))
    # The XML is walked, since `paragraphs` omits text boxes, form fields and tracked insertions.
    parts = list(read_blocks(_blocks(document.element.body)))
    if not parts and document.inline_shapes:
        raise UnreadableError(
            "holds only scanned pages or pictures. Run text recognition (OCR), or paste the text."
        )
    for link in document.part.rels.values():
        if location := _MARGINS.get(link.reltype.rpartition("/")[2]):
            parts += read_blocks(_blocks(parse_xml(link.target_part.blob)), location)
    return Document(tuple(parts), one_line(document.core_properties.title) or None)


def _blocks(parent: Any) -> Iterator[str | Grid]:
    for element in parent:
        if element.tag == f"{_W}p":
            yield _text(element)
        elif element.tag == f"{_W}tbl":
            yield _grid(element)
        else:
            yield from _blocks(element)


def _text(element: Any) -> str:
    if element.tag in (f"{_W}del", f"{_W}moveFrom", f"{_W}pPr", _SECOND_COPY):
        return ""
    if element.tag in (f"{_W}t", _MATH_TEXT):
        return element.text or ""
    text = "".join(map(_text, element))
    raised = f"{_W}rPr/{_W}vertAlign[@{_W}val='superscript']"
    if element.tag == f"{_W}r" and text.lstrip("-−").isdigit() and element.find(raised) is not None:
        return f"^{text}"  # or 10³ would read 103
    return _BREAKS.get(element.tag, "") + text


def _own(parent: Any, tag: str) -> Iterator[Any]:
    """Rows or cells, within form fields too, but not those of a table inside this one."""
    for element in parent:
        yield from [element] if element.tag == tag else _own(element, tag)


def _grid(table: Any) -> Grid:
    grid: Grid = []
    for row in _own(table, f"{_W}tr"):
        cells = [""] * min(row.grid_before, 63)  # Word's limit on columns
        for cell in _own(row, f"{_W}tc"):
            merged = cell.vMerge == "continue" and grid and len(cells) < len(grid[-1])
            cells.append(repeated(grid[-1][len(cells)]) if merged else _text(cell))
            cells += [""] * (min(cell.grid_span, 63) - 1)
        grid.append(cells)
    return grid
