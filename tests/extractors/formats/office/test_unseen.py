"""What a condition, a colour or a place does to words, and what a drop-down list shows."""

import struct

import openpyxl
import pytest
from openpyxl.formatting.rule import Rule
from openpyxl.styles import Font
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat

from tests.extractors.formats.office import test_pptx as pptx
from tests.extractors.formats.office.excel_files import biff, cell, substream, xls_file
from tests.extractors.formats.office.ooxml_files import record_of, run, saved
from tests.extractors.formats.office.test_as_shown import docx
from tests.extractors.formats.office.test_office_blocks import formatted
from tests.extractors.formats.office.test_pub import publication, quill
from tests.extractors.formats.office.test_xlsx import sheet_record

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


@pytest.mark.parametrize(
    ("source", "status", "cell"),
    [
        ("<FmlaRange>$A$1:$A$2</FmlaRange>", "ok", "\t8"),
        ("<ListItem>Air</ListItem><ListItem>Sea</ListItem>", "ok", "\tSea"),
        ("<FmlaRange>Lists!$A$1:$A$2</FmlaRange>", "partial", "\t\ufffd"),
        ("", "ok", ""),
    ],
)
def test_a_drop_down_list_shows_its_chosen_entry(source, status, cell):
    data = f'<ClientData ObjectType="Drop"><Anchor>1,0,0,0,2,0,1,0</Anchor><Sel>2</Sel>{source}</ClientData>'
    rows = "<row><c><v>7</v></c></row><row><c><v>8</v></c></row>"
    record = sheet_record(rows, "", [("vmlDrawing", "v.vml")], {"xl/v.vml": f"<xml><shape>{data}</shape></xml>"})
    assert (record.status, record.text) == (status, f"S\n\n7{cell}\n8")


def number(row, value, style=0):
    return cell(0x203, row, 0, struct.pack("<d", value), style)


@pytest.mark.parametrize(("flags", "shown"), [(0, "\t8"), (0x100, "")], ids=["control", "filter"])
def test_a_drop_down_list_in_a_binary_workbook(flags, shown):
    source = struct.pack("<2H4xB4Hx", 16, 9, 0x25, 0, 1, 0, 0)
    control = struct.pack("<5H12x2H", 0x15, 18, 20, 1, flags, 0x13, 0x1FEE) + source + struct.pack("<2H", 2, 2)
    record = record_of(xls_file({"S": number(0, 7) + number(1, 8) + biff(0x5D, control)}), "a.xls")
    assert (record.status, record.text.split()) == ("ok", f"S 7 8{shown}".split())


def test_a_charts_categories_have_the_format_of_their_cells():
    styles = biff(0xE0, bytes(20)) + biff(0xE0, struct.pack("<2H16x", 0, 15))
    references = biff(0x1AE, b"\2\0\1\4") + biff(0x17, struct.pack("<4H", 1, 0, 1, 1))
    chart = biff(0x1051, struct.pack("<2B4xHB5H", 2, 2, 11, 0x3B, 0, 0, 0, 0, 0))
    chart += biff(0x1065, b"\2\0") + number(0, 37284) + biff(0x1065, b"\1\0") + number(0, 5)
    sheets = {"Chart": substream(0x20, chart), "Data": number(0, 37284, 1)}
    record = record_of(xls_file(sheets, styles + references), "a.xls")
    assert record.text == "Chart\n\n28-Jan-02\t5\n\nData\n\n28-Jan-02"


def test_publisher_has_symbol_fonts():
    fonts = struct.pack("<H6xIH", 1, 514, 14) + struct.pack("<I2BI2BH", 14, 0x24, 0x8A, 8, 0, 0x18, 0)
    names = struct.pack("<4xI12xIH", 1, 4, 9) + "Wingdings".encode("utf-16-le")
    assert publication(quill((b"TEXT", "ü\r".encode("utf-16-le")), (b"FDPC", fonts), (b"FONT", names))).text == "✓"


SHADE = '<w:shd w:val="clear" w:fill="000080"/>'


@pytest.mark.parametrize(
    ("around", "own", "hidden"),
    [
        ("<w:p>{}</w:p>", "", "not"),
        ("<w:p>{}</w:p>", '<w:shd w:val="clear" w:fill="auto"/>', "not"),
        ("<w:p>{}</w:p>", '<w:highlight w:val="red"/>', None),
        (f"<w:p><w:pPr>{SHADE}</w:pPr>{{}}</w:p>", "", None),
        ('<w:p><w:pPr><w:pStyle w:val="Band"/></w:pPr>{}</w:p>', "", None),
        ("<w:tbl><w:tr><w:tc><w:p>{}</w:p></w:tc></w:tr></w:tbl>", "", None),
        ("<w:p><w:pict/></w:p><w:p>{}</w:p>", "", None),
    ],
)
def test_white_words_are_hidden_only_on_bare_paper(around, own, hidden):
    words = run("Due ") + formatted("not", f'<w:color w:val="FFFFFF"/>{own}')
    record = docx(around.format(words), styles=f'<w:style w:styleId="Band"><w:pPr>{SHADE}</w:pPr></w:style>')
    assert (record.text, record.hidden) == ("Due" if hidden else "Due not", hidden)


@pytest.mark.parametrize(
    ("x", "y", "body", "more", "is_hidden"),
    [
        (900, 0, "", "", True),
        (0, 700, "", "", True),
        (-50, 0, "", "", False),
        (0, -200, "", "", False),
        (-200, 0, 'wrap="none"', "", False),
        (900, 0, "", "<p:animMotion/>", False),
    ],
)
def test_a_text_box_is_hidden_only_if_it_stays_off_the_slide(x, y, body, more, is_hidden):
    frame = f'<p:spPr><a:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="100" cy="100"/></a:xfrm></p:spPr>'
    box = pptx.shape("Spare").replace("<p:txBody>", f"{frame}<p:txBody><a:bodyPr {body}/>")
    main = pptx.part("p:presentation", '<p:sldIdLst><p:sldId r:id="r0"/></p:sldIdLst><p:sldSz cx="800" cy="600"/>')
    record = pptx.deck([pptx.page(box, more)], parts={"ppt/presentation.xml": main})
    assert (record.text, record.hidden) == ((None, "Spare") if is_hidden else ("Spare", None))
