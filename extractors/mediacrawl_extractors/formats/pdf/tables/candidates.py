"""Gathers the runs that seem to be cells into the boxes of tables."""

from itertools import chain, pairwise

from msgspec import Struct

from mediacrawl_extractors.formats.pdf.page.geometry import Box, area, clipped, overlaps, union
from mediacrawl_extractors.formats.pdf.page.runs import Row, TextRun, box_of, contains_middle, extent
from mediacrawl_extractors.formats.pdf.tables.rules import NEAR, Rule

# A run with the first chance starts or extends a table. A line of runs with less than the second ends one.
LIKELY, UNLIKELY = 0.5, 0.18
SURE = 0.6
# The most space between two rows that no frame holds together, in line heights.
ROW_GAP = 3.2
# Neighbours on a line that are drawn so many runs apart lie in two columns of the page.
DRAWN_APART = 30
# A line can go on with only so many of the latest candidates.
RECENT = 8
# In points: how far a table's outer rules may lie from its text.
REACH = 16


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


def table_boxes(rows: list[Row], drawn: list[int], chances: list[float], frames: list[Box]) -> list[Box]:
    """`frames` are the boxes of rules with borders between their columns, from the smallest."""
    found: list[Candidate] = []
    end = 0
    for row in rows if max(chances) > UNLIKELY else ():
        start, end = end, end + len(row)
        # The likely runs that stand together, each stretch with the sum of their chances.
        stretches: list[Row] = []
        weights: list[float] = []
        for at, run in enumerate(row, start):
            if chances[at] <= UNLIKELY:
                continue
            is_beside = at > start and chances[at - 1] > UNLIKELY
            is_apart = is_beside and abs(drawn[at] - drawn[at - 1]) > DRAWN_APART
            # Only a run that is sure goes on past a frame, since prose often flows around one.
            if is_apart or (is_beside and frames and min(chances[at - 1 : at + 1]) < SURE):
                frame = _frame(run, frames)
                is_beside = frame is _frame(stretches[-1][-1], frames) and not (is_apart and frame is None)
            if not is_beside:
                stretches.append([])
                weights.append(UNLIKELY)
            stretches[-1].append(run)
            weights[-1] += chances[at] - UNLIKELY
        for stretch, weight in zip(stretches, weights, strict=True):
            # Doubtful runs are borne out by others on their line, or by a column above them.
            if weight > LIKELY or (found and found[-1].is_open and found[-1].has_column_for(stretch[0])):
                _add(stretch, _frame(stretch[0], frames), found)
        for table in found[-RECENT:]:
            left, bottom, right, _ = table.box
            if table.is_open and bottom > row[0].top - 1 and not (table.frame and table.frame[1] < row[0].bottom):
                below = [(at, run) for at, run in enumerate(row, start) if run.left < right and left < run.right]
                table.is_open = not below or any(chances[at] > UNLIKELY or table.has_column_for(it) for at, it in below)
    boxes: list[Box] = []
    for box in (_with_frames(table.box, frames) for table in found):
        # Each of a table's shaded rows may be a frame of its own.
        if boxes and max(abs(box[0] - boxes[-1][0]), abs(box[2] - boxes[-1][2]), abs(box[3] - boxes[-1][1])) < NEAR:
            box = union([box, boxes.pop()])
        boxes.append(box)
    return boxes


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

    new = Candidate(box_of(line), frame, {round(x) for run in stretch for x in (run.left, run.right)})
    recent, found[-RECENT:] = found[-RECENT:], []
    for table in recent:
        if is_continued(table):
            table.edges |= new.edges
            new = Candidate(union([new.box, table.box]), new.frame or table.frame, table.edges)
        else:
            found.append(table)
    found.append(new)


def _with_frames(box: Box, frames: list[Box]) -> Box:
    """A table that fills much of a frame has all of it, with its empty columns and its doubtful rows."""
    return union(
        [box, *(frame for frame in frames if overlaps(box, frame) and area(clipped(box, frame)) > area(frame) / 3)]
    )


def parted_at_rules(box: Box, horizontal: list[Rule], rows: list[Row]) -> list[Box]:
    """One table ends and another starts where their outer rules, which differ in length, have no text between them."""
    left, bottom, right, top = box
    rules = [it for it in horizontal if bottom - REACH < it.at < top + REACH and it.start < right and left < it.end]
    ends = [(round(rule.start), round(rule.end)) for rule in rules]
    last = {own: at for at, own in enumerate(ends)}
    reach = 0
    for at, (below, above) in enumerate(pairwise(rules)):
        reach = max(reach, last[ends[at]])
        if (
            reach > at
            or ends[at] not in ends[:at]
            or last[ends[at + 1]] == at + 1
            or not bottom < below.at < above.at < top
        ):
            continue
        between = left, below.at, right, above.at
        if above.at - below.at > REACH / 2 and not any(contains_middle(between, run) for run in chain(*rows)):
            return [(left, bottom, right, below.at), (left, above.at, right, top)]
    return [box]
