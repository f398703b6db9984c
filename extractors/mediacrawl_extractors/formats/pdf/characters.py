"""PDFium's characters, gathered into runs.

A call into PDFium costs more than anything done with its answer, so ordinary lines are measured by the word.
"""

import ctypes
import math
import re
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

LINE = re.compile("[^\\s\0](?:[^\r\n\ufffe]*[^\\s\0])?")
WORD = re.compile("[^ \0]+")
# An unnamed glyph whose number happens to be that of a line break or a tab.
STRAY_BREAK = re.compile("\r(?!\n)|\n(?<!\r\n)|\t")
# Word maps each glyph of an equation to its mathematical letter twice over.
DOUBLED_SYMBOL = re.compile("(\ud835.)\\1")
# Stands in for a character that is left out, so that the others keep their indexes.
OMITTED = "\0"
# The width of a narrow letter, in line heights. Words that start further apart may have a wide gap between them.
NARROW_LETTER = 0.4
# A line at more of an angle than this, such as a watermark, is kept whole.
SLANT = 0.1


class Characters:
    def __init__(self, textpage: pdfium.PdfTextPage) -> None:
        self._handle = textpage.raw
        self._rectangle = pdfium_c.FS_RECTF()
        # One code point for each of PDFium's characters, so surrogates are not yet paired.
        self.text = STRAY_BREAK.sub(self._unless_guessed, self._read_text(textpage))
        if echoes := [found.start() for found in DOUBLED_SYMBOL.finditer(self.text) if self._is_echo(found.start())]:
            self.omit([index + half for index in echoes for half in (0, 1)])

    def _unless_guessed(self, found: re.Match[str]) -> str:
        return UNKNOWN if pdfium_c.FPDFText_HasUnicodeMapError(self._handle, found.start()) == 1 else found[0]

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
        return [index for index in indexes if pdfium_c.FPDFText_HasUnicodeMapError(self._handle, index) == 1]

    def omit(self, indexes: list[int]) -> None:
        letters = list(self.text)
        for index in indexes:
            letters[index] = OMITTED
        self.text = "".join(letters)

    def runs(self, page_box: Box) -> Iterator[Run]:
        """What lies within the page's edges, in the order in which it is drawn."""
        for line in LINE.finditer(self.text):
            start, end = line.span()
            turns = self._direction(start, end)
            edges = upright(page_box, turns)
            if RIGHT_TO_LEFT.search(line[0]):
                yield from right_to_left_runs(self._glyphs(start, end, turns, edges))
                continue
            pieces = [(start, end)] if self._is_slanted(start, end, turns) else self._pieces(start, end, turns)
            for first, last in pieces:
                yield from self._clipped(first, last, turns, edges)

    def _box(self, index: int, turns: int = 0) -> Box:
        box = self._rectangle
        pdfium_c.FPDFText_GetLooseCharBox(self._handle, index, ctypes.byref(box))
        edges = box.left, box.bottom, box.right, box.top
        return upright(edges, turns) if turns else edges

    def _direction(self, start: int, end: int) -> int:
        turns = quarter_turns(pdfium_c.FPDFText_GetCharAngle(self._handle, start))
        if IDEOGRAPH.search(self.text, start, end):
            first, last = self._box(start, turns), self._box(end - 1, turns)
            if first[3] - last[3] > max(abs(last[0] - first[0]) * 2, (first[2] - first[0]) / 2):
                return (turns + 1) % 4
        return turns

    def _is_slanted(self, start: int, end: int, turns: int) -> bool:
        tilt = abs(math.sin(2 * pdfium_c.FPDFText_GetCharAngle(self._handle, start)))
        return tilt > SLANT and not _is_level(self._box(start, turns), self._box(end - 1, turns))

    def _split_words(self, start: int, end: int, turns: int) -> Iterator[tuple[int, int]]:
        """PDFium sometimes runs on into another line with no space, as down a column of short figures."""
        previous = self._box(start, turns)
        if not _is_level(previous, self._box(end - 1, turns)):
            for index in range(start + 1, end):
                if self.text[index] in " \0":
                    continue
                box = self._box(index, turns)
                if not _is_level(previous, box):
                    yield start, start + len(self.text[start:index].rstrip(" \0"))
                    start = index
                previous = box
        yield start, end

    def _pieces(self, start: int, end: int, turns: int) -> Iterator[tuple[int, int]]:
        """Splits a line at wide gaps, and where it jumps back or to another height."""
        left, bottom, _, top = self._box(start, turns)
        height, word_start, word_end = top - bottom, start, start
        for word in WORD.finditer(self.text, start, end):
            if word_end > start:
                box = self._box(word.start(), turns)
                advance = box[0] - left
                is_apart = advance <= 0 or box[1] > top or box[3] < bottom
                if not is_apart and advance > height * (NARROW_LETTER * (word_end - word_start) + WIDE_GAP / 2):
                    is_apart = box[0] - self._box(word_end - 1, turns)[2] > height * WIDE_GAP
                if is_apart:
                    yield from self._split_words(start, word_end, turns)
                    start = word.start()
                left, bottom, _, top = box
                height = top - bottom
            word_start, word_end = word.span()
        yield from self._split_words(start, end, turns)

    def _clipped(self, start: int, end: int, turns: int, edges: Box) -> Iterator[Run]:
        first, last = self._box(start, turns), self._box(end - 1, turns)
        if not (overlaps(first, edges) and overlaps(last, edges)):
            shown = [index for index in range(start, end) if overlaps(self._box(index, turns), edges)]
            if not shown:
                return
            start, end = shown[0], shown[-1] + 1
            first, last = self._box(start, turns), self._box(end - 1, turns)
        # The middle character stands for the line's height: the first may be a bullet, the last a footnote mark.
        middle = (start + end) // 2
        _, bottom, _, top = self._box(middle - 1 if self.text[middle] == " " and middle > start else middle, turns)
        if top - bottom < min(first[3] - first[1], last[3] - last[1]):
            bottom, top = first[1], first[3]
        yield Run(self.text[start:end], min(first[0], last[0]), bottom, max(first[2], last[2]), top, turns)

    def _glyphs(self, start: int, end: int, turns: int, edges: Box) -> list[Run]:
        """A run for each character, without the spaces that PDFium inferred."""
        return [
            Run(letter, *box, turns)
            for index, letter in enumerate(self.text[start:end], start)
            if letter != " " or not pdfium_c.FPDFText_IsGenerated(self._handle, index)
            if overlaps(box := self._box(index, turns), edges)
        ]


def _is_level(box: Box, other: Box) -> bool:
    shared = min(box[3], other[3]) - max(box[1], other[1])
    return shared >= min(box[3] - box[1], other[3] - other[1]) / 4
