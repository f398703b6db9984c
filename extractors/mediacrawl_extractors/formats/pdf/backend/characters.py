"""PDFium's characters, gathered into runs.

A call into PDFium costs more than anything done with its answer. So the characters' origins are fetched in one sweep,
widths are asked for once a word, and fonts once or twice a run.
"""

import ctypes
import math
import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, pairwise, repeat
from string import ascii_letters

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from msgspec.structs import replace

from mediacrawl_extractors.formats.pdf.backend.accents import accented
from mediacrawl_extractors.formats.pdf.backend.fonts import Fonts, object_address
from mediacrawl_extractors.formats.pdf.backend.text_objects import TextObjects
from mediacrawl_extractors.formats.pdf.backend.unchecked import sweep, unchecked
from mediacrawl_extractors.formats.pdf.backend.word_gaps import long_steps
from mediacrawl_extractors.formats.pdf.page.directions import (
    IDEOGRAPH,
    is_mark,
    runs_of_glyphs,
)
from mediacrawl_extractors.formats.pdf.page.geometry import Box, overlaps, quarter_turns, rotated, union
from mediacrawl_extractors.formats.pdf.page.runs import (
    DESCENT,
    LINE_END_HYPHEN,
    UNKNOWN,
    UNTAGGED,
    WIDE_GAP,
    WORD_GAP,
    Style,
    TextRun,
    box_of,
    merged_run,
)
from mediacrawl_extractors.formats.pdf.page.tags import ARTIFACT

LINE = re.compile("[^\\s\0](?:[^\r\n\ufffe]*[^\\s\0])?")
WORD = re.compile("[^\\s\0]+")
# An unmapped glyph whose number happens to be that of a line break or a tab.
STRAY_BREAK = re.compile("[\r\n\t](?<!\r\n)(?!(?<=\r)\n)")
HYPHEN_MARK = re.compile(LINE_END_HYPHEN)
UNNAMED = re.compile("[\x01-\x08\x0e-\x19]")
# How many times wider than high a dash is, and the box that PDFium gives a glyph without ink.
DASH, BLANK = 5, 20
# How far above the baseline a dash lies, in the size of the type.
DASH_RISES = (0.12, 0.36)
TEX_QUOTES = {"\x10": "“", "\x11": "”"}
# Word maps each glyph of an equation to its mathematical letter twice over.
DOUBLED_SYMBOL = re.compile("(\ud835.)\\1")
SPACE_AFTER_LIGATURE = re.compile(" (?:(?<=f[filt] )|(?<=[\ufb00-\ufb06] )|(?<=Th )|(?<=t[ti] ))(?=[a-z])")
# Stands in for a character that is left out, so that the others keep their indexes.
OMITTED = "\0"
# A line at more of an angle than this, such as a watermark, is kept whole.
SLANT = 0.1
# A step of the baseline by this share of the type's size starts raised or lowered text, or another line.
SHIFT = 0.09
# In points: slanting type of this size may be a watermark.
WATERMARK = 30
MANY_BOXES = 100
# In points: how far beyond its ink a glyph's origin may be.
REACH = 30
# The letters that stand for bullets in Courier and Wingdings.
LETTER_BULLETS = "o§Øü"

_origin = unchecked(pdfium_c.FPDFText_GetCharOrigin)
_loose_box = unchecked(pdfium_c.FPDFText_GetLooseCharBox)
_tight_box = unchecked(pdfium_c.FPDFText_GetCharBox)
_angle = unchecked(pdfium_c.FPDFText_GetCharAngle)
_has_map_error = unchecked(pdfium_c.FPDFText_HasUnicodeMapError)
_unicode = unchecked(pdfium_c.FPDFText_GetUnicode)
_is_generated = unchecked(pdfium_c.FPDFText_IsGenerated)
_unpack_rectangle = struct.Struct("4f").unpack


class Characters:
    def __init__(self, textpage: pdfium.PdfTextPage, artifacts: dict[int, int], is_tagged: bool) -> None:
        self._textpage, self._handle = textpage, ctypes.byref(textpage.raw.contents)
        self._rectangle = pdfium_c.FS_RECTF()
        self._rectangle_pointer = ctypes.byref(self._rectangle)
        self.fonts = Fonts(self._handle, artifacts)
        self._is_tagged = is_tagged or bool(artifacts)
        # The address, style, tag and direction of the object of the last glyph.
        self._last_object = 0, Style(), UNTAGGED, 0
        # One code point for each of PDFium's characters, so surrogates are not yet paired.
        self.text = self._read_text(textpage)
        if "\t" in self.text or not self.text.count("\r") == self.text.count("\n") == self.text.count("\r\n"):
            self.text = STRAY_BREAK.sub(self._unless_guessed, self.text)
        if doubled := [
            found.start() for found in DOUBLED_SYMBOL.finditer(self.text) if self._is_doubled(found.start())
        ]:
            self.omit([index + half for index in doubled for half in (0, 1)])
        # The characters' origins, for each direction of writing.
        self._points = sweep(_origin, range(len(self.text)), "f8", 2, self._handle)
        xs, ys = self._points.T.tolist()
        self._origins: dict[int, tuple[list[float], list[float]]] = {0: (xs, ys)}
        # What follows a character that stands for several: an accent, the rest of a ligature, or a space.
        self._marks: dict[int, str] = {}

    def _unless_guessed(self, found: re.Match[str]) -> str:
        return UNKNOWN if _has_map_error(self._handle, found.start()) == 1 else found[0].replace("\t", " ")

    def _is_doubled(self, index: int) -> bool:
        return self._box(index) == self._box(index + 2)

    def _read_text(self, textpage: pdfium.PdfTextPage) -> str:
        count = textpage.count_chars()
        text: str = textpage.get_text_range(errors="surrogatepass")
        if len(text) == count:
            # A glyph that its font maps to U+0000 comes as that mark too.
            return HYPHEN_MARK.sub(lambda it: it[0] if _unicode(self._handle, it.start()) else UNKNOWN, text)
        codes = map(_unicode, repeat(self._handle), range(count))
        return "".join(
            LINE_END_HYPHEN
            if code == 2 and pdfium_c.FPDFText_IsHyphen(textpage, index)
            else chr(code % 0x110000 or 0x1A)
            for index, code in enumerate(codes)
        )

    def guessed(self, indexes: Sequence[int]) -> list[int]:
        """Those of the characters whose font does not say what they are."""
        return list(compress(indexes, map((1).__eq__, map(_has_map_error, repeat(self._handle), indexes))))

    def owners(self, objects: TextObjects) -> list[int]:
        """The index of each character's text object, or -1."""
        addresses = map(object_address, repeat(self._handle), range(len(self.text)))
        return list(map(objects.numbers.get, addresses, repeat(-1)))

    def origin(self, index: int) -> tuple[float, float]:
        xs, ys = self._origins[0]
        return xs[index], ys[index]

    def maybe_in(self, fonts: Iterable[int], objects: TextObjects) -> list[int]:
        """The indexes of the characters that stand near an object in one of these fonts."""
        boxes = objects.boxes[list(map(set(fonts).__contains__, objects.fonts))]
        if len(boxes) > MANY_BOXES:
            return list(range(len(self.text)))
        xs, ys = self._points[:, :1], self._points[:, 1:]
        (lefts, bottoms), (rights, tops) = boxes[:, :2].T - REACH, boxes[:, 2:].T + REACH
        is_near = ((lefts < xs) & (xs < rights) & (bottoms < ys) & (ys < tops)).any(axis=1)
        found: list[int] = is_near.nonzero()[0].tolist()
        return found

    def ink(self, index: int) -> Box:
        left, right, bottom, top = edges = [ctypes.c_double() for _ in range(4)]
        _tight_box(self._handle, index, *map(ctypes.byref, edges))
        return left.value, bottom.value, right.value, top.value

    def spell(self, letters: dict[int, str]) -> None:
        """Puts one or more letters in the place of each of these characters."""
        self._rewrite({index: own[0] for index, own in letters.items()})
        self._marks |= {index: own[1:] for index, own in letters.items() if own[1:]}

    def omit(self, indexes: list[int]) -> None:
        self._rewrite(dict.fromkeys(indexes, OMITTED))

    def _rewrite(self, changes: dict[int, str]) -> None:
        if changes:
            letters = list(self.text)
            for index, letter in changes.items():
                letters[index] = letter
            self.text = "".join(letters)

    def runs(self, page_box: Box, ready: dict[int, list[TextRun]]) -> list[TextRun]:
        """What lies within the page's edges, in the order of drawing. `ready` are more runs, by where they belong."""
        self._join_accents()
        self.omit(
            [found.start() for found in SPACE_AFTER_LIGATURE.finditer(self.text) if self._is_covered(found.start())]
        )
        with np.errstate(all="ignore"):
            steps = long_steps(self.text, self._points)
        self._marks |= {index: self._marks.get(index, "") + " " for index in steps if self._ends_word(index)}
        has_ideographs = not self.text.isascii() and IDEOGRAPH.search(self.text)
        runs: list[TextRun] = []
        waiting = sorted(ready, reverse=True)
        for start, end, angle in self._lines():
            while waiting and waiting[-1] < start:
                runs += ready[waiting.pop()]
            turns = quarter_turns(angle) if angle else 0
            if has_ideographs and self._is_vertical(start, end, turns):
                turns = (turns + 1) % 4
                runs += runs_of_glyphs(self._glyphs(start, end, turns, page_box, is_vertical=True))
            elif angle and abs(math.sin(2 * angle)) > SLANT and self._slopes(start, end, turns):
                if glyphs := self._glyphs(start, end, turns, page_box):
                    runs.append(run := merged_run(self.text[start:end], [glyphs[len(glyphs) // 2]]))
                    run.tag = ARTIFACT if run.tag == UNTAGGED and run.style.size >= WATERMARK else run.tag
            else:
                self._add_line(runs, start, end, turns, rotated(page_box, turns) if turns else page_box)
        return runs + [run for start in reversed(waiting) for run in ready[start]]

    def _lines(self) -> Iterator[tuple[int, int, float]]:
        """PDFium's lines, with their angles. It may run on from upright text into text that is set sideways."""
        ys = self._origins[0][1]
        for line in LINE.finditer(self.text):
            start, end = line.span()
            angle = _angle(self._handle, start)
            if angle or ys[start] != ys[end - 1] or ys[start] != ys[(start + end) // 2]:
                last = start
                for word in WORD.finditer(self.text, start, end):
                    if abs((own := _angle(self._handle, word.end() - 1)) - angle) > 1:
                        turn = next(at for at in range(*word.span()) if _angle(self._handle, at) == own)
                        yield start, turn if turn > word.start() else last, angle
                        start, angle = turn, own
                    last = word.end()
            yield start, end, angle

    def _join_accents(self) -> None:
        changes: dict[int, str] = {}
        for accent, letter, both in accented(self.text, self._box):
            changes[accent], changes[letter] = OMITTED, both[0]
            if both[1:]:
                self._marks[letter] = both[1:]
            if self.text[accent - 1 : accent + 2 : 2] == "  ":
                changes[accent - 1] = OMITTED
            # PDFium takes the step to an accent and back for a space or a new line.
            for step in (-1, 1):
                at = accent + step
                while 0 <= at < len(self.text) and self.text[at] in " \r\n":
                    at += step
                if at == letter or (0 <= at < len(self.text) and self._touch(*sorted((at, letter)))):
                    changes.update(dict.fromkeys(range(accent + step, at, step), OMITTED))
        self._rewrite(changes)

    def name_tex_signs(self, signs: dict[int, dict[int, str]], indexes: list[int]) -> None:
        """Fills in TeX's large signs, given by font and glyph number. They hang below their origin, so it is moved."""
        changes, (xs, ys) = {}, self._origins[0]
        # The index and the ink of the last sign.
        last, whole = -1, (0.0, 0.0, 0.0, 0.0)
        for index in indexes:
            if (letter := self.text[index]) not in " \r\n" and (own := signs.get(self.fonts.font(index))):
                if letter > "\uf000" or letter in ascii_letters or _has_map_error(self._handle, index) == 1:
                    changes[index] = own.get(ord(letter), letter)
                ink = self.ink(index)
                if last >= 0 and abs(xs[index] - xs[last]) < 0.1 and whole[1] - 1 < ink[3] < whole[3]:
                    # A tall sign is built of pieces, from the top down.
                    changes[index], whole = OMITTED, union([whole, ink])
                else:
                    last, whole = index, ink
                # A bracket is left above the baseline, which gives it a run of its own.
                drop = 0 if changes.get(last, self.text[last]) in "()[]{}" else self.fonts.style(index).size / 4
                ys[last] = (whole[1] + whole[3]) / 2 - drop
        self._rewrite(changes)

    def name_by_shape(self) -> None:
        """Names the spaces, dashes and quotation marks that their font does not. Lost, they would fuse words."""
        shapes = {found.start(): self._shape(found.start()) for found in UNNAMED.finditer(self.text)}
        self._rewrite({index: shape for index, shape in shapes.items() if shape})

    def _shape(self, index: int) -> str | None:
        left, bottom, right, top = self.ink(index)
        rise, flatness = (
            (bottom - self.origin(index)[1]) / self.fonts.style(index).size,
            (right - left) / (top - bottom or 1e-6),
        )
        if flatness > BLANK and abs(rise) < 0.01:
            return " " if self.fonts.is_in_file(index) else None
        if flatness > DASH and DASH_RISES[0] < rise < DASH_RISES[1]:
            return "–"
        return TEX_QUOTES.get(self.text[index]) if rise > DASH_RISES[1] else None

    def _ends_word(self, index: int) -> bool:
        """Whether a space follows, and not just the even gaps of letters that are spaced out."""
        xs = self._origins[0][0]
        _, bottom, right, top = self._box(index)
        if (gap := xs[index + 1] - right) < (top - bottom) * WORD_GAP * 0.8 or not self.text[index + 1].isalpha():
            return False
        sides = [at for at in (index - 1, index + 1) if 0 <= at < len(xs) - 1 and self.text[at : at + 2].isalpha()]
        size, spacing = self.fonts.style(index).size, min([abs(xs[at + 1] - self._box(at)[2]) for at in sides] or [gap])
        return gap - spacing > size * WORD_GAP and gap < size * WIDE_GAP

    def _touch(self, first: int, second: int) -> bool:
        before, after = self._box(first), self._box(second)
        return abs(after[0] - before[2]) < (before[3] - before[1]) / 12 and abs(after[1] - before[1]) < 1

    def _is_covered(self, space: int) -> bool:
        """Whether a ligature stands before the space and reaches up to the next letter."""
        xs = self._origins[0][0]
        is_ligature = not self.text[space - 1].isascii() or xs[space - 1] == xs[space - 2]
        return is_ligature and self._touch(space - 1, space + 1)

    def _box(self, index: int, turns: int = 0) -> Box:
        _loose_box(self._handle, index, self._rectangle_pointer)
        left, top, right, bottom = _unpack_rectangle(self._rectangle)
        return rotated((left, bottom, right, top), turns) if turns else (left, bottom, right, top)

    def _turned_origins(self, turns: int) -> tuple[list[float], list[float]]:
        if turns not in self._origins:
            xs, ys = self._turned_origins(turns - 1)
            self._origins[turns] = [-y for y in ys], xs
        return self._origins[turns]

    def _is_vertical(self, start: int, end: int, turns: int) -> bool:
        if not IDEOGRAPH.search(self.text, start, end):
            return False
        first, last = self._box(start, turns), self._box(end - 1, turns)
        return first[3] - last[3] > max(abs(last[0] - first[0]) * 2, (first[2] - first[0]) / 2)

    def _slopes(self, start: int, end: int, turns: int) -> bool:
        """Whether the baseline really slopes. Type that is sheared to imitate italics also reports an angle."""
        ys = self._turned_origins(turns)[1]
        return abs(ys[end - 1] - ys[start]) > self.fonts.style(start).size * 0.75

    def _add_line(self, runs: list[TextRun], start: int, end: int, turns: int, edges: Box) -> None:
        """Splits a line where its baseline steps."""
        ys, style = self._turned_origins(turns)[1], self.fonts.style(start)
        if ys[start:end].count(ys[start]) < end - start:
            step, text = style.size * SHIFT, self.text
            shown = [index for index in range(start, end) if text[index] not in " \0"]
            for before, index in pairwise(shown):
                if abs(ys[index] - ys[before]) > step:
                    self._add_level(runs, start, before + 1, turns, edges, style)
                    start, style = index, self.fonts.style(index)
        self._add_level(runs, start, end, turns, edges, style)

    def _add_level(self, runs: list[TextRun], start: int, end: int, turns: int, edges: Box, style: Style) -> None:
        """Splits at wide gaps, where the text jumps back, and where another tag starts."""
        text, xs = self.text, self._turned_origins(turns)[0]
        handle, pointer, rectangle = self._handle, self._rectangle_pointer, self._rectangle
        tag = self.fonts.tag(start) if self._is_tagged else UNTAGGED
        has_tags = self._is_tagged and tag != self.fonts.tag(end - 1)
        wide = style.size * WIDE_GAP
        space = text.find(" ", start, end)
        while space > 0:
            last, after = space - 1, space + 1
            while text[after] in " \0":
                after += 1
            while text[last] == OMITTED:
                last -= 1
            _loose_box(handle, last, pointer)
            xs[space] = right = self._box(last, turns)[2] if turns else rectangle.right
            if not -wide < xs[after] - right < wide or (has_tags and tag != self.fonts.tag(after)):
                self._add_run(runs, start, last + 1, right, turns, edges, style, tag)
                start, style = after, self.fonts.style(after)
                tag, wide = self.fonts.tag(start) if has_tags else tag, style.size * WIDE_GAP
            space = text.find(" ", after, end)
        self._add_run(runs, start, end, self._box(end - 1, turns)[2], turns, edges, style, tag)

    def _add_run(
        self, runs: list[TextRun], start: int, end: int, right: float, turns: int, edges: Box, style: Style, tag: int
    ) -> None:
        xs, ys = self._origins[turns]
        # PDFium puts no space where the text jumps back along its line, as to a line number that is drawn last.
        if right < xs[start] and (jump := _jump_back(xs, start, end, style.size * 2)):
            self._add_run(runs, start, jump, self._box(jump - 1, turns)[2], turns, edges, style, tag)
            start, style = jump, self.fonts.style(jump)
        if end - start > 3:
            style = self._main_style(start, end, style)
        left, bottom = xs[start], ys[start] - style.size * DESCENT
        if right < left:
            left, right = right, left
        run = TextRun(self.text[start:end], left, bottom, right, bottom + style.size, turns, style, xs[start:end], tag)
        if not (edges[0] <= left <= right <= edges[2] and edges[1] <= bottom <= edges[3]):
            shown = [index for index in range(start, end) if overlaps(self._box(index, turns), edges)]
            if not shown or not math.isfinite(left + bottom + right):
                return
            start, end = shown[0], shown[-1] + 1
            run.text, run.starts = self.text[start:end], xs[start:end]
            run.left, run.right = xs[start], self._box(end - 1, turns)[2]
        if run.text[0] in LETTER_BULLETS and run.text[1:2] in " ":
            run.opens_with_symbol = self.fonts.font(start) != self.fonts.font(start + 2)
        if OMITTED in run.text or (self._marks and not self._marks.keys().isdisjoint(range(start, end))):
            marks = self._marks
            letters = [(self.text[at] + marks.get(at, ""), xs[at]) for at in range(start, end) if self.text[at] != "\0"]
            run.text, run.starts = "".join(text for text, _ in letters), [x for text, x in letters for _ in text]
        if run.text.strip():
            runs.append(run)

    def _main_style(self, start: int, end: int, first: Style) -> Style:
        """A run may open with a bullet or a few bold words, so its middle and its end are sampled too."""
        fonts = self.fonts
        middle, late = (start + end) // 2, end - 2
        middle, late = middle - (self.text[middle] == " "), late + (self.text[late] == " ")
        if fonts.font(start) == fonts.font(late) and not first.is_bold and not first.is_monospaced:
            return first
        style, last = fonts.style(middle), fonts.style(late)
        if style.font == first.font and style.size < first.size < style.size * 1.5:
            # Small capitals.
            style = first
        if style.is_bold and not (last.is_bold and (first.is_bold or not self.text[start].isalpha())):
            return replace(style, is_bold=False)
        return style if style.size else first

    def _glyphs(self, start: int, end: int, turns: int, page_box: Box, is_vertical: bool = False) -> list[TextRun]:
        glyphs = (self.glyph(index, page_box, turns, is_vertical) for index in range(start, end))
        return [glyph for glyph in glyphs if glyph]

    def is_reflected(self, index: int) -> bool:
        """Whether it runs leftwards but stands upright, as a Hebrew or Arabic word that Tesseract lays on a scan."""
        pdfium_c.FPDFText_GetMatrix(self._textpage, index, matrix := pdfium_c.FS_MATRIX())
        return bool(matrix.a < 0 < matrix.d)

    def glyph(self, index: int, page_box: Box, turns: int | None = None, is_vertical: bool = False) -> TextRun | None:
        """A run for one character. None for a space that PDFium inferred, and for what lies beyond the page."""
        letter = self.text[index]
        if letter == OMITTED or (letter == " " and _is_generated(self._handle, index)):
            return None
        if (owner := object_address(self._handle, index)) != self._last_object[0]:
            tag = self.fonts.tag(index) if self._is_tagged else UNTAGGED
            own = quarter_turns(_angle(self._handle, index))
            self._last_object = owner, self.fonts.style(index), tag, 0 if own == 2 and self.is_reflected(index) else own
        _, style, tag, own_turns = self._last_object
        turns = own_turns if turns is None else turns
        glyph = TextRun(letter + self._marks.get(index, ""), *self._box(index, turns), turns, style, tag=tag)
        if not is_vertical:
            xs, ys = self._turned_origins(turns)
            glyph.bottom = ys[index] - style.size * DESCENT
            glyph.top = glyph.bottom + style.size
            # The box takes in ink that reaches over the letter before.
            if glyph.left < xs[index] < glyph.right and not is_mark(letter):
                glyph.left = xs[index]
        is_shown = overlaps(box_of(glyph), rotated(page_box, turns)) and math.isfinite(glyph.width + glyph.height)
        # In text from the right, PDFium does not say that it inferred a space.
        return glyph if is_shown and (letter != " " or glyph.width > 0) else None


def _jump_back(xs: list[float], start: int, end: int, least: float) -> int | None:
    return next((at for at in range(start + 1, end) if xs[at] < xs[at - 1] - least), None)
