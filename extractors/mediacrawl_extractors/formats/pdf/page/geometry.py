"""Boxes on a page, in points. As in PDF itself, y grows upwards."""

import math
from collections.abc import Iterable, Sequence

# Left, bottom, right, top.
Box = tuple[float, float, float, float]
# Smaller pictures are icons and bullets.
SMALLEST_FIGURE = 36
EVERYWHERE: Box = (-1e9, -1e9, 1e9, 1e9)


def quarter_turns(clockwise_radians: float) -> int:
    return round(clockwise_radians / (math.pi / 2)) % 4 if math.isfinite(clockwise_radians) else 0


def rotated(box: Box, turns: int) -> Box:
    """The box after the page is turned anticlockwise by this many quarters."""
    if not turns:
        return box
    left, bottom, right, top = box
    for _ in range(turns):
        left, bottom, right, top = -top, left, -bottom, right
    return left, bottom, right, top


def overlaps(box: Box, other: Box) -> bool:
    return box[0] <= other[2] and other[0] <= box[2] and box[1] <= other[3] and other[1] <= box[3]


def union(boxes: Iterable[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def around(xs: Sequence[float], ys: Sequence[float]) -> Box:
    return min(xs), min(ys), max(xs), max(ys)


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def is_figure_sized(box: Box, page_box: Box) -> bool:
    left, bottom, right, top = clipped(box, page_box)
    return min(right - left, top - bottom) >= SMALLEST_FIGURE


def clipped(box: Box, outer: Box) -> Box:
    return max(box[0], outer[0]), max(box[1], outer[1]), min(box[2], outer[2]), min(box[3], outer[3])
