"""The addresses of IIIF's Image API, which gives any part of a picture at any size."""

import re

INFO = "/info.json"
ENDINGS = tuple(f"/{quality}.{ending}" for quality in ("default", "color", "gray") for ending in ("jpg", "png", "webp"))
# The region, the size and the rotation.
REQUEST = re.compile(
    r"(.+)/(full|square|(?:pct:)?[\d.]+(?:,[\d.]+){3})/(?:\^|%5E)?(?:full|max|pct:[\d.]+|!?\d*,\d*)/!?[\d.]+/[^/]+"
)


def service_of(url: str) -> str | None:
    """For a size or a tile of a picture: the address of that picture's info.json."""
    found = REQUEST.fullmatch(url) if url.endswith(ENDINGS) else None
    return found[1] + INFO if found else None


def shows_whole_picture(url: str) -> bool:
    found = REQUEST.fullmatch(url)
    return found is not None and found[2] == "full"
