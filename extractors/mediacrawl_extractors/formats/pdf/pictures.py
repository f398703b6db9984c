"""Pages as pictures: the thumbnail, and scans."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from PIL import Image

from mediacrawl_extractors import ocr
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.model import Problem

THUMBNAIL_SIZE = 256
# 300 dots an inch on A4. Scanners often state a false page size, so the bounds are in pixels.
OCR_SCALE, MIN_OCR_SIZE, MAX_OCR_SIZE = 300 / 72, 2000, 4200
# A scan may carry real text: a few characters anywhere, or a header or footer in this share of the page's edge.
STAMP_LENGTH, HEADER_LENGTH, MARGIN = 20, 400, 0.12
# The share of the page that pictures cover: on a page with no text, and on one with a stamp.
BARE_COVERAGE, STAMPED_COVERAGE = 0.02, 0.5
# More shapes than a blank page's rules and frames: a drawing, or letters turned into outlines.
OUTLINE_SHAPES = 30
# One shape with this many segments may be a whole line of letters.
OUTLINE_SEGMENTS = 100

NEEDS_OCR = Problem("needs_ocr", "a picture of text, which --ocr auto would read")
GARBLED = Problem("garbled", "a font does not say which letters it draws, so the text may be wrong")


def attach_thumbnail(page: pdfium.PdfPage, draft: Draft) -> None:
    encoded = io.BytesIO()
    if draft.options.folder:
        _render(page, THUMBNAIL_SIZE, no_smoothimage=True, rev_byteorder=True).save(encoded, "JPEG")
    draft.attach("thumbnail", encoded.getvalue(), "image/jpeg")


class ScanReader:
    """Decides, page by page, whether OCR is needed and whether to believe it."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._has_unread_scan = False

    def read(self, page: pdfium.PdfPage, text: str, garbled: bool) -> ocr.Reading:
        """The best text for a page whose own is `text`."""
        mode = self._draft.options.ocr
        own = ocr.Reading(text, GARBLED if garbled else None)
        if mode == "always" or (garbled and mode == "auto"):
            return self._reread(page, own)
        if not _may_be_scan(page, text):
            return own
        with _text_hidden(page):
            if mode == "never":
                # Drawing a scan is slow, and one is enough to make the record partial.
                self._has_unread_scan = self._has_unread_scan or ocr.shows_print(_grey(page, ocr.GLANCE_SIZE))
                return ocr.Reading(text, NEEDS_OCR) if self._has_unread_scan else own
            scanned, problem = self._recognize(page)
        is_repeated = " ".join(text.split()) in " ".join(scanned.split())
        return ocr.Reading(scanned if is_repeated else f"{scanned}\n\n{text}", problem)

    def _reread(self, page: pdfium.PdfPage, own: ocr.Reading) -> ocr.Reading:
        """A page keeps its own text unless OCR does well."""
        reading = self._recognize(page)
        if reading.text and not reading.problem:
            return reading
        if reading.problem and (reading.problem.code != "illegible" or _may_be_scan(page, own.text)):
            return ocr.Reading(max(own.text, reading.text, key=len), reading.problem)
        return own

    def _recognize(self, page: pdfium.PdfPage) -> ocr.Reading:
        size = min(max(max(page.get_size()) * OCR_SCALE, MIN_OCR_SIZE), MAX_OCR_SIZE)
        return ocr.recognize(_grey(page, size), self._draft.options.ocr_languages, self._draft.allow)


@contextmanager
def _text_hidden(page: pdfium.PdfPage) -> Iterator[None]:
    """Keeps a stamp or a title from passing for scanned print."""
    texts = list(page.get_objects([pdfium_c.FPDF_PAGEOBJ_TEXT]))
    for item in texts:
        pdfium_c.FPDFPageObj_SetIsActive(item, False)
    try:
        yield
    finally:
        for item in texts:
            pdfium_c.FPDFPageObj_SetIsActive(item, True)


def _grey(page: pdfium.PdfPage, size: float) -> Image.Image:
    return _render(page, size, grayscale=True, draw_annots=False)


def _render(page: pdfium.PdfPage, size: float, **settings: bool) -> Image.Image:
    """The page with `size` pixels on its longer side."""
    with closing(page.render(scale=size / max(page.get_size()), **settings)) as bitmap:
        picture: Image.Image = bitmap.to_pil().copy()
    return picture


def _may_be_scan(page: pdfium.PdfPage, text: str) -> bool:
    """Whether the page shows something, but has no text for it."""
    length = len("".join(text.split()))
    if length > HEADER_LENGTH or (length > STAMP_LENGTH and _has_text_inside_margins(page)):
        return False
    covered, shapes = 0.0, 0
    for item in page.get_objects():
        if item.type == pdfium_c.FPDF_PAGEOBJ_IMAGE:
            covered += _area(*_bounds_on_page(item))
        elif item.type == pdfium_c.FPDF_PAGEOBJ_PATH:
            shapes += OUTLINE_SHAPES if pdfium_c.FPDFPath_CountSegments(item) > OUTLINE_SEGMENTS else 1
        if shapes >= OUTLINE_SHAPES:
            return True
    return covered > _area(*page.get_bbox()) * (STAMPED_COVERAGE if length else BARE_COVERAGE)


def _has_text_inside_margins(page: pdfium.PdfPage) -> bool:
    left, bottom, right, top = page.get_bbox()
    across, down = (right - left) * MARGIN, (top - bottom) * MARGIN
    with closing(page.get_textpage()) as characters:
        inner = characters.get_text_bounded(left + across, bottom + down, right - across, top - down)
    return len("".join(inner.split())) > STAMP_LENGTH


def _bounds_on_page(item: pdfium.PdfObject) -> tuple[float, float, float, float]:
    bounds: tuple[float, float, float, float] = item.get_bounds()
    while item := item.container:
        bounds = item.get_matrix().on_rect(*bounds)
    return bounds


def _area(left: float, bottom: float, right: float, top: float) -> float:
    return (right - left) * (top - bottom)
