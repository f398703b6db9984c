"""Where the cells of a Word table lie."""

import re
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import accumulate
from operator import or_

from mediacrawl_extractors.blocks import Part
from mediacrawl_extractors.formats.office.docx.styles import VALUE, W
from mediacrawl_extractors.formats.office.ooxml import integer, is_on
from mediacrawl_extractors.formats.office.tables import Place, Row
from mediacrawl_extractors.io.safe_xml import Element

CELL_SETTINGS = tuple(W + name for name in ("gridSpan", "vMerge", "hMerge"))
# Which regions of its style a table uses. Word 2007 has these only as bits, from 0x20 up.
LOOKS = ("firstRow", "lastRow", "firstColumn", "lastColumn", "noHBand", "noVBand")


def rows_of(table: Element, switches: dict[str, int], read_cell: Callable[[Element, int], list[Part]]) -> Iterator[Row]:
    """`switches` are those of the table's style, by region. `read_cell` gets the cell's."""
    widths = [integer(column.get(W + "w")) for column in table.iterfind(f"{W}tblGrid/{W}gridCol")]
    edges = list(accumulate(widths if all(width > 0 for width in widths) else (), initial=0))

    def edge(column: int) -> int:
        return edges[column] if column < len(edges) else edges[-1] + 1000 * (column - len(edges) + 1)

    rows = list(_within(table, W + "tr"))
    for number, row in enumerate(rows):
        settings = {each.tag: each.get(VALUE, "on") for own in row.iterchildren(W + "trPr") for each in own}
        if W + "del" in settings:
            continue
        cells, column = [], max(integer(settings.get(W + "gridBefore")), 0)
        for index, cell in enumerate(members := list(_within(row, W + "tc"))):
            found = (each for own in cell.iterchildren(W + "tcPr") for each in own.iterchildren(*CELL_SETTINGS))
            own = {each.tag: each.get(VALUE, "continue") for each in found}
            start, column = column, column + max(integer(own.get(W + "gridSpan")), 1)
            joins = (own.get(W + "vMerge") == "continue", own.get(W + "hMerge") == "continue")
            regions = _regions(table, number, len(rows), index, len(members)) if switches else ()
            styles = reduce(or_, (switches.get(region, 0) for region in regions), 0)
            cells.append((Place(edge(start), edge(column), 1, *joins), read_cell(cell, styles)))
        yield Row(cells, is_on(settings.get(W + "tblHeader")))


def _regions(table: Element, row: int, rows: int, column: int, columns: int) -> Iterator[str]:
    """The regions of a table style that a cell lies in, such as firstRow."""
    settings = {each.tag: each for each in next(table.iterchildren(W + "tblPr"), ())}
    look = settings.get(W + "tblLook", {})
    bits = int(found[0], 16) if (found := re.fullmatch("[0-9A-Fa-f]{1,4}", look.get(VALUE, "04A0"))) else 0
    uses = [is_on(look.get(W + name, str(bits >> at & 1))) for at, name in enumerate(LOOKS, 5)]
    yield "wholeTable"
    for axis, band, at, count, (first, last), is_plain in (
        ("Row", "Horz", row, rows, uses[:2], uses[4]),
        ("Col", "Vert", column, columns, uses[2:4], uses[5]),
    ):
        if first and not at:
            yield f"first{axis}"
        elif last and at == count - 1:
            yield f"last{axis}"
        elif not is_plain:
            size = max(integer(settings.get(f"{W}tblStyle{axis}BandSize", {}).get(VALUE)), 1)
            yield f"band{1 + (at - first) // size % 2}{band}"


def _within(parent: Element, tag: str) -> Iterator[Element]:
    """Rows and cells may lie in content controls. A paragraph that strays among them is taken for one."""
    for child in parent:
        if child.tag == tag:
            yield child
        elif child.tag in (W + "p", W + "tbl"):
            wrapper = parent.makeelement(tag)
            wrapper.append(child)
            yield wrapper
        elif not child.tag.endswith(("Pr", "Grid")):
            yield from _within(child, tag)
