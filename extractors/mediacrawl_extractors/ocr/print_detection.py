"""Tells, without OCR, whether a picture shows print. Every reader that meets scans asks here."""

from functools import reduce
from itertools import product

import numpy as np
from PIL import Image, ImageChops

# Print is judged in tiles, on a copy this many pixels long, where a letter's stroke is thinner than STROKE.
GLANCE_SIZE, TILE, STROKE = 1000, 40, 3
INK_CONTRAST, INK_SHARE = 50, 0.015
PAPER_TONES, PAPER_SHARE = 24, 0.5
TILES_ON_PAPER, TILES_IN_PICTURE = 2, 16
# A stroke that runs through all these offsets is a rule, or the edge of the paper.
RULE_OFFSETS = (5, 10, 15, 20)
# Lines are counted in upright strips of this many pixels, so that columns and a tilt do not run them together.
STRIP = 175
# A row or a column with this share of ink is a rule.
RULED_SHARE = 0.7
# In a strip, a row of print crosses this many strokes, and a line of print is this many rows high.
LEAST_STROKES, LINE_HEIGHTS = 7, range(3, 60)
# Charts and drawings have labels too, but those are a small part of their ink. So many lines need so much of it.
PRINT_SHARES = {3: 0.75, 12: 0.45, 60: 0.3}


def is_mainly_print(glance: Image.Image) -> bool:
    """Whether lines of print, upright or sideways, are most of what a grey picture shows."""
    ink = _ink(glance)
    return any(
        lines >= least and share >= needed
        for lines, share in map(_count_lines, (ink, ink.T))
        for least, needed in PRINT_SHARES.items()
    )


def count_lines(glance: Image.Image) -> int:
    return _count_lines(_ink(glance))[0]


def _ink(glance: Image.Image) -> np.ndarray:
    """1 where there is ink, dark or light. Rules are left out."""
    ground, tones = ground_of(glance), np.asarray(glance)
    is_ink = (tones < max(ground - INK_CONTRAST, 0)) | (tones > min(ground + INK_CONTRAST, 255))
    ink: np.ndarray = is_ink.view(np.uint8)
    rows, columns = ink.sum(axis=1, dtype=np.uint16), ink.sum(axis=0, dtype=np.uint16)
    ink[rows >= RULED_SHARE * glance.width] = 0
    ink[:, columns >= RULED_SHARE * glance.height] = 0
    return ink


def _count_lines(ink: np.ndarray) -> tuple[int, float]:
    """The lines of print in all strips, and their share of the ink."""
    lines = printed = 0
    for strip in np.array_split(ink, max(1, ink.shape[1] // STRIP), axis=1):
        is_printed = (strip[:, 1:] > strip[:, :-1]).view(np.uint8).sum(axis=1, dtype=np.uint8) >= LEAST_STROKES
        edges = np.flatnonzero(np.diff(is_printed, prepend=False, append=False))
        for top, bottom in edges.reshape(-1, 2).tolist():
            if bottom - top in LINE_HEIGHTS:
                lines, printed = lines + 1, printed + int(np.count_nonzero(strip[top:bottom]))
    return lines, printed / max(int(np.count_nonzero(ink)), 1)


def ground_of(picture: Image.Image) -> int:
    """Its median tone."""
    totals = np.cumsum(_histogram(picture))
    return int(totals.searchsorted(totals[-1] / 2))


def _histogram(picture: Image.Image) -> list[int]:
    """A sample of a large picture's pixels tells as much as all of them."""
    if min(picture.size) > TILE * 3:
        picture = picture.resize((picture.width // 3, picture.height // 3), Image.Resampling.NEAREST)
    return picture.histogram()


def shows_print(picture: Image.Image) -> bool:
    """Whether it has thin strokes on an even ground, which blank paper and most photographs lack."""
    glance = picture.convert("L")
    glance.thumbnail((GLANCE_SIZE, GLANCE_SIZE))
    if not is_paper(glance):
        return _has_printed_tiles(glance, TILES_IN_PICTURE)
    # The smaller copy thins the strokes of large letters.
    return _has_printed_tiles(glance, TILES_ON_PAPER) or _has_printed_tiles(glance.reduce(3), TILES_ON_PAPER)


def is_paper(picture: Image.Image) -> bool:
    """Whether much of it has one tone."""
    tones = _histogram(picture)
    return max(sum(tones[start : start + PAPER_TONES]) for start in range(0, 256, 8)) > PAPER_SHARE * sum(tones)


def _has_printed_tiles(glance: Image.Image, needed: int) -> bool:
    strokes = ImageChops.lighter(_dark_strokes(glance), _dark_strokes(ImageChops.invert(glance)))
    rules = reduce(ImageChops.darker, (ImageChops.offset(strokes, 0, offset) for offset in RULE_OFFSETS))
    strokes = ImageChops.subtract(strokes, rules)
    printed = 0
    for left, top in product(range(0, glance.width, TILE), range(0, glance.height, TILE)):
        tile = (left, top, left + TILE, top + TILE)
        if sum(strokes.crop(tile).histogram()[INK_CONTRAST:]) > INK_SHARE * TILE**2:
            printed += is_paper(glance.crop(tile))
            if printed == needed:
                return True
    return False


def _dark_strokes(picture: Image.Image) -> Image.Image:
    """How much darker each pixel is than both its left and its right."""
    sides = ImageChops.darker(ImageChops.offset(picture, STROKE, 0), ImageChops.offset(picture, -STROKE, 0))
    return ImageChops.subtract(sides, picture)
