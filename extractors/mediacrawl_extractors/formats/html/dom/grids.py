"""Tells a table of data from one that lays out the page, and makes one block of it."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import NamedTuple

from mediacrawl_extractors.formats.html.dom.amounts import AFFIXES, join_affixes
from mediacrawl_extractors.formats.html.dom.boxes import Grid, GridCell, LayoutBlock

# A cell with more blocks than this is a column of the page's layout. A table that has a header may hold more.
MAX_CELL_BLOCKS, MAX_HEADED_CELL_BLOCKS = 4, 40
# Code with more lines than this cannot be read on the one line of a cell.
MAX_CELL_LINES = 8
# Without a header, a single row with a longer cell than this is layout too.
MAX_LONE_CELL = 200
# Column spans have up to two digits. A wider one only says "the rest of the row".
COLUMN_SPAN, ROW_SPAN = re.compile(r"\s*([1-9][0-9]?)\s*"), re.compile(r"\s*([0-9]{1,5})\s*")
ALL_ROWS = 100_000
# So many rows show what kind of table it is. Those after them are packed.
UNPACKED_ROWS = 200
MARKER = re.compile(r"(?P<bullet>[•●○◦▪■·—–])|\(?(?:\d{1,3}|[a-zA-Z]{1,2}|[ivx]{1,5})\)|(?:\d{1,3}|[a-z]|[ivx]{1,5})\.")


class Row(NamedTuple):
    # The tag of its <thead>, <tbody> or <tfoot>, and what tells that one from others.
    group: tuple[str | None, int]
    cells: list[GridCell]


def cell_of(blocks: list[LayoutBlock], attributes: dict[str, str | None], is_header: bool) -> GridCell:
    if not attributes:
        return GridCell(blocks, 1, 1, is_header)
    rows = ROW_SPAN.fullmatch(attributes.get("rowspan") or "")
    columns = COLUMN_SPAN.fullmatch(attributes.get("colspan") or "")
    return GridCell(blocks, int(rows[1]) or ALL_ROWS if rows else 1, int(columns[1]) if columns else 1, is_header)


def packed(cells: list[GridCell]) -> Iterator[GridCell]:
    """Plain cells side by side become one, since each costs nearly a kilobyte."""
    for is_plain, group in groupby(cells, key=_is_plain):
        alike = list(group)
        text = "\t".join(cell.blocks[0].text if cell.blocks else "" for cell in alike) if is_plain else ""
        if text.strip("\t") and len(alike) > 1:
            yield GridCell([LayoutBlock("paragraph", text, [text], {})], 1, 1, False, is_packed=True)
        else:
            yield from alike


def _is_plain(cell: GridCell) -> bool:
    if (cell.rows, cell.columns, cell.is_header, cell.label) != (1, 1, False, "") or len(cell.blocks) > 1:
        return False
    return all(it.kind == "paragraph" and not (it.styles or it.faces or it.marker) for it in cell.blocks)


def as_list(rows: list[Row], depth: int) -> list[LayoutBlock]:
    """The items of a table that only hangs a bullet or a number before each text, as laws and mails do."""
    items = []
    for row in rows:
        if cells := [cell for cell in row.cells if cell.blocks]:
            label, *rest = cells[0].blocks
            marker = len(cells) == 2 and not rest and MARKER.fullmatch(label.text)
            if not marker or any(cell.is_header or cell.label for cell in row.cells):
                return []
            items.append((None if marker["bullet"] else label.text, cells[1].blocks))
    for number, blocks in items:
        for block in blocks:
            block.level = block.level if block.kind == "heading" else (block.level or depth) + 1
        blocks[0].kind = "item" if blocks[0].kind == "paragraph" else blocks[0].kind
        blocks[0].marker = " ".join(filter(None, (number, blocks[0].marker))) or None
    return [block for _, blocks in items for block in blocks]


def table_block(rows: list[Row], caption: list[LayoutBlock]) -> LayoutBlock | None:
    """None for a table that only lays its cells out."""
    grid = Grid(caption=caption)
    rows = sorted(rows, key=lambda row: row.group[0] == "tfoot")
    for _, group in groupby(rows, key=lambda row: row.group):
        alike = list(group)
        for at, row in enumerate(alike):
            # No cell reaches beyond its group of rows.
            left = len(alike) - at
            grid.rows.append([cell._replace(rows=left) if cell.rows > left else cell for cell in row.cells])
    headers = len(list(takewhile(_is_header, rows)))
    grid.header_rows = headers if headers < len(rows) else 0
    if not _holds_data(grid):
        return None
    blocks = [*caption, *(block for row in grid.rows for cell in row for block in cell.blocks)]
    if not AFFIXES.isdisjoint([block.text for block in blocks]):
        join_affixes(grid.rows)
    size = sum(len(block.text) for block in blocks)
    linked = sum(block.linked * len(block.text) for block in blocks) / size
    anchored = sum(block.anchored * len(block.text) for block in blocks) / size
    text = " ".join(block.text for block in blocks)
    return LayoutBlock("table", text, [text], {}, linked, anchored, grid=grid)


def _is_header(row: Row) -> bool:
    filled = [cell.is_header for cell in row.cells if cell.blocks]
    return row.group[0] == "thead" or (bool(filled) and all(filled))


def _holds_listings(rows: list[list[list[LayoutBlock]]]) -> bool:
    """Whether its code matters more than its columns: it is long, or has only a label or line numbers beside it."""
    breaks = [max(it.text.count("\n") if it.kind == "code" else 0 for cell in row for it in cell) for row in rows]
    if not any(breaks):
        return False
    full = [len(row) for row in rows if len(row) > 1]
    is_narrow = len(full) < 2 or (max(full) == 2 and 2 * sum(map(bool, breaks)) > len(full))
    return is_narrow or max(breaks) >= MAX_CELL_LINES


def _holds_data(grid: Grid) -> bool:
    rows = [filled for row in grid.rows if (filled := [cell.blocks for cell in row if cell.blocks])]
    cells = [cell for row in rows for cell in row]
    if not cells or _holds_listings(rows):
        return False
    width = max(map(len, rows))
    if grid.caption or (grid.header_rows and width > 1):
        return all(len(cell) <= MAX_HEADED_CELL_BLOCKS for cell in cells)
    if width < 2 or (len(rows) == 1 and any(len(block.text) > MAX_LONE_CELL for cell in cells for block in cell)):
        return False
    return not any(
        len(cell) > MAX_CELL_BLOCKS or block.grid or (block.kind == "heading" and (len(cell) > 1 or len(rows) == 1))
        for cell in cells
        for block in cell
    )
