"""A page's characters as PDFium gives them, with their places. Other modules correct and gather them."""

import ctypes
import math
import re
import struct
from collections.abc import Iterable, Sequence
from itertools import compress, repeat

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from mediacrawl_extractors.formats.pdf.backend.fonts import Fonts, object_address
from mediacrawl_extractors.formats.pdf.backend.text_objects import TextObjects
from mediacrawl_extractors.formats.pdf.backend.unchecked import sweep, unchecked
from mediacrawl_extractors.formats.pdf.page.directions import is_mark
from mediacrawl_extractors.formats.pdf.page.geometry import Box, overlaps, quarter_turns, rotated
from mediacrawl_extractors.formats.pdf.page.runs import (
    DESCENT,
    LINE_END_HYPHEN,
    UNKNOWN,
    UNTAGGED,
    Style,
    TextRun,
    box_of,
)

LINE = re.compile("[^\\s\0](?:[^\r\n\ufffe]*[^\\s\0])?")
# An unmapped glyph whose number happens to be that of a line break or a tab.
STRAY_BREAK = re.compile("[\r\n\t](?<!\r\n)(?!(?<=\r)\n)")
HYPHEN_MARK = re.compile(LINE_END_HYPHEN)
# Word maps each glyph of an equation to its mathematical letter twice over.
DOUBLED_SYMBOL = re.compile("(\ud835.)\\1")
# Stands in for a character that is left out, so that the others keep their indexes.
OMITTED = "\0"
MANY_BOXES = 100
# In points: how far beyond its ink a glyph's origin may be.
REACH = 30

_origin = unchecked(pdfium_c.FPDFText_GetCharOrigin)
loose_box = unchecked(pdfium_c.FPDFText_GetLooseCharBox)
_tight_box = unchecked(pdfium_c.FPDFText_GetCharBox)
angle_of = unchecked(pdfium_c.FPDFText_GetCharAngle)
_has_map_error = unchecked(pdfium_c.FPDFText_HasUnicodeMapError)
unicode_of = unchecked(pdfium_c.FPDFText_GetUnicode)
is_generated = unchecked(pdfium_c.FPDFText_IsGenerated)
_unpack_rectangle = struct.Struct("4f").unpack


class Characters:
    def __init__(self, textpage: pdfium.PdfTextPage, artifacts: dict[int, int], is_tagged: bool) -> None:
        self._textpage, self.handle = textpage, ctypes.byref(textpage.raw.contents)
        self._rectangle = pdfium_c.FS_RECTF()
        self._rectangle_pointer = ctypes.byref(self._rectangle)
        self.fonts = Fonts(self.handle, artifacts)
        self.is_tagged = is_tagged or bool(artifacts)
        # The address, style, tag and direction of the object of the last glyph.
        self._last_object = 0, Style(), UNTAGGED, 0
        # What follows a character that stands for several: an accent, the rest of a ligature, or a space.
        self.marks: dict[int, str] = {}
        # One code point for each of PDFium's characters, so surrogates are not yet paired.
        self.text = self._read_text(textpage)
        if "\t" in self.text or not self.text.count("\r") == self.text.count("\n") == self.text.count("\r\n"):
            self.text = STRAY_BREAK.sub(self._unless_guessed, self.text)
        if doubled := [
            found.start() for found in DOUBLED_SYMBOL.finditer(self.text) if self._is_doubled(found.start())
        ]:
            self.omit([index + half for index in doubled for half in (0, 1)])
        # The characters' origins, for each direction of writing.
        self.points = sweep(_origin, range(len(self.text)), "f8", 2, self.handle)
        xs, ys = self.points.T.tolist()
        self._origins: dict[int, tuple[list[float], list[float]]] = {0: (xs, ys)}

    def _unless_guessed(self, found: re.Match[str]) -> str:
        return UNKNOWN if _has_map_error(self.handle, found.start()) == 1 else found[0].replace("\t", " ")

    def _is_doubled(self, index: int) -> bool:
        return self.box(index) == self.box(index + 2)

    def _read_text(self, textpage: pdfium.PdfTextPage) -> str:
        count = textpage.count_chars()
        text: str = textpage.get_text_range(errors="surrogatepass")
        if len(text) == count:
            # A glyph that its font maps to U+0000 comes as that mark too.
            return HYPHEN_MARK.sub(lambda it: it[0] if unicode_of(self.handle, it.start()) else UNKNOWN, text)
        codes = map(unicode_of, repeat(self.handle), range(count))
        return "".join(
            LINE_END_HYPHEN
            if code == 2 and pdfium_c.FPDFText_IsHyphen(textpage, index)
            else chr(code % 0x110000 or 0x1A)
            for index, code in enumerate(codes)
        )

    def guessed(self, indexes: Sequence[int]) -> list[int]:
        """Those of the characters whose font does not say what they are."""
        return list(compress(indexes, map((1).__eq__, map(_has_map_error, repeat(self.handle), indexes))))

    def owners(self, objects: TextObjects) -> list[int]:
        """The index of each character's text object, or -1."""
        addresses = map(object_address, repeat(self.handle), range(len(self.text)))
        return list(map(objects.numbers.get, addresses, repeat(-1)))

    def origin(self, index: int) -> tuple[float, float]:
        xs, ys = self._origins[0]
        return xs[index], ys[index]

    def maybe_in(self, fonts: Iterable[int], objects: TextObjects) -> list[int]:
        """The indexes of the characters that stand near an object in one of these fonts."""
        boxes = objects.boxes[list(map(set(fonts).__contains__, objects.fonts))]
        if len(boxes) > MANY_BOXES:
            return list(range(len(self.text)))
        xs, ys = self.points[:, :1], self.points[:, 1:]
        (lefts, bottoms), (rights, tops) = boxes[:, :2].T - REACH, boxes[:, 2:].T + REACH
        is_near = ((lefts < xs) & (xs < rights) & (bottoms < ys) & (ys < tops)).any(axis=1)
        found: list[int] = is_near.nonzero()[0].tolist()
        return found

    def ink(self, index: int) -> Box:
        left, right, bottom, top = edges = [ctypes.c_double() for _ in range(4)]
        _tight_box(self.handle, index, *map(ctypes.byref, edges))
        return left.value, bottom.value, right.value, top.value

    def spell(self, letters: dict[int, str]) -> None:
        """Puts one or more letters in the place of each of these characters."""
        if letters:
            text = list(self.text)
            for index, own in letters.items():
                text[index] = own[0]
            self.text = "".join(text)
            self.marks |= {index: own[1:] for index, own in letters.items() if own[1:]}

    def omit(self, indexes: Iterable[int]) -> None:
        self.spell(dict.fromkeys(indexes, OMITTED))

    def touch(self, first: int, second: int) -> bool:
        before, after = self.box(first), self.box(second)
        return abs(after[0] - before[2]) < (before[3] - before[1]) / 12 and abs(after[1] - before[1]) < 1

    def box(self, index: int, turns: int = 0) -> Box:
        loose_box(self.handle, index, self._rectangle_pointer)
        left, top, right, bottom = _unpack_rectangle(self._rectangle)
        return rotated((left, bottom, right, top), turns) if turns else (left, bottom, right, top)

    def turned_origins(self, turns: int) -> tuple[list[float], list[float]]:
        if turns not in self._origins:
            xs, ys = self.turned_origins(turns - 1)
            self._origins[turns] = [-y for y in ys], xs
        return self._origins[turns]

    def is_reflected(self, index: int) -> bool:
        """Whether it runs leftwards but stands upright, as a Hebrew or Arabic word that Tesseract lays on a scan."""
        pdfium_c.FPDFText_GetMatrix(self._textpage, index, matrix := pdfium_c.FS_MATRIX())
        return bool(matrix.a < 0 < matrix.d)

    def glyph(self, index: int, page_box: Box, turns: int | None = None, is_vertical: bool = False) -> TextRun | None:
        """A run for one character. None for a space that PDFium inferred, and for what lies beyond the page."""
        letter = self.text[index]
        if letter == OMITTED or (letter == " " and is_generated(self.handle, index)):
            return None
        if (owner := object_address(self.handle, index)) != self._last_object[0]:
            tag = self.fonts.tag(index) if self.is_tagged else UNTAGGED
            own = quarter_turns(angle_of(self.handle, index))
            self._last_object = owner, self.fonts.style(index), tag, 0 if own == 2 and self.is_reflected(index) else own
        _, style, tag, own_turns = self._last_object
        turns = own_turns if turns is None else turns
        glyph = TextRun(letter + self.marks.get(index, ""), *self.box(index, turns), turns, style, tag=tag)
        if not is_vertical:
            xs, ys = self.turned_origins(turns)
            glyph.bottom = ys[index] - style.size * DESCENT
            glyph.top = glyph.bottom + style.size
            # The box takes in ink that reaches over the letter before.
            if glyph.left < xs[index] < glyph.right and not is_mark(letter):
                glyph.left = xs[index]
        is_shown = overlaps(box_of(glyph), rotated(page_box, turns)) and math.isfinite(glyph.width + glyph.height)
        # In text from the right, PDFium does not say that it inferred a space.
        return glyph if is_shown and (letter != " " or glyph.width > 0) else None
