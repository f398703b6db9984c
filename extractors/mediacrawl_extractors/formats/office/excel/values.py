"""Turns the values that the two binary formats store into what the person sees."""

import re
import struct
from collections.abc import Iterable
from itertools import pairwise

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office.excel.layout import one_line
from mediacrawl_extractors.formats.office.excel.number_formats import BUILT_IN, Formatter, formatter, general
from mediacrawl_extractors.formats.office.inline import LOWERED, RAISED, shifted_text

STATES = {1: "hidden", 2: "veryHidden"}
ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 43: "#GETTING_DATA"}
DOUBLE, HALVES, RUN = struct.Struct("<d"), struct.Struct("<ii"), struct.Struct("<HH")
# What follows the target in a compiled formula: perhaps a label, which is a string or a cell, and then the call.
HYPERLINK_REST = re.compile(
    rb"(?:\x19\x40..)*(?:\x17.*[^\x08]|[\x24\x44].{4,6})?[\x22\x42\x62][\x01\x02]\x67\x01", re.DOTALL
)
STRING_TOKEN = b"\x17"


class Values:
    """A workbook's shared strings and number formats."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self.from_1904 = False
        self.strings: list[str] = []
        self.codes = dict(BUILT_IN)
        # The number of each cell style's format.
        self.styles: list[int] = []
        # The fonts that are raised or lowered, by number.
        self.shifts: dict[int, int] = {}
        self._fonts = 0
        self._formatters: dict[int, Formatter] = {}

    def add_strings(self, texts: Iterable[str]) -> None:
        self.strings.extend(map(one_line, texts))

    def add_font(self, script: int, skips_fifth: bool = False) -> None:
        """In .xls, no font has the number 4."""
        self._fonts += skips_fifth and self._fonts == 4
        if script in (1, 2):
            self.shifts[self._fonts] = RAISED if script == 1 else LOWERED
        self._fonts += 1

    def rich(self, text: str, runs: bytes) -> str:
        """`runs` has the start and the font of each stretch of the text, counted in UTF-16."""
        if not runs or not self.shifts:
            return text
        starts, fonts = zip((0, -1), *RUN.iter_unpack(runs[: len(runs) // RUN.size * RUN.size]), strict=True)
        units = text.encode("utf-16-le")
        if list(starts) != sorted(starts):
            return text
        stretches = (units[2 * start : 2 * end] for start, end in pairwise([*starts, len(units)]))
        texts = (stretch.decode("utf-16-le", "replace") for stretch in stretches)
        return shifted_text(zip(texts, (self.shifts.get(font, 0) for font in fonts), strict=True))

    def string(self, index: int) -> str:
        if index < len(self.strings):
            return self.strings[index]
        self._draft.missing("corrupt", "some cells refer to text that the workbook lacks")
        return ""

    def number(self, value: float, style: int) -> str:
        if style not in self._formatters:
            code = self.codes.get(self.styles[style]) if style < len(self.styles) else None
            self._formatters[style] = formatter(one_line(code or "General"), self.from_1904)
        return shown(value, self._formatters[style])


def shown(value: float, show: Formatter) -> str:
    try:
        return show(value)
    except (ValueError, ArithmeticError):
        return general(value)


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
