"""What one page shows, in reading order: paragraphs, tables and figures."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from msgspec import Struct

from mediacrawl_extractors.blocks import Cell, Inline, Picture
from mediacrawl_extractors.formats.pdf.formulas import with_fractions, with_limits
from mediacrawl_extractors.formats.pdf.graphics import Drawing
from mediacrawl_extractors.formats.pdf.lines import Joiner, line_of
from mediacrawl_extractors.formats.pdf.order import reading_order
from mediacrawl_extractors.formats.pdf.paragraphs import Paragraph, paragraphs_of
from mediacrawl_extractors.formats.pdf.runs import Box, Row, Run, Style, box_of, level_rows, upright, without_doubles
from mediacrawl_extractors.formats.pdf.scripts import is_right_to_left, join_stacked
from mediacrawl_extractors.formats.pdf.tables import find_tables
from mediacrawl_extractors.formats.pdf.tables.grid import Grid
from mediacrawl_extractors.formats.pdf.tags import Tag

# Gaps are measured in line heights, so no run may be without one.
LEAST_HEIGHT = 0.1


class PageTable(Struct):
    rows: list[list[Cell]]
    header_rows: int
    columns: int
    box: Box
    turns: int
    # Whether its first row is set off as a header, and is not merely its first.
    has_marked_header: bool
    continues: bool = False
    # One row is a table only if it goes on from, or into, one on another page. Else it is these.
    as_paragraphs: list[Paragraph] = []


class Figure(Struct):
    # On the page as it is stored.
    box: Box
    picture: Picture
    alt: str = ""
    # Lines and shapes are a figure only if a caption says so.
    is_drawing: bool = False
    turns: int = 0


Item = Paragraph | PageTable | Figure


def lay_out(runs: list[Run], drawing: Drawing, tags: dict[int, Tag]) -> list[Item]:
    """Text in the page's main direction comes first, then whatever is set sideways to it."""
    directions: defaultdict[int, list[Run]] = defaultdict(list)
    for run in join_stacked(without_doubles(runs)):
        if run.top - run.bottom < LEAST_HEIGHT or run.style.size < LEAST_HEIGHT:
            run.top = max(run.top, run.bottom + LEAST_HEIGHT)
            run.style = Style(run.height)
        directions[run.turns].append(run)
    groups = list(directions.values())
    if len(groups) > 1:
        groups.sort(key=lambda group: -sum(len(run.text) for run in group))
    joiner = Joiner(runs)
    items: list[Item] = []
    for number, group in enumerate(groups):
        if not group:
            continue
        turns = group[0].turns
        # A table's headings may be set sideways.
        sideways = [(run, _laid_flat(run, turns)) for other in groups[number + 1 :] for run in other]
        turned = drawing.turned(turns)
        group, grids = find_tables(
            with_fractions(with_limits(group), turned.rules), turned, tags, [flat for _, flat in sideways]
        )
        if sideways and grids:
            used = {id(run) for grid in grids.values() for cell in grid.cells for run in cell.runs}
            taken = {id(run) for run, flat in sideways if id(flat) in used}
            for other in groups[number + 1 :]:
                other[:] = [run for run in other if id(run) not in taken]
        for has_text, rows in groupby(reading_order(group), key=lambda row: bool(row[0].text)):
            if has_text:
                items += _paragraphs(rows, joiner, tags)
            else:
                items += [_table(grids[id(row[0])], joiner, turns, tags) for row in rows]
    return items


def _laid_flat(run: Run, turns: int) -> Run:
    """Takes the place of a sideways run's lowest letter."""
    left, bottom, right, _ = upright(box_of(run), (turns - run.turns) % 4)
    return Run(run.text, left, bottom, right, bottom + run.height, turns, run.style, tag=run.tag, url=run.url)


def insert(items: list[Item], box: Box, inserted: list[Item]) -> None:
    """Puts what stands in `box` before the item below it or after the one above it, whichever is nearer."""
    below, above = [], []
    for index, item in enumerate(items):
        left, bottom, right, top = upright(box, item.turns)
        if item.box[0] < right and left < item.box[2]:
            if item.box[3] < (bottom + top) / 2:
                below.append((abs(bottom - item.box[3]), index))
            else:
                above.append((abs(item.box[1] - top), index + 1))
    at = min(below + above, default=(0, len(items)))[1]
    items[at:at] = inserted


def _table(grid: Grid, joiner: Joiner, turns: int, tags: dict[int, Tag]) -> PageTable:
    rows: list[list[Cell]] = [[] for _ in range(grid.rows)]
    for cell in grid.cells:
        rows[cell.row].append(Cell(_content(cell.runs, joiner), cell.rows, cell.columns, cell.column))
    table = PageTable(rows, grid.header_rows, grid.columns, grid.box, turns, _has_marked_header(grid))
    if grid.is_one_row:
        runs = [run for cell in grid.cells for row in level_rows(cell.runs) for run in row]
        table.as_paragraphs = _paragraphs(reading_order(runs), joiner, tags)
    return table


def _paragraphs(rows: Iterable[Row], joiner: Joiner, tags: dict[int, Tag]) -> list[Paragraph]:
    return paragraphs_of([line for line in map(line_of, rows) if line.content.text.strip()], joiner, tags)


def _has_marked_header(grid: Grid) -> bool:
    first = [cell.runs[0].style.is_bold for cell in grid.cells if not cell.row]
    return bool(first) and all(first) and not all(cell.runs[0].style.is_bold for cell in grid.cells)


def _content(runs: list[Run], joiner: Joiner) -> Inline:
    rows = [runs] if len(runs) == 1 else map(_as_read, level_rows(runs))
    return joiner.joined([line_of(row).content for row in rows]).inline()


def _as_read(row: Row) -> Row:
    return row[::-1] if len(row) > 1 and is_right_to_left("".join(run.text for run in row)) else row
