"""The unit of layout: some text on one baseline, with its place on the page."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

# Left, bottom, right, top.
Box = tuple[float, float, float, float]
# PDFium's mark for a hyphen at the end of a line.
LINE_END_HYPHEN = "\ufffe"
# The substitute character, for a glyph that its font does not name.
UNKNOWN = "\x1a"
# Gaps, in line heights: the least that parts words, and the least that parts cells or columns.
WORD_GAP, WIDE_GAP = 0.15, 0.9


class Run(Struct, gc=False):
    """The edges are as seen with the page turned so that the text runs across it."""

    text: str
    left: float
    bottom: float
    right: float
    top: float
    # The direction of writing, in clockwise quarter turns. Vertical Japanese is 1.
    turns: int = 0

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def width(self) -> float:
        return self.right - self.left

    def is_level_with(self, other: "Run") -> bool:
        """Whether they share over half the height of the shorter, which puts its middle within the other."""
        middle, other_middle = (self.top + self.bottom) / 2, (other.top + other.bottom) / 2
        return other.bottom < middle < other.top or self.bottom < other_middle < self.top

    def gap_to(self, other: "Run") -> float:
        """The space between the two along the line; negative where they overlap."""
        return max(other.left - self.right, self.left - other.right)


def quarter_turns(clockwise_radians: float) -> int:
    return round(clockwise_radians / (math.pi / 2)) % 4 if math.isfinite(clockwise_radians) else 0


def upright(box: Box, turns: int) -> Box:
    left, bottom, right, top = box
    for _ in range(turns):
        left, bottom, right, top = -top, left, -bottom, right
    return left, bottom, right, top


def overlaps(box: Box, other: Box) -> bool:
    return box[0] <= other[2] and other[0] <= box[2] and box[1] <= other[3] and other[1] <= box[3]


def spanning(text: str, runs: list[Run]) -> Run:
    first = runs[0]
    left, bottom, right, top = first.left, first.bottom, first.right, first.top
    # Several times faster than min and max over the few runs that are usual.
    for run in runs:
        left = run.left if run.left < left else left
        bottom = run.bottom if run.bottom < bottom else bottom
        right = run.right if run.right > right else right
        top = run.top if run.top > top else top
    return Run(text, left, bottom, right, top, first.turns)


def without_doubles(runs: list[Run]) -> Iterator[Run]:
    """Leaves out text that is drawn again in nearly the same place, for a bold face or a shadow."""
    seen: defaultdict[tuple[str, int], list[Run]] = defaultdict(list)
    texts = [run.text.strip() for run in runs]
    counts = Counter(texts)
    for run, text in zip(runs, texts, strict=True):
        if counts[text] > 1:
            cell = int((run.left + run.bottom) // 8)
            nearby = [other for near in (cell - 1, cell, cell + 1) for other in seen.get((text, near), ())[-8:]]
            if nearby and any(_is_double(run, other) for other in nearby):
                continue
            seen[text, cell].append(run)
        yield run


def _is_double(run: Run, other: Run) -> bool:
    reach = min(run.height / 5, run.width / 3)
    return abs(run.left - other.left) <= reach >= abs(run.bottom - other.bottom)
