"""What is known to stand where on a page."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import mode

from msgspec import Struct

from mediacrawl_extractors.formats.pdf.page.geometry import Box, rotated
from mediacrawl_extractors.formats.pdf.page.runs import TextRun, box_of

STRIP = 8


class Cell(Struct, frozen=True):
    text: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1
    is_header: bool = False
    # Tells a document's tables apart.
    table: int = 0


class Area(Struct):
    box: Box
    # A kind of block, such as "heading".
    kind: str
    cell: Cell | None = None


class Truth:
    def __init__(self, areas: list[Area]) -> None:
        self._areas = areas
        self._strips: defaultdict[int, list[Area]] = defaultdict(list)
        for area in areas:
            for strip in range(int(area.box[1] // STRIP), int(area.box[3] // STRIP) + 1):
                self._strips[strip].append(area)

    def at(self, x: float, y: float) -> Area | None:
        for area in self._strips.get(int(y // STRIP), ()):
            if area.box[0] <= x <= area.box[2] and area.box[1] <= y <= area.box[3]:
                return area
        return None

    def of(self, run: TextRun) -> Area | None:
        """The area in which the run starts."""
        x, y = run.left + min(run.width / 2, 2), (run.top + run.bottom) / 2
        return self.at(*rotated((x, y, x, y), -run.turns % 4)[:2])

    def cell_of(self, run: TextRun) -> Cell | None:
        return area.cell if (area := self.of(run)) else None

    def column_at(self, heading: Cell, left: float, right: float) -> int | None:
        """The column of the heading's table that has the most cells between these edges."""
        columns = [
            cell.column
            for area in self._areas
            if (cell := area.cell) and cell.table == heading.table and cell.columns == 1
            if min(area.box[2], right) - max(area.box[0], left) > min(right - left, area.box[2] - area.box[0]) / 2
        ]
        return mode(columns) if columns else None


def area_of(run: TextRun, kind: str, cell: Cell | None = None) -> Area:
    return Area(rotated(box_of(run), -run.turns % 4), kind, cell)


def placed(rows: Iterable[Iterable[Cell]]) -> list[Cell]:
    """Gives each cell the first place in its row that no other covers, as HTML does."""
    cells, taken = [], set[tuple[int, int]]()
    for number, row in enumerate(rows):
        column = 0
        for cell in row:
            while (number, column) in taken:
                column += 1
            taken |= {(number + down, column + across) for down in range(cell.rows) for across in range(cell.columns)}
            cells.append(Cell(cell.text, number, column, cell.rows, cell.columns, cell.is_header, cell.table))
    return cells
