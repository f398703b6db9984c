"""One sheet or chart, built up from its records."""

from collections import defaultdict

from mediacrawl_extractors.formats.office.excel.layout import margin_lines
from mediacrawl_extractors.formats.office.xls.book import Book
from mediacrawl_extractors.formats.office.xls.cells import CELL_RECORDS, Cells
from mediacrawl_extractors.formats.office.xls.links import hyperlink
from mediacrawl_extractors.formats.office.xls.objects import OBJECT_RECORDS, Objects
from mediacrawl_extractors.formats.office.xls.records import Cursor, word

HEADER, FOOTER, MORE_MARGINS, HYPERLINK, CHART_TEXT, CHART_DATA = 0x14, 0x15, 0x89C, 0x1B8, 0x100D, 0x1065


class Sheet:
    def __init__(self, book: Book, is_chart: bool) -> None:
        self._book, self._is_chart = book, is_chart
        self._cells, self._objects = Cells(book), Objects(book)
        # A chart keeps its values, categories and bubble sizes as one block of cells each.
        self._blocks = [self._cells]
        self._margins: list[str] = []

    def read(self, kind: int, data: bytes, more: list[bytes]) -> None:
        book = self._book
        if kind in CELL_RECORDS:
            self._cells.read(kind, data, more)
        elif kind in OBJECT_RECORDS:
            self._objects.read(kind, data, more)
        elif kind == HYPERLINK:
            target = hyperlink(data[8:] + b"".join(more))
            book.draft.link(target, self._cells.grid.text_at(word(data), word(data, 4)))
        elif kind in (HEADER, FOOTER) and len(data) > 2:
            self._margins.append(book.string([data], 0, 2 if book.version == 8 else 1))
        elif kind == MORE_MARGINS:
            cursor = Cursor([data], 38)
            self._margins += [cursor.unicode(cursor.integer(2)) for at in range(30, 38, 2) if any(data[at : at + 2])]
        elif kind == CHART_TEXT:
            self._objects.texts.append(book.string([data], 2, 1))
        elif kind == CHART_DATA and self._is_chart:
            self._cells = Cells(book)
            self._blocks.append(self._cells)
        else:
            book.read(kind, data, more)

    def add_chart(self, chart: "Sheet") -> None:
        self._objects.texts += chart.lines()

    def lines(self) -> list[str]:
        texts = [text for text in self._objects.texts if text.strip()]
        if self._is_chart:
            return list(dict.fromkeys(margin_lines(self._margins) + texts + self._series_lines()))
        return self._cells.grid.lines() + margin_lines(self._margins) + texts + self._objects.comment_lines()

    def _series_lines(self) -> list[str]:
        series = defaultdict(list)
        for block, cells in enumerate(self._blocks):
            for _, points in sorted(cells.grid.rows.items()):
                for column, text in points.items():
                    # Categories are stored after values, and read better before them.
                    series[column, -block].append(text)
        return ["\t".join(series[key]) for key in sorted(series)]
