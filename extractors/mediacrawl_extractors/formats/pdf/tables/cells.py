"""How likely each run of a page is to lie in a table, from its words, the runs around it and the rules near it."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from mediacrawl_extractors.formats.forest import Array
from mediacrawl_extractors.formats.pdf import models
from mediacrawl_extractors.formats.pdf.page import Drawing, patterns
from mediacrawl_extractors.formats.pdf.page.runs import Row, TextRun
from mediacrawl_extractors.formats.pdf.tables.rules import Rule

# Each run is compared with so many before it and after it, row by row.
WINDOW = np.array([[-1], [1]])[..., None] * np.arange(1, 17)[:, None]
MAX_SHAPES = 200
# In line heights: the distance to what is not there, and how far a run's surroundings reach.
FAR, NEAR = 99, 5
OWN = ("left", "bottom", "right", "top", "length", "numeric", "opening", "ending", "bold", "monospaced")
# The features that a run also has of its four neighbours, and as means over the rows around it.
OF_NEIGHBOUR = ("length", "opening", "on its line", "size", "left aligned", "right: gap")
AROUND = ("length", "numeric", "opening", "ending", "on its line", "leads across", "right aligned", "size")
SIDES = ("left", "right", "above", "below")
NEIGHBOUR_NAMES = [f"{side}'s {name}" for name in OF_NEIGHBOUR for side in SIDES]
# These give "opening" the values 3, 4 and 5.
OPENINGS = re.compile(
    "|".join(f"({it.pattern})" for it in (patterns.SOURCE_NOTE, patterns.TABLE_CAPTION, patterns.FIGURE_CAPTION))
)
TABLE_CAPTION, FIGURE_CAPTION = 4, 5


def cell_chances(
    rows: list[Row], drawn: list[int], drawing: Drawing, horizontal: list[Rule], vertical: list[Rule]
) -> list[float]:
    """Row by row. `drawn` has the place of each run in the order of drawing."""
    runs = list(chain.from_iterable(rows))
    found = dict(zip(OWN, _array([*map(_own, runs)]).copy(), strict=True))
    found["height"] = np.maximum(found["top"] - found["bottom"], 0.1)
    _add_neighbours(found, np.array([*map(len, rows)]), np.array(drawn))
    _add_ruling(found, drawing, horizontal, vertical)
    for place in ("left", "bottom", "right", "top", "height"):
        del found[place]
    return models.chances("cell", runs, found)


def _array(items: Sequence[Sequence[float]]) -> Array:
    """A column for each item."""
    return np.fromiter(chain.from_iterable(items), np.float32).reshape(len(items), -1).T


def _own(run: TextRun) -> tuple[float, ...]:
    text, first, style = run.text, run.text[0], run.style
    is_numeric = len(text) < 24 and patterns.NUMERIC.fullmatch(text) is not None
    if len(text) < 7 and patterns.LONE_MARKER.fullmatch(text):
        opening = 2
    elif is_numeric or first.islower():
        opening = -first.islower()
    else:
        opening = 2 + (found.lastindex or 0) if (found := OPENINGS.match(text)) else first in patterns.BULLETS
    ending = 4 if "...." in text or ". . . " in text else 3 if "=" in text else ":.".find(text[-1]) + 1
    words = len(text), is_numeric, opening, ending
    return run.left, run.bottom, run.right, run.top, *words, style.is_bold, style.is_monospaced


def _add_neighbours(found: dict[str, Array], row_lengths: Array, drawn: Array) -> None:
    left, bottom, right, size = found["left"], found["bottom"], found["right"], found["height"]
    count, each = len(left), np.arange(len(left))
    row, found["on its line"] = np.arange(len(row_lengths)).repeat(row_lengths), row_lengths.repeat(row_lengths)
    width = right - left
    found["width"], found["share of page's width"] = width / size, width / (right.max() - left.min() + 1)
    found["size"] = size / np.sort(size)[count // 2] - 1
    # The runs above each one and those below it, from the nearest.
    places = each + WINDOW
    lefts, rights, bottoms = np.array([left, right, bottom]).take(places, axis=1, mode="clip")
    rise, starts, ends = abs(bottoms - bottom) / size, (lefts - left) / size, (rights - right) / size
    overlaps = (lefts < right) & (left < rights) & (rise >= 0.7) & (places >= 0) & (places < count)
    in_column = overlaps & (rise < NEAR)
    tests = np.array([in_column, abs(starts) < 0.1, abs(ends) < 0.1, abs(starts + ends) < 0.2]) & in_column
    counts = tests.view(np.uint8).sum(axis=(1, 2), dtype=np.uint8)
    found["in its column"], found["left aligned"], found["right aligned"], found["centred"] = counts
    lengths = found["length"].take(places, mode="clip") * in_column
    found["length in column"] = lengths.sum(axis=(0, 1)) / np.maximum(counts[0], 1)
    # A run that has no neighbour on a side stands in for it.
    is_beside = np.concatenate([[False], row[1:] == row[:-1], [False]])
    steps = np.concatenate([[is_beside[:-1], is_beside[1:]], (overlaps.argmax(axis=1) + 1) * overlaps.any(axis=1)])
    steps[::2] *= -1
    nearest = each + steps
    across = np.maximum(left[nearest[:2]] - right, left - right[nearest[:2]])
    gaps = np.where(steps, np.concatenate([across, abs(bottom[nearest[2:]] - bottom)]) / size, FAR)
    for side, gap, other, drawn_after in zip(SIDES, gaps, nearest, drawn[nearest] - drawn, strict=True):
        found[f"{side}: gap"], found[f"{side}: next gap"], found[f"{side}: drawn after"] = gap, gap[other], drawn_after
    found["above: shift"] = (left[nearest[2]] - left) / size
    shared = np.array([found[name] for name in OF_NEIGHBOUR], np.float32).take(nearest, axis=1)
    found.update(zip(NEIGHBOUR_NAMES, shared.reshape(-1, count), strict=True))
    # Cells are drawn across their row, whereas the columns of a page are drawn one after the other.
    order = drawn.argsort()
    others = order.take(order.argsort() + WINDOW[:, 0], mode="clip")
    across, up = np.maximum(left[others] - right, left - right[others]) / size, (bottom[others] - bottom) / size
    found["last drawn: across"], found["next drawn: across"] = across
    found["last drawn: up"], found["next drawn: up"] = up
    found["leads across"] = (across[1] > 0.6) & (up[1] > -1.5) & (up[1] < 12)
    start, end = np.maximum.accumulate(-found["top"]).searchsorted(WINDOW[:, 0] * NEAR * size - found["top"])
    sums = np.zeros((len(AROUND), count + 1), np.float32)
    np.array([found[name] for name in AROUND], np.float32).cumsum(axis=1, out=sums[:, 1:])
    means = (sums.take(end, axis=1) - sums.take(start, axis=1)) / np.maximum(end - start, 1)
    found.update(zip((f"around: {name}" for name in AROUND), means, strict=True))
    for name, opening in (("table", TABLE_CAPTION), ("figure", FIGURE_CAPTION)):
        levels = np.array([-1e6, *sorted(bottom[found["opening"] == opening].tolist()), 1e6], np.float32)
        at = levels[1:-1].searchsorted(bottom)
        distances = abs(levels.take([at, at + 1]) - bottom) / size
        found[f"{name} caption below"], found[f"{name} caption above"] = np.minimum(distances, FAR)


def _sample(shapes: Sequence[Sequence[float]]) -> Sequence[Sequence[float]]:
    return shapes[:: len(shapes) // MAX_SHAPES + 1]


def _add_ruling(found: dict[str, Array], drawing: Drawing, horizontal: list[Rule], vertical: list[Rule]) -> None:
    left, right, size = found["left"], found["right"], found["height"]
    x, y = ((left + right) / 2)[:, None], ((found["bottom"] + found["top"]) / 2)[:, None]
    for rules, along, across, sides in ((vertical, y, x, ("right", "left")), (horizontal, x, y, ("above", "below"))):
        # Two rules far off the page stand for those that are not there.
        shapes = _array([(-1e5, -1e5, 1e5), *_sample(rules), (1e5, -1e5, 1e5)])
        passes, is_after = (shapes[1] < along) & (along < shapes[2]), shapes[0] > across
        nearest = [(passes & is_after).argmax(axis=1), -1 - (passes > is_after)[:, ::-1].argmax(axis=1)]
        at, start, end = shapes.take(nearest, axis=1)
        distances, lengths = np.minimum(abs(at - across.T) / size, FAR), np.minimum((end - start) / size, FAR * 2)
        for side, distance, length in zip(sides, distances, lengths, strict=True):
            found[f"rule {side}"], found[f"rule {side}: length"] = distance, length
    found["rules differ"] = np.minimum((abs(start[0] - start[1]) + abs(end[0] - end[1])) / size, FAR)
    found["past rule"] = np.maximum(np.maximum(start[0] - left, right - end[0]) / size, -FAR)
    for name, boxes in (("curves", drawing.curves), ("fills", [*chain.from_iterable(drawing.fills.values())])):
        shapes = _array([(-1e5,) * 4, *_sample(boxes)])
        distances = np.maximum(np.maximum(shapes[0] - x, x - shapes[2]), np.maximum(shapes[1] - y, y - shapes[3]))
        found[f"to {name}"] = np.minimum(distances.min(axis=1) / size, FAR)
