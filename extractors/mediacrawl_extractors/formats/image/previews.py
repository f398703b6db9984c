"""The picture that a file carries of itself."""

import warnings
from contextlib import suppress
from typing import IO

from PIL import Image

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.image import decoder, pixels
from mediacrawl_extractors.model import media


def attach_preview(content: IO[bytes], draft: Draft, orientation: object = None, format: str = "JPEG") -> bool:
    """Makes it the thumbnail, and gives a picture's record its hash. Returns False if it cannot be decoded."""
    with suppress(*decoder.DAMAGE, Image.DecompressionBombError), warnings.catch_warnings(action="ignore"):
        picture = Image.open(content, formats=(format, "PNG"))
        picture.draft(None, (pixels.THUMBNAIL_SIDE, pixels.THUMBNAIL_SIDE))
        small = pixels.as_displayed(picture, pixels.THUMBNAIL_SIDE, orientation)
        pixels.present(small, draft.record.image or media.Image(), draft)
        return True
    return False
