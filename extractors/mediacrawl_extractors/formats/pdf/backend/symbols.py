"""Fonts that draw signs in the places of letters: "ü" in Wingdings is a tick, and "m" in Symbol is μ."""

import re

import numpy as np

from mediacrawl_extractors.formats.pdf.backend.characters import Characters
from mediacrawl_extractors.formats.pdf.backend.text_objects import TextObjects
from mediacrawl_extractors.text.symbol_fonts import as_shown, symbol_font

# What a font's name has beside its family.
FAMILY = re.compile(r"^[A-Z]{6}\+|(?:,|-(?!\d)).*")
ANY_SIGN = re.compile("[!-\xff\uf020-\uf0ff]")
# PDFium knows Symbol's other signs.
SYMBOL_SIGN = re.compile("[a-zA-Z\uf020-\uf0ff]")
# LibreOffice prints this font in place of both Symbol and Wingdings, under the codes that they have.
STAND_IN = "OpenSymbol"
STAND_IN_SIGNS = {"wingdings": re.compile("[\uf0a7\uf0a8\uf0d8\uf0fb-\uf0fe]"), "symbol": re.compile("[a-zA-Z\uf0b7]")}
# In points: how far beyond its ink a glyph's origin may be.
REACH = 30


def name_symbols(characters: Characters, objects: TextObjects) -> set[int]:
    """Gives the signs their characters, and returns their indexes."""
    tables = {font: own for font, name in objects.font_names.items() if (own := _tables(FAMILY.sub("", name)))}
    if not tables:
        return set()
    boxes, signs = objects.boxes[np.isin(objects.fonts, list(tables))], {}
    for index in characters.near(boxes, REACH):
        for family, pattern in tables.get(characters.fonts.font(index), {}).items():
            if pattern.match(letter := characters.text[index]):
                signs[index] = as_shown(letter, family)
    characters.spell(signs)
    return set(signs)


def _tables(name: str) -> dict[str, re.Pattern[str]]:
    """The symbol fonts that a font may be, each with the characters that are to be looked up there."""
    if family := symbol_font(name):
        return {family: SYMBOL_SIGN if family == "symbol" else ANY_SIGN}
    return STAND_IN_SIGNS if name == STAND_IN else {}
