"""Tells a scanned page from a photograph or a drawing, and reads it."""

import io
import math
import warnings
from contextlib import suppress
from typing import IO

import numpy as np
from PIL import Image, ImageFile, ImageOps

from mediacrawl_extractors.blocks import Element, Part
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.image import decoder, pixels
from mediacrawl_extractors.ocr import print_detection, recognition

# In pixels: an A4 page at 600 dots an inch fits, and print on a shorter side could not be read.
OCR_AREA, SHORTEST_SIDE = 40_000_000, 500
# For the top 4% and the top 25% of a page: the least share that must be blank paper.
TOP_PAPER_SHARES = {0.04: 0.3, 0.25: 0.5}
# A4 and US Letter, which no camera's picture has. A letterhead may cover the top of such a page.
EXACT_PAGE_SHAPES, SHAPE_TOLERANCE = (297 / 210, 11 / 8.5), 0.015
# Paper is light and has little colour.
PAPER_TONE, PAPER_TINT = 140, 50
PAPER_SHARE = 0.55
GLANCE = 1400
# From US Letter to Legal, with A4 between them.
PAGE_SHAPES, PAGE_HEIGHT, LINES_ON_A_PAGE = (1.25, 1.7), 1000, 8


def read_if_scan(content: IO[bytes], draft: Draft) -> list[Part]:
    """For a picture inside a document. One that cannot be decoded gives nothing."""
    parts: list[Part] = []
    with suppress(*decoder.DAMAGE, Image.DecompressionBombError), warnings.catch_warnings(action="ignore"):
        if not _may_be_page(content):
            return []
        content.seek(0)
        data = content.read()
        # A JPEG is decoded far quicker at a smaller size.
        for area, test in ((1, is_paper), (GLANCE**2 // 2, is_print)):
            picture = Image.open(io.BytesIO(data), formats=decoder.FORMATS)
            draft.allow(picture.width * picture.height / decoder.MEGAPIXEL)
            picture.draft(None, ocr_size(picture, area))
            if not test(picture):
                return []
        picture = Image.open(io.BytesIO(data), formats=decoder.FORMATS)
        for index in range(getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1):
            picture.seek(index)
            parts += read_page(ImageOps.exif_transpose(picture) if picture.format == "JPEG" else picture, None, draft)
    return parts


def read_page(picture: Image.Image, orientation: object, draft: Draft) -> list[Part]:
    if draft.options.ocr == "never":
        draft.missing("needs_ocr", "it holds a picture of text, which --ocr auto would read")
        return []
    page = pixels.as_displayed(picture, max(ocr_size(picture)), orientation)
    reading = recognition.recognize(_with_square_dots(page, picture), draft.options.ocr_languages, draft.allow)
    if reading.problem:
        draft.missing(reading.problem.code, reading.problem.message)
    return [Element("paragraph", text) for text in reading.text.split("\n\n")]


def ocr_size(picture: Image.Image, area: int = OCR_AREA) -> tuple[int, int]:
    scale = min(1, (area / picture.width / picture.height) ** 0.5)
    return max(1, round(picture.width * scale)), max(1, round(picture.height * scale))


def is_page_shaped(width: int, height: int) -> bool:
    return height >= PAGE_HEIGHT and PAGE_SHAPES[0] <= height / width <= PAGE_SHAPES[1]


def is_paper(picture: Image.Image) -> bool:
    return picture.mode == "1" or _paper_share(picture) >= PAPER_SHARE


def is_print(picture: Image.Image) -> bool:
    """Whether a picture of paper shows lines of print. A whole page needs less of them than a cutting does."""
    glance = pixels.as_displayed(picture, GLANCE).convert("L")
    if print_detection.is_mainly_print(glance):
        return True
    if picture.mode == "1":
        return print_detection.shows_print(glance)
    return is_page_shaped(*picture.size) and print_detection.count_lines(glance) >= LINES_ON_A_PAGE


def _paper_share(picture: Image.Image) -> float:
    small = picture.resize((48, 48), Image.Resampling.NEAREST)
    # A colour profile would change little, and takes long to apply.
    small.info.pop("icc_profile", None)
    sample = np.asarray(pixels.as_displayed(small, 48))
    darkest = sample.min(axis=2)
    return float(((darkest >= PAPER_TONE) & (sample.max(axis=2) - darkest <= PAPER_TINT)).mean())


def _may_be_page(content: IO[bytes]) -> bool:
    """Spares a photograph the reading and decoding of all but its first rows."""
    picture = Image.open(content, formats=decoder.FORMATS)
    if max(picture.size) < SHORTEST_SIDE or not decoder.fits(picture):
        return False
    if picture.format not in ("JPEG", "MPO", "PNG") or picture.mode == "1" or picture.info.get("interlace"):
        return True
    if any(abs(max(picture.size) / min(picture.size) - shape) < SHAPE_TOLERANCE for shape in EXACT_PAGE_SHAPES):
        return True
    return all(_paper_share(_top(content, share)) >= least for share, least in TOP_PAPER_SHARES.items())


def _top(content: IO[bytes], share: float) -> Image.Image:
    picture = Image.open(content, formats=decoder.FORMATS)
    picture.draft(None, (1, 1))
    top = (0, 0, picture.width, math.ceil(picture.height * share))
    picture.tile = [tile._replace(extents=top) for tile in picture.tile]
    # The decoders take the early end for damage, and PNG's would read on to the end of the file.
    picture.load_end = lambda: None  # type: ignore[method-assign]
    setting, ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES, True
    try:
        return picture.crop(top)
    finally:
        ImageFile.LOAD_TRUNCATED_IMAGES = setting


def _with_square_dots(page: Image.Image, original: Image.Image) -> Image.Image:
    """A fax has twice as many dots across as down."""
    across, down = map(float, original.info.get("dpi") or original.info.get("resolution") or (1, 1))
    is_squat = down > 0 and 1.5 < across / down < 3
    return page.resize((page.width, round(page.height * across / down))) if is_squat else page
