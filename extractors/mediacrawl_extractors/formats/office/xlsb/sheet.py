"""One sheet of a binary workbook: its rows, links, printed header and footer, and comments."""

import struct
from collections.abc import Iterator

from mediacrawl_extractors.formats.office.excel.attachments import add_attachments
from mediacrawl_extractors.formats.office.excel.binary_conditions import xlsb_rule
from mediacrawl_extractors.formats.office.excel.conditions import Effect, Rule
from mediacrawl_extractors.formats.office.excel.layout import Grid, Sheet, cell_name
from mediacrawl_extractors.formats.office.excel.rows import Merge
from mediacrawl_extractors.formats.office.excel.styles import one_line
from mediacrawl_extractors.formats.office.excel.values import (
    DOUBLE,
    Values,
    error_name,
    links_to_literal,
    packed_number,
    truth,
)
from mediacrawl_extractors.formats.office.ooxml import Package
from mediacrawl_extractors.formats.office.xlsb.records import COUNT, records, string, strings, surviving_damage

ROW, BLANK, PACKED, ERROR, BOOLEAN, NUMBER, STRING, SHARED_STRING = range(8)
STRING_FORMULA, NUMBER_FORMULA, BOOLEAN_FORMULA, ERROR_FORMULA = range(8, 12)
# The kinds from BLANK to SHARED_STRING again, for a cell that follows the last and so states no column.
SHORT_CELLS = range(12, 19)
RICH_STRING, HEADER_FOOTER, HYPERLINK, COMMENT, COMMENT_TEXT = 62, 479, 494, 635, 637
SHEET_START, SHEET_END, MERGE, DRAWING, CONTROL = 129, 130, 176, 550, 644
CELL, SIGNED, FIRST_CELL = struct.Struct("<IH"), struct.Struct("<i"), struct.Struct("<I4xI")
VALUE_AT = 8
RULE_AREAS, RULE = 461, 463
COLUMNS, HIDDEN_ROW, HIDDEN_COLUMNS = 60, 0x10, 1


def read_sheet(package: Package, part: str, values: Values, effects: list[Effect]) -> Sheet:
    grid, sheet = Grid(), Sheet()
    row, column, is_open = 0, -1, False
    areas: list[Merge] = []
    rules: list[tuple[Rule, list[Merge]]] = []
    with surviving_damage(package, part):
        for kind, data in records(package.read(part)):
            if kind in SHORT_CELLS:
                kind, data = kind - SHORT_CELLS.start + BLANK, COUNT.pack(column + 1) + data
            if kind == ROW:
                row, column = COUNT.unpack_from(data)[0], -1
                if any(flags & HIDDEN_ROW for flags in data[11:12]):
                    sheet.hidden_rows.append(range(row, row + 1))
            elif kind == COLUMNS and data[16] & HIDDEN_COLUMNS:
                first, last = struct.unpack_from("<II", data)
                sheet.hidden_columns.append(range(first, last + 1))
            elif kind <= ERROR_FORMULA or kind == RICH_STRING:
                column, style = CELL.unpack_from(data)
                if kind != BLANK:
                    grid.rows[row][column] = _shown(kind, data, style, values)
                    if kind == STRING_FORMULA:
                        sheet.add_link(row, column, _formula_target(data))
            elif kind == HEADER_FOOTER:
                sheet.margins = strings(data, 2, 6)
            elif kind == HYPERLINK:
                _link(package, part, data, sheet)
            elif kind == DRAWING:
                package.relationship(part, string(data, 0))
            elif kind == CONTROL:
                sheet.control_parts[str(COUNT.unpack_from(data)[0])] = string(data, 4)
            elif kind == MERGE:
                sheet.merges.append(Merge(*struct.unpack_from("<4I", data)))
            elif kind == RULE_AREAS:
                areas = list(map(Merge._make, struct.iter_unpack("<4I", data[12:])))
            elif kind == RULE and values.keeps_numbers:
                rules.append((xlsb_rule(data, effects), areas))
            elif kind in (SHEET_START, SHEET_END):
                is_open = kind == SHEET_START
    if is_open:
        package.draft.missing("corrupt", f"the part {part} is cut short or damaged")
    sheet.set_rules((rule._replace(area=area) for rule, own in rules for area in own), package.draft)
    grid.empty_into(sheet)
    add_attachments(sheet, package, part, _comments)
    return sheet


def rich_string(data: bytes, at: int, values: Values) -> str:
    """Its flags, its text, and then the fonts of its stretches if it has any."""
    text = string(data, at + 1)
    if not data[at] & 1:
        return one_line(text)
    start = at + 9 + 2 * COUNT.unpack_from(data, at + 1)[0]
    return values.rich(text, data[start : start + 4 * int.from_bytes(data[start - 4 : start], "little")])


def _shown(kind: int, data: bytes, style: int, values: Values) -> str:
    if kind == SHARED_STRING:
        return values.string(COUNT.unpack_from(data, VALUE_AT)[0], style)
    if kind == PACKED:
        return values.number(packed_number(SIGNED.unpack_from(data, VALUE_AT)[0]), style)
    if kind in (NUMBER, NUMBER_FORMULA):
        return values.number(DOUBLE.unpack_from(data, VALUE_AT)[0], style)
    if kind in (BOOLEAN, BOOLEAN_FORMULA):
        return truth(data[VALUE_AT])
    if kind in (ERROR, ERROR_FORMULA):
        return error_name(data[VALUE_AT])
    text = rich_string(data, VALUE_AT, values) if kind == RICH_STRING else one_line(string(data, VALUE_AT))
    return values.style(style).text(text)


def _formula_target(data: bytes) -> str:
    """Where a HYPERLINK formula leads, if it spells that out."""
    size_at = VALUE_AT + 4 + 2 * COUNT.unpack_from(data, VALUE_AT)[0] + 2
    tokens = data[size_at + 4 :][: int.from_bytes(data[size_at : size_at + 4], "little")]
    end = 3 + 2 * int.from_bytes(tokens[1:3], "little")
    return tokens[3:end].decode("utf-16-le", "replace") if links_to_literal(tokens, end) else ""


def _link(package: Package, part: str, data: bytes, sheet: Sheet) -> None:
    relationship_id, location = strings(data, 16, 2)
    if target := package.target(part, relationship_id):
        row, column = FIRST_CELL.unpack_from(data)
        sheet.add_link(row, column, f"{target}#{location}" if location else target)


def _comments(package: Package, part: str) -> Iterator[tuple[str, str]]:
    cell = ""
    with surviving_damage(package, part):
        for kind, data in records(package.read(part)):
            if kind == COMMENT:
                cell = cell_name(*FIRST_CELL.unpack_from(data, 4))
            elif kind == COMMENT_TEXT:
                yield cell, string(data, 1)
