"""Decides, page by page, whether OCR is needed and whether to believe it."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from PIL import Image, ImageChops

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.pdf.figures import letters_in
from mediacrawl_extractors.formats.pdf.graphics import Graphics, Placed, object_at
from mediacrawl_extractors.formats.pdf.layout import Item, lay_out
from mediacrawl_extractors.formats.pdf.pictures import image_data, on_page, render
from mediacrawl_extractors.formats.pdf.runs import Box, Run, area, upright
from mediacrawl_extractors.model import Problem
from mediacrawl_extractors.ocr import recognition

# 300 dots an inch on A4. Scanners often state a false page size, so the bounds are in pixels.
OCR_SCALE, MIN_OCR_SIZE, MAX_OCR_SIZE = 300 / 72, 2000, 4200
# A scan may carry real text: a few characters anywhere, or a header or footer in this share of the page's edge.
STAMP_LENGTH, HEADER_LENGTH, MARGIN = 20, 400, 0.12
# The share of the page that pictures cover: on a page with no text, on one with a stamp, and on one with more.
BARE_COVERAGE, STAMPED_COVERAGE, LARGE_PICTURE = 0.02, 0.5, 0.07
# More shapes than a blank page's rules and frames: a drawing, or letters turned into outlines.
OUTLINE_SHAPES = 30
# One shape with this many segments may be a whole line of letters.
OUTLINE_SEGMENTS = 100
# Print cannot be read in fewer pixels, and a picture with more is not opened only to be looked at.
LEAST_PIXELS, MOST_PIXELS = 400, 200_000_000
# Without loss, a photograph packs to less than this ratio and blank paper to more, or to fewer bytes.
FINE_SCAN, PRINT_PACKING, BLANK_SIZE = 3_000_000, (6, 600), 4000
BILEVEL_FILTERS = {"CCITTFaxDecode", "JBIG2Decode"}
# Lines of print are looked for in upright strips. Each row of a strip is a byte: its share of strokes, or of ink.
STRIPS, LEAST_BANDS, PRINTED_SHARE = 5, 10, 0.63
INKED_ROWS, RULED_ROWS = re.compile(rb"[\x0d-\xc7]{4,}"), bytes(range(200, 256))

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
                self._has_unread_scan = self._has_unread_scan or _shows_print(page, graphics)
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
    if len(runs) > HEADER_LENGTH or _length(runs[:10]) > HEADER_LENGTH or (length := _length(runs)) > HEADER_LENGTH:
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


def _shows_print(page: pdfium.PdfPage, graphics: Graphics) -> bool:
    """Drawing a fine scan takes longer than reading many pages, and how well it is packed mostly tells enough."""
    if len(graphics.pictures) == 1:
        image = pdfium.PdfObject(object_at(page, graphics.pictures[0].path), page=page)
        width, height = image.get_px_size()
        filters = image.get_filters()
        if width * height > FINE_SCAN and filters and "DCTDecode" not in filters and "JPXDecode" not in filters:
            size = pdfium_c.FPDFImageObj_GetImageDataRaw(image, None, 0)
            bits = 1 if set(filters) & BILEVEL_FILTERS else image.get_metadata().bits_per_pixel
            if size > BLANK_SIZE and PRINT_PACKING[0] < width * height * bits / 8 / size < PRINT_PACKING[1]:
                return True
    return recognition.shows_print(_grey(page, recognition.GLANCE_SIZE))


def _is_print(page: pdfium.PdfPage, placed: Placed) -> bool:
    size, glance = recognition.GLANCE_SIZE, None
    if placed.path:
        image = pdfium.PdfObject(object_at(page, placed.path), page=page)
        width, height = image.get_px_size()
        if max(width, height) < LEAST_PIXELS or width * height > MOST_PIXELS:
            return False
        size = min(max(width, height), size)
        if image.get_filters(skip_simple=True) == ["DCTDecode"]:
            glance = _jpeg_glance(image_data(image))
    glance = glance or _grey(page, size, placed.box)
    return recognition.is_paper(glance) and _falls_into_lines(glance)


def _falls_into_lines(picture: Image.Image) -> bool:
    """Whether most of its ink, rules aside, lies in low bands of many strokes. A chart's does not."""
    ground = max(range(256), key=picture.histogram().__getitem__)
    upright_ink = picture.point([255 * (abs(tone - ground) > recognition.INK_CONTRAST) for tone in range(256)])
    for ink, least in ((upright_ink, LEAST_BANDS), (upright_ink.transpose(Image.Transpose.TRANSPOSE), LEAST_BANDS * 5)):
        strokes = ImageChops.subtract(ink, ImageChops.offset(ink, 1, 0))
        amounts, counts = (view.resize((STRIPS, ink.height), Image.Resampling.BOX).tobytes() for view in (ink, strokes))
        printed = [
            sum(band[0])
            for strip in range(STRIPS)
            for band in INKED_ROWS.finditer(amounts[strip::STRIPS])
            if len(band[0]) < max(ink.size) / 20 and _is_busy(counts[strip::STRIPS][band.start() : band.end()])
        ]
        if len(printed) >= least and sum(printed) > sum(amounts.translate(None, RULED_ROWS)) * PRINTED_SHARE:
            return True
    return False


def _is_busy(strokes: bytes) -> bool:
    return sum(strokes) > len(strokes) * 255 / 50


def _jpeg_glance(jpeg: bytes) -> Image.Image | None:
    """Decoded small and grey, it costs a fraction of what drawing it does."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as picture:
            scale = max(max(picture.size) / recognition.GLANCE_SIZE, 1)
            picture.draft("L", (int(picture.width / scale) or 1, int(picture.height / scale) or 1))
            return picture.convert("L")
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
