"""PDF, read with PDFium."""

import io
from contextlib import closing
from typing import BinaryIO

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.detect import HEAD_SIZE
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, Encrypted, ExtractionError
from mediacrawl_extractors.formats.pdf.annotations import Annotations
from mediacrawl_extractors.formats.pdf.links import read_links
from mediacrawl_extractors.formats.pdf.metadata import read_metadata
from mediacrawl_extractors.formats.pdf.outline import read_outline
from mediacrawl_extractors.formats.pdf.pictures import ScanReader, attach_thumbnail
from mediacrawl_extractors.formats.pdf.text import TextReader
from mediacrawl_extractors.formats.pdf.xfa import xfa_lines
from mediacrawl_extractors.model import Document, Problem
from mediacrawl_extractors.source import Source

HEADER_WINDOW = 1024
END_MARKER_WINDOW = 65536
MAX_LISTED_PAGES = 10
DAMAGED = Problem("corrupt", "damaged and unreadable")


def read(source: Source, draft: Draft) -> None:
    with source.open() as stream:
        is_complete = _has_end_marker(stream, source.size)
        document, password = _open(_from_header(stream), draft.options.password)
        with closing(document), closing(Annotations(document)) as annotations:
            draft.record.document = Document(len(document), list(read_outline(document)))
            read_metadata(document, source, draft.record)
            if not is_complete:
                draft.missing("corrupt", "the PDF is cut short")
            _read_pages(document, TextReader(source, password), annotations, draft)
            with closing(annotations.files()) as files:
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


def _read_pages(document: pdfium.PdfDocument, texts: TextReader, annotations: Annotations, draft: Draft) -> None:
    scans = ScanReader(draft)
    gaps: dict[tuple[str, str], list[int]] = {}
    count = len(document)
    for index in range(count):
        draft.allow()
        text, lines = "", []
        try:
            with closing(document[index]) as page:
                own = texts.read(page, index)
                text, problem = scans.read(page, own.text, own.garbled)
                lines = annotations.lines(page, index)
                read_links(page, draft)
                if index == 0:
                    attach_thumbnail(page, draft)
        except pdfium.PdfiumError:
            problem = DAMAGED
        if index == count - 1:
            try:
                lines.extend(xfa_lines(document, annotations.field_values))
            except ExtractionError as error:
                draft.missing(error.code, str(error))
        draft.write(text.rstrip() + "\n\n" + "\n".join(lines), "page", number=index + 1)
        if problem:
            gaps.setdefault((problem.code, problem.message), []).append(index + 1)
    if len(gaps.get((DAMAGED.code, DAMAGED.message), ())) == count:
        raise Corrupt("no page of the PDF can be read")
    for (code, message), numbers in gaps.items():
        draft.missing(code, f"{_name_pages(numbers)}: {message}")


def _name_pages(numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers[:MAX_LISTED_PAGES]))
    more = len(numbers) - MAX_LISTED_PAGES
    return f"page{'s' if len(numbers) > 1 else ''} {listed}{f' and {more} more' if more > 0 else ''}"
