"""Streams one worksheet: its rows, links, and printed header and footer."""

import re
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from functools import partial

from mediacrawl_extractors.formats.office.excel.conditions import UNKNOWN, Effect, Rule, Test, formula_test, literal
from mediacrawl_extractors.formats.office.excel.layout import Sheet
from mediacrawl_extractors.formats.office.excel.rows import Merge, column_number
from mediacrawl_extractors.formats.office.excel.styles import one_line
from mediacrawl_extractors.formats.office.ooxml import Package, integer, is_on
from mediacrawl_extractors.formats.office.xlsx.cells import Cells, rich_text
from mediacrawl_extractors.formats.office.xlsx.plain_rows import Token, skim, unescaped
from mediacrawl_extractors.io.safe_xml import Element, local_name

DIGITS = "0123456789"
OTHER_ELEMENTS = ("col", "hyperlink", "headerFooter", "mergeCell", "drawing", "legacyDrawing", "control")
HIDDEN_ROW = re.compile(r"""hidden=["'](?:1|true)""")
HYPERLINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,)]', re.IGNORECASE)


class SheetReader:
    def __init__(self, package: Package, part: str, cells: Cells, sheet: Sheet) -> None:
        self._package, self._part, self._cells, self._sheet = package, part, cells, sheet
        self._row = -1
        self._shared_formulas: dict[str, tuple[str, str]] = {}

    def read(self) -> None:
        if self._cells.has_conditions:
            with self._package.surviving_damage():
                self._sheet.set_rules(self._rules(), self._package.draft)
        skimmer = partial(skim, take=self._take_plain, doubts_zeros=lambda: self._cells.has_stand_in_results)
        for element in self._package.stream(self._part, "row", *OTHER_ELEMENTS, skim=skimmer):
            self._take(element)

    def _rules(self) -> Iterator[Rule]:
        """They follow the rows, and so take a pass of their own."""
        effects, skimmer = dict(enumerate(self._cells.effects)), partial(skim, take=lambda _: None)
        for group in self._package.stream(self._part, "row", "conditionalFormatting", skim=skimmer):
            areas = list(map(_area, group.get("sqref", "").split()))
            for rule in group.iterchildren("{*}cfRule") if areas else ():
                test, effect = _test(rule, areas[0]), effects.get(integer(rule.get("dxfId", "-1")), Effect())
                is_last, priority = is_on(rule.get("stopIfTrue")), integer(rule.get("priority"))
                yield from (Rule(test, effect, is_last, priority, area) for area in areas)

    def _take_plain(self, tokens: list[Token]) -> None:
        """Most rows are plain texts without a gap, which become their line at once."""
        cells: dict[int, str] = {}
        sheet, shown, number = self._sheet, self._cells.shown, self._row
        is_simple, may_be_simple = False, not self._cells.has_conditions
        for letters, style, kind, value, inline, row, attributes, _ in tokens:
            if row:
                if is_simple:
                    sheet.add_packed(number, "\t".join(cells.values()).rstrip())
                elif cells:
                    sheet.add_row(number, cells)
                number, cells, is_simple = (int(row) or number + 2) - 1, {}, may_be_simple
                if "hidden" in attributes and HIDDEN_ROW.search(attributes):
                    sheet.hidden_rows.append(range(number, number + 1))
            elif stored := value or inline:
                text = shown(unescaped(stored) if "&" in stored else stored, kind or None, style or "0")
                column = column_number(letters) - 1
                if column != len(cells) or type(text) is not str:
                    is_simple = False
                cells[max(cells) + 1 if column in cells else column] = text
        sheet.add_row(number, cells)
        self._row = number

    def _take(self, element: Element) -> None:
        name = local_name(element)
        if name == "row":
            self._row = (integer(element.get("r")) or self._row + 2) - 1
            self._sheet.add_row(self._row, self._row_cells(element))
            if is_on(element.get("hidden")):
                self._sheet.hidden_rows.append(range(self._row, self._row + 1))
        elif name == "col":
            if is_on(element.get("hidden")):
                self._sheet.hidden_columns.append(range(integer(element.get("min")) - 1, integer(element.get("max"))))
        elif name == "headerFooter":
            self._sheet.margins += [margin.text or "" for margin in element]
        elif name == "mergeCell":
            self._sheet.merges.append(_area(element.get("ref", "")))
        else:
            # This also notices when the sheet has lost its drawings or comments.
            relationship_id = next((value for key, value in element.items() if key.endswith("}id")), None)
            target, location = self._package.target(self._part, relationship_id), element.get("location")
            if target and name == "control":
                self._sheet.control_parts[element.get("shapeId")] = relationship_id or ""
            elif target and name == "hyperlink":
                place = _place(element.get("ref", "").partition(":")[0])
                self._sheet.add_link(*place, f"{target}#{location}" if location else target)

    def _row_cells(self, row: Element) -> dict[int, str]:
        namespace = row.tag.removesuffix("row")
        value_tag, formula_tag, inline_tag = namespace + "v", namespace + "f", namespace + "is"
        shown = self._cells.shown
        cells: dict[int, str] = {}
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
                text = self._cells.style(cell.get("s", "0")).text(rich_text(element))
            else:
                formula, text = element, self._formula_cell(cell, element, column - 1)
            if text == "#VALUE!" and cell.get("vm") and (rich := self._cells.rich_values.get(cell.get("vm"))):
                text = one_line(rich.text)
                self._sheet.drawings += map(copy, rich.figures)
            if text:
                # Scripts write cells whose addresses repeat, or are none.
                column = max(cells, default=-1) + 2 if column < 1 or column - 1 in cells else column
                cells[column - 1] = text
        return cells

    def _formula_cell(self, cell: Element, formula: Element, column: int) -> str:
        """Its saved result, or the formula itself if the program that wrote the file calculated nothing."""
        code, result, kind = formula.text or "", cell.findtext("{*}v"), cell.get("t")
        if code and formula.get("t") == "shared":
            self._shared_formulas[formula.get("si")] = code, cell.get("r")
        if result and not (result == "0" and self._cells.has_stand_in_results):
            text = self._cells.shown(result, kind, cell.get("s", "0"))
        elif kind == "inlineStr" or (kind == "str" and result is not None):
            text = ""
        else:
            self._package.draft.missing("uncalculated", "some formulas have no saved result, and are given as written")
            text = one_line(f"={code}" if code else self._shared_formula(formula.get("si"), cell.get("r")))
        if found := HYPERLINK_FORMULA.search(code):
            self._sheet.add_link(self._row, column, found[1])
        return text

    def _shared_formula(self, group: str, reference: str | None) -> str:
        """A formula that was filled across cells is stored once; its references move with each cell."""
        from openpyxl.formula.tokenizer import TokenizerError
        from openpyxl.formula.translate import Translator, TranslatorError

        code, origin = self._shared_formulas.get(group, ("", ""))
        with suppress(ValueError, TokenizerError, TranslatorError):
            return str(Translator(f"={code}", origin).translate_formula(reference)) if origin and reference else ""
        return ""


def _test(rule: Element, first: Merge) -> Test:
    formulas = [each.text or "" for each in rule.iterchildren("{*}formula")]
    if rule.get("type") == "cellIs":
        return Test(rule.get("operator", ""), list(map(literal, formulas)))
    return (
        formula_test(formulas[0], first.top, first.left) if rule.get("type") == "expression" and formulas else UNKNOWN
    )


def _area(reference: str) -> Merge:
    first, _, last = reference.partition(":")
    (top, left), (bottom, right) = _place(first), _place(last or first)
    return Merge(top, bottom, left, right)


def _place(reference: str) -> tuple[int, int]:
    """Its row and column, from 0."""
    letters = (reference := reference.replace("$", "")).rstrip(DIGITS)
    return integer(reference.removeprefix(letters)) - 1, column_number(letters) - 1
