"""PDF, a page at a time."""

import re
import threading
import unicodedata
from contextlib import closing
from typing import Any

from agent.tools.documents.document import Document, Passage, one_line, prose
from agent.tools.documents.limits import MAX_PAGES, UnreadableError, check_characters, too_large
from agent.tools.documents.plain import unwrap

_PDFIUM = threading.Lock()  # PDFium must never run on two threads at once, even for two files
_STAMP = 50  # a scanner may add this many characters: its name, a date, a page number


def read_pdf(data: bytes) -> Document:
    with _PDFIUM, closing(_open(data)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise too_large(f"it has {len(pdf):,} pages and the limit is {MAX_PAGES:,}")
        title = one_line(pdf.get_metadata_value("Title")) or None
        pages, scanned = [], []
        size = 0
        for index in range(len(pdf)):
            with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
                pages.append(layer.get_text_range())
                if _is_picture(page, pages[-1]):
                    scanned.append(index + 1)
            size += len(pages[-1])
            check_characters(size)
    if scanned and all(n in scanned or not text.strip() for n, text in enumerate(pages, 1)):
        raise UnreadableError(
            "is scanned: its pages are images with no text layer. "
            "Run text recognition (OCR) on it, or paste the text."
        )
    passages: list[Passage] = []
    for number, text in enumerate(pages, 1):
        # Nobody types a ligature such as ﬁ in a query.
        text = re.sub("[ﬀ-ﬆ]", lambda found: unicodedata.normalize("NFKC", found[0]), text)
        passages += prose(unwrap(text), f"page {number}")
    listed = ", ".join(map(str, scanned[:10])) + " and more" * (len(scanned) > 10)
    warning = f"Pages that are scanned images could not be read: {listed}." if scanned else ""
    return Document(tuple(passages), title, warning)


def _open(data: bytes) -> Any:
    import pypdfium2

    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise UnreadableError(
                "is protected and needs a password to open. Save a copy with no password."
            ) from error
        raise


def _is_picture(page: Any, text: str) -> bool:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    if len(text.strip()) > _STAMP:
        return False
    width, height = page.get_size()
    boxes = [image.get_bounds() for image in page.get_objects([FPDF_PAGEOBJ_IMAGE])]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > (width * height / 2 if text.strip() else 0))
