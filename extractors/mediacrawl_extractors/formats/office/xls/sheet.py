"""One sheet or chart, built up from its records."""

import re
import struct
from collections import defaultdict

from mediacrawl_extractors.blocks import Element, Table
from mediacrawl_extractors.formats.office.excel.binary_conditions import xls_rule
from mediacrawl_extractors.formats.office.excel.conditions import Rule
from mediacrawl_extractors.formats.office.excel.layout import Sheet
from mediacrawl_extractors.formats.office.excel.rows import Merge
from mediacrawl_extractors.formats.office.xls.book import Book
from mediacrawl_extractors.formats.office.xls.cells import CELL_RECORDS, Cells
from mediacrawl_extractors.formats.office.xls.links import hyperlink
from mediacrawl_extractors.formats.office.xls.objects import OBJECT_RECORDS, Objects
from mediacrawl_extractors.formats.office.xls.records import Cursor, word

HEADER, FOOTER, MORE_MARGINS, HYPERLINK, CHART_TEXT, CHART_DATA = 0x14, 0x15, 0x89C, 0x1B8, 0x100D, 0x1065
MERGES, ROW, COLUMNS, CHART_SOURCE, RULE_AREAS, RULE = 0xE5, 0x208, 0x7D, 0x1051, 0x1B0, 0x1B1
NUMBER = re.compile(r"-?[\d.]+")
HIDDEN_ROW, HIDDEN_COLUMNS = 0x20, 1
# Which of a chart's blocks of cells they are.
CATEGORIES = 2


class SheetReader:
    def __init__(self, book: Book, is_chart: bool) -> None:
        self._book, self._is_chart = book, is_chart
        self._sheet = Sheet()
        self._cells, self._objects = Cells(book, self._sheet), Objects(book, self._sheet)
        # A chart keeps its values, categories and bubble sizes as one block of cells each.
        self._blocks = {0: self._cells}
        # The formula for the categories of each series.
        self._category_sources: list[bytes] = []
        # Each conditional format, with its areas.
        self._rules: list[tuple[Rule, list[Merge]]] = []
        self._rule_areas: list[Merge] = []

    def read(self, kind: int, data: bytes, more: list[bytes]) -> None:
        book = self._book
        if kind in CELL_RECORDS:
            self._cells.read(kind, data, more)
        elif kind in OBJECT_RECORDS:
            self._objects.read(kind, data, more)
        elif kind == ROW and any(flags & HIDDEN_ROW for flags in data[12:13]):
            self._sheet.hidden_rows.append(range(word(data), word(data) + 1))
        elif kind == COLUMNS and any(flags & HIDDEN_COLUMNS for flags in data[8:9]):
            self._sheet.hidden_columns.append(range(word(data), word(data, 2) + 1))
        elif kind == HYPERLINK:
            self._sheet.add_link(word(data), word(data, 4), hyperlink(data[8:] + b"".join(more)))
        elif kind == MERGES:
            self._sheet.merges += _areas(data[2:])
        elif kind == RULE_AREAS:
            self._rule_areas = _areas(data[14:])
        elif kind == RULE:
            self._rules.append((xls_rule(data), self._rule_areas))
        elif kind in (HEADER, FOOTER) and len(data) > 2:
            self._sheet.margins.append(book.string([data], 0, 2 if book.version == 8 else 1))
        elif kind == MORE_MARGINS:
            cursor = Cursor([data], 38)
            self._sheet.margins += [
                cursor.unicode(cursor.integer(2)) for at in range(30, 38, 2) if any(data[at : at + 2])
            ]
        elif kind == CHART_TEXT:
            self._objects.add_text(book.string([data], 2, 1))
        elif kind == CHART_SOURCE and data[0] == CATEGORIES:
            self._category_sources.append(data[8:])
        elif kind == CHART_DATA and self._is_chart:
            self._cells = self._blocks.setdefault(word(data), Cells(book, self._sheet))
        else:
            book.read(kind, data, more)

    def add_chart(self, chart: "SheetReader") -> None:
        finished = chart.finish()
        self._sheet.drawings += finished.drawings
        self._sheet.margins += finished.margins

    def finish(self) -> Sheet:
        sheet = self._sheet
        sheet.comments = self._objects.comments()
        if self._is_chart:
            labels = {str(part.content): part for part in sheet.drawings if isinstance(part, Element)}
            rows: list[list[str]] = []
            sheet.drawings = [*labels.values(), Table(rows)]
            self._book.postponed.append(lambda: rows.extend(self._chart_rows()))
        else:
            rules = (rule._replace(area=area) for rule, areas in self._rules for area in areas)
            sheet.set_rules(rules, self._book.draft)
            self._cells.grid.empty_into(sheet)
        return sheet

    def _chart_rows(self) -> list[list[str]]:
        """A row for each category. Each series repeats the categories, which are given once."""
        series: defaultdict[tuple[int, int], dict[int, str]] = defaultdict(dict)
        for block, cells in self._blocks.items():
            for row, points in cells.grid.rows.items():
                for column, text in points.items():
                    # Categories read better before their values.
                    series[column, -block][row] = text
        # A chart stores bare numbers, and shows them in the format of their cells, such as that of a date.
        for column, source in enumerate(self._category_sources):
            points = series.get((column, -CATEGORIES), {})
            for row, text in zip(sorted(points), self._book.shown_in(source, len(points)), strict=False):
                points[row] = text if text and NUMBER.fullmatch(points[row]) else points[row]
        columns = list(
            {repr(series[key]) if key[1] == -CATEGORIES else key: series[key] for key in sorted(series)}.values()
        )
        rows = sorted({row for points in columns for row in points})
        return [[points.get(row, "") for points in columns] for row in rows]


def _areas(data: bytes) -> list[Merge]:
    return list(map(Merge._make, struct.iter_unpack("<4H", data[: len(data) // 8 * 8])))
