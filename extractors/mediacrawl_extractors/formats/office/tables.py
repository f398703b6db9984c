"""Tables whose cells hold blocks of their own, and are placed by their edges."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse, groupby, pairwise
from typing import NamedTuple

from mediacrawl_extractors.blocks import Cell, Element, Inline, Part, Run, Table, plain
from mediacrawl_extractors.blocks.cells import are_numbers, are_values
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office.inline import is_all_code, runs_of, simplest, without_code
from mediacrawl_extractors.formats.office.paragraphs import BULLET
from mediacrawl_extractors.formats.office.pictures import is_icon
from mediacrawl_extractors.text.symbol_fonts import UNKNOWN_SIGN

# Edges that are closer than this many twentieths of a point, or than half the narrowest cell, are one.
EDGE_TOLERANCE = 120
# A longer cell is no column's name.
LONGEST_HEADER_CELL = 100
# Private code points are drawn by a font that we do not know.
UNTOLD = re.compile(rf"(?<![^\t])[ ]*+[{UNKNOWN_SIGN}\ue000-\uf8ff][{UNKNOWN_SIGN}\ue000-\uf8ff ]*+(?![^\t])")


class Place(NamedTuple):
    """Its edges are in twentieths of a point, or count columns."""

    left: float
    right: float
    rows: int = 1
    # Word stores a merged cell as one cell for each place that it covers.
    joins_above: bool = False
    joins_left: bool = False


class Row(NamedTuple):
    cells: list[tuple[Place, list[Part]]]
    is_header: bool = False


class Chart(Table):
    """The data of a chart, whose caption calls it a figure."""


def table_parts(rows: Sequence[Row]) -> list[Part]:
    """The table, and then the pictures that were in it. A table that only lays a page out gives what it holds."""
    rows = [Row(list(_joined_sideways(row)), row.is_header) for row in rows]
    cells = [parts for row in rows for _, parts in row.cells]
    held = [part for parts in cells for part in parts]
    is_strip = len(rows) == 1 or all(len(row.cells) < 2 for row in rows)
    is_box = sum(text_length(parts) > 0 or any(map(is_icon, parts)) for parts in cells) < 2
    has_sections = all(len(row.cells) < 3 for row in rows) and any(map(_is_section, cells))
    if is_box or has_sections or (is_strip and any(map(_is_structure, held))) or all(map(_is_illustration, held)):
        return held
    nested = [part for part in held if isinstance(part, Table)]
    if not nested or 2 * text_length(nested) <= text_length(held):
        return _table(rows)
    parts: list[Part] = []
    for is_frame, group in groupby(rows, lambda row: any(isinstance(part, Table) for part in _held(row))):
        alike = list(group)
        parts += (part for row in alike for part in _held(row)) if is_frame else _table(alike)
    return parts


def as_line(parts: Iterable[Part], holds_values: bool = False) -> Inline:
    """For a place that holds no blocks, such as a cell. Semicolons end the rows of a table in it, and part values."""
    parts, runs, before = list(parts), list[str | Run](), ""
    for marker, content in _lines(parts):
        if len(parts) == 1 and not marker and isinstance(parts[0], Element):
            return content
        text = f"{marker} {plain(content)}".strip()
        if text:
            are_apart = before and (are_numbers(before, text) or (holds_values and are_values(before, text)))
            if are_apart and not marker:
                _add_semicolon(runs)
            runs += " ", *runs_of(_parted((marker, content), " "))
            before = text
    return simplest(runs[1:])


def _add_semicolon(runs: list[str | Run]) -> None:
    """Straight after the last word, though spaces may follow that."""
    while not plain(runs[-1:]).strip():
        runs.pop()
    last = runs.pop()
    runs += last.rstrip() if isinstance(last, str) else last._replace(text=last.text.rstrip()), ";"


def _lines(parts: list[Part]) -> Iterator[tuple[str, Inline]]:
    """Each with its marker."""
    for part in parts:
        if isinstance(part, Table):
            yield "", part.caption
            yield "", _parted((_parted(contents(row), ", ") for row in part.rows), "; ")
        else:
            content = [Run(plain(part.content), latex=part.latex)] if part.latex else part.content
            # Only a bullet shows where an item begins.
            has_bullet = part.kind == "item" and len(parts) > 1 and plain(content).strip()
            yield (
                part.marker or (BULLET if has_bullet else ""),
                without_code(content) if is_all_code(content) else content,
            )


def words_of(parts: Iterable[Part]) -> str:
    return plain(as_line(parts))


def check_signs(cells: Iterable[str], draft: Draft) -> None:
    """Takes single cells, or rows of them with tabs between."""
    if any(map(UNTOLD.search, filterfalse(str.isascii, cells))):
        draft.missing("unsupported", "some cells hold only an icon or a symbol whose meaning cannot be told")


def is_header(texts: Sequence[str]) -> bool:
    """Whether a first row that nothing marks reads as the names of columns. Its corner may be empty."""
    filled = [text for text in texts if text.strip()]
    is_name = (len(text) <= LONGEST_HEADER_CELL and (any(map(str.isalpha, text)) or _is_year(text)) for text in filled)
    return bool(filled) and 2 * len(filled) >= len(texts) and all(is_name)


def text_length(parts: Iterable[Part]) -> int:
    return sum(
        sum(len(plain(content)) for row in part.rows for content in contents(row))
        if isinstance(part, Table)
        else len(plain(part.content))
        for part in parts
    )


def _table(rows: Sequence[Row]) -> list[Part]:
    grid: list[list[Cell]] = []
    # For each column, the row and the index of the last cell that began in it.
    above: dict[int, tuple[int, int]] = {}
    # Some people mark every row as one to repeat.
    marked = next((number for number, row in enumerate(rows) if not row.is_header), 0)
    for number, (row, spans) in enumerate(zip(rows, _columns(rows), strict=True)):
        grid.append([])
        for (place, parts), (column, columns) in zip(row.cells, spans, strict=True):
            content = as_line(parts, holds_values=number >= (marked or 1))
            if any(map(is_icon, parts)) and not plain(content).strip():
                content = UNKNOWN_SIGN
            if place.joins_above and column in above and not plain(content).strip():
                first, index = above[column]
                grid[first][index] = grid[first][index]._replace(rows=number - first + 1)
            else:
                above[column] = number, len(grid[-1])
                grid[-1].append(Cell(content, place.rows, columns, column))
    pictures = [part for row in rows for part in _held(row) if isinstance(part, Element) and part.picture]
    return [Table(grid, header_rows=marked or _header_rows(grid)), *(replace(each, content="") for each in pictures)]


def _header_rows(grid: list[list[Cell]]) -> int:
    depth = max((cell.rows for cell in grid[0]), default=1)
    if len(grid) < 2 or not is_header([plain(cell.content) for cell in grid[0]]):
        return 0
    return depth if depth < len(grid) and any(cell.columns > 1 for cell in grid[0]) else 1


def _columns(rows: Sequence[Row]) -> list[list[tuple[int, int]]]:
    """Each cell's first column, and how many it covers."""
    places = [[place for place, _ in row.cells] for row in rows]
    if len({len(row) for row in places}) == 1 and all(map(_overlap, zip(*places, strict=True))):
        return [[(column, 1) for column in range(len(row))] for row in places]
    widths = (place.right - place.left for row in places for place in row if place.right > place.left)
    tolerance = min(EDGE_TOLERANCE, min(widths, default=0) / 2)
    edges = sorted({edge for row in places for place in row for edge in place[:2]})
    lefts = {place.left for row in places for place in row}
    # How many columns have begun before each edge.
    counts: dict[float, int] = {}
    count, cluster, begins = 0, float("-inf"), False
    for edge in edges:
        if edge - cluster > tolerance:
            count, cluster, begins = count + begins, edge, False
        counts[edge], begins = count, begins or edge in lefts
    return [[(counts[each.left], max(counts[each.right] - counts[each.left], 1)) for each in row] for row in places]


def _overlap(places: Sequence[Place]) -> bool:
    """Whether they make one column, however ragged."""
    return max(place.left for place in places) < min(place.right for place in places)


def _joined_sideways(row: Row) -> Iterator[tuple[Place, list[Part]]]:
    cells: list[tuple[Place, list[Part]]] = []
    for place, parts in row.cells:
        if place.joins_left and cells and not text_length(parts):
            cells[-1] = cells[-1][0]._replace(right=place.right), cells[-1][1] + parts
        else:
            cells.append((place, parts))
    return iter(cells)


def _held(row: Row) -> Iterator[Part]:
    return (part for _, parts in row.cells for part in parts)


def _is_structure(part: Part) -> bool:
    return isinstance(part, Table) or part.kind in ("heading", "formula", "code", "figure")


def _is_section(parts: list[Part]) -> bool:
    """Whether a heading has text under it, as in the cells of a CV."""
    headings = [isinstance(part, Element) and part.kind == "heading" for part in parts if text_length([part])]
    return (True, False) in pairwise(headings)


def _is_illustration(part: Part) -> bool:
    return isinstance(part, Element) and (part.kind == "caption" or not part.content)


def _is_year(text: str) -> bool:
    return len(text) == 4 and text.isdecimal() and text.startswith(("19", "20"))


def contents(row: Sequence[str | Cell] | str) -> list[Inline]:
    return [row] if isinstance(row, str) else [cell if isinstance(cell, str) else cell.content for cell in row]


def _parted(lines: Iterable[Inline], gap: str) -> Inline:
    runs: list[str | Run] = []
    for content in lines:
        if plain(content).strip():
            runs += gap, *runs_of(content.strip() if isinstance(content, str) else content)
    return simplest(runs[1:])
