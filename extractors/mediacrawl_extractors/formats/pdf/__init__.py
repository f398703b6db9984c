"""PDF, read with PDFium."""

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
from mediacrawl_extractors.formats.pdf.structure import add_sheets
from mediacrawl_extractors.formats.pdf.text import TextReader
from mediacrawl_extractors.io.sizes import MB
from mediacrawl_extractors.model import Document
from mediacrawl_extractors.source import Source

HEADER_WINDOW = 1024
END_MARKER_WINDOW = 65536
# PDFium reads memory faster than it reads through Python.
MAX_LOADED_SIZE = 16 * MB
# PDFium keeps every font and picture that it has read until the document closes, so a long one is opened afresh.
PAGES_PER_OPENING, MAX_OPENINGS = 100, 30


def read(source: Source, draft: Draft) -> None:
    with source.open() as stream:
        is_complete = _has_end_marker(stream, source.size)
        content = _from_header(stream, source.size)
        document, password = _open(content, draft.options.password)
        with closing(document):
            count = len(document)
            draft.record.document = Document(count, list(read_outline(document)))
            read_metadata(document, content, draft)
            if not is_complete:
                draft.missing("corrupt", "the PDF is cut short")
            pages = PageReader(document, TextReader(source, password), draft)
            step = max(PAGES_PER_OPENING, count // MAX_OPENINGS)
            try:
                pages.read(document, range(min(step, count)))
                for start in range(step, count, step):
                    with closing(pdfium.PdfDocument(content, password)) as reopened:
                        pages.read(reopened, range(start, min(start + step, count)))
            finally:
                add_sheets(pages.sheets, draft.record.document.outline, draft)
            for target in pages.link_targets:
                draft.link(target)
            pages.report_gaps(count, content)
            with closing(pages.annotations.files(document)) as files:
                for member in files:
                    draft.embed(member)


def _has_end_marker(stream: BinaryIO, size: int) -> bool:
    stream.seek(max(size - END_MARKER_WINDOW, 0))
    tail = stream.read()
    return max(tail.rfind(b"%%EOF"), tail.rfind(b"startxref")) > tail.rfind(b"endobj")


def _from_header(stream: BinaryIO, size: int) -> bytes | BinaryIO:
    """The file without any junk before its header. A large one stays on disk, if PDFium can pass over the junk."""
    stream.seek(0)
    start = stream.read(HEAD_SIZE).find(b"%PDF-")
    if start < HEADER_WINDOW and size > MAX_LOADED_SIZE:
        return stream
    stream.seek(max(start, 0))
    return stream.read()


def _open(content: bytes | BinaryIO, passwords: tuple[str, ...]) -> tuple[pdfium.PdfDocument, str | None]:
    """The document, and the password that opened it."""
    for password in (None, *passwords):
        try:
            return pdfium.PdfDocument(content, password), password
        except pdfium.PdfiumError as error:
            if error.err_code == pdfium_c.FPDF_ERR_SECURITY:
                raise Encrypted("the PDF is locked with a certificate or a rights scheme") from error
            if error.err_code != pdfium_c.FPDF_ERR_PASSWORD:
                raise Corrupt("the PDF is damaged or cut short") from error
    raise Encrypted("no --password opens the PDF" if passwords else "the PDF needs a password: give it with --password")
