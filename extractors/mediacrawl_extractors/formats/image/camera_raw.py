"""What a camera's sensor recorded: its facts, and the preview that the camera made. LibRaw finds that."""

import io
import warnings
from contextlib import suppress

import rawpy
from PIL import Image

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.image import decoder, metadata, pixels
from mediacrawl_extractors.formats.image.previews import attach_preview
from mediacrawl_extractors.model import media
from mediacrawl_extractors.source import Source

# From LibRaw's numbers to EXIF's.
ORIENTATIONS = {1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}
SIDEWAYS = 4
# Olympus and Panasonic put marks of their own where TIFF has its.
TIFF_MARKS = {b"II": b"II*\0", b"MM": b"MM\0*"}


def read(source: Source, draft: Draft) -> None:
    facts = draft.record.image = media.Image()
    preview = None
    try:
        with source.open() as content, rawpy.imread(content) as raw:
            sizes = raw.sizes
            turn = ORIENTATIONS.get(sizes.flip)
            facts.width, facts.height = (sizes.width, sizes.height)[:: -1 if sizes.flip & SIDEWAYS else 1]
            facts.frames, preview = 1, _preview(raw)
    except rawpy.LibRawError:
        draft.missing("corrupt", "it is cut short, damaged, or from a camera that LibRaw does not know")
    if isinstance(preview, Image.Image):
        pixels.present(pixels.as_displayed(preview, pixels.THUMBNAIL_SIDE, turn), facts, draft)
    elif preview and not attach_preview(io.BytesIO(preview), draft, turn):
        draft.missing("corrupt", "its preview is damaged")
    metadata.read_packets(_exif(source, preview), None, facts, draft)


def _preview(raw: rawpy.RawPy) -> bytes | Image.Image:
    """Where the camera has made none, the picture is developed."""
    try:
        found = raw.extract_thumb().data
    except (rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
        found = raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0)
    return found if isinstance(found, bytes) else Image.fromarray(found.squeeze())


def _exif(source: Source, preview: object) -> bytes | None:
    """Most such files are TIFF. The others have their tags in the preview."""
    content = source.read()
    if mark := TIFF_MARKS.get(content[:2]):
        return content if content[2:4] in (b"+\0", b"\0+") else mark + content[4:]
    with suppress(*decoder.DAMAGE, Image.DecompressionBombError), warnings.catch_warnings(action="ignore"):
        content = preview if isinstance(preview, bytes) else b""
        exif: bytes = Image.open(io.BytesIO(content), formats=["JPEG"]).info["exif"]
        return exif
    return None
