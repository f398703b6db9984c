"""A record's tables as rows."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TypeVar

from msgspec import Struct

from mediacrawl_extractors.model.views import Content
from mediacrawl_extractors.model.views.flow import Passage, passages_of

# A merged cell's text is repeated in the places that it covers, unless that would add more than this many characters.
MOST_REPEATED = 20_000

Shown = TypeVar("Shown")
# Gives the cells of a row without marks all at once, which is much quicker.
LineRenderer = Callable[[str], list[Shown]]


class TableData(Struct):
    # A rectangle, header first.
    rows: list[list[str]]
    header_rows: int
    # Its caption, or its sheet's name.
    name: str | None
    page: int | None


def tables_of(record: Content) -> list[TableData]:
    sheets = {segment.number: segment.name for segment in record.segments if segment.kind == "sheet"}
    tables = []
    for before, passage in pairwise([None, *passages_of(record)]):
        if passage and passage.block.kind == "table":
            name = before.text if before and before.block.kind == "caption" else sheets.get(passage.block.page)
            rows, width = list(rows_of(passage)), width_of(passage)
            for row in rows:
                row += [""] * (width - len(row))
            tables.append(TableData(rows, passage.block.header_rows, name, passage.block.page))
    return tables


def width_of(table: Passage) -> int:
    """Columns in which no cell starts do not count."""
    return max(line.count("\t") for line in table.text.split("\n")) + 1


def rows_of(
    table: Passage,
    render: Callable[[Passage], str] = lambda cell: cell.text,
    render_line: LineRenderer[str] = lambda line: line.split("\t"),
) -> Iterator[list[str]]:
    """Each row up to its last cell. A merged cell stands in each place that it covers, but a row-wide one only once."""
    width = width_of(table) if table.block.merges else 0
    starting: dict[int, list[list[int]]] = {}
    for row, *rest in table.block.merges:
        starting.setdefault(row, []).append(rest)
    # The last row of each merged cell that has begun, with its columns and its text.
    open_cells: list[tuple[int, range, str]] = []
    for number, cells in enumerate(cells_of(table, render, render_line)):
        for column, rows, columns in starting.get(number, ()):
            text = cells[column] if column < len(cells) else ""
            places = range(column, column + 1 if columns >= width else min(column + columns, width))
            if len(text) * rows * len(places) <= MOST_REPEATED:
                open_cells.append((number + rows - 1, places, text))
        if open_cells:
            open_cells = [cell for cell in open_cells if cell[0] >= number]
        for _, places, text in open_cells:
            cells += [""] * (places.stop - len(cells))
            for place in places:
                cells[place] = cells[place] or text
        yield cells


def cells_of(
    table: Passage, render: Callable[[Passage], Shown], render_line: LineRenderer[Shown] | None = None
) -> Iterator[list[Shown]]:
    start, marks = 0, list(reversed(table.marks))
    for line in table.text.split("\n"):
        if render_line and not (marks and marks[-1].start < start + len(line)):
            yield render_line(line)
            start += len(line) + 1
            continue
        cells = []
        for text in line.split("\t"):
            own, end = [], start + len(text)
            while marks and marks[-1].start < end:
                own.append(marks.pop())
            cell = Passage(table.block, table.text, own).cut(start, end) if own else Passage(table.block, text)
            cells.append(render(cell))
            start = end + 1
        yield cells
