"""A page's hidden style, after Urvoy, Lavergne and Filoche: what is left of its markup without the words."""

import string
from zlib import crc32

STYLE_BINS, LEAST_PIECES = 48, 4
# With the words goes what prose and addresses put between them. Indentation by tabs and line ends stay.
WORDS = (string.ascii_letters + string.digits + " .,'!?-_%&;()").encode() + bytes(range(128, 256))
MOST_BYTES = 400_000


def style_of(markup: bytes) -> str | None:
    """A MinHash of the stretches between end tags, with a byte for each bin. 0 means that a bin is empty."""
    pieces = set(markup[:MOST_BYTES].translate(None, WORDS).split(b"</>"))
    if len(pieces) < LEAST_PIECES:
        return None
    bins = bytearray(STYLE_BINS)
    # CRCs of similar pieces are similar, until they are mixed.
    for mixed in sorted((crc32(piece) * 0x9E3779B97F4A7C15 >> 24) & 0xFFFFFFFFFF for piece in pieces):
        bins[(mixed >> 8) % STYLE_BINS] = mixed % 255 + 1
    return bins.hex()
