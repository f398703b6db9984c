"""The unit of layout: some text on one baseline, with its place on the page."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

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
        shared = min(self.top, other.top) - max(self.bottom, other.bottom)
        return shared > min(self.height, other.height) / 2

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
    return Run(
        text,
        min(run.left for run in runs),
        min(run.bottom for run in runs),
        max(run.right for run in runs),
        max(run.top for run in runs),
        runs[0].turns,
    )


def without_doubles(runs: Iterable[Run]) -> Iterator[Run]:
    """Leaves out text that is drawn again in nearly the same place, for a bold face or a shadow."""
    seen: defaultdict[tuple[str, int], list[Run]] = defaultdict(list)
    for run in runs:
        reach = min(run.height / 5, run.width / 3)
        cell = int((run.left + run.bottom) // 8)
        text = run.text.strip()
        nearby = (other for step in (-1, 0, 1) for other in seen.get((text, cell + step), [])[-8:])
        if not any(abs(run.left - other.left) <= reach >= abs(run.bottom - other.bottom) for other in nearby):
            seen[text, cell].append(run)
            yield run
