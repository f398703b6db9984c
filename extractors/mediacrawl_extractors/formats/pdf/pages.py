"""Puts together all that belongs to each page."""

from contextlib import closing
from typing import BinaryIO

import pypdfium2 as pdfium

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, ExtractionError
from mediacrawl_extractors.formats.pdf.annotations import Annotations
from mediacrawl_extractors.formats.pdf.damage import has_broken_stream
from mediacrawl_extractors.formats.pdf.links import read_links
from mediacrawl_extractors.formats.pdf.pictures import ScanReader, attach_thumbnail
from mediacrawl_extractors.formats.pdf.text import TextReader
from mediacrawl_extractors.formats.pdf.xfa import xfa_lines
from mediacrawl_extractors.model import Problem

MAX_LISTED_PAGES = 10
DAMAGED = Problem("corrupt", "damaged and unreadable")


class PageReader:
    """Serves one file, however often it is opened."""

    def __init__(self, texts: TextReader, draft: Draft) -> None:
        self.annotations = Annotations()
        self._blank: list[int] = []
        self._texts, self._scans, self._draft = texts, ScanReader(draft), draft
        self._gaps: dict[tuple[str, str], list[int]] = {}

    def read(self, document: pdfium.PdfDocument, indexes: range) -> None:
        with self.annotations.using(document):
            for index in indexes:
                self._draft.allow()
                text, lines = self._read_page(document, index)
                if index == len(document) - 1:
                    try:
                        lines.extend(xfa_lines(document, self.annotations.field_values))
                    except ExtractionError as error:
                        self._draft.missing(error.code, str(error))
                self._draft.write(text.rstrip() + "\n\n" + "\n".join(lines), "page", number=index + 1)

    def report_gaps(self, page_count: int, content: bytes | BinaryIO) -> None:
        if len(self._gaps.get((DAMAGED.code, DAMAGED.message), ())) == page_count:
            raise Corrupt("no page of the PDF can be read")
        if self._blank and isinstance(content, bytes) and has_broken_stream(content):
            self._draft.missing("corrupt", f"{_name_pages(self._blank)}: no text, in a file with damaged content")
        for (code, message), numbers in self._gaps.items():
            self._draft.missing(code, f"{_name_pages(numbers)}: {message}")

    def _read_page(self, document: pdfium.PdfDocument, index: int) -> tuple[str, list[str]]:
        """Its text, and the lines of its comments and fields."""
        text, lines = "", []
        try:
            with closing(document[index]) as page:
                own = self._texts.read(page, index)
                text, problem = self._scans.read(page, own.text, own.garbled)
                lines = self.annotations.lines(page, index)
                read_links(page, self._draft)
                if not text.strip():
                    self._blank.append(index + 1)
                if index == 0:
                    attach_thumbnail(page, self._draft)
        except pdfium.PdfiumError:
            problem = DAMAGED
        if problem:
            self._gaps.setdefault((problem.code, problem.message), []).append(index + 1)
        return text, lines


def _name_pages(numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers[:MAX_LISTED_PAGES]))
    more = len(numbers) - MAX_LISTED_PAGES
    return f"page{'s' if len(numbers) > 1 else ''} {listed}{f' and {more} more' if more > 0 else ''}"
