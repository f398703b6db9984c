"""Bullets that are shapes and no characters, as a browser prints them."""

from collections import Counter

from msgspec.structs import replace

from mediacrawl_extractors.formats.pdf.backend.graphics import Graphics
from mediacrawl_extractors.formats.pdf.backend.styles import Rows
from mediacrawl_extractors.formats.pdf.page.geometry import Box, overlaps
from mediacrawl_extractors.formats.pdf.page.patterns import BULLET
from mediacrawl_extractors.formats.pdf.page.runs import TextRun

# In the height of the line: a bullet's size, how far up the line its middle lies, and the gap after it.
SIZES, RISES, GAPS = (0.2, 0.5), (0.3, 0.7), (0.3, 1.5)
# More dots than this are a plot's markers or a dotted line.
MAX_DOTS = 150


def add_drawn_bullets(rows: list[Rows], runs: list[TextRun], graphics: Graphics) -> None:
    if not 0 < len(graphics.dots) <= MAX_DOTS or not (upright := [row for row in rows if not row.turns]):
        return
    lefts = Counter(round(dot[0]) for dot in graphics.dots)
    found = [(run, dot) for dot in graphics.dots if (run := _item_after(dot, upright[0], lefts[round(dot[0])] > 1))]
    bullets = {id(run): dot for run, dot in found if _stands_alone(dot, graphics.drawing.curves)}
    # Most of a plot's markers have no label.
    if len(bullets) * 2 < len(graphics.dots):
        return
    for index, run in enumerate(runs):
        if dot := bullets.get(id(run)):
            runs[index] = replace(
                run, text=f"• {run.text}", left=dot[0], starts=[dot[0], dot[0] + (run.left - dot[0]) * 0.7, *run.starts]
            )
    taken, drawing = set(bullets.values()), graphics.drawing
    drawing.rules, drawing.curves = (
        [it for it in boxes if it not in taken] for boxes in (drawing.rules, drawing.curves)
    )


def _item_after(dot: Box, rows: Rows, is_in_column: bool) -> TextRun | None:
    """The run that it marks. A dot between two words is no bullet, unless it is one of a column, as in a cell."""
    left, bottom, right, top = dot
    size, y = right - left, (bottom + top) / 2
    near = rows.across(left if is_in_column else left - size * 3, right + size * GAPS[1] / SIZES[0], y)
    if not (run := min(near, key=lambda run: run.left, default=None)) or not run.starts or BULLET.match(run.text):
        return None
    measures = ((size, SIZES), (y - run.bottom, RISES), (run.left - right, GAPS))
    return run if all(low * run.height < it < high * run.height for it, (low, high) in measures) else None


def _stands_alone(dot: Box, curves: list[Box]) -> bool:
    """Not as the full stop of a number that is drawn in outlines, or as part of an icon."""
    left, bottom, right, top = dot
    before = (left * 2 - right, bottom, right, top)
    return not any(it != dot and it[2] < right + 2 and overlaps(before, it) for it in curves)
