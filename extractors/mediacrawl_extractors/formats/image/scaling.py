"""Writes a picture anew, as a viewer shows it."""

from pathlib import Path

from PIL import Image

from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.image import decoder, orientation_of
from mediacrawl_extractors.formats.image.pixels import as_displayed

JPEG_QUALITY = 95


def save_scaled(original: Path, mime: str | None, target: Path, longest_side: int | None) -> tuple[int, int]:
    """Returns its size. The target's ending chooses the format. Of several frames or pages, it has the first."""
    try:
        with Image.open(original, formats=decoder.formats_for(mime)) as picture:
            side, orientation = longest_side or max(picture.size), orientation_of(picture)
            picture.draft(None, (2 * side, 2 * side))
            scaled = as_displayed(picture, side, orientation)
    except (*decoder.DAMAGE, Image.DecompressionBombError) as error:
        raise Corrupt("it cannot be decoded") from error
    scaled.info.clear()
    scaled.save(target, quality=JPEG_QUALITY)
    return scaled.size
