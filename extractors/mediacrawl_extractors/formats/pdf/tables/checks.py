"""Tells a table from what only looks like one: a chart's labels, a table of contents, columns of prose."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from mediacrawl_extractors.formats.pdf.page import Drawing
from mediacrawl_extractors.formats.pdf.page.geometry import Box, overlaps
from mediacrawl_extractors.formats.pdf.page.patterns import LONE_MARKER, is_caption
from mediacrawl_extractors.formats.pdf.tables.grid import Grid, GridCell

# A cell with more characters than this is a column of the page.
LONGEST_CELL = 1500
PAGE_WORDS = ("page", "pages", "seite", "página", "pagina")
RELATION = re.compile("[=∑∫∂⇒]")
NUMBER = re.compile(r"-?[0-9]{1,12}(?:\.[0-9]+)?")


def is_table(grid: Grid) -> bool:
    filled = Counter(cell.row for cell in grid.cells)
    if len(filled) < 2 or max(filled.values()) < 2:
        return False
    lengths = sorted(map(_length, grid.cells))
    return lengths[-1] < LONGEST_CELL and lengths[len(lengths) // 2] < LONGEST_CELL / 3


def is_ruled_table(grid: Grid, box: Box, drawing: Drawing, has_borders: bool) -> bool:
    if has_borders and grid.is_one_row:
        return (
            len(grid.cells) > 1
            and not grid.crossed_share
            and max(map(_length, grid.cells)) < LONGEST_CELL
            and not is_caption(grid.cells[0].runs[0].text)
        )
    if not is_table(grid) or is_chart(grid, box, drawing) or _is_contents(grid):
        return False
    if not has_borders:
        return is_aligned_table(grid, least_rows=2)
    if any(is_caption(cell.runs[0].text) for cell in grid.cells if not cell.column) and grid.rows < 4:
        return False
    filled = Counter(cell.row for cell in grid.cells)
    # A form to be filled in has only its header and its first column.
    is_headed = (
        grid.rows > 2 and filled[0] >= grid.columns - 1 and all(cell.rows == 1 for cell in grid.cells if cell.row)
    )
    return is_headed or (_filled_share(grid) > 0.25 and sum(count > 1 for count in filled.values()) > 1)


def is_aligned_table(grid: Grid, least_rows: int = 3) -> bool:
    if not is_table(grid):
        return False
    filled = Counter(cell.row for cell in grid.cells)
    full = sum(count > 1 for count in filled.values())
    if full < least_rows or full < len(filled) * 0.4 or _filled_share(grid) < 0.45 or _is_contents(grid):
        return False
    if _is_formula(grid) or _is_listing(grid) or (grid.rows < 3 and _filled_share(grid) < 0.75):
        return False
    columns: list[list[GridCell]] = [[] for _ in range(grid.columns)]
    for cell in grid.cells:
        columns[cell.column].append(cell)
    if (
        sum(bool(LONE_MARKER.fullmatch(cell.runs[0].text)) for cell in columns[0]) > len(columns[0]) / 2
        and grid.columns == 2
    ):
        return False
    has_numbers = any(sum(cell.is_numeric for cell in column) >= max(len(column) * 0.6, 2) for column in columns[1:])
    if least_rows < 3:
        return has_numbers or full > 2 or grid.columns > 2
    if sum(map(_is_aligned, columns)) < max(2, grid.columns * 0.6):
        return False
    lengths = sorted(map(_length, grid.cells))
    is_headed = (
        grid.header_rows > 0
        and all(cell.runs[0].style.is_bold for cell in grid.cells if not cell.row)
        and not any(cell.runs[0].style.is_bold for cell in columns[-1][1:])
    )
    return (
        has_numbers or is_headed or (grid.columns > 2 and lengths[len(lengths) // 2] < 30 and not _reads_across(grid))
    )


def is_chart(grid: Grid, box: Box, drawing: Drawing) -> bool:
    """A chart's labels fill few places of a grid, and stand among curves, bars or the numbers of an axis."""
    filled_share = len(grid.cells) / (grid.rows * grid.columns)
    if grid.crossed_share > 0.15 or (
        (filled_share < 0.7 or all(cell.is_numeric for cell in grid.cells)) and _has_axis(grid)
    ):
        return True
    if filled_share < 0.6 and sum(cell.is_numeric for cell in grid.cells) > len(grid.cells) * 0.9:
        return True
    curves = [curve for curve in drawing.curves if overlaps(curve, box) and not _holds(curve, box)]
    large = [curve for curve in curves if min(curve[2] - curve[0], curve[3] - curve[1]) > 20]
    if filled_share < 0.7 and (len(large) > (filled_share > 0.55) or len(curves) > len(grid.cells)):
        return True
    return filled_share < 0.8 and _has_bars(grid, box, drawing)


def _holds(outer: Box, box: Box) -> bool:
    return outer[0] <= box[0] + 3 and outer[1] <= box[1] + 3 and outer[2] >= box[2] - 3 and outer[3] >= box[3] - 3


def _has_axis(grid: Grid) -> bool:
    """Numbers that fall by equal steps down its first or last column."""
    for column in (0, grid.columns - 1):
        texts = [
            run.text.rstrip("%").replace(",", "") for cell in grid.cells if cell.column == column for run in cell.runs
        ]
        numbers = [float(text) for text in texts if NUMBER.fullmatch(text)]
        steps = Counter(round(above - below, 4) for above, below in pairwise(numbers))
        if any(
            step > 0 and count >= max(3, len(numbers) * 0.6) and max(numbers) < 1900 + 1e9 * (step > 10)
            for step, count in steps.items()
        ):
            return True
    return False


def _has_bars(grid: Grid, box: Box, drawing: Drawing) -> bool:
    """Shaded boxes of one colour and thickness that start on one line and differ in length."""
    for fills in drawing.fills.values():
        bars = [fill for fill in fills if overlaps(fill, box)]
        for start, end, side, other_side, lengths in ((0, 2, 1, 3, grid.columns), (1, 3, 0, 2, grid.rows)):
            ends: defaultdict[tuple[int, int], set[int]] = defaultdict(set)
            for bar in bars:
                ends[round(bar[start]), round(bar[other_side] - bar[side])].add(round(bar[end] / 3))
            if any(len(found) > min(lengths, 3) for found in ends.values()):
                return True
    return False


def _filled_share(grid: Grid) -> float:
    return sum(cell.rows * cell.columns for cell in grid.cells) / (grid.rows * grid.columns)


def _length(cell: GridCell) -> int:
    return sum(len(run.text) for run in cell.runs)


def _is_aligned(column: list[GridCell]) -> bool:
    """Whether most of its cells share their left edge, their right edge or their middle."""
    edges = [(min(run.left for run in cell.runs), max(run.right for run in cell.runs)) for cell in column]
    for places in ([left for left, _ in edges], [right for _, right in edges], [(a + b) / 2 for a, b in edges]):
        places.sort()
        if sum(after - before < 1.5 for before, after in pairwise(places)) >= max((len(places) - 1) * 0.5, 1):
            return True
    return False


def _reads_across(grid: Grid) -> bool:
    """Whether a cell of the first row starts in mid-sentence, as in justified prose with wide spaces."""
    return any(cell.runs[0].text[0].islower() and " " in cell.runs[0].text for cell in grid.cells if not cell.row)


def _is_listing(grid: Grid) -> bool:
    """Whether it is code or a program's output. Monospaced text is a table only if it is a full grid of numbers."""
    if sum(cell.runs[0].style.is_monospaced for cell in grid.cells) < len(grid.cells) * 0.9:
        return False
    numeric = sum(cell.is_numeric and any(map(str.isdigit, cell.runs[0].text)) for cell in grid.cells if cell.column)
    return (
        _filled_share(grid) < 0.8
        or numeric < len(grid.cells) * 0.4
        or not all(any(map(str.isalnum, cell.runs[0].text[:2])) for cell in grid.cells if not cell.column)
    )


def _is_formula(grid: Grid) -> bool:
    size = min(cell.runs[0].height for cell in grid.cells[:9])
    equations = {cell.row for cell in grid.cells if any(RELATION.search(run.text) for run in cell.runs)}
    return grid.box[3] - grid.box[1] < size * grid.rows * 0.95 or (
        len(equations) * 3 >= grid.rows and not grid.header_rows
    )


def _is_contents(grid: Grid) -> bool:
    """Titles, perhaps with their numbers, and then page numbers that rise or that dots lead to, as in an index."""
    if (
        grid.has_leaders
        and sum(cell.runs[0].text.isdecimal() for cell in grid.cells) * 2 <= len(grid.cells)
        and not any(cell.is_numeric and not cell.runs[0].text.replace(", ", "").isdecimal() for cell in grid.cells)
    ):
        return True
    last = [cell.runs[0].text for cell in grid.cells if cell.column == grid.columns - 1]
    pages = [int(text) for text in last if text.isdecimal() and len(text) < 5]
    if grid.columns > 3 or len(pages) < max(len(last) * 0.7, 3) or pages != sorted(pages):
        return False
    if last[0][-1].isalpha() and len(last[0]) > 3 and last[0].casefold() not in PAGE_WORDS:
        return False
    titles = [cell for cell in grid.cells if cell.column == grid.columns - 2]
    return sum(not cell.is_numeric for cell in titles) > len(titles) * 0.7
