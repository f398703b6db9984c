"""Gathers a page's characters into runs.

A call into PDFium costs more than anything done with its answer. So widths are asked for once a word, and fonts once
or twice a run.
"""

import ctypes
import math
import re
from collections.abc import Iterator
from itertools import pairwise

import pypdfium2.raw as pdfium_c
from msgspec.structs import replace

from mediacrawl_extractors.formats.pdf.backend.accents import join_accents
from mediacrawl_extractors.formats.pdf.backend.characters import (
    LINE,
    OMITTED,
    Characters,
    angle_of,
    loose_box,
)
from mediacrawl_extractors.formats.pdf.backend.fonts import object_address, share_a_font
from mediacrawl_extractors.formats.pdf.backend.spaced_letters import join_spaced_letters
from mediacrawl_extractors.formats.pdf.backend.word_gaps import mend_spaces
from mediacrawl_extractors.formats.pdf.page.directions import IDEOGRAPH, runs_of_glyphs
from mediacrawl_extractors.formats.pdf.page.geometry import Box, overlaps, quarter_turns, rotated
from mediacrawl_extractors.formats.pdf.page.runs import (
    DESCENT,
    LARGE_INITIAL,
    UNTAGGED,
    WIDE_GAP,
    Style,
    TextRun,
    box_of,
    merged_run,
)
from mediacrawl_extractors.formats.pdf.page.tags import ARTIFACT

WORD = re.compile("[^\\s\0]+")
# A line at more of an angle than this, such as a watermark, is kept whole.
SLANT = 0.1
# A step of the baseline by this share of the type's size starts raised or lowered text, or another line.
SHIFT = 0.09
# In points: slanting type of this size may be a watermark.
WATERMARK = 30
# No line of text has letters that are narrower than this on average, in the size of the type.
NARROWEST_TYPE = 0.28
INITIAL = re.compile("([“‘«]?[A-ZÀ-ÞА-Я]) ?(?=[^\\s\0])")
# The letters that stand for bullets in Courier and Wingdings.
LETTER_BULLETS = "o§Øü"


def runs_of(characters: Characters, page_box: Box, ready: dict[int, list[TextRun]]) -> list[TextRun]:
    """What lies within the page's edges, in the order of drawing. `ready` are more runs, by where they belong."""
    join_accents(characters)
    return _RunBuilder(characters, mend_spaces(characters), join_spaced_letters(characters)).runs(page_box, ready)


class _RunBuilder:
    def __init__(self, characters: Characters, overprints: list[int], listing: set[int]) -> None:
        self._overprints, self._listing = overprints, listing
        self._characters, self._handle, self._is_tagged = characters, characters.handle, characters.is_tagged
        self._text, self._marks, self._fonts = characters.text, characters.marks, characters.fonts
        self._box, self._origins = characters.box, characters.turned_origins
        self._rectangle = pdfium_c.FS_RECTF()
        self._rectangle_pointer = ctypes.byref(self._rectangle)

    def runs(self, page_box: Box, ready: dict[int, list[TextRun]]) -> list[TextRun]:
        has_ideographs = not self._text.isascii() and IDEOGRAPH.search(self._text)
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
                    runs.append(run := merged_run(self._text[start:end], [self._anchor(glyphs)]))
                    run.tag = ARTIFACT if run.tag == UNTAGGED and run.style.size >= WATERMARK else run.tag
            else:
                count = len(runs)
                self._add_line(runs, start, end, turns, rotated(page_box, turns) if turns else page_box)
                for run in runs[count:] if start in self._listing else ():
                    run.style = replace(run.style, is_monospaced=True)
        return runs + [run for start in reversed(waiting) for run in ready[start]]

    def _lines(self) -> Iterator[tuple[int, int, float]]:
        """PDFium's lines, with their angles. It may run on from upright text into text that is set sideways."""
        ys = self._origins(0)[1]
        for line in LINE.finditer(self._text):
            start, end = line.span()
            angle = angle_of(self._handle, start)
            if angle or ys[start] != ys[end - 1] or ys[start] != ys[(start + end) // 2]:
                last = start
                for word in WORD.finditer(self._text, start, end):
                    if abs((own := angle_of(self._handle, word.end() - 1)) - angle) > 1:
                        turn = next(at for at in range(*word.span()) if angle_of(self._handle, at) == own)
                        yield start, turn if turn > word.start() else last, angle
                        start, angle = turn, own
                    last = word.end()
            yield start, end, angle

    def _anchor(self, glyphs: list[TextRun]) -> TextRun:
        """The glyph whose place a slanting line takes: a watermark's middle, or the foot of a column's heading."""
        if glyphs[0].style.size >= WATERMARK:
            return glyphs[len(glyphs) // 2]
        return min(glyphs[0], glyphs[-1], key=lambda glyph: rotated(box_of(glyph), -glyph.turns % 4)[1])

    def _is_vertical(self, start: int, end: int, turns: int) -> bool:
        if not IDEOGRAPH.search(self._text, start, end):
            return False
        first, last = self._box(start, turns), self._box(end - 1, turns)
        return first[3] - last[3] > max(abs(last[0] - first[0]) * 2, (first[2] - first[0]) / 2)

    def _slopes(self, start: int, end: int, turns: int) -> bool:
        """Whether the baseline really slopes. Type that is sheared to imitate italics also reports an angle."""
        ys = self._origins(turns)[1]
        return abs(ys[end - 1] - ys[start]) > self._fonts.style(start).size * 0.75

    def _add_line(self, runs: list[TextRun], start: int, end: int, turns: int, edges: Box) -> None:
        """Splits a line where its baseline steps."""
        ys, style = self._origins(turns)[1], self._fonts.style(start)
        if ys[start:end].count(ys[start]) < end - start:
            step, text = style.size * SHIFT, self._text
            shown = [index for index in range(start, end) if text[index] not in " \0"]
            for before, index in [(a, b) for a, b in pairwise(shown) if ys[a] != ys[b]]:
                if abs(ys[index] - ys[before]) > step:
                    self._add_level(runs, start, before + 1, turns, edges, style)
                    start, style = index, self._fonts.style(index)
        self._add_level(runs, start, end, turns, edges, style)

    def _add_level(self, runs: list[TextRun], start: int, end: int, turns: int, edges: Box, style: Style) -> None:
        """Splits at wide gaps, where the text jumps back, and where another tag starts."""
        text, xs = self._text, self._origins(turns)[0]
        handle, pointer, rectangle = self._handle, self._rectangle_pointer, self._rectangle
        tag = self._fonts.tag(start) if self._is_tagged else UNTAGGED
        has_tags = self._is_tagged and tag != self._fonts.tag(end - 1)
        wide = style.size * WIDE_GAP
        space = text.find(" ", start, end)
        while space > 0:
            last, after = space - 1, space + 1
            while text[after] in " \0":
                after += 1
            while text[last] == OMITTED:
                last -= 1
            loose_box(handle, last, pointer)
            xs[space] = right = self._box(last, turns)[2] if turns else rectangle.right
            if not -wide < xs[after] - right < wide or (has_tags and tag != self._fonts.tag(after)):
                self._add_run(runs, start, last + 1, right, turns, edges, style, tag)
                start, style = after, self._fonts.style(after)
                tag, wide = self._fonts.tag(start) if has_tags else tag, style.size * WIDE_GAP
            space = text.find(" ", after, end)
        self._add_run(runs, start, end, self._box(end - 1, turns)[2], turns, edges, style, tag)

    def _add_run(
        self, runs: list[TextRun], start: int, end: int, right: float, turns: int, edges: Box, style: Style, tag: int
    ) -> None:
        xs, ys = self._origins(turns)
        # PDFium puts no space where the text jumps back along its line, as to a line number that is drawn last.
        jumps = [at for at in self._overprints if start < at < end] if self._overprints else ()
        for jump in jumps or (_jumps_back(xs, start, end, style.size * 2) if right < xs[start] else ()):
            self._add_run(runs, start, jump, self._box(jump - 1, turns)[2], turns, edges, style, tag)
            start, style = jump, self._fonts.style(jump)
        if end - start > 3:
            is_dense = right - xs[start] < (end - start) * style.size * NARROWEST_TYPE
            first, style = style, self._main_style(start, end, style, is_dense)
            if (
                is_dense
                and first.size > style.size * LARGE_INITIAL
                and (found := INITIAL.match(self._text, start, end))
            ):
                self._add_run(
                    runs, start, found.end(1), self._box(found.end(1) - 1, turns)[2], turns, edges, first, tag
                )
                start = found.end()
        left, bottom = xs[start], ys[start] - style.size * DESCENT
        if right < left:
            left, right = right, left
        run = TextRun(self._text[start:end], left, bottom, right, bottom + style.size, turns, style, xs[start:end], tag)
        if not (edges[0] <= left <= right <= edges[2] and edges[1] <= bottom <= edges[3]):
            shown = [index for index in range(start, end) if overlaps(self._box(index, turns), edges)]
            if not shown or not math.isfinite(left + bottom + right):
                return
            start, end = shown[0], shown[-1] + 1
            run.text, run.starts = self._text[start:end], xs[start:end]
            run.left, run.right = xs[start], self._box(end - 1, turns)[2]
        if run.text[0] in LETTER_BULLETS and run.text[1:2] in " ":
            run.opens_with_symbol = self._fonts.font(start) != self._fonts.font(start + 2)
        if OMITTED in run.text or (self._marks and not self._marks.keys().isdisjoint(range(start, end))):
            marks = self._marks
            letters = [
                (self._text[at] + marks.get(at, ""), xs[at]) for at in range(start, end) if self._text[at] != "\0"
            ]
            run.text, run.starts = "".join(text for text, _ in letters), [x for text, x in letters for _ in text]
        if run.text.strip():
            runs.append(run)

    def _main_style(self, start: int, end: int, first: Style, is_dense: bool) -> Style:
        """A run may open with a bullet, bold words or a large initial, so its middle and its end are sampled too."""
        fonts = self._fonts
        middle, late = (start + end) // 2, end - 2
        middle, late = middle - (self._text[middle] in " \0"), late + (self._text[late] in " \0")
        one, other = object_address(self._handle, start), object_address(self._handle, late)
        if one == other or (not (first.is_bold or first.is_monospaced or is_dense) and share_a_font(one, other)):
            return first
        style, last = fonts.style(middle), fonts.style(late)
        if style.font == first.font and style.size < first.size < style.size * 1.5:
            # Small capitals.
            style = first
        if style.is_bold and not (last.is_bold and (first.is_bold or not self._text[start].isalpha())):
            return replace(style, is_bold=False)
        return style if style.size else first

    def _glyphs(self, start: int, end: int, turns: int, page_box: Box, is_vertical: bool = False) -> list[TextRun]:
        glyphs = (self._characters.glyph(index, page_box, turns, is_vertical) for index in range(start, end))
        return [glyph for glyph in glyphs if glyph]


def _jumps_back(xs: list[float], start: int, end: int, least: float) -> list[int]:
    return [at for at in range(start + 1, end) if xs[at] < xs[at - 1] - least][:1]
