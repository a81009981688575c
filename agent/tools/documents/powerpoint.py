"""PowerPoint slides: their text, tables, chart data and speaker's notes."""

from collections.abc import Iterator
from io import BytesIO
from itertools import zip_longest
from typing import Any

from agent.tools.documents.document import Document, Part, one_line
from agent.tools.documents.embedded import Cell, Grid, read_blocks, read_table, unmerge
from agent.tools.documents.layout import Origin
from agent.tools.documents.limits import MAX_MARKUP_BYTES
from agent.tools.documents.office import check_archive


def read_powerpoint(data: bytes) -> Document:
    from pptx import Presentation

    check_archive(data, MAX_MARKUP_BYTES)
    slides = Presentation(BytesIO(data)).slides
    parts: list[Part] = []
    for number, slide in enumerate(slides, 1):
        location = f"slide {number}"
        shapes = list(_shapes(slide.shapes))
        blocks: list[str | Grid] = [s.text_frame.text for s in shapes if s.has_text_frame]
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and notes.text.strip():
            blocks.append(f"Speaker's notes: {notes.text}")
        blocks += [_table(shape.table) for shape in shapes if getattr(shape, "has_table", False)]
        parts += read_blocks(blocks, location)
        for shape in shapes:
            for plot in shape.chart.plots if getattr(shape, "has_chart", False) else ():
                parts += read_table(_chart(plot), Origin(location, "chart", mark="."))
    heading = slides[0].shapes.title if len(slides) else None
    return Document(tuple(parts), (one_line(heading.text) or None) if heading else None)


def _shapes(shapes: Any) -> Iterator[Any]:
    for shape in shapes:
        yield from _shapes(shape.shapes) if hasattr(shape, "shapes") else [shape]


def _table(table: Any) -> Grid:
    return unmerge(
        [Cell(c.text, c.span_width, c.span_height) for c in row.cells if not c.is_spanned]
        for row in table.rows
    )


def _chart(plot: Any) -> Grid:
    rows = zip_longest(plot.categories, *(series.values for series in plot.series))
    return [
        ["Category", *(series.name for series in plot.series)],
        *(
            [label or "", *("" if v is None else f"{v:.15g}" for v in rest)]
            for label, *rest in rows
        ),
    ]
