"""SpreadsheetML 2003, the XML workbook that many sites serve as ".xls"."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import NamedTuple

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office.excel.layout import Sheet, cell_name, list_sheets
from mediacrawl_extractors.formats.office.excel.number_formats import BUILT_IN
from mediacrawl_extractors.formats.office.excel.rows import Merge
from mediacrawl_extractors.formats.office.excel.styles import CellStyle, cell_font, one_line, rich
from mediacrawl_extractors.formats.office.excel.times import serial_of
from mediacrawl_extractors.formats.office.excel.values import truth
from mediacrawl_extractors.formats.office.inline import EMPHASIS, LOWERED, PLAIN, RAISED, SHIFTS, STRONG, STRUCK, Font
from mediacrawl_extractors.formats.office.ooxml import is_on, read_properties_2003
from mediacrawl_extractors.io import safe_xml
from mediacrawl_extractors.io.safe_xml import Element, local_name

SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*>")
# Exporters that paste values into a template leave these unescaped.
BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", re.DOTALL)
NAMED_FORMATS = {
    "General Number": "General", "Fixed": BUILT_IN[2], "Standard": BUILT_IN[4], "Currency": BUILT_IN[7],
    "Euro Currency": '"€"#,##0.00', "Percent": BUILT_IN[10], "Scientific": BUILT_IN[11],
    "General Date": BUILT_IN[22], "Short Date": BUILT_IN[14], "Medium Date": BUILT_IN[15],
    "Long Date": "dddd, mmmm d, yyyy", "Short Time": BUILT_IN[20], "Medium Time": BUILT_IN[18],
    "Long Time": BUILT_IN[19], "Yes/No": '"Yes";"Yes";"No"', "True/False": '"TRUE";"TRUE";"FALSE"',
    "On/Off": '"On";"On";"Off"',
}  # fmt: skip
PARTS = ("DocumentProperties", "Style", "Column", "Row", "Header", "Footer", "Visible", "Worksheet")
STATES = {"SheetHidden": "hidden", "SheetVeryHidden": "veryHidden"}
SWITCHES = {"Bold": STRONG, "Italic": EMPHASIS, "StrikeThrough": STRUCK}
TAGS = {"B": STRONG, "I": EMPHASIS, "S": STRUCK}
MAX_COLUMNS = 16384


class Style(NamedTuple):
    code: str = ""
    font: Font = PLAIN


@dataclass
class Worksheet(Sheet):
    name: str = ""
    state: str = "visible"
    is_calculated: bool = True
    last_row: int = 0
    last_column: int = 0
    column_styles: dict[int, str] = field(default_factory=dict)


def write_workbook(text: str, draft: Draft) -> None:
    """Raises Corrupt, having written no text, if the XML is malformed."""
    content = BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", DECLARATION.sub("", text)).encode()
    styles: dict[str, Style] = {}
    cell_style = cache(CellStyle)
    sheets, sheet = [], Worksheet()
    for element in safe_xml.stream(io.BytesIO(content), tuple("{*}" + name for name in PARTS)):
        name = local_name(element)
        if name == "Row":
            _read_row(element, sheet, styles, cell_style)
        elif name == "Style":
            styles[_attribute(element, "ID")] = _read_style(element, styles)
        elif name == "Column":
            _read_column(element, sheet)
        elif name == "DocumentProperties":
            read_properties_2003(element, draft)
        elif name == "Visible":
            sheet.state = STATES.get(element.text, "visible")
        elif name == "Worksheet":
            sheet.name = _attribute(element, "Name")
            sheets.append(sheet)
            sheet = Worksheet()
        else:
            sheet.margins.append(element.get("{urn:schemas-microsoft-com:office:excel}Data", ""))
    list_sheets(draft, ((sheet.name, sheet.state) for sheet in sheets))
    for number, sheet in enumerate(sheets, 1):
        sheet.write(draft, number, sheet.name)
        if not sheet.is_calculated:
            draft.missing("uncalculated", "some formulas have no saved result, and are given as written")


def _read_column(column: Element, sheet: Worksheet) -> None:
    first = max(_count(column, "Index") - 1, sheet.last_column)
    sheet.last_column = first + 1 + _count(column, "Span")
    if is_on(_attribute(column, "Hidden")):
        sheet.hidden_columns.append(range(first, sheet.last_column))
    if style := _attribute(column, "StyleID"):
        sheet.column_styles |= dict.fromkeys(range(first, min(sheet.last_column, MAX_COLUMNS)), style)


def _read_row(
    row: Element, sheet: Worksheet, styles: dict[str, Style], cell_style: Callable[[str, Font], CellStyle]
) -> None:
    sheet.last_row = _count(row, "Index") or sheet.last_row + 1
    cells, number, column = dict[int, str](), sheet.last_row - 1, 0
    for cell in row.iterfind("{*}Cell"):
        column = max(_count(cell, "Index"), column + 1)
        name = (
            _attribute(cell, "StyleID") or _attribute(row, "StyleID") or sheet.column_styles.get(column - 1, "Default")
        )
        for data in cell.iterchildren("{*}Data"):
            cells[column - 1] = _shown(data, styles.get(name, Style()), cell_style)
        if column - 1 not in cells and (formula := _attribute(cell, "Formula")):
            cells[column - 1], sheet.is_calculated = one_line(formula), False
        sheet.add_link(number, column - 1, _attribute(cell, "HRef"))
        for comment in cell.iterfind("{*}Comment"):
            sheet.comments.append((cell_name(number, column - 1), "".join(comment.itertext()).strip()))
        across, down = _count(cell, "MergeAcross"), _count(cell, "MergeDown")
        if across or down:
            sheet.merges.append(Merge(number, number + down, column - 1, column - 1 + across))
        column += across
    sheet.add_row(number, cells)
    sheet.last_row += _count(row, "Span")
    if is_on(_attribute(row, "Hidden")):
        sheet.hidden_rows.append(range(number, sheet.last_row))


def _read_style(style: Element, styles: dict[str, Style]) -> Style:
    """It has what it does not state from its parent, or else from the default style."""
    code, font = styles.get(_attribute(style, "Parent") or "Default", Style())
    for own in style.iterchildren("{*}NumberFormat"):
        code = NAMED_FORMATS.get(_attribute(own, "Format"), _attribute(own, "Format"))
    for own in style.iterchildren("{*}Font"):
        font = PLAIN.named(_attribute(own, "FontName")).shifted(SHIFTS.get(_attribute(own, "VerticalAlign").lower(), 0))
        for name, switch in SWITCHES.items():
            font = font.switched(switch, is_on(_attribute(own, name)))
    return Style(code, cell_font(font))


def _stretches(element: Element, font: Font) -> Iterator[tuple[str, Font]]:
    name = local_name(element)
    font = font.switched(TAGS.get(name, 0), True).shifted({"Sup": RAISED, "Sub": LOWERED}.get(name, font.shift))
    for family in (value for key, value in element.items() if key.endswith("Face")):
        font = cell_font(font.named(family))
    yield element.text or "", font
    for child in element:
        yield from _stretches(child, font)
        yield child.tail or "", font


def _shown(data: Element, style: Style, cell_style: Callable[[str, Font], CellStyle]) -> str:
    (code, font), kind = style, _attribute(data, "Type")
    # Marked-up text states its strikes, bold and italic itself.
    value = rich(list(_stretches(data, font._replace(styles=0)))) if len(data) else one_line(data.text or "")
    try:
        if kind == "Number":
            return cell_style(code, font).number(float(value))
        if kind == "DateTime":
            days = serial_of(datetime.fromisoformat(value), from_1904=False)
            code = code if code not in ("", "General") else BUILT_IN[22 if days % 1 else 14]
            return cell_style(code, font).number(days)
        if kind == "Boolean":
            return truth(int(value))
    except (ValueError, ArithmeticError):
        return value  # No format can show it, so it stays as it is stored.
    return value if kind == "Error" else cell_style(code, font).text(value)


def _attribute(element: Element, name: str) -> str:
    return str(element.get(SS + name) or element.get(name, ""))


def _count(element: Element, name: str) -> int:
    value = _attribute(element, name)
    return int(value) if value.isdecimal() else 0
