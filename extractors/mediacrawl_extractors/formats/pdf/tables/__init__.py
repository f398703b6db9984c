"""Finds a page's tables: from its tags first, then from its rules, then from its white space."""

import math
from bisect import bisect
from itertools import islice, pairwise

from mediacrawl_extractors.formats.pdf.page import Drawing
from mediacrawl_extractors.formats.pdf.page.geometry import Box, area, overlaps, union
from mediacrawl_extractors.formats.pdf.page.runs import TextRun, box_of, contains_middle, rows_by_baseline
from mediacrawl_extractors.formats.pdf.page.tags import Tag
from mediacrawl_extractors.formats.pdf.tables.checks import is_aligned_table, is_chart, is_ruled_table, is_table
from mediacrawl_extractors.formats.pdf.tables.grid import Grid, grid_of
from mediacrawl_extractors.formats.pdf.tables.phrases import PhraseLine, phrase_lines
from mediacrawl_extractors.formats.pdf.tables.ruled import ruled_boxes, stacks_of
from mediacrawl_extractors.formats.pdf.tables.rules import frames_of, rules_of, within
from mediacrawl_extractors.formats.pdf.tables.tagged import tagged_grids
from mediacrawl_extractors.formats.pdf.tables.unruled import (
    LEAST_ROWS,
    adjoining_lines,
    aligned_lines,
    page_gutters,
    prose_of,
)

# On a page with more runs, or beyond this many tries, what is left stays plain lines.
MAX_RUNS, MAX_TRIES = 30_000, 100


def find_tables(
    runs: list[TextRun], drawing: Drawing, tags: dict[int, Tag], sideways: list[TextRun]
) -> tuple[list[TextRun], dict[int, Grid]]:
    """Replaces each table's runs by one empty placeholder run. Also returns the tables, by their placeholders' ids.

    Of the `sideways` runs, only those that tags or rules put in a table are used.
    """
    if not 3 <= len(runs) <= MAX_RUNS:
        return runs, {}
    finder = _TableFinder(runs, drawing, sideways)
    for grid in tagged_grids(runs + sideways, tags) if tags else ():
        if is_table(grid) and not {id(run) for cell in grid.cells for run in cell.runs} <= set(map(id, sideways)):
            finder.take(grid, [run for cell in grid.cells for run in cell.runs])
    finder.find_ruled()
    finder.find_unruled()
    return finder.result()


class _TableFinder:
    def __init__(self, runs: list[TextRun], drawing: Drawing, sideways: list[TextRun]) -> None:
        self._sideways = sideways
        self._runs, self._free, self._drawing = runs, runs, drawing
        self._horizontal, self._vertical = rules_of(drawing)
        # By the id of each run that a table has taken.
        self._taken: dict[int, Grid] = {}
        self._grids: list[Grid] = []

    def take(self, grid: Grid, runs: list[TextRun]) -> None:
        self._grids.append(grid)
        self._taken.update(dict.fromkeys(map(id, runs), grid))
        self._free = [run for run in self._free if id(run) not in self._taken]

    def result(self) -> tuple[list[TextRun], dict[int, Grid]]:
        if not self._taken:
            return self._runs, {}
        runs, grids, placed = [], {}, set()
        for run in self._runs:
            if (grid := self._taken.get(id(run))) is None:
                runs.append(run)
            elif id(grid) not in placed:
                placed.add(id(grid))
                runs.append(TextRun("", *grid.box, run.turns))
                grids[id(runs[-1])] = grid
        return runs, grids

    def find_ruled(self) -> None:
        stacks = stacks_of(frames_of(self._horizontal, self._vertical))
        boxes = [box for stack in stacks[:MAX_TRIES] for box in ruled_boxes(stack, self._free)]
        for box in sorted(boxes[:MAX_TRIES], key=self._precedence):
            if not any(overlaps(box, _shrunk(grid.box)) for grid in self._grids):
                self._try_ruled(box)

    def _precedence(self, box: Box) -> tuple[bool, float]:
        """Boxes with vertical rules first, from the smallest, so that a grid beats the page's frame. The rest follow
        from the largest, so that a table beats the rules under its subtotals.
        """
        has_borders = bool(within([], self._vertical, box)[1])
        return not has_borders, area(box) if has_borders else -area(box)

    def _try_ruled(self, box: Box) -> None:
        inside = [run for run in self._free if contains_middle(box, run)]
        horizontal, vertical = within(self._horizontal, self._vertical, box)
        if not (lines := phrase_lines(inside, vertical)):
            return
        if outside := self._lines_outside(box, lines, bool(vertical) and len(lines) > 2):
            box = union([box, _box(outside)])
            inside = [run for run in self._free if contains_middle(box, run)]
            horizontal, vertical = within(self._horizontal, self._vertical, box)
            lines = phrase_lines(inside, vertical)
        if sideways := [run for run in self._sideways if contains_middle(box, run) and id(run) not in self._taken]:
            inside += sideways
            lines = phrase_lines(inside, vertical)
        if (grid := grid_of(lines, horizontal, vertical)) and is_ruled_table(grid, box, self._drawing, bool(vertical)):
            self.take(grid, inside)

    def _lines_outside(self, box: Box, lines: list[PhraseLine], is_grid: bool) -> list[PhraseLine]:
        """The table's lines outside its rules: a header above the first, or rows below the last."""
        beside = [run for run in self._free if box[0] - 5 < run.left and run.right < box[2] + 5]
        above = adjoining_lines(lines, phrase_lines([run for run in beside if 0 < _y(run) - box[3] < 40], [])[::-1])
        if is_grid:
            return above if above and len(above[0]) >= max(max(map(len, lines)) - 1, 2) else []
        return above + adjoining_lines(lines, phrase_lines([run for run in beside if _y(run) < box[1]], []))

    def find_unruled(self) -> None:
        if len(self._free) < 2 * LEAST_ROWS or not _has_rows_of_cells(self._free):
            return
        in_prose = prose_of(self._free)
        prose = [run for run in self._free if id(run) in in_prose]
        if found := page_gutters(prose, self._free):
            # Where two runs that are drawn in turn lie on either side of a gutter, a table crosses it.
            crossings = [
                _y(run)
                for before, run in pairwise(self._free)
                if bisect(found, before.left) != bisect(found, run.left)
                and abs(before.bottom - run.bottom) < 1
                and id(run) not in in_prose
                and id(before) not in in_prose
            ]
            for left, right in pairwise([-math.inf, *found, math.inf]):
                self._find_aligned([run for run in self._free if left <= run.left < right], in_prose, crossings)
            if len(crossings) < LEAST_ROWS:
                return
        self._find_aligned(self._free, in_prose, [])

    def _find_aligned(self, runs: list[TextRun], in_prose: set[int], crossings: list[float]) -> None:
        loose = [run for run in runs if id(run) not in in_prose]
        if len(loose) < 2 * LEAST_ROWS:
            return
        prose = [run for run in runs if id(run) in in_prose]
        for lines in islice(aligned_lines(phrase_lines(loose, []), prose), MAX_TRIES):
            box = _box(lines)
            if sum(box[1] < y < box[3] for y in crossings) >= LEAST_ROWS:
                continue
            inside = [run for run in self._free if contains_middle(box, run)]
            horizontal, _ = within(self._horizontal, [], box)
            grid = grid_of(phrase_lines(inside, []), horizontal, [])
            around = (box[0] - 10, box[1] - 10, box[2] + 10, box[3] + 10)
            if grid and is_aligned_table(grid) and not is_chart(grid, around, self._drawing):
                self.take(grid, inside)


def _shrunk(box: Box) -> Box:
    return box[0] + 4, box[1] + 4, box[2] - 4, box[3] - 4


def _y(run: TextRun) -> float:
    return (run.top + run.bottom) / 2


def _box(lines: list[PhraseLine]) -> Box:
    return union(box_of(run) for line in lines for phrase in line for run in phrase.runs)


def _has_rows_of_cells(runs: list[TextRun]) -> bool:
    """The cheap test that most pages fail: several lines with a short run that stands apart."""
    with_cells = 0
    for row in rows_by_baseline(runs):
        with_cells += len(row) > 1 and any(
            after.left - before.right > after.height * 0.6 and (len(after.text) < 32 or 3 < len(before.text) < 32)
            for before, after in pairwise(row)
        )
    return with_cells >= LEAST_ROWS
