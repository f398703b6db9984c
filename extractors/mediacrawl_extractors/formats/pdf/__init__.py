"""PDF, read with PDFium."""

import io
from contextlib import closing
from typing import BinaryIO

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.detect import HEAD_SIZE
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, Encrypted
from mediacrawl_extractors.formats.pdf.links import read_links
from mediacrawl_extractors.formats.pdf.metadata import read_metadata
from mediacrawl_extractors.formats.pdf.text import is_garbled, is_picture, page_text
from mediacrawl_extractors.model import Document
from mediacrawl_extractors.source import Source

# A long file restarts its time limit this often.
PAGES_PER_HEARTBEAT = 50
HEADER_WINDOW = 1024
END_MARKER_WINDOW = 65536
MAX_LISTED_PAGES = 10
GAPS = {
    "corrupt": "damaged and unreadable",
    "needs_ocr": "a picture without text",
    "garbled": "set in a font that does not say which letters it draws, so its text may be wrong",
}


def read(source: Source, draft: Draft) -> None:
    with source.open() as stream:
        is_complete = _has_end_marker(stream, source.size)
        with closing(_open(_from_header(stream))) as document:
            draft.record.document = Document(pages=len(document))
            read_metadata(document, draft.record)
            if not is_complete:
                draft.missing("corrupt", "the PDF is cut short")
            _read_pages(document, draft)


def _has_end_marker(stream: BinaryIO, size: int) -> bool:
    stream.seek(max(size - END_MARKER_WINDOW, 0))
    tail = stream.read()
    return max(tail.rfind(b"%%EOF"), tail.rfind(b"startxref")) > tail.rfind(b"endobj")


def _from_header(stream: BinaryIO) -> BinaryIO:
    """Leaves out junk before the header, where there is more of it than PDFium passes over."""
    stream.seek(0)
    start = stream.read(HEAD_SIZE).find(b"%PDF-")
    if start < HEADER_WINDOW:
        return stream
    stream.seek(start)
    return io.BytesIO(stream.read())


def _open(stream: BinaryIO) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(stream)
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium_c.FPDF_ERR_PASSWORD:
            raise Encrypted("the PDF needs a password") from error
        if error.err_code == pdfium_c.FPDF_ERR_SECURITY:
            raise Encrypted("the PDF is locked with a certificate or a rights scheme") from error
        raise Corrupt("the PDF is damaged or cut short") from error


def _read_pages(document: pdfium.PdfDocument, draft: Draft) -> None:
    gaps: dict[str, list[int]] = {}
    for number in range(1, len(document) + 1):
        if gap := _read_page(document, number, draft):
            gaps.setdefault(gap, []).append(number)
        if number % PAGES_PER_HEARTBEAT == 0:
            draft.allow()
    if len(gaps.get("corrupt", ())) == len(document):
        raise Corrupt("no page of the PDF can be read")
    for gap, numbers in gaps.items():
        draft.missing(gap, f"{_name_pages(numbers)} {GAPS[gap]}")


def _read_page(document: pdfium.PdfDocument, number: int, draft: Draft) -> str | None:
    """Adds the page to the draft, and returns which of `GAPS` it has, if any."""
    try:
        with closing(document[number - 1]) as page, closing(page.get_textpage()) as characters:
            text = page_text(characters)
            read_links(page, characters, draft)
            gap = "needs_ocr" if is_picture(page, text) else "garbled" if is_garbled(characters) else None
    except pdfium.PdfiumError:
        text, gap = "", "corrupt"
    draft.write(text, "page", number=number)
    return gap


def _name_pages(numbers: list[int]) -> str:
    if len(numbers) == 1:
        return f"page {numbers[0]} is"
    listed = ", ".join(map(str, numbers[:MAX_LISTED_PAGES]))
    more = len(numbers) - MAX_LISTED_PAGES
    return f"each of pages {listed}{f' and {more} more' if more > 0 else ''} is"
