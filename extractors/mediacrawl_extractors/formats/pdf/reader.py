"""Reads each page of a file into plain data, with OCR where it is needed, and notes what could not be read."""

from collections.abc import Generator
from contextlib import closing

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, ExtractionError
from mediacrawl_extractors.formats.pdf.backend.document import DamagedPage, PdfFile
from mediacrawl_extractors.formats.pdf.backend.ligatures import Ligatures
from mediacrawl_extractors.formats.pdf.backend.links import with_links
from mediacrawl_extractors.formats.pdf.backend.open_page import OpenPage
from mediacrawl_extractors.formats.pdf.backend.text import TextReader
from mediacrawl_extractors.formats.pdf.ocr import GARBLED, PageOcr
from mediacrawl_extractors.formats.pdf.page import Page
from mediacrawl_extractors.formats.pdf.page.furniture import split_furniture
from mediacrawl_extractors.formats.pdf.page.overlays import add_overlays
from mediacrawl_extractors.model import Problem
from mediacrawl_extractors.source import Source

MAX_LISTED_PAGES = 10
DAMAGED = Problem("corrupt", "damaged and unreadable")
SCRAMBLED = Problem("formula", "the parts of a formula could not be put in order")
ICONS = Problem("unsupported", "some cells hold only an icon whose meaning cannot be told")


class PageReader:
    def __init__(self, source: Source, file: PdfFile, draft: Draft) -> None:
        # The draft gets these after the text, which supplies the words of most links.
        self.link_targets: dict[str, None] = {}
        self._file, self._ocr, self._draft = file, PageOcr(draft), draft
        self._texts = TextReader(source, file.password, Ligatures(self._ocr.read_words))
        # The numbers of the pages that have each problem, by its code and message.
        self._problems: dict[tuple[str, str], list[int]] = {}

    def pages(self) -> Generator[Page, None, None]:
        """A damaged page comes with as much as could be read. Close this generator before the file."""
        with closing(self._file.page_indexes()) as indexes:
            for index in indexes:
                self._draft.allow()
                page = Page(index + 1)
                try:
                    with self._file.open_page(index) as opened:
                        self._fill(page, opened)
                except DamagedPage:
                    self._note(DAMAGED, page)
                if page.number == self._file.page_count:
                    try:
                        page.annotations.extend(self._file.xfa_lines())
                    except ExtractionError as error:
                        self._draft.missing(error.code, str(error))
                yield page

    def report_problems(self, blank_pages: list[int], scrambled_pages: list[int], pages_with_icons: list[int]) -> None:
        for problem, numbers in ((SCRAMBLED, scrambled_pages), (ICONS, pages_with_icons)):
            if numbers:
                self._problems[problem.code, problem.message] = numbers
        if len(self._problems.get((DAMAGED.code, DAMAGED.message), ())) == self._file.page_count:
            raise Corrupt("no page of the PDF can be read")
        if blank_pages and self._file.has_broken_stream():
            self._draft.missing("corrupt", f"{_name_pages(blank_pages)}: no text, in a file with damaged content")
        for (code, message), numbers in self._problems.items():
            self._draft.missing(code, f"{_name_pages(numbers)}: {message}")

    def _fill(self, page: Page, opened: OpenPage) -> None:
        page.box, page.rotation = opened.box, opened.rotation
        page.runs, is_garbled, hidden, has_gaps = opened.text(self._texts)
        for line in (*hidden, *opened.annotations.hidden):
            self._draft.hide(line.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore"))
        page.drawing, page.tags = opened.graphics.drawing, opened.tags
        self._note(self._ocr.read_page(opened, page, is_garbled), page)
        self._note(GARBLED if has_gaps and not page.ocr else None, page)
        links = opened.links()
        self.link_targets.update(dict.fromkeys(link.target for link in links))
        page.runs = with_links(page.runs, links)
        if not page.is_scan:
            for image in opened.images(page.runs, will_be_saved=self._draft.options.figures):
                self._note(self._ocr.read_image(opened, image, page.runs), page)
                page.images.append(image)
        self._note(self._ocr.read_cover(opened, page), page)
        page.runs, page.furniture = split_furniture(page.runs, page.box, opened.trim_box())
        if overlays := opened.overlays(page.runs):
            add_overlays(page.ocr.runs if page.ocr and page.ocr.runs else page.runs, overlays, -page.rotation % 4)
        page.annotations = opened.annotations.comments
        if page.number == 1:
            opened.attach_thumbnail(self._draft)

    def _note(self, problem: Problem | None, page: Page) -> None:
        if problem:
            numbers = self._problems.setdefault((problem.code, problem.message), [])
            if page.number not in numbers[-1:]:
                numbers.append(page.number)


def _name_pages(numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers[:MAX_LISTED_PAGES]))
    more = len(numbers) - MAX_LISTED_PAGES
    return f"page{'s' if len(numbers) > 1 else ''} {listed}{f' and {more} more' if more > 0 else ''}"
