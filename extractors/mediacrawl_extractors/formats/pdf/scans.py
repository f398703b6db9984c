"""Decides, page by page, whether OCR is needed and whether to believe it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from PIL import Image

from mediacrawl_extractors import ocr
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.pdf.figures import letters_in
from mediacrawl_extractors.formats.pdf.graphics import Graphics, Placed, object_at
from mediacrawl_extractors.formats.pdf.layout import Item, lay_out
from mediacrawl_extractors.formats.pdf.pictures import image_data, on_page, render
from mediacrawl_extractors.formats.pdf.runs import Box, Run, area, upright
from mediacrawl_extractors.model import Problem

# 300 dots an inch on A4. Scanners often state a false page size, so the bounds are in pixels.
OCR_SCALE, MIN_OCR_SIZE, MAX_OCR_SIZE = 300 / 72, 2000, 4200
# A scan may carry real text: a few characters anywhere, or a header or footer in this share of the page's edge.
STAMP_LENGTH, HEADER_LENGTH, MARGIN = 20, 400, 0.12
# The share of the page that pictures cover: on a page with no text, on one with a stamp, and on one with more.
BARE_COVERAGE, STAMPED_COVERAGE, LARGE_PICTURE = 0.02, 0.5, 0.12
# More shapes than a blank page's rules and frames: a drawing, or letters turned into outlines.
OUTLINE_SHAPES = 30
# One shape with this many segments may be a whole line of letters.
OUTLINE_SEGMENTS = 100
# Print cannot be read in fewer pixels, and a picture with more is not opened only to be looked at.
LEAST_PIXELS, MOST_PIXELS = 400, 200_000_000

NEEDS_OCR = Problem("needs_ocr", "a picture of text, which --ocr auto would read")
GARBLED = Problem("garbled", "a font does not say which letters it draws, so the text may be wrong")


class Scanned(NamedTuple):
    # What OCR read on the whole page, and which of the page's own runs are wanted beside it.
    items: list[Item]
    runs: list[Run]
    problem: Problem | None = None
    is_scan: bool = False


class ScanReader:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._has_unread_scan = False

    def read(self, page: pdfium.PdfPage, graphics: Graphics, runs: list[Run], garbled: bool) -> Scanned:
        mode = self._draft.options.ocr
        own = Scanned([], runs, GARBLED if garbled else None)
        if mode == "always" or (garbled and mode == "auto"):
            return self._reread(page, graphics, own)
        if not _may_be_scan(page, graphics, runs):
            return own
        with _text_hidden(graphics):
            if mode == "never":
                # Drawing a scan is slow, and one is enough to make the record partial.
                self._has_unread_scan = self._has_unread_scan or ocr.shows_print(_grey(page, ocr.GLANCE_SIZE))
                return Scanned([], runs, NEEDS_OCR, True) if self._has_unread_scan else own
            items, text, problem = self._recognize(page, page.get_bbox())
        is_repeated = "".join("".join(run.text for run in runs).split()) in text
        return Scanned(items, [] if is_repeated else runs, problem, bool(items or problem))

    def read_picture(self, page: pdfium.PdfPage, graphics: Graphics, placed: Placed, runs: list[Run]) -> Scanned:
        """A large picture of print, on a page that has other text."""
        box = on_page(page, placed.box)
        is_large = box[0] < box[2] and area(box) > area(page.get_bbox()) * LARGE_PICTURE
        if not is_large or letters_in(box, runs) > STAMP_LENGTH * 3 or not _is_print(page, placed):
            return Scanned([], runs)
        if self._draft.options.ocr == "never":
            return Scanned([], runs, NEEDS_OCR)
        with _text_hidden(graphics):
            items, _, problem = self._recognize(page, box)
        return Scanned(items, runs, problem)

    def _reread(self, page: pdfium.PdfPage, graphics: Graphics, own: Scanned) -> Scanned:
        """A page keeps its own text unless OCR does well."""
        items, text, problem = self._recognize(page, page.get_bbox())
        if text and not problem:
            return Scanned(items, [], None, True)
        if problem and (problem.code != "illegible" or _may_be_scan(page, graphics, own.runs)):
            return (
                Scanned(items, [], problem, True) if len(text) > _length(own.runs) else Scanned([], own.runs, problem)
            )
        return own

    def _recognize(self, page: pdfium.PdfPage, part: Box) -> tuple[list[Item], str, Problem | None]:
        """With the text, less its spaces."""
        from mediacrawl_extractors.formats.pdf.scanned import read_scan

        longest, page_longest = max(part[2] - part[0], part[3] - part[1]), max(page.get_size())
        size = min(max(page_longest * OCR_SCALE, MIN_OCR_SIZE), MAX_OCR_SIZE) * longest / page_longest
        turns = -page.get_rotation() // 90 % 4
        picture = _grey(page, size, part)
        runs, drawing, problem = read_scan(picture, upright(part, turns), turns, self._draft)
        return lay_out(runs, drawing, {}), "".join("".join(run.text for run in runs).split()), problem


@contextmanager
def _text_hidden(graphics: Graphics) -> Iterator[None]:
    """Keeps a stamp or a title from passing for scanned print."""
    for item in graphics.texts:
        pdfium_c.FPDFPageObj_SetIsActive(item, False)
    try:
        yield
    finally:
        for item in graphics.texts:
            pdfium_c.FPDFPageObj_SetIsActive(item, True)


def _grey(page: pdfium.PdfPage, size: float, part: Box | None = None) -> Image.Image:
    return render(page, size, part, grayscale=True, draw_annots=False)


def _length(runs: list[Run]) -> int:
    return sum([len(run.text) - run.text.count(" ") for run in runs])


def _may_be_scan(page: pdfium.PdfPage, graphics: Graphics, runs: list[Run]) -> bool:
    """Whether the page shows something, but has no text for it."""
    if (length := _length(runs[: HEADER_LENGTH + 1])) > HEADER_LENGTH:
        return False
    left, bottom, right, top = edges = page.get_bbox()
    across, down = (right - left) * MARGIN, (top - bottom) * MARGIN
    if (
        length > STAMP_LENGTH
        and letters_in((left + across, bottom + down, right - across, top - down), runs) > STAMP_LENGTH
    ):
        return False
    if len(graphics.shapes) >= OUTLINE_SHAPES or any(
        pdfium_c.FPDFPath_CountSegments(item) > OUTLINE_SEGMENTS for item in graphics.shapes
    ):
        return True
    return sum(area(placed.box) for placed in graphics.pictures) > area(edges) * (
        STAMPED_COVERAGE if length else BARE_COVERAGE
    )


def _is_print(page: pdfium.PdfPage, placed: Placed) -> bool:
    if not placed.path:
        return _shows_lines(_grey(page, ocr.GLANCE_SIZE, placed.box))
    image = pdfium.PdfObject(object_at(page, placed.path), page=page)
    width, height = image.get_px_size()
    if max(width, height) < LEAST_PIXELS or width * height > MOST_PIXELS:
        return False
    if image.get_filters(skip_simple=True) == ["DCTDecode"] and _is_photograph(image_data(image)):
        return False
    return _shows_lines(_grey(page, min(max(width, height), ocr.GLANCE_SIZE), placed.box))


def _shows_lines(picture: Image.Image) -> bool:
    if not ocr.is_paper(picture):
        return False
    from mediacrawl_extractors.formats.image.scans import is_print

    return is_print(picture)


def _is_photograph(jpeg: bytes) -> bool:
    """An eighth of its size shows that it has no even ground, at a fraction of the cost of drawing it."""
    try:
        with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as picture:
            picture.draft("L", (1, 1))
            return not ocr.is_paper(picture.convert("L"), ocr.BLURRED_PAPER_SHARE)
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
