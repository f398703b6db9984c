"""Raster pictures, read with Pillow."""

from PIL import ExifTags, ImageFile

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.image import decoder, metadata, pixels, scans
from mediacrawl_extractors.model.media import Image
from mediacrawl_extractors.source import Source

SIDEWAYS = (5, 6, 7, 8)


def read(source: Source, draft: Draft) -> None:
    with decoder.opened(source, draft) as picture:
        facts = draft.record.image = Image()
        # A PNG's metadata may follow its pixels.
        if picture.format == "PNG" and decoder.fits(picture):
            decoder.load(picture, draft)
        is_whole = draft.record.status == "ok"
        metadata.read(picture, facts, draft)
        orientation = orientation_of(picture)
        facts.width, facts.height = picture.size[::-1] if orientation in SIDEWAYS else picture.size
        decoder.check_size(picture)
        is_forced = draft.options.ocr == "always"
        picture.draft(None, scans.ocr_size(picture) if is_forced else (pixels.THUMBNAIL_SIDE, pixels.THUMBNAIL_SIDE))
        is_whole = decoder.load(picture, draft) and is_whole
        may_be_scan = False
        if decoder.has_pixels(picture):
            small = pixels.as_displayed(picture, pixels.THUMBNAIL_SIDE, orientation)
            pixels.present(small, facts, draft, is_whole)
            if picture.format in ("TIFF", "JPEG2000"):
                may_be_scan = is_forced or picture.mode == "1" or scans.is_paper(small)
            elif is_forced:
                draft.add(*scans.read_page(picture, orientation, draft))
            elif is_whole and scans.is_page_shaped(facts.width, facts.height) and scans.is_paper(small):
                with source.open() as content:
                    draft.add(*scans.read_if_scan(content, draft))
            if may_be_scan:
                _write_page(picture, draft, 1)
        if is_whole:
            facts.frames = decoder.count_frames(picture, source, draft)
        # A scan may have a coloured cover, so each page of a TIFF is judged by itself.
        if may_be_scan or picture.format == "TIFF":
            _write_later_pages(picture, facts.frames or 1, draft)


def orientation_of(picture: ImageFile.ImageFile) -> object:
    """The turn that is still to be made. The decoders of TIFF and HEIF make their own."""
    if picture.format in ("TIFF", "HEIF"):
        return None
    try:
        return metadata.exif_of(picture).get(ExifTags.Base.Orientation)
    except decoder.DAMAGE:
        return None


def _write_later_pages(picture: ImageFile.ImageFile, pages: int, draft: Draft) -> None:
    for index in range(1, pages):
        picture.seek(index)
        if not decoder.fits(picture):
            draft.missing("too_large", f"page {index + 1} is over the pixel limit")
        elif decoder.load(picture, draft):
            _write_page(picture, draft, index + 1)


def _write_page(picture: ImageFile.ImageFile, draft: Draft, number: int) -> None:
    # Without OCR, one page of print is enough to make the record partial.
    if draft.record.error and draft.record.error.code == "needs_ocr":
        return
    if draft.options.ocr == "always" or (scans.is_paper(picture) and scans.is_print(picture)):
        with draft.segment("page", number=number):
            draft.add(*scans.read_page(picture, None, draft))
