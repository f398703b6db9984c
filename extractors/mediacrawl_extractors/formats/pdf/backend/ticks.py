"""Ticks and crosses that are drawn without a box, as in a table that compares products."""

import math
from collections import defaultdict
from itertools import pairwise
from operator import itemgetter

from mediacrawl_extractors.formats.pdf.backend.check_boxes import MAX_SHAPES
from mediacrawl_extractors.formats.pdf.backend.graphics import Graphics, SmallShape
from mediacrawl_extractors.formats.pdf.page.geometry import Box, around, overlaps
from mediacrawl_extractors.formats.pdf.page.overlays import Overlay
from mediacrawl_extractors.formats.pdf.page.runs import TextRun, box_of

Point = tuple[float, float]
# The strokes of each sign in a square of side 1, and how far its outline may stray from them.
STROKES: dict[str, list[tuple[Point, Point]]] = {
    "✓": [((0, 0.45), (0.35, 0)), ((0.35, 0), (1, 1))],
    "✗": [((0, 0), (1, 1)), ((0, 1), (1, 0))],
}
STRAY, STEPS = 0.22, 8
MOST_CORNERS = 14


def drawn_ticks(graphics: Graphics, runs: list[TextRun]) -> list[Overlay]:
    """Crosses also mark a plot's points, so they count only on a page that has a tick."""
    slanted = [shape for shape in graphics.small_shapes if shape.outlines]
    if len(slanted) > MAX_SHAPES or not any(map(_may_be_tick, slanted)):
        return []
    # The two strokes of a cross may be two shapes.
    shapes: defaultdict[tuple[int, ...], list[tuple[Box, list[Point]]]] = defaultdict(list)
    for shape in slanted:
        for outline in shape.outlines:
            shapes[tuple(map(round, shape.box))].append((shape.box, outline))
    signs = {own[0][0]: sign for own in shapes.values() if (sign := _sign([outline for _, outline in own]))}
    signs = {box: sign for box, sign in signs.items() if _stands_on_a_line(box, runs)}
    return [Overlay(sign, box) for box, sign in signs.items()] if "✓" in signs.values() else []


def _may_be_tick(shape: SmallShape) -> bool:
    """It is lowest left of its middle, and highest at its right."""
    (left, _, right, _), by_height = shape.box, sorted(shape.outlines[0], key=itemgetter(1))
    return 0.15 < (by_height[0][0] - left) / (right - left) < 0.55 < (by_height[-1][0] - left) / (right - left)


def _sign(outlines: list[list[Point]]) -> str | None:
    if sum(map(len, outlines)) > MOST_CORNERS:
        return None
    middles = [((a[0] + b[0]) / 2, (a[1] + b[1]) / 2) for outline in outlines for a, b in pairwise(outline)]
    points = [*middles, *(point for outline in outlines for point in outline)]
    left, bottom, right, top = around(*zip(*points, strict=True))
    if not (right - left) / 2 < top - bottom < (right - left) * 1.3:
        return None
    points = [((x - left) / (right - left), (y - bottom) / (top - bottom)) for x, y in points]
    for sign, strokes in STROKES.items():
        path = [
            (x + (u - x) * at / STEPS, y + (v - y) * at / STEPS)
            for (x, y), (u, v) in strokes
            for at in range(STEPS + 1)
        ]
        if _lie_near(points, path) and _lie_near([end for stroke in strokes for end in stroke], points):
            return sign
    return None


def _lie_near(points: list[Point], others: list[Point]) -> bool:
    return all(any(math.dist(point, other) < STRAY for other in others) for point in points)


def _stands_on_a_line(box: Box, runs: list[TextRun]) -> bool:
    level = [run for run in runs if not run.turns and run.bottom < box[3] and box[1] < run.top]
    return any(run.height < (box[2] - box[0]) * 2.5 for run in level) and not any(
        overlaps(box, box_of(run)) for run in level
    )
