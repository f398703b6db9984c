"""An open PDF file."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import cache, partial
from typing import TYPE_CHECKING, BinaryIO

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.blocks import Picture
from mediacrawl_extractors.detect import HEAD_SIZE
from mediacrawl_extractors.draft import Draft, Member
from mediacrawl_extractors.errors import Corrupt, Encrypted
from mediacrawl_extractors.formats.pdf.backend.annotations import Annotations
from mediacrawl_extractors.formats.pdf.backend.damage import has_broken_stream
from mediacrawl_extractors.formats.pdf.backend.images import opener
from mediacrawl_extractors.formats.pdf.backend.metadata import read_metadata
from mediacrawl_extractors.formats.pdf.backend.open_page import OpenPage
from mediacrawl_extractors.formats.pdf.backend.outline import read_outline
from mediacrawl_extractors.formats.pdf.backend.strings import wide_string
from mediacrawl_extractors.formats.pdf.page import PageImage
from mediacrawl_extractors.io.sizes import MB
from mediacrawl_extractors.model import Heading
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.text.normalize import clean_line

if TYPE_CHECKING:
    from mediacrawl_extractors.formats.pdf.backend.catalog import Catalog

HEADER_WINDOW = 1024
END_MARKER_WINDOW = 65536
# PDFium reads memory faster than it reads through Python.
MAX_LOADED_SIZE = 16 * MB
# PDFium keeps every font and picture that it has read until the document closes, so a long one is opened afresh.
PAGES_PER_OPENING, MAX_OPENINGS = 100, 30


class DamagedPage(Exception):
    """PDFium could not read a page, or a part of it."""


class PdfFile:
    def __init__(self, source: Source, stream: BinaryIO, passwords: tuple[str, ...]) -> None:
        self.is_complete = _has_end_marker(stream, source.size)
        self._content = _from_header(stream, source.size)
        self._document, self.password = _open(self._content, passwords)
        self.page_count = len(self._document)
        self._catalog = cache(partial(_read_catalog, self._document, self._content))
        self._annotations = Annotations(self._catalog)
        # The opening that pages are read from.
        self._current = self._document

    def close(self) -> None:
        self._document.close()

    def outline(self) -> list[Heading]:
        return list(read_outline(self._document))

    def read_metadata(self, draft: Draft) -> None:
        read_metadata(self._document, self._catalog, draft)

    def page_label(self, number: int) -> str | None:
        """What the file calls a page, such as "iv", if that is not its number."""
        label = clean_line(wide_string(pdfium_c.FPDF_GetPageLabel, self._document, number - 1))
        return label if label and label != str(number) else None

    def page_indexes(self) -> Generator[int, None, None]:
        """Opens the file afresh as it goes. Close this generator before the file."""
        step = max(PAGES_PER_OPENING, self.page_count // MAX_OPENINGS)
        for start in range(0, self.page_count, step):
            opening = (
                closing(pdfium.PdfDocument(self._content, self.password)) if start else nullcontext(self._document)
            )
            with opening as self._current, self._annotations.using(self._current):
                yield from range(start, min(start + step, self.page_count))

    @contextmanager
    def open_page(self, index: int) -> Iterator[OpenPage]:
        """Takes the index that `page_indexes` has just given."""
        try:
            with closing(self._current[index]) as page:
                yield OpenPage(page, index, self._catalog, self._annotations)
        except pdfium.PdfiumError as error:
            raise DamagedPage from error

    def xfa_lines(self) -> Iterator[str]:
        """Leaves out the values that the pages read so far have given."""
        if pdfium_c.FPDF_GetXFAPacketCount(self._document) > 0:
            from mediacrawl_extractors.formats.pdf.backend.xfa import xfa_lines

            yield from xfa_lines(self._document, self._annotations.field_values)

    def picture(self, index: int, image: PageImage, stem: str) -> Picture:
        return Picture(f"{stem}.{'jpg' if image.is_jpeg else 'png'}", opener(self._document, index, image))

    def attachments(self) -> Generator[Member, None, None]:
        return self._annotations.files(self._document)

    def has_broken_stream(self) -> bool:
        return isinstance(self._content, bytes) and has_broken_stream(self._content)


def _read_catalog(document: pdfium.PdfDocument, content: bytes | BinaryIO) -> "Catalog":
    from mediacrawl_extractors.formats.pdf.backend.catalog import Catalog

    return Catalog(document, content)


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
