"""A small table within a cell is written as one line, with commas and semicolons, as in an Office document."""

from itertools import groupby, pairwise

from msgspec.structs import replace

from mediacrawl_extractors.formats.pdf.page.runs import TextRun, contains_middle, extent
from mediacrawl_extractors.formats.pdf.tables.grid import Grid, grid_of
from mediacrawl_extractors.formats.pdf.tables.phrases import phrase_lines
from mediacrawl_extractors.formats.pdf.tables.rules import NEAR, Rule, within

# A table with more text stays a table, since the one around it most likely only lays out the page.
MOST_LETTERS = 300
# In points: the most room between a cell's border and a table within it.
PADDING = 20
MAX_SIDES = 10


def is_small(grid: Grid) -> bool:
    return sum(len(run.text) for cell in grid.cells for run in cell.runs) <= MOST_LETTERS


def as_run(grid: Grid) -> TextRun:
    """It takes the place of the table's first line."""
    rows = (row for _, row in groupby(grid.cells, key=lambda cell: cell.row))
    text = "; ".join(", ".join(" ".join(run.text for run in cell.runs) for cell in row) for row in rows)
    first = grid.cells[0].runs[0]
    right = extent([run for cell in grid.cells for run in cell.runs]).right
    return replace(first, text=text, right=right, starts=(), middles=(), styled=(), url=None)


def with_inner_tables_folded(
    runs: list[TextRun], across: list[Rule], down: list[Rule]
) -> tuple[list[TextRun], list[Rule], list[Rule]]:
    """An inner table's left side stands just inside a longer border, and its rules start there."""
    places = sorted({rule.at for rule in down})
    for outer, x in [(a, b) for a, b in pairwise(places) if b - a < PADDING][:MAX_SIDES]:
        for side in [rule for rule in down if rule.at == x][:MAX_SIDES]:
            low, high = side.start - NEAR, side.end + NEAR
            met = [rule for rule in across if low < rule.at < high and rule.start < x + NEAR < rule.end]
            own = [rule for rule in met if rule.start > x - NEAR]
            is_crossed = any(side.start + NEAR < rule.at < side.end - NEAR for rule in met if rule not in own)
            # The outer table has other rows.
            around = [it for it in down if it.at == outer and it.start < side.start + NEAR and it.end > side.end - NEAR]
            if not own or is_crossed or not any(it.end - it.start > high - low + PADDING / 2 for it in around):
                continue
            box = x, side.start, max(rule.end for rule in own), side.end
            inner, (rules, borders) = [run for run in runs if contains_middle(box, run)], within(own, down, box)
            grid = grid_of(lines, rules, borders) if (lines := phrase_lines(inner, borders)) and borders else None
            # A chart in a frame has mostly empty cells.
            if grid and is_small(grid) and len(grid.cells) > grid.rows * grid.columns * 0.6:
                runs = [run for run in runs if not contains_middle(box, run)] + [as_run(grid)]
                across = [rule for rule in across if rule not in own]
                down = [it for it in down if not (x <= it.at < box[2] + NEAR and it.start > low and it.end < high)]
    return runs, across, down
