"""Glyphs that their font does not name, but that their shape gives away."""

import re

from mediacrawl_extractors.formats.pdf.backend.characters import Characters

UNNAMED = re.compile("[\x01-\x08\x0e-\x19]")
# How many times wider than high a dash is, and the box that PDFium gives a glyph without ink.
DASH, BLANK = 5, 20
# How far above the baseline a dash lies, in the size of the type.
DASH_RISES = (0.12, 0.36)
# What TeX's bitmap fonts, which have no names, draw in these places if the glyph lies high up.
TEX_QUOTES = {"\x10": "“", "\x11": "”", "\\": "“"}
TEX_ACCENTS = dict(zip("\x12\x13\x14\x15\x16\x17\x7f", "`´ˇ˘¯˚¨", strict=True))
IN_BITMAP_FONT = re.compile("[\x01-\x08\x0e-\x19{|\\\\\x7f\x88]")


def name_by_shape(characters: Characters, has_bitmap_font: bool) -> None:
    """Names the spaces, dashes and quotation marks that their font does not. Lost, they would fuse words."""
    suspects = (IN_BITMAP_FONT if has_bitmap_font else UNNAMED).finditer(characters.text)
    shapes = {found.start(): _shape(characters, found.start()) for found in suspects}
    # A font that has the opening quotation mark there has the closing one in place of the straight one.
    if fonts := {characters.fonts.font(at) for at, shape in shapes.items() if shape and characters.text[at] == "\\"}:
        shapes |= {
            it.start(): "”" for it in re.finditer('"', characters.text) if characters.fonts.font(it.start()) in fonts
        }
    characters.spell({index: shape for index, shape in shapes.items() if shape})


def _shape(characters: Characters, index: int) -> str | None:
    left, bottom, right, top = characters.ink(index)
    letter, style = characters.text[index], characters.fonts.style(index)
    rise, flatness = (bottom - characters.origin(index)[1]) / style.size, (right - left) / (top - bottom or 1e-6)
    if letter > " " and style.font:
        return None
    if letter in "\x10\x19" and not style.font and abs(rise) < 0.05 and flatness < 0.8:
        return "ß" if top - bottom > style.size * 0.6 else "ı"
    if letter == "\x88":
        return "•" if 0.8 < flatness < 1.25 else None
    if flatness > BLANK and abs(rise) < 0.01:
        return " " if characters.fonts.is_in_file(index) else None
    if flatness > DASH and DASH_RISES[0] < rise < DASH_RISES[1]:
        return "—" if letter == "|" else "–"
    return (TEX_QUOTES if style.font else TEX_QUOTES | TEX_ACCENTS).get(letter) if rise > DASH_RISES[1] else None
