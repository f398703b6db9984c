"""Streams a spreadsheet: a segment for each sheet, with its rows, shapes and comments."""

import re
from bisect import bisect_right
from contextlib import suppress
from itertools import accumulate

from mediacrawl_extractors.blocks import Run, plain
from mediacrawl_extractors.formats.office.excel.conditions import Rule, formatted
from mediacrawl_extractors.formats.office.excel.layout import Sheet, cell_name, list_sheets
from mediacrawl_extractors.formats.office.excel.number_formats import Hidden
from mediacrawl_extractors.formats.office.excel.rows import Cells, Merge
from mediacrawl_extractors.formats.office.excel.styles import CellStyle, cell_font, one_line, with_content, with_number
from mediacrawl_extractors.formats.office.inline import PLAIN, Font, runs_of
from mediacrawl_extractors.formats.office.odf.conditions import rules_of
from mediacrawl_extractors.formats.office.odf.names import DRAW, OFFICE, STYLE, TABLE, TEXT
from mediacrawl_extractors.formats.office.odf.numbering import integer
from mediacrawl_extractors.formats.office.odf.package import Package
from mediacrawl_extractors.formats.office.odf.story import PARAGRAPH, Story
from mediacrawl_extractors.formats.office.odf.tables import (
    COLUMNS_REPEATED,
    COLUMNS_SPANNED,
    ROW,
    ROWS_REPEATED,
    ROWS_SPANNED,
)
from mediacrawl_extractors.formats.office.tables import as_line
from mediacrawl_extractors.io.safe_xml import Element

STYLE_NAME, DEFAULT_STYLE = TABLE + "style-name", TABLE + "default-cell-style-name"
VALUE = OFFICE + "value"
UNSIGNED = re.compile(r"[$€£¥\s]*+[0.,\s]*+[1-9][\d.,'\s]*+[$€£¥%]?\s*")
# Their values are only filled in for printing.
PRINT_FIELDS = tuple(TEXT + name for name in ("sheet-name", "page-number", "page-count", "title", "date", "time"))
STREAMED = "table-row", "table-column", "table", "shapes", "forms", "font-face-decls", "automatic-styles"


class Workbook:
    def __init__(self, package: Package) -> None:
        self._package, self._draft, self._story = package, package.draft, Story(package)
        self._masters: dict[str, str] = {}
        self._styles: dict[str | None, CellStyle] = {}
        self._rules: dict[str | None, list[Rule]] = {}
        self._sheet = Sheet()
        self._row_number = 0
        self._sheets = 0
        # Where each run of columns ends, and the style of its cells that name none.
        self._column_ends: list[int] = []
        self._column_styles: list[str | None] = []

    def read(self) -> None:
        try:
            for element in self._package.stream("content.xml", *STREAMED):
                self._take(element)
        finally:
            # The rows before any damage.
            self._draft.add(*self._sheet.tables(self._draft))

    def _take(self, element: Element) -> None:
        if element.tag == ROW:
            self._read_row(element)
        elif element.tag == TABLE + "table-column":
            start = self._column_ends[-1] if self._column_ends else 0
            self._column_ends.append(start + integer(element, COLUMNS_REPEATED))
            self._column_styles.append(element.get(DEFAULT_STYLE))
            if _is_hidden(element):
                self._sheet.hidden_columns.append(range(start, self._column_ends[-1]))
        elif element.tag == OFFICE + "font-face-decls":
            self._story.styles.add(element)
        elif element.tag in (TABLE + "shapes", OFFICE + "forms"):
            self._sheet.drawings += self._story.parts(element)
        elif element.tag == OFFICE + "automatic-styles":
            self._masters = {each.get(STYLE + "name"): each.get(STYLE + "master-page-name") for each in element}
            self._story.styles.add(element)
            listed = ((each.get(STYLE + "name"), rules_of(each, self._story.styles)) for each in element)
            self._rules = {name: rules for name, rules in listed if rules}
        elif element.getparent().tag == OFFICE + "spreadsheet":
            self._end_sheet(element)

    def _read_row(self, row: Element) -> None:
        cells: dict[int, str] = {}
        column, number, repeats = 0, self._row_number, self._story.repeats
        for cell in row:
            count = integer(cell, COLUMNS_REPEATED)
            if len(cell) == 1 and (only := cell[0]).tag == PARAGRAPH and not len(only):
                text = self._style(self._style_name(cell, column)).text(_shown(only.text or "", cell.get(VALUE)))
            else:
                text = (self._rich_cell(cell, column) if len(cell) else "") or one_line(self._story.undisplayed(cell))
            if text and count > 1:
                cells.update(dict.fromkeys(range(column, column + repeats.allowed(count, len(text) + 20)), text))
            elif text:
                cells[column] = text
                if cell.get(COLUMNS_SPANNED) or cell.get(ROWS_SPANNED):
                    rows, columns = integer(cell, ROWS_SPANNED), integer(cell, COLUMNS_SPANNED)
                    self._sheet.merges.append(Merge(number, number + rows - 1, column, column + columns - 1))
            column += count
        count = integer(row, ROWS_REPEATED)
        if cells:
            cells = self._formatted(row, cells) if self._rules else cells
            length = sum(map(len, cells.values())) + min(max(cells), 1000) if count > 1 else 0
            for offset in range(repeats.allowed(count, length + 20)):
                self._sheet.add_row(number + offset, cells)
            if _is_hidden(row):
                self._sheet.hidden_rows.append(range(number, number + count))
        self._row_number += count

    def _formatted(self, row: Element, cells: Cells) -> Cells:
        """With their conditional formats."""
        elements = list(row)
        ends = list(accumulate(integer(cell, COLUMNS_REPEATED) for cell in elements))
        sources = {column: elements[bisect_right(ends, column)] for column in cells if column < ends[-1]}
        for column, cell in sources.items():
            with suppress(ValueError):
                cells[column] = with_number(cells[column], float(cell.get(VALUE, "")))
        rules = {column: self._rules.get(self._style_name(cell, column), []) for column, cell in sources.items()}
        return cells | {column: formatted(own, cells, column) for column, own in rules.items()}

    def _style_name(self, cell: Element, column: int) -> str | None:
        name: str | None = cell.get(STYLE_NAME) or cell.getparent().get(DEFAULT_STYLE)
        if not name and (index := bisect_right(self._column_ends, column)) < len(self._column_styles):
            return self._column_styles[index]
        return name

    def _style(self, name: str | None) -> CellStyle:
        if name not in self._styles:
            self._styles[name] = CellStyle(font=self._font(name))
        return self._styles[name]

    def _font(self, style: str | None) -> Font:
        return cell_font(self._story.styles.font("table-cell", style, PLAIN))

    def _rich_cell(self, cell: Element, column: int) -> str:
        """Shapes and comments are kept in the cell that they are anchored to."""
        story, sheet = self._story, self._sheet
        shapes = [child for child in cell if str(child.tag).startswith(DRAW) and child.tag != DRAW + "control"]
        sheet.add_drawings((self._row_number, column), story.parts(*shapes))
        font = self._font(self._style_name(cell, column)).backed()
        content = as_line(story.parts(*(child for child in cell if child not in shapes), font=font))
        for run in runs_of(content):
            sheet.add_link(self._row_number, column, (isinstance(run, Run) and run.url) or "")
        name = cell_name(self._row_number, column)
        sheet.comments += [(name, plain(as_line(comment))) for comment in story.asides["Comments"]]
        story.asides["Comments"].clear()
        return with_content(content)

    def _end_sheet(self, table: Element) -> None:
        name = table.get(TABLE + "name", "")
        self._sheets += 1
        is_hidden = table.get(STYLE_NAME) in self._story.styles.hiding
        list_sheets(self._draft, [(name, "hidden" if is_hidden else "visible")])
        self._column_ends, self._column_styles = [], []
        sheet, self._sheet, self._row_number = self._sheet, Sheet(), 0
        sheet.margins = [text.replace("&", "&&") for text in self._margins(table)]
        sheet.write(self._draft, self._sheets, name)

    def _margins(self, table: Element) -> list[str]:
        texts = []
        master = self._package.master_pages.get(self._masters.get(table.get(STYLE_NAME), ""), ())
        for margin in master:
            for paragraph in margin.iter(TEXT + "p") if margin.get(STYLE + "display") != "false" else ():
                for field in paragraph.iter(*PRINT_FIELDS):
                    field.text = None
                texts.append(plain(as_line(self._story.parts(paragraph))))
        return texts


def _shown(text: str, value: str | None) -> str:
    """A number format may show nothing, or tell a negative number by its colour alone."""
    if not text:
        return Hidden(value) if value and value != "0" else ""
    return "-" + text.strip() if value and value[0] == "-" and UNSIGNED.fullmatch(text) else one_line(text)


def _is_hidden(row_or_column: Element) -> bool:
    return row_or_column.get(TABLE + "visibility") in ("collapse", "filter")
