"""PDFium's characters, gathered into runs.

A call into PDFium costs more than anything done with its answer, so ordinary lines are measured by the word.
"""

import ctypes
import math
import re
import struct
from collections.abc import Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.runs import (
    LINE_END_HYPHEN,
    UNKNOWN,
    WIDE_GAP,
    Box,
    Run,
    overlaps,
    quarter_turns,
    upright,
)
from mediacrawl_extractors.formats.pdf.scripts import IDEOGRAPH, RIGHT_TO_LEFT, right_to_left_runs
from mediacrawl_extractors.formats.pdf.unchecked import unchecked

LINE = re.compile("[^\\s\0](?:[^\r\n\ufffe]*[^\\s\0])?")
# An unnamed glyph whose number happens to be that of a line break or a tab.
STRAY_BREAK = re.compile("[\r\n\t](?<!\r\n)(?!(?<=\r)\n)")
# Word maps each glyph of an equation to its mathematical letter twice over.
DOUBLED_SYMBOL = re.compile("(\ud835.)\\1")
# Stands in for a character that is left out, so that the others keep their indexes.
OMITTED = "\0"
# The width of a narrow letter, in line heights. Words that start further apart may have a wide gap between them.
NARROW_LETTER = 0.4
# A line at more of an angle than this, such as a watermark, is kept whole.
SLANT = 0.1

# Where a stretch of a line starts and ends, and the boxes of its first and last characters.
Piece = tuple[int, int, Box, Box]

_loose_box = unchecked(pdfium_c.FPDFText_GetLooseCharBox)
_angle = unchecked(pdfium_c.FPDFText_GetCharAngle)
_has_map_error = unchecked(pdfium_c.FPDFText_HasUnicodeMapError)
_unpack_rectangle = struct.Struct("4f").unpack


class Characters:
    def __init__(self, textpage: pdfium.PdfTextPage) -> None:
        self._handle = textpage.raw
        self._rectangle = pdfium_c.FS_RECTF()
        self._rectangle_pointer = ctypes.byref(self._rectangle)
        # One code point for each of PDFium's characters, so surrogates are not yet paired.
        self.text = STRAY_BREAK.sub(self._unless_guessed, self._read_text(textpage))
        if echoes := [found.start() for found in DOUBLED_SYMBOL.finditer(self.text) if self._is_echo(found.start())]:
            self.omit([index + half for index in echoes for half in (0, 1)])

    def _unless_guessed(self, found: re.Match[str]) -> str:
        return UNKNOWN if _has_map_error(self._handle, found.start()) == 1 else found[0]

    def _is_echo(self, index: int) -> bool:
        return self._box(index) == self._box(index + 2)

    def _read_text(self, textpage: pdfium.PdfTextPage) -> str:
        count = textpage.count_chars()
        text: str = textpage.get_text_range(errors="surrogatepass")
        if len(text) == count:
            return text
        codes = (pdfium_c.FPDFText_GetUnicode(self._handle, index) for index in range(count))
        return "".join(
            LINE_END_HYPHEN if code == 2 and pdfium_c.FPDFText_IsHyphen(self._handle, index) else chr(code % 0x110000)
            for index, code in enumerate(codes)
        )

    def guessed(self, step: int = 1) -> list[int]:
        """The indexes of characters whose font does not say what they are."""
        indexes = range(0, len(self.text), step)
        return [index for index in indexes if _has_map_error(self._handle, index) == 1]

    def omit(self, indexes: list[int]) -> None:
        letters = list(self.text)
        for index in indexes:
            letters[index] = OMITTED
        self.text = "".join(letters)

    def runs(self, page_box: Box) -> Iterator[Run]:
        """What lies within the page's edges, in the order in which it is drawn."""
        has_right_to_left, has_ideographs = RIGHT_TO_LEFT.search(self.text), IDEOGRAPH.search(self.text)
        for line in LINE.finditer(self.text):
            start, end = line.span()
            angle = _angle(self._handle, start)
            turns = quarter_turns(angle) if angle else 0
            if has_ideographs and self._is_vertical(start, end, turns):
                turns = (turns + 1) % 4
            edges = upright(page_box, turns) if turns else page_box
            if has_right_to_left and RIGHT_TO_LEFT.search(line[0]):
                yield from right_to_left_runs(self._glyphs(start, end, turns, edges))
                continue
            whole = start, end, self._box(start, turns), self._box(end - 1, turns)
            is_slanted = abs(math.sin(2 * angle)) > SLANT and not _is_level(whole[2], whole[3])
            for piece in [whole] if is_slanted else self._pieces(whole, turns):
                if run := self._clipped(piece, turns, edges):
                    yield run

    def _box(self, index: int, turns: int = 0) -> Box:
        _loose_box(self._handle, index, self._rectangle_pointer)
        left, top, right, bottom = _unpack_rectangle(self._rectangle)
        return upright((left, bottom, right, top), turns) if turns else (left, bottom, right, top)

    def _is_vertical(self, start: int, end: int, turns: int) -> bool:
        if not IDEOGRAPH.search(self.text, start, end):
            return False
        first, last = self._box(start, turns), self._box(end - 1, turns)
        return first[3] - last[3] > max(abs(last[0] - first[0]) * 2, (first[2] - first[0]) / 2)

    def _pieces(self, line: Piece, turns: int) -> list[Piece]:
        """Splits a line at wide gaps, and where it jumps back or to another height."""
        start, end, first, last = line
        pieces = []
        words = self.text[start:end].replace(OMITTED, " ").split(" ")
        left, bottom, _, top = first
        length = len(words[0])
        word_end = start + length
        at = word_end + 1
        for word in words[1:]:
            if word:
                box = self._box(at, turns)
                advance, height = box[0] - left, top - bottom
                is_apart = advance <= 0 or box[1] > top or box[3] < bottom
                if is_apart or advance > height * (NARROW_LETTER * length + WIDE_GAP / 2):
                    before = self._box(word_end - 1, turns)
                    if is_apart or box[0] - before[2] > height * WIDE_GAP:
                        pieces += self._split_words((start, word_end, first, before), turns)
                        start, first = at, box
                left, bottom, _, top = box
                length = len(word)
                at = word_end = at + length
            at += 1
        return pieces + self._split_words((start, end, first, last), turns)

    def _split_words(self, piece: Piece, turns: int) -> list[Piece]:
        """PDFium sometimes runs on into another line with no space, as down a column of short figures."""
        start, end, first, last = piece
        if _is_level(first, last):
            return [piece]
        pieces, previous, previous_end = [], first, start + 1
        for index in range(start + 1, end):
            if self.text[index] in (" ", OMITTED):
                continue
            box = self._box(index, turns)
            if not _is_level(previous, box):
                pieces.append((start, previous_end, first, previous))
                start, first = index, box
            previous, previous_end = box, index + 1
        return [*pieces, (start, end, first, last)]

    def _clipped(self, piece: Piece, turns: int, edges: Box) -> Run | None:
        start, end, first, last = piece
        if not (overlaps(first, edges) and overlaps(last, edges)):
            shown = [index for index in range(start, end) if overlaps(self._box(index, turns), edges)]
            if not shown:
                return None
            start, end = shown[0], shown[-1] + 1
            first, last = self._box(start, turns), self._box(end - 1, turns)
        # The middle character stands for the line's height: the first may be a bullet, the last a footnote mark.
        middle = (start + end) // 2
        _, bottom, _, top = self._box(middle - 1 if self.text[middle] == " " and middle > start else middle, turns)
        if first[3] - first[1] > top - bottom < last[3] - last[1]:
            bottom, top = first[1], first[3]
        return Run(self.text[start:end], min(first[0], last[0]), bottom, max(first[2], last[2]), top, turns)

    def _glyphs(self, start: int, end: int, turns: int, edges: Box) -> list[Run]:
        """A run for each character, without the spaces that PDFium inferred."""
        return [
            Run(letter, *box, turns)
            for index, letter in enumerate(self.text[start:end], start)
            if letter != " " or not pdfium_c.FPDFText_IsGenerated(self._handle, index)
            if overlaps(box := self._box(index, turns), edges)
        ]


def _is_level(box: Box, other: Box) -> bool:
    if box[1] == other[1] and box[3] == other[3]:
        return True
    shared = min(box[3], other[3]) - max(box[1], other[1])
    return shared >= min(box[3] - box[1], other[3] - other[1]) / 4
