"""What a cell's number format and font make of its value."""

import re
from collections.abc import Sequence

from mediacrawl_extractors.blocks import Inline, plain
from mediacrawl_extractors.blocks.cells import with_numbers_parted
from mediacrawl_extractors.formats.office.excel.number_formats import Hidden, formatter, general, text_section
from mediacrawl_extractors.formats.office.inline import EMPHASIS, PLAIN, STRONG, WHITE, Font, in_fonts

# These would pass for the end of a cell or a row.
SEPARATORS = re.compile("[\t\n\r\x0b\x0c\x85]+")
# A style that more cells have marks nothing out, and each mark takes far longer than its cell.
MOST_EMPHASIZED = 1000
# The runs of a cell's text. One without a font has that of its cell.
Stretches = Sequence[tuple[str, Font | None]]


class Rich(str):
    """The text of a cell that is more than plain words. Most cells are not, and stay small as a `str`."""

    content: Inline
    stretches: Stretches
    # The value behind it, where a conditional format may test that.
    number: float


class CellStyle:
    def __init__(self, code: str = "", font: Font = PLAIN, from_1904: bool = False) -> None:
        self.has_format = bool(code)
        code = one_line(code or "General")
        self._font, self._show, self._around = font, formatter(code, from_1904), text_section(code)
        self.is_plain, self._uses = font == PLAIN and self._around == ["", ""], 0

    def number(self, value: float) -> str:
        try:
            text = self._show(value)
        except (ValueError, ArithmeticError):
            text = general(value)
        return text if self._font == PLAIN or isinstance(text, Hidden) else rich([(text, None)], self._next_font())

    def text(self, text: str) -> str:
        if self.is_plain or not text or isinstance(text, Hidden):
            return text
        if self._around == [""]:
            return Hidden(text)
        first, *rest = self._around
        stretches: list[tuple[str, Font | None]] = [(first, None)]
        for literal in rest:
            stretches += *(text.stretches if isinstance(text, Rich) else [(text, None)]), (literal, None)
        return rich(stretches, self._next_font())

    def _next_font(self) -> Font:
        self._uses += 1
        if self._uses > MOST_EMPHASIZED:
            self._font = self._font.switched(STRONG | EMPHASIS, False)
            self.is_plain = self._font == PLAIN and self._around == ["", ""]
        return self._font


def cell_font(font: Font) -> Font:
    """Sheets are often typed in a fixed width, and hold no code. A white cell is whole by itself, and stays."""
    return Font(font.shift, False, font.symbols, font.styles % WHITE)


def rich(stretches: Stretches, font: Font = PLAIN) -> str:
    text = with_content(in_fonts((words, own or font) for words, own in stretches))
    text.stretches = stretches
    return text


def with_content(content: Inline) -> Rich:
    text = Rich(one_line(plain(content)))
    text.content = content
    return text


def with_number(text: str, number: float) -> str:
    kept = text if isinstance(text, Rich | Hidden) else with_content(text)
    kept.number = number
    return kept


def one_line(text: str) -> str:
    return text if text.isprintable() else SEPARATORS.sub(" ", with_numbers_parted(text))
