"""Tells a table from what only looks like one: a chart's labels, a table of contents, columns of prose."""

import re
from collections import Counter
from itertools import pairwise

from mediacrawl_extractors.formats.pdf import models
from mediacrawl_extractors.formats.pdf.page import Drawing
from mediacrawl_extractors.formats.pdf.page.directions import IDEOGRAPH
from mediacrawl_extractors.formats.pdf.page.geometry import overlaps
from mediacrawl_extractors.formats.pdf.page.patterns import LONE_MARKER, RELATION, is_caption
from mediacrawl_extractors.formats.pdf.tables.grid import Grid, GridCell

# A cell with more characters than this is a column of the page, unless a label stands beside it.
LONGEST_CELL, LONGEST_LABEL = 1500, 80
NUMBER = re.compile(r"-?[0-9]{1,12}(?:\.[0-9]+)?")
# The chance that a table needs. Columns of prose have no rules across them, and
# would be read across if taken for one.
NEEDED_WITH_RULES, NEEDED_WITHOUT = 0.5, 0.68
# So many cells stand for a table.
SAMPLE = 60


def has_rows_and_columns(grid: Grid) -> bool:
    rows = len({cell.row for cell in grid.cells})
    return 1 < rows < len(grid.cells) and (_has_row_labels(grid) or max(map(_length, grid.cells)) < LONGEST_CELL)


def _has_row_labels(grid: Grid) -> bool:
    """Whether it is ruled both ways, and each row has a short label."""
    labels = [_length(cell) for cell in grid.cells if not cell.column]
    return (
        bool(grid.borders) and grid.rules >= grid.rows - 1 and len(labels) == grid.rows and max(labels) < LONGEST_LABEL
    )


def is_table(grid: Grid, drawing: Drawing) -> bool:
    if grid.borders and grid.is_one_row:
        # It stays one only if it goes on from the page before, or on the next.
        return len(grid.cells) > 1 and not is_caption(grid.cells[0].runs[0].text)
    if not has_rows_and_columns(grid):
        return False
    # Vertical Japanese is often set in tiers, whose lines stand level like cells.
    if (first := grid.cells[0].runs[0]).turns == 1 and not grid.borders + grid.rules and IDEOGRAPH.match(first.text):
        return False
    # A listing is often set out in columns, and loses nothing by staying one.
    is_listing = not grid.borders + grid.rules and all(cell.runs[0].style.is_monospaced for cell in grid.cells)
    if is_listing and sum(cell.is_numeric for cell in grid.cells) < len(grid.cells) * 0.4:
        return False
    [chance] = models.chances("table", [grid], [_features(grid, drawing)])
    return chance > (NEEDED_WITH_RULES if grid.rules else NEEDED_WITHOUT)


def _features(grid: Grid, drawing: Drawing) -> models.Features:
    cells = grid.cells[:SAMPLE]
    runs, filled = [cell.runs[0] for cell in cells], Counter([cell.row for cell in grid.cells])
    lengths, size = sorted(map(_length, cells)), runs[-1].height
    first, last = ([cell.runs[0].text for cell in cells if cell.column == at] or [""] for at in (0, grid.columns - 1))
    left, bottom, right, top = grid.box
    around = (left - 10, bottom - 10, right + 10, top + 10)
    fills = [box for own in drawing.fills.values() for box in own if overlaps(box, around)]
    edges = zip(*[(round(run.left), round(run.right), round(run.left + run.right) // 2) for run in runs], strict=True)
    rises = sum(a.isdecimal() and b.isdecimal() and (len(a), a) <= (len(b), b) for a, b in pairwise(last))
    return {
        "rows": grid.rows,
        "columns": grid.columns,
        "header rows": grid.header_rows,
        "borders a column": grid.borders / grid.columns,
        "rules a row": grid.rules / grid.rows,
        "filled": len(grid.cells) / (grid.rows * grid.columns),
        "first row filled": filled[0] / grid.columns,
        "rows of several cells": sum(count > 1 for count in filled.values()) / grid.rows,
        "spanning": sum([cell.rows * cell.columns > 1 for cell in cells]) / len(cells),
        "row height": (top - bottom) / size / grid.rows,
        "column width": (right - left) / size / grid.columns,
        "usual length": lengths[len(lengths) // 2],
        "greatest length": lengths[-1],
        "numeric": sum([cell.is_numeric for cell in cells]) / len(cells),
        "bold": sum([run.style.is_bold for run in runs]) / len(runs),
        "first is bold": runs[0].style.is_bold,
        "start small": sum([run.text[0].islower() for run in runs]) / len(runs),
        "relations": len(RELATION.findall("".join([run.text for run in runs]))) / grid.rows,
        "edges a cell": min(len(set(own)) for own in edges) / len(runs),
        "first column: markers": sum(bool(LONE_MARKER.fullmatch(text)) for text in first) / len(first),
        "first column: length": sum(map(len, first)) / len(first),
        "first column: falls evenly": _even_steps(first),
        "last column: rises": rises / len(last),
        "last column: has heading": last[0][-1:].isalpha(),
        "widths of fills": len({round(box[2] - box[0]) for box in fills}) / grid.columns,
        "heights of fills": len({round(box[3] - box[1]) for box in fills}) / grid.rows,
    }


def _length(cell: GridCell) -> int:
    return sum(len(run.text) for run in cell.runs) if len(cell.runs) > 1 else len(cell.runs[0].text)


def _even_steps(texts: list[str]) -> float:
    """The share of them that fall by one step, as the numbers of an axis do."""
    numbers = [float(text) for text in (text.rstrip("%").replace(",", "") for text in texts) if NUMBER.fullmatch(text)]
    steps = Counter(round(above - below, 4) for above, below in pairwise(numbers) if above > below)
    return max(steps.values(), default=0) / len(texts)
