"""Raster pictures, read with Pillow."""

import math

from PIL import ExifTags, ImageFile

from mediacrawl_extractors import ocr
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.image import decoder, metadata, pixels
from mediacrawl_extractors.model.media import Image
from mediacrawl_extractors.source import Source

# In pixels: an A4 page at 600 dots an inch fits.
OCR_AREA = 40_000_000
SIDEWAYS = (5, 6, 7, 8)


def read(source: Source, draft: Draft) -> None:
    with decoder.opened(source, draft) as picture:
        facts = draft.record.image = Image()
        # A PNG's metadata may follow its pixels.
        if picture.format == "PNG" and decoder.fits(picture):
            decoder.load(picture, draft)
        is_whole = draft.record.status == "ok"
        metadata.read(picture, facts, draft)
        orientation = _orientation(picture)
        facts.width, facts.height = picture.size[::-1] if orientation in SIDEWAYS else picture.size
        decoder.check_size(picture)
        wants_text = draft.options.ocr == "always"
        picture.draft(None, _ocr_size(picture) if wants_text else (pixels.THUMBNAIL_SIDE, pixels.THUMBNAIL_SIDE))
        is_whole = decoder.load(picture, draft) and is_whole
        if decoder.has_pixels(picture):
            small = pixels.as_displayed(picture, pixels.THUMBNAIL_SIDE, orientation)
            pixels.present(small, facts, draft, is_whole)
            if wants_text:
                _write_page(picture, orientation, draft, 1 if picture.format == "TIFF" else None)
        if is_whole:
            facts.frames = decoder.count_frames(picture, source, draft)
        if wants_text and picture.format == "TIFF":
            _write_later_pages(picture, facts.frames or 1, draft)


def _orientation(picture: ImageFile.ImageFile) -> object:
    """The turn that is still to be made. The decoders of TIFF and HEIF make their own."""
    if picture.format in ("TIFF", "HEIF"):
        return None
    try:
        return metadata.exif_of(picture).get(ExifTags.Base.Orientation)
    except decoder.DAMAGE:
        return None


def _ocr_size(picture: ImageFile.ImageFile) -> tuple[int, int]:
    scale = min(1, math.sqrt(OCR_AREA / picture.width / picture.height))
    return max(1, round(picture.width * scale)), max(1, round(picture.height * scale))


def _write_later_pages(picture: ImageFile.ImageFile, pages: int, draft: Draft) -> None:
    for index in range(1, pages):
        picture.seek(index)
        if not decoder.fits(picture):
            draft.missing("too_large", f"page {index + 1} is over the pixel limit")
        elif decoder.load(picture, draft):
            _write_page(picture, None, draft, index + 1)


def _write_page(picture: ImageFile.ImageFile, orientation: object, draft: Draft, number: int | None) -> None:
    page = pixels.as_displayed(picture, max(_ocr_size(picture)), orientation)
    text, problem = ocr.recognize(page, draft.options.ocr_languages, draft.allow)
    draft.write(text, "page" if number else None, number=number)
    if problem:
        draft.missing(problem.code, problem.message)
