"""Notices cells that hold only a drawn icon, whose meaning cannot be read."""

from mediacrawl_extractors.formats.pdf.layout.regions import TableRegion
from mediacrawl_extractors.formats.pdf.page import Page
from mediacrawl_extractors.formats.pdf.page.geometry import Box, clipped, overlaps, rotated
from mediacrawl_extractors.formats.pdf.page.runs import box_of

# In points.
SMALLEST, LARGEST = 5, 30
# So many of a table's shapes are looked at.
SAMPLE = 50


def has_icon_cells(table: TableRegion, page: Page) -> bool:
    """Whether it has empty cells, and icons that stand apart from any words in two or more places."""
    shapes = page.drawing.curves + page.drawing.pictures
    if not shapes or sum(cell.rows * cell.columns for row in table.rows for cell in row) >= _size(table):
        return False
    # Rounded corners lie on the edge.
    left, bottom, right, top = rotated(table.box, -table.turns % 4)
    inside = left + 1, bottom + 1, right - 1, top - 1
    icons = [box for box in shapes if _is_icon(box) and clipped(box, inside) == box][:SAMPLE]
    words = [rotated(box_of(run), -run.turns % 4) for run in page.runs] if icons else []
    alone = [box for box in icons if not any(overlaps(_widened(box), other) for other in words)]
    return any(not overlaps(alone[0], other) for other in alone[1:])


def _size(table: TableRegion) -> int:
    return len(table.rows) * table.columns


def _is_icon(box: Box) -> bool:
    shorter, longer = sorted((box[2] - box[0], box[3] - box[1]))
    return shorter > SMALLEST and longer < min(shorter * 1.6, LARGEST)


def _widened(box: Box) -> Box:
    left, bottom, right, top = box
    return 2 * left - right, bottom, 2 * right - left, top
