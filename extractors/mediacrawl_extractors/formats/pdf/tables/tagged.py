"""Tables as a tagged PDF states them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise

from mediacrawl_extractors.formats.pdf.page.geometry import union
from mediacrawl_extractors.formats.pdf.page.runs import TextRun, box_of
from mediacrawl_extractors.formats.pdf.page.tags import Tag, TaggedCell, TaggedTable
from mediacrawl_extractors.formats.pdf.tables.grid import MAX_COLUMNS, Grid, GridCell
from mediacrawl_extractors.formats.pdf.tables.nesting import as_run, is_small


def tagged_grids(runs: list[TextRun], tags: dict[int, Tag]) -> Iterator[Grid]:
    tables: defaultdict[TaggedTable, defaultdict[TaggedCell, list[TextRun]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        if (tag := tags.get(run.tag)) and tag.table and tag.cell:
            tables[tag.table][tag.cell].append(run)
    nested: defaultdict[TaggedTable, list[TextRun]] = defaultdict(list)
    for table, contents in sorted(tables.items(), key=lambda pair: not pair[0].holder):
        if (grid := _grid(table, contents)) and _is_aligned(grid):
            grid.nested = nested[table]
            # If the outer table turns out to be one, it takes these runs over.
            if table.holder and table.holder[0] in tables and is_small(grid):
                outer, cell = table.holder
                if not outer.holder and len(outer.rows) > 1 and len(outer.rows[0]) > 1:
                    tables[outer][cell].append(as_run(grid))
                    nested[outer] += chain(*contents.values())
            yield grid


def _grid(table: TaggedTable, contents: dict[TaggedCell, list[TextRun]]) -> Grid | None:
    cells = []
    # For each column, the first row that no cell from above covers.
    free_from = [0] * MAX_COLUMNS
    header_rows = 0
    for number, row in enumerate(table.rows):
        column = 0
        for cell in row:
            while column < MAX_COLUMNS and free_from[column] > number:
                column += 1
            if column + cell.columns > MAX_COLUMNS:
                return None
            free_from[column : column + cell.columns] = [number + cell.rows] * cell.columns
            if cell in contents:
                cells.append(GridCell(number, column, contents[cell], cell.rows, cell.columns))
            column += cell.columns
        header_rows += header_rows == number and bool(row) and all(cell.is_header for cell in row if cell in contents)
    box = union(box_of(run) for cell in cells for run in cell.runs)
    columns = max(cell.column + cell.columns for cell in cells)
    return Grid(box, cells, len(table.rows), columns, header_rows % len(table.rows))


def _is_aligned(grid: Grid) -> bool:
    """Whether the tagged columns line up on the page. Many programs omit empty cells, which shifts the others."""
    middles: defaultdict[int, list[float]] = defaultdict(list)
    for cell in grid.cells:
        if cell.columns == 1:
            left, _, right, _ = union(map(box_of, cell.runs))
            middles[cell.column] += [(left * 3 + right) / 4, (left + right * 3) / 4]
    spans = sorted((min(found), max(found)) for found in middles.values())
    return all(before[1] < after[0] for before, after in pairwise(spans))
