"""Finds a page's tables: from its tags first, then from its rules, then from its white space."""

import math
from bisect import bisect
from itertools import islice, pairwise

from mediacrawl_extractors.formats.pdf.graphics import Drawing
from mediacrawl_extractors.formats.pdf.runs import Box, Run, area, box_of, holds, level_rows, overlaps, union
from mediacrawl_extractors.formats.pdf.tables.grid import Grid, grid_of
from mediacrawl_extractors.formats.pdf.tables.phrases import PhraseLine, phrase_lines
from mediacrawl_extractors.formats.pdf.tables.plausible import is_aligned_table, is_chart, is_ruled_table, is_table
from mediacrawl_extractors.formats.pdf.tables.ruled import ruled_boxes, stacks_of
from mediacrawl_extractors.formats.pdf.tables.rules import frames_of, rules_of, within
from mediacrawl_extractors.formats.pdf.tables.tagged import tagged_grids
from mediacrawl_extractors.formats.pdf.tables.unruled import (
    LEAST_ROWS,
    aligned_lines,
    following,
    page_gutters,
    prose_of,
)
from mediacrawl_extractors.formats.pdf.tags import Tag

# On a page with more runs, or beyond this many tries, what is left stays plain lines.
MAX_RUNS, MAX_TRIES = 30_000, 100


def find_tables(
    runs: list[Run], drawing: Drawing, tags: dict[int, Tag], sideways: list[Run]
) -> tuple[list[Run], dict[int, Grid]]:
    """Each table's runs give way to one without text, where the first of them was. Its id finds the table.

    Of the `sideways` runs, only those that tags or rules put in a table are used.
    """
    if not 3 <= len(runs) <= MAX_RUNS:
        return runs, {}
    finder = _Finder(runs, drawing, sideways)
    for grid in tagged_grids(runs + sideways, tags) if tags else ():
        if is_table(grid) and not {id(run) for cell in grid.cells for run in cell.runs} <= set(map(id, sideways)):
            finder.take(grid, [run for cell in grid.cells for run in cell.runs])
    finder.find_ruled()
    finder.find_unruled()
    return finder.result()


class _Finder:
    def __init__(self, runs: list[Run], drawing: Drawing, sideways: list[Run]) -> None:
        self._sideways = sideways
        self._runs, self._free, self._drawing = runs, runs, drawing
        self._across, self._down = rules_of(drawing)
        # By the id of each run that a table has taken.
        self._taken: dict[int, Grid] = {}
        self._grids: list[Grid] = []

    def take(self, grid: Grid, runs: list[Run]) -> None:
        self._grids.append(grid)
        self._taken.update(dict.fromkeys(map(id, runs), grid))
        self._free = [run for run in self._free if id(run) not in self._taken]

    def result(self) -> tuple[list[Run], dict[int, Grid]]:
        if not self._taken:
            return self._runs, {}
        runs, grids, placed = [], {}, set()
        for run in self._runs:
            if (grid := self._taken.get(id(run))) is None:
                runs.append(run)
            elif id(grid) not in placed:
                placed.add(id(grid))
                runs.append(Run("", *grid.box, run.turns))
                grids[id(runs[-1])] = grid
        return runs, grids

    def find_ruled(self) -> None:
        stacks = stacks_of(frames_of(self._across, self._down))
        boxes = [box for stack in stacks[:MAX_TRIES] for box in ruled_boxes(stack, self._free)]
        for box in sorted(boxes[:MAX_TRIES], key=self._precedence):
            if not any(overlaps(box, _shrunk(grid.box)) for grid in self._grids):
                self._try_ruled(box)

    def _precedence(self, box: Box) -> tuple[bool, float]:
        """A grid comes before the page's frame around it, and a table before the rules under its subtotals."""
        has_walls = bool(within([], self._down, box)[1])
        return not has_walls, area(box) if has_walls else -area(box)

    def _try_ruled(self, box: Box) -> None:
        inside = [run for run in self._free if holds(box, run)]
        across, down = within(self._across, self._down, box)
        if not (lines := phrase_lines(inside, down)):
            return
        if beyond := self._beyond(box, lines, bool(down) and len(lines) > 2):
            box = union([box, _box(beyond)])
            inside = [run for run in self._free if holds(box, run)]
            across, down = within(self._across, self._down, box)
            lines = phrase_lines(inside, down)
        if sideways := [run for run in self._sideways if holds(box, run) and id(run) not in self._taken]:
            inside += sideways
            lines = phrase_lines(inside, down)
        if (grid := grid_of(lines, across, down)) and is_ruled_table(grid, box, self._drawing, bool(down)):
            self.take(grid, inside)

    def _beyond(self, box: Box, lines: list[PhraseLine], is_grid: bool) -> list[PhraseLine]:
        """The header may stand above the first rule, and the last rule may be missing."""
        beside = [run for run in self._free if box[0] - 5 < run.left and run.right < box[2] + 5]
        above = following(lines, phrase_lines([run for run in beside if 0 < _y(run) - box[3] < 40], [])[::-1])
        if is_grid:
            return above if above and len(above[0]) >= max(max(map(len, lines)) - 1, 2) else []
        return above + following(lines, phrase_lines([run for run in beside if _y(run) < box[1]], []))

    def find_unruled(self) -> None:
        if len(self._free) < 2 * LEAST_ROWS or not _has_parted_rows(self._free):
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

    def _find_aligned(self, runs: list[Run], in_prose: set[int], crossings: list[float]) -> None:
        loose = [run for run in runs if id(run) not in in_prose]
        if len(loose) < 2 * LEAST_ROWS:
            return
        prose = [run for run in runs if id(run) in in_prose]
        for lines in islice(aligned_lines(phrase_lines(loose, []), prose), MAX_TRIES):
            box = _box(lines)
            if sum(box[1] < y < box[3] for y in crossings) >= LEAST_ROWS:
                continue
            inside = [run for run in self._free if holds(box, run)]
            across, _ = within(self._across, [], box)
            grid = grid_of(phrase_lines(inside, []), across, [])
            around = (box[0] - 10, box[1] - 10, box[2] + 10, box[3] + 10)
            if grid and is_aligned_table(grid) and not is_chart(grid, around, self._drawing):
                self.take(grid, inside)


def _shrunk(box: Box) -> Box:
    return box[0] + 4, box[1] + 4, box[2] - 4, box[3] - 4


def _y(run: Run) -> float:
    return (run.top + run.bottom) / 2


def _box(lines: list[PhraseLine]) -> Box:
    return union(box_of(run) for line in lines for phrase in line for run in phrase.runs)


def _has_parted_rows(runs: list[Run]) -> bool:
    """The cheap test that most pages fail: several lines with a short run that stands apart."""
    parted = 0
    for row in level_rows(runs):
        parted += len(row) > 1 and any(
            after.left - before.right > after.height * 0.6 and (len(after.text) < 32 or 3 < len(before.text) < 32)
            for before, after in pairwise(row)
        )
    return parted >= LEAST_ROWS
