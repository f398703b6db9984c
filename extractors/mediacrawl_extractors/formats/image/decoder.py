"""Opens and decodes a picture within the pixel limit, and notices damage."""

import io
import os
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import BinaryIO

from PIL import Image, ImageFile

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, TooLarge
from mediacrawl_extractors.io.sizes import MB
from mediacrawl_extractors.source import Source

MEGAPIXEL = 1_000_000
MAX_PIXELS = 250 * MEGAPIXEL
# These decoders hold several copies of the picture.
MAX_PIXELS_BY_FORMAT = {
    "WEBP": 100 * MEGAPIXEL,
    "AVIF": 130 * MEGAPIXEL,
    "HEIF": 210 * MEGAPIXEL,
    "JPEG2000": 100 * MEGAPIXEL,
}
# A JPEG that is not progressive is shrunk as it is decoded.
MAX_BASELINE_JPEG_PIXELS = 2000 * MEGAPIXEL
# Only these are opened. Pillow knows more, and for EPS it would run Ghostscript.
FORMATS = ("JPEG", "PNG", "GIF", "BMP", "ICO", "TIFF", "WEBP", "AVIF")
# Merely opening these may take room for their pixels, so Pillow's own guard stays on.
EAGER_TYPES = ("image/gif", "image/x-icon")
MAX_PADDING, MAX_BOXES = 100 * MB, 64
END_MARKS = {"GIF": b"\0;", "PNG": b"IEND\xaeB`\x82"}
# What Pillow's parsers raise at bad data.
DAMAGE = (
    OSError,
    SyntaxError,
    ValueError,
    TypeError,
    LookupError,
    EOFError,
    RuntimeError,
    ArithmeticError,
    struct.error,
)


@contextmanager
def opened(source: Source, draft: Draft) -> Iterator[ImageFile.ImageFile]:
    """The picture, not yet decoded. Pillow's settings are global, so they are put back afterwards."""
    formats = formats_for(draft.record.mime)
    settings = Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES
    # Pillow refuses at twice its setting.
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2 if draft.record.mime in EAGER_TYPES else None
    # While it opens a picture, this only makes it pass over damaged metadata.
    ImageFile.LOAD_TRUNCATED_IMAGES = draft.record.mime == "image/png"
    try:
        with warnings.catch_warnings(action="ignore"), _padded(source, draft) as stream:
            try:
                picture = Image.open(stream, formats=formats)
            except DAMAGE as error:
                raise Corrupt("the picture is cut short, damaged, or of a variant that cannot be decoded") from error
            ImageFile.LOAD_TRUNCATED_IMAGES = False
            yield picture
    except Image.DecompressionBombError as error:
        raise _too_large(MAX_PIXELS) from error
    finally:
        Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES = settings


def formats_for(mime: str | None) -> tuple[str, ...]:
    if mime == "image/heic":
        import pi_heif  # type: ignore[import-untyped, unused-ignore]

        pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
        return "HEIF", "AVIF"
    return ("JPEG2000",) if mime == "image/jp2" else FORMATS


def fits(picture: Image.Image) -> bool:
    return picture.width * picture.height <= _pixel_limit(picture)


def check_size(picture: Image.Image) -> None:
    if not fits(picture):
        raise _too_large(_pixel_limit(picture))


def load(picture: ImageFile.ImageFile, draft: Draft) -> bool:
    """Decodes the current frame, and says whether it is whole. What was decoded before a fault is kept."""
    draft.allow(picture.width * picture.height / MEGAPIXEL)
    try:
        picture.load()
    except DAMAGE as error:
        draft.missing("corrupt", f"the picture is cut short or damaged ({error})")
        if picture.tile:
            ImageFile.LOAD_TRUNCATED_IMAGES = True
            with suppress(*DAMAGE):
                picture.load()
            ImageFile.LOAD_TRUNCATED_IMAGES = False
        # Without its tiles, Pillow does not try again at each use.
        picture.tile = []
        return False
    return True


def has_pixels(picture: ImageFile.ImageFile) -> bool:
    """After a fault, some decoders leave nothing."""
    try:
        return picture.load() is not None
    except (AssertionError, *DAMAGE):
        return False


def count_frames(picture: ImageFile.ImageFile, source: Source, draft: Draft) -> int | None:
    # The further pictures in a camera's JPEG are previews and depth maps.
    if picture.format == "MPO":
        return 1
    try:
        if picture.format == "TIFF":
            return _count_pages(picture, source, draft)
        frames: int = getattr(picture, "n_frames", 1)
        if frames > 1 and not _ends_with(source, END_MARKS.get(picture.format or "", b"")):
            for index in range(frames):
                draft.allow()
                picture.seek(index)
                picture.load()
    except DAMAGE:
        draft.missing("corrupt", "its later frames are cut short or damaged")
        return None
    return frames


def _padded(source: Source, draft: Draft) -> BinaryIO:
    """WebP, HEIC and AVIF decoders refuse to open a file that is shorter than it says, so zeros fill it up."""
    lacking = _stated_size(source) - source.size
    if not 0 < lacking <= MAX_PADDING:
        return source.open()
    draft.missing("corrupt", "the picture is cut short")
    return io.BytesIO(source.read() + bytes(lacking))


def _stated_size(source: Source) -> int:
    head, end = source.read(8), 0
    if head.startswith(b"RIFF"):
        return len(head) + int.from_bytes(head[4:], "little")
    if head.endswith(b"ftyp"):
        with source.open() as stream:
            for _ in range(MAX_BOXES):
                stream.seek(end)
                box = stream.read(16)
                end += int.from_bytes(box[8:] if box.startswith(b"\0\0\0\1") else box[:4])
                if box[4:8] == b"mdat" or end >= source.size:
                    break
    return end


def _count_pages(picture: ImageFile.ImageFile, source: Source, draft: Draft) -> int:
    for pages in count(1):
        try:
            picture.seek(pages)
        except EOFError:
            break
        except DAMAGE:
            draft.missing("corrupt", f"it is cut short or damaged after page {pages}")
            break
        if any(tile.offset >= source.size for tile in picture.tile[-1:]):
            draft.missing("corrupt", "its later pages are cut short")
    return pages


def _ends_with(source: Source, mark: bytes) -> bool:
    with source.open() as stream:
        stream.seek(-len(mark), os.SEEK_END)
        return stream.read() == mark


def _pixel_limit(picture: Image.Image) -> int:
    if picture.format in ("JPEG", "MPO") and not picture.info.get("progressive"):
        return MAX_BASELINE_JPEG_PIXELS
    return MAX_PIXELS_BY_FORMAT.get(picture.format or "", MAX_PIXELS)


def _too_large(limit: int) -> TooLarge:
    return TooLarge(f"it is over the limit of {limit // MEGAPIXEL} megapixels for a picture of its kind")
