"""The rows and cells of tables and sheets, which the file stores once however often they repeat."""

from collections.abc import Callable, Iterator

from mediacrawl_extractors.blocks import Part
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office.odf.names import TABLE
from mediacrawl_extractors.formats.office.odf.numbering import integer
from mediacrawl_extractors.formats.office.tables import Place, Row, text_length
from mediacrawl_extractors.io.safe_xml import Element
from mediacrawl_extractors.io.sizes import MB

# How many characters repeated rows and cells may add to one file.
MAX_REPEATED = 20 * MB
# In a text, a cell takes far more memory than its characters.
CELL_COST, MOST_EMPTY_CELLS = 40, 64
ROW, COVERED = TABLE + "table-row", TABLE + "covered-table-cell"
COLUMNS_REPEATED, ROWS_REPEATED = TABLE + "number-columns-repeated", TABLE + "number-rows-repeated"
COLUMNS_SPANNED, ROWS_SPANNED = TABLE + "number-columns-spanned", TABLE + "number-rows-spanned"


class Repeats:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._added = draft, 0

    def allowed(self, count: int, length: int) -> int:
        added = (length + 1) * max(count - 1, 0)
        if self._added + added > MAX_REPEATED:
            self._draft.missing("too_large", "a row or cell repeats past the limit of 20 MB, and is given once")
            return 1
        self._added += added
        return max(count, 1)


def rows_of(
    holder: Element, read_cell: Callable[[Element], list[Part]], repeats: Repeats, is_header: bool = False
) -> Iterator[Row]:
    for child in holder:
        if child.tag != ROW:
            yield from rows_of(child, read_cell, repeats, is_header or child.tag == TABLE + "table-header-rows")
            continue
        cells, column, length = [], 0, 0
        for cell in child:
            parts, count = read_cell(cell), integer(cell, COLUMNS_REPEATED)
            size = text_length(parts)
            if size or cell.tag != COVERED:
                times = repeats.allowed(count, size + CELL_COST) if size else min(count, MOST_EMPTY_CELLS)
                width, height = (max(integer(cell, name), 1) for name in (COLUMNS_SPANNED, ROWS_SPANNED))
                cells += [(Place(at, at + width, height), parts) for at in range(column, column + times)]
                length += size * times
            column += count
        times = repeats.allowed(integer(child, ROWS_REPEATED), length + CELL_COST * len(cells)) if length else 1
        yield from [Row(cells, is_header)] * times
