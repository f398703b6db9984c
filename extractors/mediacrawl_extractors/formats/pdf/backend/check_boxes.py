"""Check boxes and radio buttons that are only drawn, as they are in a printed web page or a flattened form."""

from collections.abc import Iterator
from typing import NamedTuple

from mediacrawl_extractors.blocks import check_box
from mediacrawl_extractors.formats.pdf.backend.graphics import NEARLY_WHITE, Graphics, SmallShape
from mediacrawl_extractors.formats.pdf.page.geometry import Box, overlaps
from mediacrawl_extractors.formats.pdf.page.overlays import TYPED_TICK, Overlay
from mediacrawl_extractors.formats.pdf.page.runs import TextRun

# More small shapes than this are a plot's markers.
MAX_SHAPES = 600
# In the size of the label's type: how large a box is, and how far from its label.
SIZES, REACH = (0.55, 1.9), 2
# A radio button's dot, in the width of the button.
DOT_SIZES = (0.3, 0.75)


class Frame(NamedTuple):
    box: Box
    is_ticked: bool
    has_dot: bool


def drawn_check_boxes(graphics: Graphics, runs: list[TextRun]) -> list[Overlay]:
    """Empty squares are also bullets and keys to charts, so they count only on a page that has a ticked one."""
    if not 0 < len(graphics.small_shapes) <= MAX_SHAPES:
        return []
    frames = list(_frames(graphics.small_shapes, runs))
    if any(frame.is_ticked or frame.has_dot for frame in frames):
        frames = [frame for frame in frames if not any(_leads_to(rule, frame.box) for rule in graphics.drawing.rules)]
    # A dot in a ring is a radio button only beside an empty ring.
    empty = {round(frame.box[2] - frame.box[0]) for frame in frames if not frame.is_ticked and not frame.has_dot}
    frames = [frame for frame in frames if not frame.has_dot or round(frame.box[2] - frame.box[0]) in empty]
    if not any(frame.is_ticked or frame.has_dot for frame in frames):
        return []
    return [Overlay(check_box(frame.is_ticked or frame.has_dot), frame.box) for frame in frames]


def _frames(shapes: list[SmallShape], runs: list[TextRun]) -> Iterator[Frame]:
    taken: set[int] = set()
    for index, outer in sorted(enumerate(shapes), key=lambda pair: -_width(pair[1])):
        left, bottom, right, top = outer.box
        if index in taken or not outer.is_frame:
            continue
        if (words := _words_within(outer.box, runs)) is None or (words and not TYPED_TICK.fullmatch(words)):
            continue
        within = {
            number: shape
            for number, shape in enumerate(shapes)
            if shape.box[0] > left - 1.5 and shape.box[2] < right + 1.5
            if shape.box[1] > bottom - 1.5 and shape.box[3] < top + 1.5
        }
        taken.update(within)
        marks = [shape for shape in within.values() if shape.is_tick or _width(shape) < _width(outer) * DOT_SIZES[1]]
        borders = [shape for shape in within.values() if shape not in marks]
        is_open = all(min(shape.fill[:3]) >= NEARLY_WHITE - 15 for shape in borders if shape.fill)
        is_open = is_open and any(shape.is_stroked for shape in borders)
        # Two strokes across a circle are a lamp in a diagram.
        if 0 < len(marks) <= 2 - outer.is_round and all(shape.is_tick for shape in marks):
            yield Frame(outer.box, True, False)
        elif is_open and not marks:
            yield Frame(outer.box, bool(words), False)
        elif is_open and len(marks) == 1 and _is_dot(marks[0], outer):
            yield Frame(outer.box, False, True)


def _leads_to(rule: Box, box: Box) -> bool:
    """Whether a line runs to the middle of a side, as it does to a sign in a diagram."""
    left, bottom, right, top = box
    x, y = (left + right) / 2, (bottom + top) / 2
    is_across = rule[1] - 1 < y < rule[3] + 1 and (rule[0] < left - 2 or rule[2] > right + 2)
    is_down = rule[0] - 1 < x < rule[2] + 1 and (rule[1] < bottom - 2 or rule[3] > top + 2)
    return (is_across or is_down) and overlaps(rule, (left - 1, bottom - 1, right + 1, top + 1))


def _is_dot(shape: SmallShape, ring: SmallShape) -> bool:
    return ring.is_round and shape.is_round and bool(shape.fill) and _width(shape) > _width(ring) * DOT_SIZES[0]


def _width(shape: SmallShape) -> float:
    return shape.box[2] - shape.box[0]


def _words_within(box: Box, runs: list[TextRun]) -> str | None:
    """None unless a label stands beside it."""
    left, bottom, right, top = box
    level = [run for run in runs if run.bottom < (bottom + top) / 2 < run.top and not run.turns]
    near = [run for run in level if max(run.left - right, left - run.right) < run.height * REACH]
    within = "".join(run.text[slice(*run.letters_between(left, right))] for run in near).strip()
    labels = [run for run in near if SIZES[0] < (right - left) / (run.height or 1) < SIZES[1] and run.text != within]
    return within if any(letter.isalpha() for run in labels for letter in run.text) else None
