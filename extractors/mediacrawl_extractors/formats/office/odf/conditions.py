"""The conditional formats of a cell style."""

import re

from mediacrawl_extractors.formats.office.excel.conditions import (
    UNKNOWN,
    Effect,
    Rule,
    Test,
    formula_test,
    in_force,
    literal,
)
from mediacrawl_extractors.formats.office.excel.rows import column_number
from mediacrawl_extractors.formats.office.inline import PLAIN, STRUCK
from mediacrawl_extractors.formats.office.odf.names import STYLE
from mediacrawl_extractors.formats.office.odf.styles import Styles
from mediacrawl_extractors.io.safe_xml import Element

BETWEEN = re.compile(r"cell-content-is-(not-)?between\(([^,]+),([^,]+)\)")
FORMULA = re.compile(r"is-true-formula\(\[\.(\$?\w+)\](.+)\)")
BASE_CELL = re.compile(r"\.\$?([A-Z]{1,3})\$?(\d{1,9})$")


def rules_of(style: Element, styles: Styles) -> list[Rule]:
    """They can only strike: the saved text of a cell already has its number format."""
    maps = list(style.iterchildren(STYLE + "map"))
    fonts = (styles.font("table-cell", each.get(STYLE + "apply-style-name"), PLAIN) for each in maps)
    return in_force(
        [Rule(_test(each), Effect(bool(font.styles & STRUCK))) for each, font in zip(maps, fonts, strict=True)]
    )


def _test(map: Element) -> Test:
    condition = map.get(STYLE + "condition", "").removeprefix("of:")
    if condition.startswith("cell-content()"):
        return formula_test("A1" + re.sub("^!=", "<>", condition.removeprefix("cell-content()")), 0, 0)
    if ends := BETWEEN.fullmatch(condition):
        return Test("notBetween" if ends[1] else "between", [literal(ends[2]), literal(ends[3])])
    formula, base = FORMULA.fullmatch(condition), BASE_CELL.search(map.get(STYLE + "base-cell-address", ""))
    if formula and base:
        return formula_test(formula[1] + formula[2], int(base[2]) - 1, column_number(base[1]) - 1)
    return UNKNOWN
