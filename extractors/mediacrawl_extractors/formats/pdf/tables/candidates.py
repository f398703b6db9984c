"""Gathers the runs that seem to be cells into the boxes of tables."""

from itertools import pairwise

from msgspec import Struct

from mediacrawl_extractors.formats.pdf.page.geometry import Box, area, clipped, overlaps, union
from mediacrawl_extractors.formats.pdf.page.runs import Row, TextRun, box_of, contains_middle, extent

# A run with the first chance starts or extends a table. A line of runs with less than the second ends one.
LIKELY, UNLIKELY = 0.5, 0.18
# The most space between two rows that no frame holds together, in line heights.
ROW_GAP = 3.2
# Neighbours on a line that are drawn so many runs apart lie in two columns of the page.
DRAWN_APART = 30
# A line can go on with only so many of the latest candidates.
RECENT = 8


class Candidate(Struct):
    box: Box
    frame: Box | None
    # Where its runs start and end, in whole points.
    edges: set[int]
    is_open: bool = True

    def has_column_for(self, run: TextRun) -> bool:
        """Whether it starts where an inner cell does, or ends with a number where a cell does."""
        is_inner = run.left > self.box[0] + run.height * 2 and round(run.left) in self.edges
        return is_inner or (run.text[-1].isdigit() and round(run.right) in self.edges)


def table_boxes(runs: list[TextRun], rows: list[Row], chances: list[float], frames: list[Box]) -> list[Box]:
    """`frames` are the boxes of rules with borders between their columns, from the smallest."""
    drawn = {id(run): at for at, run in enumerate(runs)}
    found: list[Candidate] = []
    for row in rows:
        stretches: list[Row] = [[]]
        for before, run in pairwise([row[0], *row]):
            is_drawn_apart = abs(drawn[id(run)] - drawn[id(before)]) > DRAWN_APART
            if is_drawn_apart and not ((frame := _frame(run, frames)) and frame is _frame(before, frames)):
                stretches.append([])
            if chances[drawn[id(run)]] > UNLIKELY:
                stretches[-1].append(run)
            else:
                stretches.append([])
        for stretch in filter(None, stretches):
            # Doubtful runs are borne out by others on their line, or by a column above them.
            is_in_column = any(table.is_open and table.has_column_for(stretch[0]) for table in found[-1:])
            if is_in_column or sum(chances[drawn[id(run)]] - UNLIKELY for run in stretch) > LIKELY - UNLIKELY:
                _add(stretch, _frame(stretch[0], frames), found)
        for table in found[-RECENT:]:
            left, bottom, right, _ = table.box
            if table.is_open and bottom > row[0].top - 1 and not (table.frame and table.frame[1] < row[0].bottom):
                below = [run for run in row if run.left < right and left < run.right]
                is_likely = any(chances[drawn[id(run)]] > UNLIKELY or table.has_column_for(run) for run in below)
                table.is_open = is_likely or not below
    return [_with_frames(table.box, frames) for table in found]


def _frame(run: TextRun, frames: list[Box]) -> Box | None:
    return next((frame for frame in frames if contains_middle(frame, run)), None)


def _add(stretch: Row, frame: Box | None, found: list[Candidate]) -> None:
    line = extent(stretch)

    def is_continued(table: Candidate) -> bool:
        if frame and table.frame:
            # Rows that are framed one by one nearly touch.
            gap = max(abs(table.frame[1] - frame[3]), abs(table.frame[0] - frame[0]))
            return frame is table.frame or gap < line.height
        left, bottom, right, _ = table.box
        reach = line.height * (ROW_GAP if frame == table.frame else 1.5)
        return table.is_open and bottom - line.top < reach and line.left < right and left < line.right

    joined = [table for table in found[-RECENT:] if is_continued(table)]
    found[-RECENT:] = [table for table in found[-RECENT:] if not any(table is other for other in joined)]
    frame = frame or next((table.frame for table in joined), None)
    edges = {round(x) for run in stretch for x in (run.left, run.right)}.union(*(table.edges for table in joined))
    found.append(Candidate(union([box_of(line), *(table.box for table in joined)]), frame, edges))


def _with_frames(box: Box, frames: list[Box]) -> Box:
    """A table that fills much of a frame has all of it, with its empty columns and its doubtful rows."""
    return union(
        [box, *(frame for frame in frames if overlaps(box, frame) and area(clipped(box, frame)) > area(frame) / 3)]
    )
