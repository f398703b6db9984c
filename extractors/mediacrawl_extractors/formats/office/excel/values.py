"""Turns the values that the two binary formats store into what the person sees."""

import re
import struct
from functools import cache
from itertools import pairwise

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office.excel.number_formats import BUILT_IN
from mediacrawl_extractors.formats.office.excel.styles import CellStyle, cell_font, one_line, rich, with_number
from mediacrawl_extractors.formats.office.inline import (
    EMPHASIS,
    LOWERED,
    PLAIN,
    RAISED,
    STRONG,
    STRUCK,
    Font,
)

STATES = {1: "hidden", 2: "veryHidden"}
ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 43: "#GETTING_DATA"}
DOUBLE, HALVES, RUN = struct.Struct("<d"), struct.Struct("<ii"), struct.Struct("<HH")
# What follows the target in a compiled formula: perhaps a label, which is a string or a cell, and then the call.
HYPERLINK_REST = re.compile(
    rb"(?:\x19\x40..)*(?:\x17.*[^\x08]|[\x24\x44].{4,6})?[\x22\x42\x62][\x01\x02]\x67\x01", re.DOTALL
)
BOLD, ITALIC, STRUCK_OUT = 600, 2, 8
STRING_TOKEN = b"\x17"


class Values:
    """A workbook's shared strings, number formats and fonts."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self.from_1904 = False
        # Whether conditional formats may test its numbers.
        self.keeps_numbers = False
        self.strings: list[str] = []
        self.codes = dict(BUILT_IN)
        # The numbers of each cell style's format and font.
        self.styles: list[tuple[int, int]] = []
        self._fonts: list[Font] = []
        self._styles: dict[int, CellStyle] = {}
        self._alike = cache(CellStyle)

    def add_font(self, family: str, flags: int, weight: int, script: int, skips_fifth: bool = False) -> None:
        """In .xls, no font has the number 4."""
        font = PLAIN.named(family).shifted({1: RAISED, 2: LOWERED}.get(script, 0)).switched(STRONG, weight >= BOLD)
        font = cell_font(font.switched(EMPHASIS, flags & ITALIC).switched(STRUCK, flags & STRUCK_OUT))
        self._fonts += [font] * (2 if skips_fifth and len(self._fonts) == 4 else 1)

    def rich(self, text: str, runs: bytes) -> str:
        """`runs` has the start and the font of each stretch of the text, counted in UTF-16."""
        if not runs:
            return one_line(text)
        starts, fonts = zip((0, -1), *RUN.iter_unpack(runs[: len(runs) // RUN.size * RUN.size]), strict=True)
        units = text.encode("utf-16-le")
        if list(starts) != sorted(starts):
            return one_line(text)
        stretches = (units[2 * start : 2 * end] for start, end in pairwise([*starts, len(units)]))
        texts = (stretch.decode("utf-16-le", "replace") for stretch in stretches)
        return rich(list(zip(texts, map(self._font, fonts), strict=True)))

    def string(self, index: int, style: int) -> str:
        if index < len(self.strings):
            return self.style(style).text(self.strings[index])
        self._draft.missing("corrupt", "some cells refer to text that the workbook lacks")
        return ""

    def number(self, value: float, style: int) -> str:
        text = self.style(style).number(value)
        return with_number(text, value) if self.keeps_numbers else text

    def style(self, index: int) -> CellStyle:
        if index not in self._styles:
            code, font = self.styles[index] if index < len(self.styles) else (0, -1)
            self._styles[index] = self._alike(self.codes.get(code, ""), self._font(font) or PLAIN, self.from_1904)
        return self._styles[index]

    def _font(self, index: int) -> Font | None:
        return self._fonts[index] if 0 <= index < len(self._fonts) else None


def packed_number(bits: int) -> float:
    """Unpacks an RK number: a 30-bit integer or the top of a double, either of which may count hundredths."""
    value: float = bits >> 2 if bits & 2 else DOUBLE.unpack(HALVES.pack(0, bits & ~3))[0]
    return value / 100 if bits & 1 else value


def truth(value: int) -> str:
    return "TRUE" if value else "FALSE"


def error_name(code: int) -> str:
    return ERRORS.get(code, "#N/A")


def links_to_literal(tokens: bytes, string_end: int) -> bool:
    """Whether a compiled formula is a HYPERLINK whose whole target is the string that it starts with."""
    return tokens.startswith(STRING_TOKEN) and HYPERLINK_REST.fullmatch(tokens, string_end) is not None
