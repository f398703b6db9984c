"""PDF, read with PDFium."""

import io
from contextlib import closing
from typing import BinaryIO

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.detect import HEAD_SIZE
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, Encrypted
from mediacrawl_extractors.formats.pdf.metadata import read_metadata
from mediacrawl_extractors.formats.pdf.outline import read_outline
from mediacrawl_extractors.formats.pdf.pages import PageReader
from mediacrawl_extractors.formats.pdf.text import TextReader
from mediacrawl_extractors.model import Document
from mediacrawl_extractors.source import Source

HEADER_WINDOW = 1024
END_MARKER_WINDOW = 65536
# PDFium keeps every font and picture that it has read until the document closes, so a long one is opened afresh.
PAGES_PER_OPENING, MAX_OPENINGS = 100, 30


def read(source: Source, draft: Draft) -> None:
    with source.open() as stream:
        is_complete = _has_end_marker(stream, source.size)
        content = _from_header(stream)
        document, password = _open(content, draft.options.password)
        with closing(document):
            count = len(document)
            draft.record.document = Document(count, list(read_outline(document)))
            read_metadata(document, source, draft.record)
            if not is_complete:
                draft.missing("corrupt", "the PDF is cut short")
            pages = PageReader(TextReader(source, password), draft)
            step = max(PAGES_PER_OPENING, count // MAX_OPENINGS)
            pages.read(document, range(min(step, count)))
            for start in range(step, count, step):
                with closing(pdfium.PdfDocument(content, password)) as reopened:
                    pages.read(reopened, range(start, min(start + step, count)))
            pages.report_gaps(count)
            with closing(pages.annotations.files(document)) as files:
                for member in files:
                    draft.embed(member)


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


def _open(stream: BinaryIO, passwords: tuple[str, ...]) -> tuple[pdfium.PdfDocument, str | None]:
    """The document, and the password that opened it."""
    for password in (None, *passwords):
        try:
            return pdfium.PdfDocument(stream, password), password
        except pdfium.PdfiumError as error:
            if error.err_code == pdfium_c.FPDF_ERR_SECURITY:
                raise Encrypted("the PDF is locked with a certificate or a rights scheme") from error
            if error.err_code != pdfium_c.FPDF_ERR_PASSWORD:
                raise Corrupt("the PDF is damaged or cut short") from error
    raise Encrypted("no --password opens the PDF" if passwords else "the PDF needs a password: give it with --password")
