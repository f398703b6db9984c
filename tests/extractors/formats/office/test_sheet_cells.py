"""What formats, conditions and titles make of a sheet's cells."""

import struct

import openpyxl
import pytest
from openpyxl.formatting.rule import Rule
from openpyxl.styles import Font
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat

from tests.extractors.formats.office.excel_files import biff, brt, substream, xls_file, xlsb_file
from tests.extractors.formats.office.ooxml_files import (
    record_of,
    saved,
)
from tests.extractors.formats.office.shown_files import fixture, number, sheet


@pytest.mark.parametrize(
    ("value", "code", "text", "hidden"),
    [
        ("7a", '"ID-"@', "ID-7a", None),
        ("n/a", '0;-0;0;"["@"]"', "[n/a]", None),
        ("n/a", "_(* 0_);_(* 0_);_(* 0_);_(@_)", "n/a", None),
        ("n/a", "0.00", "n/a", None),
        ("key", ";;;", "", "A1: key"),
        (12, ";;;", "", "A1: 12"),
    ],
)
def test_a_format_shows_or_hides_a_cell(value, code, text, hidden):
    record = sheet([[value]], number_format=code)
    assert (record.text, record.hidden) == (f"Sheet\n\n{text}".strip(), hidden)


def test_a_sheet_in_a_fixed_width_is_no_code():
    assert not sheet([["a", "b"]], font=Font(name="Courier New")).blocks[1].marks


NAMES, VALUES = ["Name", "Area", "Rent", "Due", "Paid"], ["North", 4, 9, 1, 2]


@pytest.mark.parametrize(
    ("top", "caption", "header_rows"),
    [
        ([NAMES], None, 1),
        ([["Plots"], ["In 2024"], NAMES], "Plots\nIn 2024", 1),
        ([["Date", "May"], [], NAMES], "Date May", 1),
        ([["Plots"], [None, "Size", None, "Money"], NAMES], "Plots", 2),
        ([["Plots"]], "Plots", 0),
        ([[1]], None, 0),
    ],
)
def test_what_stands_over_the_names_of_columns(top, caption, header_rows):
    record = sheet([*top, VALUES, VALUES])
    captions = [record.text[block.start : block.end] for block in record.blocks if block.kind == "caption"]
    assert (captions, record.blocks[-1].header_rows) == ([caption] if caption else [], header_rows)


STRIKE = DifferentialStyle(font=Font(strike=True))


BLANK = DifferentialStyle(numFmt=NumberFormat(200, ";;;"))


def rule(operator, *formula, dxf=STRIKE, **more):
    return Rule("cellIs", operator=operator, formula=formula, dxf=dxf, **more)


@pytest.mark.parametrize(
    ("rules", "text", "hidden"),
    [
        ([rule("equal", '"DONE"')], "0 5 ~~done~~ 5", None),
        ([rule("between", "9", "1")], "0 ~~5~~ done 5", None),
        ([rule("greaterThan", "1")], "0 ~~5~~ ~~done~~ 5", None),
        ([rule("equal", "0", dxf=BLANK)], "5 done 5", "A1: 0"),
        ([rule("equal", "$D$1")], "0 5 done 5", None),
        ([rule("equal", "5", dxf=None, stopIfTrue=True), rule("lessThan", "9")], "~~0~~ 5 done 5", None),
    ],
)
def test_a_condition_on_a_cells_value(rules, text, hidden):
    workbook = openpyxl.Workbook()
    workbook.active.append([0, 5, "done", 5])
    for each in rules:
        workbook.active.conditional_formatting.add("A1:C1", each)
    record = record_of(saved(workbook), "a.xlsx")
    assert (record.status, " ".join(record.text.split()[1:]), record.hidden) == ("ok", text, hidden)


def test_a_charts_categories_have_the_format_of_their_cells():
    styles = biff(0xE0, bytes(20)) + biff(0xE0, struct.pack("<2H16x", 0, 15))
    references = biff(0x1AE, b"\2\0\1\4") + biff(0x17, struct.pack("<4H", 1, 0, 1, 1))
    chart = biff(0x1051, struct.pack("<2B4xHB5H", 2, 2, 11, 0x3B, 0, 0, 0, 0, 0))
    chart += biff(0x1065, b"\2\0") + number(0, 37284) + biff(0x1065, b"\1\0") + number(0, 5)
    sheets = {"Chart": substream(0x20, chart), "Data": number(0, 37284, 1)}
    record = record_of(xls_file(sheets, styles + references), "a.xls")
    assert record.text == "Chart\n\n28-Jan-02\t5\n\nData\n\n28-Jan-02"


@pytest.mark.parametrize("name", ["conditions.fods", "conditions.xlsx", "conditions.xls"])
def test_conditions_strike_the_same_cells_in_every_format(name):
    assert fixture(name).text == "Jobs\n\nSand\topen\t~~10 kg~~\t3 kg\n~~Lime~~\tDone\t4 kg\t~~-1 kg~~"


@pytest.mark.parametrize(
    ("formula", "text"), [("B1>0", "~~1~~ 2 0"), ("$C1=0", "~~1~~ ~~2~~ 0"), ("$C$1=0", "1 2 0"), ("$C2=0", "1 2 0")]
)
def test_a_condition_on_another_cell_of_the_row(formula, text):
    workbook = openpyxl.Workbook()
    workbook.active.append([1, 2, 0])
    workbook.active.conditional_formatting.add("A1:B1", Rule("expression", formula=[formula], dxf=STRIKE))
    assert record_of(saved(workbook), "a.xlsx").text.split()[1:] == text.split()


@pytest.mark.parametrize(
    ("kind", "tokens", "text"),
    [(1, b"\x1e\7\0", "7\t~~8~~"), (2, b"\x4c\0\0\0\0\xff\xff\x1e\7\0\x0b", "7\t~~8~~"), (2, b"\x1e\7\0", "7\t8")],
    ids=["its value", "its neighbour", "unknown"],
)
def test_a_condition_in_a_binary_workbook(kind, tokens, text):
    cells = brt(0, bytes(12)) + b"".join(brt(5, struct.pack("<IId", at, 0, 7 + at)) for at in range(2))
    head = struct.pack("<5I10x3Ii", kind, 0, 0, 1, 5, len(tokens), 0, 0, -1)
    rules = brt(461, struct.pack("<7I", 1, 0, 1, 0, 0, 0, 1)) + brt(
        463, head + struct.pack("<I", len(tokens)) + tokens + bytes(4)
    )
    styles = brt(507, struct.pack("<4x3HB", 1, 0x1D, 5, 1))
    assert record_of(xlsb_file(cells + rules, styles=styles), "a.xlsb").text == f"S\n\n{text}"
