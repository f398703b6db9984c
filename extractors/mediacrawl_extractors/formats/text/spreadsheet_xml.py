"""SpreadsheetML 2003, the XML workbook that many sites serve as ".xls"."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office.excel.layout import Merge, Sheet, cell_name, list_sheets
from mediacrawl_extractors.formats.office.excel.number_formats import BUILT_IN, formatter
from mediacrawl_extractors.formats.office.excel.styles import one_line
from mediacrawl_extractors.formats.office.excel.times import serial_of
from mediacrawl_extractors.formats.office.excel.values import truth
from mediacrawl_extractors.formats.office.inline import LOWERED, RAISED, shifted_text
from mediacrawl_extractors.io import safe_xml
from mediacrawl_extractors.io.safe_xml import Element, local_name
from mediacrawl_extractors.text.dates import iso_date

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
PARTS = ("DocumentProperties", "Style", "Row", "Header", "Footer", "Visible", "Worksheet")
STATES = {"SheetHidden": "hidden", "SheetVeryHidden": "veryHidden"}


@dataclass
class Worksheet(Sheet):
    name: str = ""
    state: str = "visible"
    last_row: int = 0


def write_workbook(text: str, draft: Draft) -> None:
    """Raises Corrupt, having written no text, if the XML is malformed."""
    content = BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", DECLARATION.sub("", text)).encode()
    codes: dict[str, str] = {}
    sheets, sheet = [], Worksheet()
    for element in safe_xml.stream(io.BytesIO(content), tuple("{*}" + name for name in PARTS)):
        name = local_name(element)
        if name == "Row":
            _read_row(element, sheet, codes)
        elif name == "Style":
            own = next((_attribute(each, "Format") for each in element.iterfind("{*}NumberFormat")), "")
            code = NAMED_FORMATS.get(own, own) or codes.get(_attribute(element, "Parent"), "")
            codes[_attribute(element, "ID")] = one_line(code)
        elif name == "DocumentProperties":
            _read_properties(element, draft)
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


def _read_row(row: Element, sheet: Worksheet, codes: dict[str, str]) -> None:
    sheet.last_row = _count(row, "Index") or sheet.last_row + 1
    cells, number, column = dict[int, str](), sheet.last_row - 1, 0
    for cell in row.iterfind("{*}Cell"):
        column = max(_count(cell, "Index"), column + 1)
        code = codes.get(_attribute(cell, "StyleID") or _attribute(row, "StyleID") or "Default", "")
        text = "".join(_shown(data, code) for data in cell.iterfind("{*}Data"))
        cells[column - 1] = text
        sheet.add_link(number, column - 1, _attribute(cell, "HRef"))
        for comment in cell.iterfind("{*}Comment"):
            sheet.comments.append((cell_name(number, column - 1), "".join(comment.itertext()).strip()))
        across, down = _count(cell, "MergeAcross"), _count(cell, "MergeDown")
        if across or down:
            sheet.merges.append(Merge(number, number + down, column - 1, column - 1 + across))
        column += across
    sheet.add_row(number, cells)


def _runs(element: Element, shift: int) -> Iterator[tuple[str, int]]:
    shift = {"Sup": RAISED, "Sub": LOWERED}.get(local_name(element), shift)
    yield element.text or "", shift
    for child in element:
        yield from _runs(child, shift)
        yield child.tail or "", shift


def _shown(data: Element, code: str) -> str:
    value, kind = shifted_text(_runs(data, 0)) if len(data) else data.text or "", _attribute(data, "Type")
    try:
        if kind == "Number":
            return formatter(code or "General")(float(value))
        if kind == "DateTime":
            days = serial_of(datetime.fromisoformat(value), from_1904=False)
            return formatter(code if code not in ("", "General") else BUILT_IN[22 if days % 1 else 14])(days)
        if kind == "Boolean":
            return truth(int(value))
    except (ValueError, ArithmeticError):
        pass  # No format can show it, so it stays as it is stored.
    return one_line(value)


def _read_properties(element: Element, draft: Draft) -> None:
    record = draft.record
    found = record.raw["properties"] = {local_name(each): each.text for each in element if each.text}
    record.title, record.description = found.get("Title"), found.get("Subject") or found.get("Description")
    record.authors = found.get("Author", "").split(";")
    record.keywords = re.split("[,;]", found.get("Keywords", ""))
    record.created, record.modified = iso_date(found.get("Created")), iso_date(found.get("LastSaved"))


def _attribute(element: Element, name: str) -> str:
    return str(element.get(SS + name) or element.get(name, ""))


def _count(element: Element, name: str) -> int:
    value = _attribute(element, name)
    return int(value) if value.isdecimal() else 0
