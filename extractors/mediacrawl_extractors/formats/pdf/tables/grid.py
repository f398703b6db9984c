"""Makes cells of the text in a table's box."""

from bisect import bisect
from collections import defaultdict
from itertools import pairwise

from msgspec import Struct

from mediacrawl_extractors.formats.pdf import models
from mediacrawl_extractors.formats.pdf.page.geometry import Box, union
from mediacrawl_extractors.formats.pdf.page.runs import TextRun, box_of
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
    # The share of its phrases that a rule runs through, as none does in a table.
    crossed_share: float = 0
    has_leaders: bool = False
    # How many rules run down it and across it.
    borders: int = 0
    rules: int = 0

    @property
    def is_one_row(self) -> bool:
        """Whether it has one row, not counting the end of a row from the page before."""
        return self.rows == 1 or (
            self.rows == 2 and self.cells[0].column > 0 and self.cells[0].runs[0].text[0].islower()
        )


def grid_of(lines: list[PhraseLine], horizontal: list[Rule], vertical: list[Rule]) -> Grid | None:
    """`horizontal` and `vertical` are the rules inside the table."""
    vertical = _without_stubs(vertical, lines[0][0].top - lines[-1][0].bottom)
    found = separators(lines, vertical)
    if not 0 < len(found) < MAX_COLUMNS:
        return None
    place(lines, found)
    box = union(box_of(run) for line in lines for phrase in line for run in phrase.runs)
    rows = rows_of(lines, horizontal, bool(vertical))
    ruling = _Ruling([box[0], *found, max(box[2], found[-1] + NEAR)], lines, box, horizontal, vertical)
    cells: list[GridCell] = []
    # The lowest cell so far in each column.
    lowest: dict[int, GridCell] = {}
    # The first row that no rule parts from this one, for each column.
    open_from = [0] * (len(found) + 1)
    for number, row in enumerate(rows):
        is_open = [
            number > 0 and ruling.is_open_above(row, rows[number - 1], column) for column in range(len(open_from))
        ]
        open_from = [start if is_open[column] else number for column, start in enumerate(open_from)]
        for cell in _cells(number, row, ruling):
            span = range(cell.column, cell.column + cell.columns)
            start, above = max(open_from[column] for column in span), lowest.get(cell.column)
            if (
                above
                and above.row >= start
                and _is_same_cell(above, cell, bool(vertical) or row.is_header)
                and not _is_own_label(cell, row)
            ):
                above.runs += cell.runs
                above.rows = number - above.row + 1
                continue
            taken = [other.row + other.rows for column in span if (other := lowest.get(column))]
            if vertical or row.is_header:
                cell.row = max([start, *taken])
                cell.rows = number - cell.row + 1
            lowest.update(dict.fromkeys(span, cell))
            cells.append(cell)
        for cell in lowest.values() if vertical else ():
            span = range(cell.column, cell.column + cell.columns)
            if cell.row + cell.rows == number and all(is_open[column] and lowest[column] is cell for column in span):
                cell.rows += 1
    has_leaders = sum(any(phrase.has_leader for phrase in line) for line in lines) > len(lines) / 2
    cells.sort(key=lambda cell: (cell.row, cell.column))
    return Grid(
        box,
        cells,
        len(rows),
        len(found) + 1,
        sum(row.is_header for row in rows),
        _crossed_share(lines, horizontal, vertical),
        has_leaders,
        len({rule.at for rule in vertical}),
        len({rule.at for rule in horizontal}),
    )


def _without_stubs(vertical: list[Rule], height: float) -> list[Rule]:
    """Drops short vertical rules, such as the sides of a box inside one cell."""
    lengths: defaultdict[float, float] = defaultdict(float)
    for x, start, end in vertical:
        lengths[x] += end - start
    return [rule for rule in vertical if lengths[rule.at] > min(height / 10, 20)]


def _is_same_cell(above: GridCell, cell: GridCell, may_span: bool) -> bool:
    is_aligned = (above.column, above.columns) == (cell.column, cell.columns)
    return may_span and is_aligned and not (above.is_numeric and cell.is_numeric)


def _is_own_label(cell: GridCell, row: TableRow) -> bool:
    """Whether the cell is its row's label, level with its numbers. Some tables have rules only between numbers."""
    first = cell.runs[0]
    level = [phrase for phrase in row.lines[0] if phrase.is_numeric and abs(phrase.bottom - first.bottom) < 0.7]
    return not row.is_header and bool(level) and not first.text[0].islower() and first.text[0] != "("


def _crossed_share(lines: list[PhraseLine], horizontal: list[Rule], vertical: list[Rule]) -> float:
    levels, borders = [rule.at for rule in horizontal], [rule.at for rule in vertical]
    phrases = [phrase for line in lines for phrase in line][:200]
    count = 0
    for phrase in phrases:
        x, y, reach = (
            (phrase.left + phrase.right) / 2,
            (phrase.top + phrase.bottom) / 2,
            (phrase.top - phrase.bottom) / 5,
        )
        count += any(
            start < x < end for _, start, end in horizontal[bisect(levels, y - reach) : bisect(levels, y + reach)]
        ) or any(
            start < y < end
            for _, start, end in vertical[bisect(borders, phrase.left + NEAR) : bisect(borders, phrase.right - NEAR)]
        )
    return count / len(phrases)


def _cells(number: int, row: TableRow, ruling: "_Ruling") -> list[GridCell]:
    groups: list[tuple[int, int, list[Phrase]]] = []
    for phrase in sorted((phrase for line in row.lines for phrase in line), key=lambda phrase: phrase.first):
        if groups and phrase.first <= groups[-1][1]:
            groups[-1] = groups[-1][0], max(groups[-1][1], phrase.last), groups[-1][2]
            groups[-1][2].append(phrase)
        else:
            groups.append((phrase.first, phrase.last, [phrase]))
    cells: list[GridCell] = []
    for index, (first, last, phrases) in enumerate(groups):
        least = cells[-1].column + cells[-1].columns if cells else 0
        most = groups[index + 1][0] - 1 if index + 1 < len(groups) else len(ruling.edges) - 2
        is_rest_of_cut_row = not number and first > 0 and len(groups) == 1 and phrases[0].text[0].islower()
        if (least < first or last < most) and not is_rest_of_cut_row:
            first, last = ruling.between_borders(phrases[-1], first, last, least, most, row.is_header)
            if (row.is_header or not number or len(groups) == 1 <= first) and (least < first or last < most):
                first, last = ruling.span(phrases, range(first, last + 1), range(least, most + 1), number, len(groups))
        runs = [run for phrase in phrases for run in phrase.runs]
        cells.append(GridCell(number, first, runs, 1, last - first + 1, len(phrases) == 1 and phrases[0].is_numeric))
    return cells


class _Ruling:
    def __init__(
        self, edges: list[float], lines: list[PhraseLine], box: Box, horizontal: list[Rule], vertical: list[Rule]
    ) -> None:
        self.edges = edges
        # Where the text of each column starts and ends.
        texts: list[list[Phrase]] = [[] for _ in edges[1:]]
        for phrase in (phrase for line in lines[1:40] for phrase in line if phrase.first == phrase.last):
            texts[phrase.first].append(phrase)
        self._extents = [
            (min(it.left for it in own), max(it.right for it in own)) if own else both
            for own, both in zip(texts, pairwise(edges), strict=True)
        ]
        self._middles = [(left + right) / 2 for left, right in pairwise(edges)]
        self._levels: dict[float, list[Rule]] = {}
        for rule in horizontal:
            self._levels.setdefault(rule.at, []).append(rule)
        self._heights = sorted(self._levels)
        self._borders = [[rule for rule in vertical if abs(rule.at - x) < 0.1] for x in edges]
        self._is_bordered = [
            sum(end - start for _, start, end in border) > (box[3] - box[1]) / 2 for border in self._borders
        ]
        self._has_borders = bool(vertical)

    def is_open_above(self, row: TableRow, above: TableRow, column: int) -> bool:
        """Whether the rule between two rows leaves this column out, so that a cell may lie in both."""
        if row.rule is None:
            return row.is_header
        if not (row.is_header or self._has_borders):
            return False
        floor, ceiling = row.rule, (above.lines[-1][0].top + above.lines[-1][0].bottom) / 2
        levels = self._heights[bisect(self._heights, floor) - 1 : bisect(self._heights, ceiling)]
        x = self._middles[column]
        return not any(rule.start <= x <= rule.end for level in levels for rule in self._levels[level])

    def between_borders(
        self, phrase: Phrase, first: int, last: int, least: int, most: int, is_header: bool
    ) -> tuple[int, int]:
        """Widens a cell over empty places, up to the next border."""
        y = (phrase.top + phrase.bottom) / 2

        def is_open(edge: int) -> bool:
            border = self._borders[edge]
            return (self._is_bordered[edge] or (is_header and bool(border))) and not any(
                start <= y <= end for _, start, end in border
            )

        while first > least and is_open(first):
            first -= 1
        while last < most and is_open(last + 1):
            last += 1
        return first, last

    def span(self, phrases: list[Phrase], own: range, free: range, row: int, cells: int) -> tuple[int, int]:
        """The columns that a heading stands for: its `own`, and perhaps some of those beside it that are `free`."""
        left, bottom, right, top = union((it.left, it.bottom, it.right, it.top) for it in phrases)
        size, y = phrases[0].top - phrases[0].bottom, (top + bottom) / 2
        level = bisect(self._heights, bottom + 1) - 1
        under = self._levels[self._heights[level]] if level >= 0 else []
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
                "numeric": phrases[0].is_numeric,
                "off centre": abs(left + right - self.edges[first] - self.edges[last + 1]) / size,
                "off centre of text": abs(left + right - self._extents[first][0] - self._extents[last][1]) / size,
                "off centre alone": abs(left + right - self._extents[own.start][0] - self._extents[own[-1]][1]) / size,
                "off left": abs(left - self._extents[first][0]) / size,
                "off right": abs(right - self._extents[last][1]) / size,
                "even share": (last + 1 - first) * cells / len(self._middles),
                "to rule": (bottom - rule.at) / size,
                "off rule": abs(ruled.start - first) + abs(ruled.stop - 1 - last),
                "share ruled": len(ruled) / len(self._middles),
                "borders": is_closed[first] + is_closed[last + 1] if self._has_borders else -1,
            }
            for first, last in spans
        )
        subjects = [(phrases[0], self._extents[first : last + 1]) for first, last in spans]
        return max(zip(models.chances("span", subjects, models.columns(features)), spans, strict=True))[1]
