"""Where the cells of a Word table lie."""

from collections.abc import Callable, Iterator
from itertools import accumulate

from mediacrawl_extractors.blocks import Part
from mediacrawl_extractors.formats.office.docx.styles import VALUE, W
from mediacrawl_extractors.formats.office.ooxml import integer, is_on
from mediacrawl_extractors.formats.office.tables import Place, Row
from mediacrawl_extractors.io.safe_xml import Element

CELL_SETTINGS = tuple(W + name for name in ("gridSpan", "vMerge", "hMerge"))


def rows_of(table: Element, read_cell: Callable[[Element], list[Part]]) -> Iterator[Row]:
    widths = [integer(column.get(W + "w")) for column in table.iterfind(f"{W}tblGrid/{W}gridCol")]
    edges = list(accumulate(widths if all(width > 0 for width in widths) else (), initial=0))

    def edge(column: int) -> int:
        return edges[column] if column < len(edges) else edges[-1] + 1000 * (column - len(edges) + 1)

    for row in _within(table, W + "tr"):
        settings = {each.tag: each.get(VALUE, "on") for own in row.iterchildren(W + "trPr") for each in own}
        if W + "del" in settings:
            continue
        cells, column = [], max(integer(settings.get(W + "gridBefore")), 0)
        for cell in _within(row, W + "tc"):
            found = (each for own in cell.iterchildren(W + "tcPr") for each in own.iterchildren(*CELL_SETTINGS))
            own = {each.tag: each.get(VALUE, "continue") for each in found}
            start, column = column, column + max(integer(own.get(W + "gridSpan")), 1)
            joins = (own.get(W + "vMerge") == "continue", own.get(W + "hMerge") == "continue")
            cells.append((Place(edge(start), edge(column), 1, *joins), read_cell(cell)))
        yield Row(cells, is_on(settings.get(W + "tblHeader")))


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
