"""Glyphs that their font does not name, but that their shape gives away."""

import re

from mediacrawl_extractors.formats.pdf.backend.characters import (
    Characters,
)

UNNAMED = re.compile("[\x01-\x08\x0e-\x19]")
# How many times wider than high a dash is, and the box that PDFium gives a glyph without ink.
DASH, BLANK = 5, 20
# How far above the baseline a dash lies, in the size of the type.
DASH_RISES = (0.12, 0.36)
TEX_QUOTES = {"\x10": "“", "\x11": "”"}


def name_by_shape(characters: Characters) -> None:
    """Names the spaces, dashes and quotation marks that their font does not. Lost, they would fuse words."""
    shapes = {found.start(): _shape(characters, found.start()) for found in UNNAMED.finditer(characters.text)}
    characters.spell({index: shape for index, shape in shapes.items() if shape})


def _shape(characters: Characters, index: int) -> str | None:
    left, bottom, right, top = characters.ink(index)
    rise, flatness = (
        (bottom - characters.origin(index)[1]) / characters.fonts.style(index).size,
        (right - left) / (top - bottom or 1e-6),
    )
    if flatness > BLANK and abs(rise) < 0.01:
        return " " if characters.fonts.is_in_file(index) else None
    if flatness > DASH and DASH_RISES[0] < rise < DASH_RISES[1]:
        return "–"
    return TEX_QUOTES.get(characters.text[index]) if rise > DASH_RISES[1] else None
