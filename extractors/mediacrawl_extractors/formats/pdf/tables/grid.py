"""Makes cells of the text in a table's box."""

from bisect import bisect
from collections import defaultdict
from functools import cached_property
from itertools import chain, pairwise
from operator import attrgetter

from msgspec import Struct

from mediacrawl_extractors.formats.pdf import models
from mediacrawl_extractors.formats.pdf.page.geometry import Box, union
from mediacrawl_extractors.formats.pdf.page.runs import TextRun, box_of, extent
from mediacrawl_extractors.formats.pdf.tables.columns import place, separators
from mediacrawl_extractors.formats.pdf.tables.phrases import Phrase, PhraseLine
from mediacrawl_extractors.formats.pdf.tables.rows import TableRow, rows_of
from mediacrawl_extractors.formats.pdf.tables.rules import NEAR, Rule

MAX_COLUMNS = 100
# A heading reaches at most so many columns to either side of its text.
WIDEST_SPAN = 6


class GridCell(Struct, gc=False):
    row: int
    column: int
    runs: list[TextRun]
    rows: int = 1
    columns: int = 1
    is_numeric: bool = False


class Grid(Struct):
    box: Box
    # Only those with text, row by row.
    cells: list[GridCell]
    rows: int
    columns: int
    header_rows: int
    # How many rules run down it and across it.
    borders: int = 0
    rules: int = 0
    # The x between each column and the next, unless tags gave the cells.
    separators: list[float] = []
    # The runs of the tagged tables within its cells, which hold each such table as one run.
    nested: list[TextRun] = []

    @property
    def is_one_row(self) -> bool:
        """Whether it has one row, not counting the end of a row from the page before."""
        first = self.cells[0]
        return self.rows == 1 or (self.rows == 2 and first.column > 0 and first.runs[0].text[0].islower())


def grid_of(lines: list[PhraseLine], horizontal: list[Rule], vertical: list[Rule]) -> Grid | None:
    """`horizontal` and `vertical` are the rules inside the table."""
    vertical = _without_stubs(vertical, lines[0][0].top - lines[-1][0].bottom)
    found = separators(lines, vertical)
    if not 0 < len(found) < MAX_COLUMNS:
        return None
    place(lines, found)
    box = box_of(extent([run for line in lines for phrase in line for run in phrase.runs]))
    rows = rows_of(lines, horizontal, bool(vertical))
    # The last columns may be empty.
    box = box[0], box[1], max(box[2], found[-1] + NEAR), box[3]
    ruling = _Ruling([box[0], *found, box[2]], lines, box, horizontal, vertical)
    cells: list[GridCell] = []
    # The lowest cell so far in each column.
    lowest: dict[int, GridCell] = {}
    # The first row that no rule parts from this one, for each column.
    open_from = [0] * (len(found) + 1)
    for number, row in enumerate(rows):
        is_open = ruling.open_above(row, rows[number - 1]) if number else set()
        open_from = [start if column in is_open else number for column, start in enumerate(open_from)]
        for cell in _cells(number, row, ruling):
            span = range(cell.column, cell.column + cell.columns)
            if cell.column in is_open:
                start, above = max(open_from[column] for column in span), lowest.get(cell.column)
                if above and above.row >= start and _is_same_cell(above, cell) and not _is_own_label(cell, row):
                    above.runs += cell.runs
                    above.rows = number - above.row + 1
                    continue
                cell.row = max([start, *(other.row + other.rows for column in span if (other := lowest.get(column)))])
                cell.rows = number - cell.row + 1
            for column in span:
                lowest[column] = cell
            cells.append(cell)
        for cell in lowest.values() if vertical and is_open else ():
            span = range(cell.column, cell.column + cell.columns)
            if cell.row + cell.rows == number and all(column in is_open and lowest[column] is cell for column in span):
                cell.rows += 1
    cells.sort(key=attrgetter("row", "column"))
    counts = len({rule.at for rule in vertical}), len({rule.at for rule in horizontal})
    return Grid(box, cells, len(rows), len(found) + 1, sum(row.is_header for row in rows), counts[0], counts[1], found)


def _without_stubs(vertical: list[Rule], height: float) -> list[Rule]:
    """Drops short vertical rules, such as the sides of a box inside one cell."""
    lengths: defaultdict[float, float] = defaultdict(float)
    for x, start, end in vertical:
        lengths[x] += end - start
    return [rule for rule in vertical if lengths[rule.at] > min(height / 10, 20)]


def _is_same_cell(above: GridCell, cell: GridCell) -> bool:
    return (above.column, above.columns) == (cell.column, cell.columns) and not (above.is_numeric and cell.is_numeric)


def _is_own_label(cell: GridCell, row: TableRow) -> bool:
    """Whether the cell is its row's label, level with its numbers. Some tables have rules only between numbers."""
    first = cell.runs[0]
    level = [phrase for phrase in row.lines[0] if phrase.is_numeric and abs(phrase.bottom - first.bottom) < 0.7]
    return not row.is_header and bool(level) and not first.text[0].islower() and first.text[0] != "("


def _cells(number: int, row: TableRow, ruling: "_Ruling") -> list[GridCell]:
    groups: list[tuple[int, int, list[Phrase]]] = []
    for phrase in sorted(chain(*row.lines), key=attrgetter("first")):
        if groups and phrase.first <= groups[-1][1]:
            groups[-1] = groups[-1][0], max(groups[-1][1], phrase.last), groups[-1][2]
            groups[-1][2].append(phrase)
        else:
            groups.append((phrase.first, phrase.last, [phrase]))
    cells: list[GridCell] = []
    for index, (first, last, phrases) in enumerate(groups):
        start = cells[-1].column + cells[-1].columns if cells else 0
        stop = groups[index + 1][0] if index + 1 < len(groups) else len(ruling.edges) - 1
        # The rest of a row that a page break cut spans nothing.
        is_rest = not number and first > 0 and len(groups) == 1 and phrases[0].text[0].islower()
        if stop - start > last + 1 - first and not is_rest:
            y, free = (phrases[-1].top + phrases[-1].bottom) / 2, range(start, stop)
            own = ruling.between_borders(y, range(first, last + 1), free, row.is_header)
            if len(groups) > 2 and not ruling.has_border_at(y):
                # Headings may stand above the borders.
                own = range(first, last + 1)
            is_heading = own != free and (row.is_header or not number or len(groups) == 1 <= own.start)
            first, last = ruling.span(phrases, own, free, number, len(groups)) if is_heading else (own[0], own[-1])
        runs = [run for phrase in phrases for run in phrase.runs] if len(phrases) > 1 else phrases[0].runs[:]
        cells.append(GridCell(number, first, runs, 1, last - first + 1, len(phrases) == 1 and phrases[0].is_numeric))
    return cells


class _Ruling:
    def __init__(
        self, edges: list[float], lines: list[PhraseLine], box: Box, horizontal: list[Rule], vertical: list[Rule]
    ) -> None:
        self.edges, self._rules, self._lines = edges, horizontal, lines
        self._middles = [(left + right) / 2 for left, right in pairwise(edges)]
        self._borders = [[rule for rule in vertical if abs(rule.at - x) < 0.1] for x in edges]
        self._is_bordered = [sum(it.end - it.start for it in own) > (box[3] - box[1]) / 2 for own in self._borders]

    @cached_property
    def _extents(self) -> list[tuple[float, float]]:
        """Where the text of each column starts and ends."""
        texts: list[list[Phrase]] = [[] for _ in self._middles]
        for phrase in (phrase for line in self._lines[1:40] for phrase in line if phrase.first == phrase.last):
            texts[phrase.first].append(phrase)
        return [
            (min(it.left for it in own), max(it.right for it in own)) if own else both
            for own, both in zip(texts, pairwise(self.edges), strict=True)
        ]

    def open_above(self, row: TableRow, above: TableRow) -> set[int]:
        """The columns that the rule between two rows leaves out, so that a cell may lie in both."""
        if not (row.is_header or (row.rule is not None and any(self._borders))):
            return set()
        columns, ceiling = set(range(len(self._middles))), (above.lines[-1][0].top + above.lines[-1][0].bottom) / 2
        floor = ceiling if row.rule is None else row.rule - 0.1
        for _, start, end in self._rules[bisect(self._rules, (floor,)) : bisect(self._rules, (ceiling,))]:
            columns.difference_update(range(bisect(self._middles, start), bisect(self._middles, end)))
        return columns

    def has_border_at(self, y: float) -> bool:
        return any(start <= y <= end for border in self._borders for _, start, end in border)

    def between_borders(self, y: float, own: range, free: range, is_header: bool) -> range:
        """Widens a cell from its `own` columns over those beside it that are `free`, up to the next border."""

        def is_open(edge: int) -> bool:
            border = self._borders[edge]
            is_expected = self._is_bordered[edge] or (is_header and bool(border))
            return is_expected and not any(start <= y <= end for _, start, end in border)

        start, stop = own.start, own.stop
        while start > free.start and is_open(start):
            start -= 1
        while stop < free.stop and is_open(stop):
            stop += 1
        return range(start, stop)

    def span(self, phrases: list[Phrase], own: range, free: range, row: int, cells: int) -> tuple[int, int]:
        """The columns that a heading stands for: its `own`, and perhaps some of those beside it that are `free`."""
        left, bottom, right, top = union((it.left, it.bottom, it.right, it.top) for it in phrases)
        size, y = phrases[0].top - phrases[0].bottom, (top + bottom) / 2
        level = bisect(self._rules, (bottom + 1,))
        under = self._rules[bisect(self._rules, self._rules[level - 1][:1]) : level] if level else []
        rule = next((rule for rule in under if rule.start < (left + right) / 2 < rule.end), Rule(-1e4, 0, 0))
        ruled = range(bisect(self._middles, rule.start), bisect(self._middles, rule.end))
        is_closed = [any(start <= y <= end for _, start, end in border) for border in self._borders]
        spans = [
            (first, last)
            for first in range(max(free.start, own.start - WIDEST_SPAN), own.start + 1)
            for last in range(own[-1], min(free.stop, own.stop + WIDEST_SPAN))
            if not any(is_closed[first + 1 : own.start + 1] + is_closed[own.stop : last + 1])
        ]
        if len(spans) == 1:
            return spans[0]
        features = (
            {
                "row": row,
                "cells in row": cells,
                "columns": len(self._middles),
                "own columns": len(own),
                "added left": own.start - first,
                "added right": last - own[-1],
                "free left": first - free.start,
                "free right": free[-1] - last,
                "first": first,
                "off centre": abs(left + right - self.edges[first] - self.edges[last + 1]) / size,
                "off centre of text": abs(left + right - self._extents[first][0] - self._extents[last][1]) / size,
                "off centre alone": abs(left + right - self._extents[own.start][0] - self._extents[own[-1]][1]) / size,
                "off left": abs(left - self._extents[first][0]) / size,
                "off right": abs(right - self._extents[last][1]) / size,
                "even share": (last + 1 - first) * cells / len(self._middles),
                "to rule": (bottom - rule.at) / size,
                "off rule": abs(ruled.start - first) + abs(ruled.stop - 1 - last),
                "share ruled": len(ruled) / len(self._middles),
            }
            for first, last in spans
        )
        subjects = [(phrases[0], self._extents[first : last + 1]) for first, last in spans]
        return max(zip(models.chances("span", subjects, features), spans, strict=True))[1]
