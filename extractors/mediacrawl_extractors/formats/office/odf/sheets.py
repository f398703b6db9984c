"""Streams a spreadsheet: a segment for each sheet, with its rows, shapes and comments."""

import re

from mediacrawl_extractors.formats.office.excel.layout import cell_name, write_sheet
from mediacrawl_extractors.formats.office.odf.names import OFFICE, STYLE, TABLE, TEXT
from mediacrawl_extractors.formats.office.odf.numbering import integer
from mediacrawl_extractors.formats.office.odf.package import Package
from mediacrawl_extractors.formats.office.odf.story import Story
from mediacrawl_extractors.model import Document
from mediacrawl_extractors.safe_xml import Element

# Their values are only filled in for printing.
PRINT_FIELDS = tuple(TEXT + name for name in ("sheet-name", "page-number", "page-count", "title", "date", "time"))
# What every new sheet has around those fields, such as "Page  / ".
BARE_LABEL = re.compile(r"\W*\w*\W*")


class Workbook:
    def __init__(self, package: Package) -> None:
        self._package, self._draft, self._story = package, package.draft, Story(package)
        self._masters: dict[str, str] = {}
        self._rows: list[str] = []
        self._shapes: list[str] = []
        self._comments: list[str] = []
        self._row_number = 0
        self._sheets = 0

    def read(self) -> None:
        try:
            for element in self._package.stream("content.xml", "table-row", "table", "shapes", "automatic-styles"):
                self._take(element)
        finally:
            # The rows before any damage.
            self._draft.write("\n".join(self._rows))

    def _take(self, element: Element) -> None:
        if element.tag == TABLE + "table-row":
            self._rows += self._story.row_lines(element, self._place_comments)
            self._row_number += integer(element, TABLE + "number-rows-repeated")
        elif element.tag == TABLE + "shapes":
            self._shapes += filter(None, [self._story.text(element)])
        elif element.tag == OFFICE + "automatic-styles":
            self._masters = {each.get(STYLE + "name"): each.get(STYLE + "master-page-name") for each in element}
        elif element.getparent().tag == OFFICE + "spreadsheet":
            self._end_sheet(element)

    def _place_comments(self, column: int) -> None:
        comments = self._story.asides["Comments"]
        self._comments += [f"{cell_name(self._row_number, column)}: {comment}" for comment in comments]
        comments.clear()

    def _end_sheet(self, table: Element) -> None:
        name = table.get(TABLE + "name", "")
        self._sheets += 1
        self._draft.record.document = Document(pages=self._sheets)
        lines = [*self._rows, *self._margins(table), *self._shapes, *self._comments]
        self._rows, self._shapes, self._comments, self._row_number = [], [], [], 0
        write_sheet(self._draft, self._sheets, name, lines)

    def _margins(self, table: Element) -> list[str]:
        texts = []
        master = self._package.master_pages.get(self._masters.get(table.get(TABLE + "style-name"), ""), ())
        for margin in master:
            for paragraph in margin.iter(TEXT + "p") if margin.get(STYLE + "display") != "false" else ():
                fields = list(paragraph.iter(*PRINT_FIELDS))
                for field in fields:
                    field.text = None
                text = self._story.text(paragraph)
                if text and not (fields and BARE_LABEL.fullmatch(text[:100])):
                    texts.append(text)
        return list(dict.fromkeys(texts))
