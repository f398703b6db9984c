"""The order in which a person reads the shapes on a slide or a drawing."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from mediacrawl_extractors.blocks import Element, Part, plain
from mediacrawl_extractors.formats.office.tables import text_length

ACROSS, DOWN = 0, 1
# Boxes are larger than their text, so neighbours may overlap by this share of their width or height.
SLACK = (0.1, 0.2)
# In a grid, the first row or column leads the others if their texts are this much longer.
CLEAR_LEAD = 1.5
# Deeper than this, shapes are taken from top to bottom.
MAX_CUTS = 24
CARD_NUMBER = re.compile(r"(?:[^\W\d]{1,9} )?(\d\d?)(?:[.):]?$|[.):] )")
FIGURE = re.compile(r"(?:[^\W\d]{1,9} ?)?\d[\W\d]{0,16}[^\W\d]{0,2}")
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


# Turns a box in a group's coordinates into one in the page's.
Transform = Callable[[Box], Box]


class Placed(NamedTuple):
    box: Box | None
    parts: list[Part]


class Shape(NamedTuple):
    # Where it starts and ends, by axis.
    spans: tuple[tuple[float, float], tuple[float, float]]
    parts: list[Part]
    length: int


def pinned(x: float, y: float, width: float, height: float) -> Box:
    """Visio measures from the foot of the page, to a pin that is mostly in the shape's middle."""
    return Box(x - width / 2, -y - height / 2, x + width / 2, -y + height / 2)


def unmoved(box: Box) -> Box:
    return box


def within(inner: Box, outer: Box, around: Transform) -> Transform:
    """For the shapes of a group that lies at `outer`, and calls that place `inner`."""
    across = (outer.right - outer.left) / (inner.right - inner.left or 1)
    down = (outer.bottom - outer.top) / (inner.bottom - inner.top or 1)

    def transform(box: Box) -> Box:
        left, right = (outer.left + (edge - inner.left) * across for edge in (box.left, box.right))
        top, bottom = (outer.top + (edge - inner.top) * down for edge in (box.top, box.bottom))
        return around(Box(left, top, right, bottom))

    return transform


def in_reading_order(placed: Sequence[Placed]) -> list[Part]:
    """Shapes whose place is not known come first, as they were drawn."""
    text = "".join(plain(part.content) for _, parts in placed for part in parts if isinstance(part, Element))
    is_mirrored = 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))
    shapes = [_shape(box, parts, is_mirrored) for box, parts in placed if box and parts]
    unplaced = [part for box, parts in placed if not box for part in parts]
    return unplaced + [part for shape in _by_numbers(_ordered(shapes, 0)) for part in shape.parts]


def _by_numbers(shapes: list[Shape]) -> list[Shape]:
    """Cards that are numbered from 1 on follow their numbers, whether those run across or down."""
    firsts = (shape.parts[0] for shape in shapes)
    found = (CARD_NUMBER.match(plain(part.content)) if isinstance(part, Element) else None for part in firsts)
    starts = {at: int(number[1]) for at, number in enumerate(found) if number}
    steps = {later - at for at, later in pairwise(starts)}
    if len(starts) < 4 or len(steps) > 1 or sorted(starts.values()) != list(range(1, len(starts) + 1)):
        return shapes
    [size] = steps
    # Bare numbers, as on a dial or in a puzzle, stay where they are.
    if max(starts) + size > len(shapes) or (size == 1 and all(shapes[at].length <= 2 for at in starts)):
        return shapes
    cards = [shape for at in sorted(starts, key=starts.__getitem__) for shape in shapes[at : at + size]]
    return [*shapes[: min(starts)], *cards, *shapes[max(starts) + size :]]


def _shape(box: Box, parts: list[Part], is_mirrored: bool) -> Shape:
    def span(start: float, end: float, axis: int) -> tuple[float, float]:
        slack = abs(end - start) * SLACK[axis]
        return min(start, end) + slack, max(start, end) - slack

    across = span(-box.right, -box.left, ACROSS) if is_mirrored else span(box.left, box.right, ACROSS)
    return Shape((across, span(box.top, box.bottom, DOWN)), parts, text_length(parts))


def _ordered(shapes: list[Shape], cuts: int) -> list[Shape]:
    if len(shapes) < 2 or cuts == MAX_CUTS:
        return sorted(shapes, key=lambda shape: shape.spans[::-1])
    columns, rows = _split(shapes, ACROSS), _split(shapes, DOWN)
    if labelled := _by_figures(columns, rows) or _by_figures(rows, columns):
        return labelled
    if len(columns) > 1:
        groups = columns if len(rows) == 1 or _reads_down(columns, rows) else rows
    elif len(rows) > 1:
        groups = _bands(rows)
    else:
        # What lies under or around the others, such as a frame or a picture, leads them.
        largest = max(shapes, key=_area)
        groups = [[largest], [shape for shape in shapes if shape is not largest]]
    return [shape for group in groups for shape in _ordered(group, cuts + 1)]


def _by_figures(entries: list[list[Shape]], lines: list[list[Shape]]) -> list[Shape]:
    """On an agenda or a timeline, one line of times or years crosses all entries, and each goes with its own words."""
    if len(entries) < 3 or len(lines) < 2 or any(len(entry) != 2 for entry in entries):
        return []
    counts = (sum(map(_is_figure, line)) for line in lines[:-1])
    if any(sum(map(_is_figure, entry)) != 1 for entry in entries) or len(entries) not in counts:
        return []
    return [shape for entry in entries for shape in sorted(entry, key=_is_figure, reverse=True)]


def _is_figure(shape: Shape) -> bool:
    return isinstance(part := shape.parts[0], Element) and bool(FIGURE.fullmatch(plain(part.content)))


def _split(shapes: list[Shape], axis: int) -> list[list[Shape]]:
    """Cuts at each gap that no shape crosses."""
    groups: list[list[Shape]] = []
    reach = 0.0
    for shape in sorted(shapes, key=lambda shape: shape.spans[axis][0]):
        start, end = shape.spans[axis]
        if not groups or start > reach:
            groups.append([])
            reach = end
        groups[-1].append(shape)
        reach = max(reach, end)
    return groups


def _bands(rows: list[list[Shape]]) -> list[list[Shape]]:
    """Between the shapes that span the page, rows stay together for as long as they stand in columns."""
    bands: list[list[Shape]] = []
    for row in rows:
        is_open = bool(bands) and len(bands[-1]) < 200 and len(_split(bands[-1], ACROSS)) > 1
        if is_open and len(_split(bands[-1] + row, ACROSS)) > 1:
            bands[-1] += row
        else:
            bands.append(list(row))
    return bands


def _reads_down(columns: list[list[Shape]], rows: list[list[Shape]]) -> bool:
    """A grid has its labels above or beside what they label. If neither shows, what is closer belongs together."""
    above, beside = _lead(rows), _lead(columns)
    if max(above, beside) >= CLEAR_LEAD * max(min(above, beside), 1):
        return above > beside
    # A full grid with a narrow first column is a form.
    first, second = (max(end - start for (start, end), _ in (shape.spans for shape in each)) for each in columns[:2])
    if len(rows) > 2 and all(len(row) == len(columns) for row in rows) and second >= 2 * first:
        return False
    return _gap(columns, ACROSS) >= _gap(rows, DOWN)


def _lead(groups: list[list[Shape]]) -> float:
    first, *others = groups
    following = [shape.length for group in others for shape in group]
    return sum(following) / len(following) / max(sum(shape.length for shape in first) / len(first), 1)


def _gap(groups: list[list[Shape]], axis: int) -> float:
    """The narrowest one, between the boxes as they are drawn."""

    def drawn(shape: Shape) -> tuple[float, float]:
        start, end = shape.spans[axis]
        slack = (end - start) * SLACK[axis] / (1 - 2 * SLACK[axis])
        return start - slack, end + slack

    starts, ends = (
        [pick(drawn(shape)[side] for shape in group) for group in groups] for side, pick in enumerate((min, max))
    )
    return min(start - end for start, end in zip(starts[1:], ends, strict=False))


def _area(shape: Shape) -> float:
    (left, right), (top, bottom) = shape.spans
    return (right - left) * (bottom - top)
