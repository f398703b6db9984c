"""TeX's font of large brackets and operators, whose glyphs PDFium has no letters for."""

import re

from mediacrawl_extractors.formats.pdf.page.runs import UNKNOWN

# By their numbers in the font, which hold unless the file gives it an encoding of its own.
# A tall sign is built of pieces, of which one is kept. The others are "?" here.
BY_NUMBER = (
    "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\ )[]⌊⌋⌈⌉{}⟨⟩/\\/\\()[]????{}??????????⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂"
    "∑∏∫⋃⋂⊎⋀⋁∑∏∫⋃⋂⊎⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√√???↑↓????⇑⇓"
)
NUMBERED = dict(enumerate(BY_NUMBER.replace("?", UNKNOWN)))
# Adobe's private characters for those pieces.
PIECES = dict(enumerate("(??[??{????)??]??}??".replace("?", UNKNOWN), 0xF8EB))
NAMED = {
    "parenleft": "(", "parenright": ")", "bracketleft": "[", "bracketright": "]", "braceleft": "{", "braceright": "}",
    "floorleft": "⌊", "floorright": "⌋", "ceilingleft": "⌈", "ceilingright": "⌉", "angbracketleft": "⟨",
    "angbracketright": "⟩", "vextendsingle": "|", "vextenddouble": "‖", "slash": "/", "backslash": "\\",
    "summation": "∑", "product": "∏", "integral": "∫", "contintegral": "∮", "union": "⋃", "intersection": "⋂",
    "logicaland": "⋀", "logicalor": "⋁", "radical": "√", "hat": "ˆ", "tilde": "˜", "coproduct": "∐",
    "circleplus": "⨁", "circlemultiply": "⨂", "circledot": "⨀", "unionsq": "⨆", "unionmulti": "⊎",
}  # fmt: skip
# A name ends in the glyph's size. Of a tall sign, the top piece is kept.
SIZE = re.compile(r"(?:[Bb]igg?|text|display|tp|wide(?:r|st)?)$")


def signs_of(glyph_names: dict[int, str]) -> dict[int, str]:
    """The character for each glyph number. Other glyphs map to UNKNOWN, which is dropped later."""
    if not glyph_names:
        return PIECES | NUMBERED
    return PIECES | {number: NAMED.get(SIZE.sub("", name), UNKNOWN) for number, name in glyph_names.items()}
