"""TeX's font of large brackets and operators, whose glyphs PDFium has no letters for."""

import re
from string import ascii_letters

from mediacrawl_extractors.formats.pdf.backend.characters import OMITTED, Characters, unicode_of
from mediacrawl_extractors.formats.pdf.page.geometry import union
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


def name_tex_signs(characters: Characters, signs: dict[int, dict[int, str]], indexes: list[int]) -> None:
    """Fills in TeX's large signs, given by font and glyph number. They hang below their origin, so it is moved."""
    changes, (xs, ys) = {}, characters.turned_origins(0)
    # The index and the ink of the last sign.
    last, whole = -1, (0.0, 0.0, 0.0, 0.0)
    for index in indexes:
        if (letter := characters.text[index]) not in " \r\n" and (own := signs.get(characters.fonts.font(index))):
            if letter == UNKNOWN and not unicode_of(characters.handle, index):
                changes[index] = own.get(0, letter)
            elif letter > "\uf000" or letter in ascii_letters or characters.guessed([index]):
                changes[index] = own.get(ord(letter), letter)
            ink = characters.ink(index)
            if last >= 0 and abs(xs[index] - xs[last]) < 0.1 and whole[1] - 1 < ink[3] < whole[3]:
                # A tall sign is built of pieces, from the top down.
                changes[index], whole = OMITTED, union([whole, ink])
            else:
                last, whole = index, ink
            # A bracket is left above the baseline, which gives it a run of its own.
            drop = 0 if changes.get(last, characters.text[last]) in "()[]{}" else characters.fonts.style(index).size / 4
            ys[last] = (whole[1] + whole[3]) / 2 - drop
    characters.spell(changes)
