"""Decides, page by page, whether OCR is needed and whether to believe it."""

from PIL import Image

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.pdf.backend.open_page import OpenPage
from mediacrawl_extractors.formats.pdf.ocr.detection import (
    count_letters,
    is_picture_of_print,
    lettering_area,
    may_be_scan,
    shows_print,
)
from mediacrawl_extractors.formats.pdf.page import OcrText, Page, PageImage
from mediacrawl_extractors.formats.pdf.page.geometry import Box, clipped, rotated
from mediacrawl_extractors.formats.pdf.page.runs import TextRun
from mediacrawl_extractors.model import Problem
from mediacrawl_extractors.ocr import recognition

# 300 dots an inch on A4. Scanners often state a false page size, so the bounds are in pixels.
OCR_SCALE, MIN_OCR_SIZE, MAX_OCR_SIZE = 300 / 72, 2000, 4200
NEEDS_OCR = Problem("needs_ocr", "a picture of text, which --ocr auto would read")
GARBLED = Problem("garbled", "a font does not say which letters it draws, so the text may be wrong")


class PageOcr:
    """Serves one file. Each public method fills in what it is given, and returns what is wrong with the text."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._has_unread_scan = False
        # The packs that suited the last page, which spare the next a second reading.
        self._packs: tuple[str, ...] = ()

    def read_page(self, opened: OpenPage, page: Page, is_garbled: bool) -> Problem | None:
        """Drops the page's own runs if OCR replaces or repeats them."""
        mode = self._draft.options.ocr
        own_problem = GARBLED if is_garbled else None
        if mode == "always" or (is_garbled and mode == "auto"):
            return self._reread(opened, page, own_problem)
        if not may_be_scan(opened, page.runs):
            return own_problem
        with opened.text_hidden():
            if mode == "never":
                # Rendering a scan is slow, and one is enough to make the record partial.
                page.is_scan = self._has_unread_scan = self._has_unread_scan or shows_print(opened)
                return NEEDS_OCR if page.is_scan else own_problem
            page.ocr, problem = self._recognize(opened, page.box)
        page.is_scan = bool(page.ocr.runs or problem)
        if _unspaced(page.runs) in _unspaced(page.ocr.runs):
            page.runs = []
        return problem

    def read_image(self, opened: OpenPage, image: PageImage, runs: list[TextRun]) -> Problem | None:
        """Reads a large picture of print on a page that has other text."""
        if not is_picture_of_print(opened, image, runs):
            return None
        if self._draft.options.ocr == "never":
            return NEEDS_OCR
        with opened.text_hidden():
            image.ocr, problem = self._recognize(opened, clipped(image.box, opened.box))
        return problem

    def read_cover(self, opened: OpenPage, page: Page) -> Problem | None:
        """Adds the large words that are part of a picture, or drawn as outlines."""
        runs = page.ocr.runs if page.ocr and page.is_scan else page.runs
        # A scan of which nothing was read has been reported.
        if (page.is_scan and not page.ocr) or not (part := lettering_area(opened, runs, page.number == 1)):
            return None
        from mediacrawl_extractors.formats.pdf.ocr.cover import Cover

        with opened.text_hidden():
            if not (cover := Cover(opened, page, part)).lines:
                return None
            if self._draft.options.ocr == "never":
                return NEEDS_OCR
            found, problem = cover.read(self._draft, self._packs)
        runs += found
        return problem

    def read_words(self, picture: Image.Image) -> str:
        """Reads a column of Latin words."""
        if self._draft.options.ocr == "never":
            return ""
        return " ".join(word.text for word in recognition.read_block(picture, ("eng",), self._draft.allow))

    def _reread(self, opened: OpenPage, page: Page, own_problem: Problem | None) -> Problem | None:
        """A page keeps its own text unless OCR does well."""
        ocr, problem = self._recognize(opened, page.box)
        if problem and problem.code == "illegible" and not may_be_scan(opened, page.runs):
            return own_problem
        # OCR passes over words in a script for which it has no pack.
        least = count_letters(page.runs) * (1 if problem else 0.6 if own_problem else 0)
        if len(_unspaced(ocr.runs)) > least:
            page.ocr, page.runs, page.is_scan = ocr, [], True
            return problem
        return problem or own_problem

    def _recognize(self, opened: OpenPage, part: Box) -> tuple[OcrText, Problem | None]:
        from mediacrawl_extractors.formats.pdf.ocr.scan import read_scan

        longest, page_longest = max(part[2] - part[0], part[3] - part[1]), opened.longest_side
        size = min(max(page_longest * OCR_SCALE, MIN_OCR_SIZE), MAX_OCR_SIZE) * longest / page_longest
        turns = -opened.rotation % 4
        picture = opened.render_grey(size, part)
        text, found = read_scan(picture, rotated(part, turns), turns, self._draft, self._packs)
        self._packs = found.packs
        return text, found.problem


def _unspaced(runs: list[TextRun]) -> str:
    return "".join("".join(run.text for run in runs).split())
