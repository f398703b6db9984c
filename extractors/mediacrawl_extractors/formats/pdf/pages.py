"""Puts together all that belongs to each page."""

from contextlib import closing
from typing import BinaryIO

import pypdfium2 as pdfium

from mediacrawl_extractors.blocks import Picture
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, ExtractionError
from mediacrawl_extractors.formats.pdf.annotations import Annotations
from mediacrawl_extractors.formats.pdf.damage import has_broken_stream
from mediacrawl_extractors.formats.pdf.figures import drawings_of, is_jpeg, opener, pictures_of
from mediacrawl_extractors.formats.pdf.graphics import Graphics, Placed, content_tag
from mediacrawl_extractors.formats.pdf.layout import Figure, Item, PageTable, insert, lay_out
from mediacrawl_extractors.formats.pdf.links import read_links, with_links
from mediacrawl_extractors.formats.pdf.pictures import attach_thumbnail
from mediacrawl_extractors.formats.pdf.runs import Run, area, overlaps, upright
from mediacrawl_extractors.formats.pdf.scans import ScanReader
from mediacrawl_extractors.formats.pdf.sheet import Sheet
from mediacrawl_extractors.formats.pdf.tags import Tag, read_tags
from mediacrawl_extractors.formats.pdf.text import TextReader
from mediacrawl_extractors.formats.pdf.xfa import xfa_lines
from mediacrawl_extractors.model import Problem

MAX_LISTED_PAGES = 10
DAMAGED = Problem("corrupt", "damaged and unreadable")


class PageReader:
    """Serves one file, however often it is opened. `document` is the opening that lasts, for the figures."""

    def __init__(self, document: pdfium.PdfDocument, texts: TextReader, draft: Draft) -> None:
        self.annotations = Annotations()
        self.sheets: list[Sheet] = []
        # Listed after the text, which gives most of them their words.
        self.link_targets: dict[str, None] = {}
        self._document, self._texts, self._scans, self._draft = document, texts, ScanReader(draft), draft
        self._blank: list[int] = []
        self._gaps: dict[tuple[str, str], list[int]] = {}

    def read(self, document: pdfium.PdfDocument, indexes: range) -> None:
        with self.annotations.using(document):
            for index in indexes:
                self._draft.allow()
                self.sheets.append(sheet := Sheet(index + 1))
                try:
                    with closing(document[index]) as page:
                        self._read_page(page, sheet)
                except pdfium.PdfiumError:
                    self._note(DAMAGED, sheet)
                if index == len(document) - 1:
                    try:
                        sheet.remarks.extend(xfa_lines(document, self.annotations.field_values))
                    except ExtractionError as error:
                        self._draft.missing(error.code, str(error))

    def report_gaps(self, page_count: int, content: bytes | BinaryIO) -> None:
        if len(self._gaps.get((DAMAGED.code, DAMAGED.message), ())) == page_count:
            raise Corrupt("no page of the PDF can be read")
        if self._blank and isinstance(content, bytes) and has_broken_stream(content):
            self._draft.missing("corrupt", f"{_name_pages(self._blank)}: no text, in a file with damaged content")
        for (code, message), numbers in self._gaps.items():
            self._draft.missing(code, f"{_name_pages(numbers)}: {message}")

    def _note(self, problem: Problem | None, sheet: Sheet) -> None:
        if problem and sheet.number not in (numbers := self._gaps.setdefault((problem.code, problem.message), []))[-1:]:
            numbers.append(sheet.number)

    def _read_page(self, page: pdfium.PdfPage, sheet: Sheet) -> None:
        index = sheet.number - 1
        sheet.edges, sheet.rotation = page.get_bbox(), page.get_rotation() // 90
        graphics, tags = Graphics(page), read_tags(page)
        own = self._texts.read(page, index, graphics, bool(tags))
        scanned = self._scans.read(page, graphics, own.runs, own.garbled)
        self._note(scanned.problem, sheet)
        links = read_links(page)
        self.link_targets.update(dict.fromkeys(link.target for link in links))
        sheet.items = scanned.items + lay_out(with_links(scanned.runs, links), graphics.drawing, tags)
        if not sheet.items:
            self._blank.append(sheet.number)
        if not scanned.is_scan:
            self._add_figures(page, sheet, graphics, scanned.runs, tags)
        sheet.remarks = self.annotations.lines(page, index)
        if index == 0:
            attach_thumbnail(page, self._draft)

    def _add_figures(
        self, page: pdfium.PdfPage, sheet: Sheet, graphics: Graphics, runs: list[Run], tags: dict[int, Tag]
    ) -> None:
        tables = [upright(item.box, -item.turns % 4) for item in sheet.items if isinstance(item, PageTable)]
        drawings = [
            box for box in drawings_of(graphics, runs, sheet.edges) if not any(overlaps(box, table) for table in tables)
        ]
        pictures = pictures_of(graphics, runs, sheet.edges)
        sheet.drawings = drawings + [placed.box for placed in pictures if area(placed.box) < area(sheet.edges) / 2]
        for number, placed in enumerate([*pictures, *(Placed(box, ()) for box in drawings)], 1):
            is_drawing = number > len(pictures)
            as_jpeg = self._draft.options.figures and is_jpeg(page, placed)
            name = f"page-{sheet.number}-figure-{number}.{'jpg' if as_jpeg else 'png'}"
            picture = Picture(name, opener(self._document, sheet.number - 1, placed, as_jpeg))
            tag = tags.get(content_tag(page, placed)) if tags and placed.path else None
            items: list[Item] = [Figure(placed.box, picture, tag.alt if tag else "", is_drawing)]
            if not is_drawing:
                printed = self._scans.read_picture(page, graphics, placed, runs)
                self._note(printed.problem, sheet)
                items += printed.items
            insert(sheet.items, placed.box, items)


def _name_pages(numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers[:MAX_LISTED_PAGES]))
    more = len(numbers) - MAX_LISTED_PAGES
    return f"page{'s' if len(numbers) > 1 else ''} {listed}{f' and {more} more' if more > 0 else ''}"
