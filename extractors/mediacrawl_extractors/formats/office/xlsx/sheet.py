"""Streams one worksheet: its rows, links, and printed header and footer."""

import re
from functools import lru_cache

from mediacrawl_extractors.formats.office.excel.layout import margin_lines, one_line, row_line
from mediacrawl_extractors.formats.office.ooxml import Package
from mediacrawl_extractors.formats.office.xlsx.cells import Cells, rich_text
from mediacrawl_extractors.safe_xml import Element, local_name

DIGITS = "0123456789"
HYPERLINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,)]', re.IGNORECASE)


class Sheet:
    def __init__(self, package: Package, part: str, cells: Cells) -> None:
        self._package, self._part, self._cells = package, part, cells
        self._rows: list[str] = []
        self._rows_by_number: dict[str, str] = {}
        self._margins: list[str] = []
        self._shared_formulas: dict[str, tuple[str, str]] = {}

    def read(self) -> None:
        for element in self._package.stream(self._part, "row", "hyperlink", "headerFooter"):
            name = local_name(element)
            if name == "hyperlink":
                self._link(element)
            elif name == "headerFooter":
                self._margins += [margin.text or "" for margin in element]
            elif line := self._line(element):
                self._rows.append(line)
                self._rows_by_number[element.get("r")] = line

    def lines(self) -> list[str]:
        return self._rows + margin_lines(self._margins)

    def _line(self, row: Element) -> str:
        namespace = row.tag.removesuffix("row")
        value_tag, formula_tag, inline_tag = namespace + "v", namespace + "f", namespace + "is"
        shown = self._cells.shown
        cells: list[tuple[int, str]] = []
        column = 0
        # One flat walk over the row is much quicker than a loop inside each cell.
        cell, cell_tag, formula = row, namespace + "c", None
        for element in row.iter(cell_tag, value_tag, formula_tag, inline_tag):
            tag = element.tag
            if tag == cell_tag:
                cell, formula, reference = element, None, element.get("r")
                column = column_number(reference.rstrip(DIGITS)) if reference else column + 1
                continue
            if tag == value_tag:
                value = element.text
                text = shown(value, cell.get("t"), cell.get("s", "0")) if value and formula is None else ""
            elif tag == inline_tag:
                text = one_line(rich_text(element))
            else:
                formula, text = element, self._formula_cell(cell, element)
            cells.append((column - 1, text))
        return row_line(cells)

    def _formula_cell(self, cell: Element, formula: Element) -> str:
        """Its saved result, or the formula itself if the program that wrote the file calculated nothing."""
        code, result, kind = formula.text or "", cell.findtext("{*}v"), cell.get("t")
        if code and formula.get("t") == "shared":
            self._shared_formulas[formula.get("si")] = code, cell.get("r")
        if result:
            text = self._cells.shown(result, kind, cell.get("s", "0"))
        elif kind == "inlineStr" or (kind == "str" and result is not None):
            text = ""
        else:
            self._package.draft.missing("uncalculated", "some formulas have no saved result, and are given as written")
            text = one_line(f"={code}" if code else self._shared_formula(formula.get("si"), cell.get("r")))
        if found := HYPERLINK_FORMULA.search(code):
            self._package.draft.link(found[1], text if result else None)
        return text

    def _shared_formula(self, group: str, reference: str | None) -> str:
        """A formula that was filled across cells is stored once; its references move with each cell."""
        from openpyxl.formula.translate import Translator

        code, origin = self._shared_formulas.get(group, ("", ""))
        return str(Translator(f"={code}", origin).translate_formula(reference)) if origin and reference else ""

    def _link(self, link: Element) -> None:
        relationship_id = next((value for name, value in link.items() if name.endswith("}id")), None)
        if target := self._package.target(self._part, relationship_id):
            reference = link.get("ref", "").partition(":")[0]
            letters = reference.rstrip(DIGITS)
            column = column_number(letters)
            texts = self._rows_by_number.get(reference.removeprefix(letters), "").split("\t", column)
            text = texts[column - 1] if 0 < column <= len(texts) else link.get("display")
            self._package.draft.link(f"{target}#{link.get('location')}" if link.get("location") else target, text)


@lru_cache(maxsize=16384)
def column_number(letters: str) -> int:
    """A is 1, and AA is 27."""
    number = 0
    for letter in letters[:3].upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number
