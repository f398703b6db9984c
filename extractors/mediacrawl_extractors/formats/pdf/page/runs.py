"""Text runs: glyphs that stand together on one baseline, with their place on the page and their style."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from mediacrawl_extractors.formats.pdf.page.geometry import Box, rotated

# PDFium's mark for a hyphen at the end of a line.
LINE_END_HYPHEN = "\ufffe"
# The substitute character, for a glyph that its font does not name.
UNKNOWN = "\x1a"
# Gaps, in line heights: the least that parts words, and the least that parts cells or columns.
WORD_GAP, WIDE_GAP = 0.15, 0.9
# A run is as high as its type is large, and this share of it lies below the baseline.
DESCENT = 0.2
# A drop cap is so many times as high as its lines, or more.
LARGE_INITIAL = 1.8
UNTAGGED = -1
# The bits of a styled span.
STRONG, EMPHASIS, STRUCK = 1, 2, 4
BY_LEFT = attrgetter("left")


class Style(Struct, frozen=True, gc=False, cache_hash=True):
    size: float = 0
    font: str = ""
    is_bold: bool = False
    is_italic: bool = False
    is_monospaced: bool = False
    colour: bytes = b""


class TextRun(Struct, gc=False):
    """The edges are as seen with the page turned so that the text runs across it."""

    text: str
    left: float
    bottom: float
    right: float
    top: float
    # The direction of writing, in clockwise quarter turns. Vertical Japanese is 1.
    turns: int = 0
    style: Style = Style()
    # Where each character starts, if that is known. A space starts where the word before it ends.
    starts: Sequence[float] = ()
    # The number by which a tagged PDF's structure tree refers to it.
    tag: int = UNTAGGED
    url: str | None = None
    # Whether its first character is a word in a font of its own, as a bullet is.
    opens_with_symbol: bool = False
    # The left, the right and the bits of each styled span. Being places, they still hold when the run is cut.
    styled: tuple[tuple[float, float, int], ...] = ()
    # In place of `starts` for text that runs from right to left: the middle of each character.
    middles: Sequence[float] = ()

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def baseline(self) -> float:
        return self.bottom + (self.top - self.bottom) * DESCENT

    def is_level_with(self, other: "TextRun") -> bool:
        """Whether they share over half the height of the shorter, which puts its middle within the other."""
        middle, other_middle = (self.top + self.bottom) / 2, (other.top + other.bottom) / 2
        return other.bottom < middle < other.top or self.bottom < other_middle < self.top

    def gap_to(self, other: "TextRun") -> float:
        """The space between the two along the line; negative where they overlap."""
        return max(other.left - self.right, self.left - other.right)

    def add_style(self, left: float, right: float, bits: int) -> None:
        if self.styled and (last := self.styled[-1])[2] == bits and last[0] <= left < last[1] + self.height / 5:
            self.styled = (*self.styled[:-1], (last[0], max(right, last[1]), bits))
        else:
            self.styled += ((left, right, bits),)

    def letters_between(self, left: float, right: float) -> tuple[int, int]:
        """The start and end of the characters whose middles lie between two places."""
        if self.middles:
            within = [index for index, x in enumerate(self.middles) if left <= x <= right]
            return (within[0], within[-1] + 1) if within else (0, 0)
        if not self.starts:
            count = len(self.text)
            start, end = (round(min(max((x - self.left) / (self.width or 1), 0), 1) * count) for x in (left, right))
            return start, end
        return self._letter_at(left), self._letter_at(right)

    def _letter_at(self, x: float) -> int:
        starts = self.starts
        if not (index := bisect_right(starts, x)):
            return 0
        end = starts[index] if index < len(starts) else self.right
        # The letters of a ligature start at one place.
        return index if x * 2 > starts[index - 1] + end else bisect_left(starts, starts[index - 1], 0, index)

    def holds_word(self, left: float, right: float) -> bool:
        return any(map(str.isalnum, self.text[slice(*self.letters_between(left, right))]))

    def cut(self, indexes: Iterable[int]) -> list["TextRun"]:
        """Its parts, each of which starts at one of these characters. Needs `starts`."""
        parts = []
        for start, end in pairwise([0, *indexes, len(self.text)]):
            if text := (whole := self.text[start:end]).strip():
                start += len(whole) - len(whole.lstrip())
                end = start + len(text)
                left, right = self.starts[start], self.starts[end] if end < len(self.text) else self.right
                parts.append(replace(self, text=text, left=left, right=right, starts=self.starts[start:end]))
        return parts

    def spaces(self) -> list[tuple[int, float, float]]:
        """The index and the edges of each space."""
        found, at = [], self.text.find(" ") if self.starts else -1
        while 0 <= at < len(self.text) - 1:
            found.append((at, self.starts[at], self.starts[at + 1]))
            at = self.text.find(" ", at + 1)
        return found


# Runs that share a baseline, in the order in which they are read.
Row = list[TextRun]


def contains_middle(box: Box, run: TextRun) -> bool:
    """Whether the run's middle lies in the box."""
    return box[1] <= (run.top + run.bottom) / 2 <= box[3] and box[0] <= (run.left + run.right) / 2 <= box[2]


def box_of(run: TextRun) -> Box:
    return run.left, run.bottom, run.right, run.top


def extent(row: Row) -> TextRun:
    return row[0] if len(row) == 1 else merged_run("", row)


def rows_by_baseline(runs: Iterable[TextRun]) -> list[Row]:
    """Rows from the top down, each from the left, whatever the order of drawing."""
    rows: list[Row] = []
    floor = middle = size = math.inf
    for run in sorted(runs, key=lambda run: -run.top - run.bottom):
        height = run.top - run.bottom
        if run.bottom + height / 2 > floor or run.top > middle + height / 10:
            rows[-1].append(run)
            # A superscript comes before its line, which reaches lower.
            if not (size * 1.2 < height < size * 1.8 and -1 < rows[-1][-2].left - run.right < 1 + height * 8):
                continue
        else:
            rows.append([run])
        floor, middle, size = run.bottom + height / 10, run.bottom + height / 2, height
    for row in rows:
        row.sort(key=BY_LEFT)
    return rows


def merged_run(text: str, runs: list[TextRun]) -> TextRun:
    """A run with this text and the box around all the runs. The rest is taken from the first."""
    first = runs[0]
    left, bottom, right, top = first.left, first.bottom, first.right, first.top
    # Several times faster than min and max over the few runs that are usual.
    for run in runs:
        left = run.left if run.left < left else left
        bottom = run.bottom if run.bottom < bottom else bottom
        right = run.right if run.right > right else right
        top = run.top if run.top > top else top
    return TextRun(text, left, bottom, right, top, first.turns, first.style, (), first.tag)


def without_duplicates(runs: list[TextRun]) -> list[TextRun]:
    """Leaves out text that is drawn again in nearly the same place, for a bold face or a shadow."""
    counts = Counter([run.text for run in runs])
    if len(counts) == len(runs):
        return runs
    seen: defaultdict[tuple[str, int], list[TextRun]] = defaultdict(list)
    kept = []
    for run in runs:
        if counts[text := run.text] > 1:
            cell = int((run.left + run.bottom) // 8)
            nearby = [other for near in (cell - 1, cell, cell + 1) for other in seen.get((text, near), ())[-8:]]
            if nearby and any(_is_duplicate(run, other) for other in nearby):
                continue
            seen[text, cell].append(run)
        kept.append(run)
    return kept


def _is_duplicate(run: TextRun, other: TextRun) -> bool:
    reach = min(run.height / 5, run.width / 3)
    return abs(run.left - other.left) <= reach >= abs(run.bottom - other.bottom)


def letters_in(box: Box, runs: list[TextRun]) -> int:
    turned = [rotated(box, turns) for turns in range(4)]
    return sum(len(run.text) for run in runs if contains_middle(turned[run.turns], run))
