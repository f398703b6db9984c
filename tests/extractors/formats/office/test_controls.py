"""Check boxes, drop-down lists, icons and symbols."""

import struct

import pytest

from mediacrawl_extractors.formats.office.controls import streamed_control_text
from mediacrawl_extractors.text.symbol_fonts import SIGNS, inserted_sign
from tests.extractors.formats.office.excel_files import biff, xls_file
from tests.extractors.formats.office.ooxml_files import (
    paragraph,
    record_of,
    relationships,
    run,
    xml,
)
from tests.extractors.formats.office.shown_files import docx, number, picture, rtf
from tests.extractors.formats.office.test_docx import code, field
from tests.extractors.formats.office.test_office_blocks import formatted, table
from tests.extractors.formats.office.test_pub import publication, quill
from tests.extractors.formats.office.test_xlsx import sheet_record


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ('<w:sdt><w:sdtPr><w:checkbox><w:checked w:val="1"/></w:checkbox></w:sdtPr></w:sdt>', "☒"),
        (field(code(r'SYMBOL 0xFE \f "Wingdings"'), ""), "☑"),
        (field(code("MACROBUTTON NoMacro [Your name]"), ""), "[Your name]"),
        (formatted("P", '<w:rFonts w:ascii="Wingdings 2"/>'), "✓"),
        (formatted("old()", '<w:rFonts w:ascii="Courier"/><w:strike/>'), "~~old()~~"),
        (f'<w:pPr><w:framePr w:dropCap="drop"/></w:pPr>{run("O")}</w:p><w:p>{run("nce")}', "Once"),
        (f"{run('One')}</w:p></w:body><w:body><w:p>{run('Two')}", "One\n\nTwo"),
    ],
)
def test_word_shows(body, text):
    assert docx(f"<w:p>{body}</w:p>").text == text


@pytest.mark.parametrize(
    ("state", "text"), [(r"\ffres1", "☒"), (r"\ffres25\ffdefres1", "☒"), (r"\ffres0\ffdefres1", "☐")]
)
def test_a_check_box_in_rtf(state, text):
    assert rtf(rf"{{\field{{\*\fldinst FORMCHECKBOX {{\*\formfield{{\fftype1{state}}}}}}}{{\fldrslt}}}}").text == text


def test_a_bound_control_shows_the_value_in_its_store():
    binding = '<w:dataBinding w:xpath="/n:a[1]/n:b[2]" w:storeItemID="{1}"/><w:text/>'
    parts = {
        "customXml/item1.xml": '<a xmlns="urn:n"><b>Bo</b><b>Ann</b></a>',
        "customXml/_rels/item1.xml.rels": relationships(("customXmlProps", "p.xml")),
        "customXml/p.xml": '<item itemID="{1}"/>',
    }
    control = f"<w:sdt><w:sdtPr>{binding}</w:sdtPr><w:sdtContent>{paragraph('Name')}</w:sdtContent></w:sdt>"
    assert docx(control, parts=parts).text == "Ann"


@pytest.mark.parametrize(
    ("content", "status", "cell"),
    [
        (picture("Included"), "ok", "\tIncluded"),
        (picture(), "partial", "\t\ufffd"),
        (picture(points=200), "ok", ""),
        ('<w:p><w:r><w:sym w:font="House Icons" w:char="F041"/></w:r></w:p>', "partial", "\t\ufffd"),
    ],
)
def test_a_cell_that_holds_only_an_icon(content, status, cell):
    record = docx(table(["Room", "Basic"], ["Sauna", content]), [("image", "i.png")], {"word/i.png": "x"})
    assert (record.status, record.text) == (status, f"Room\tBasic\nSauna{cell}")


def test_an_icon_on_a_sheet_joins_its_cell():
    corner = "<from><col>1</col><colOff>0</colOff><row>0</row><rowOff>0</rowOff></from>"
    size = '<spPr><a:xfrm><a:ext cx="150000"/></a:xfrm></spPr>'
    icon = f'<pic><nvPicPr><cNvPr descr="Yes"/></nvPicPr><blipFill><a:blip r:embed="r0"/></blipFill>{size}</pic>'
    parts = {
        "xl/d.xml": xml("wsDr", f"<oneCellAnchor>{corner}{icon}</oneCellAnchor>"),
        "xl/_rels/d.xml.rels": relationships(("image", "i.png")),
        "xl/i.png": "x",
    }
    assert sheet_record("<row><c><v>7</v></c></row>", related=[("drawing", "d.xml")], parts=parts).text == "S\n\n7\tYes"


def test_the_controls_that_excel_saves():
    shapes = "".join(
        f'<shape id="_x0000_s1"><textbox><div>{label}<br></div></textbox>'
        f'<ClientData ObjectType="Radio">{data}</ClientData></shape>'
        for label, data in (("Air", "<Anchor>1,0,0,0,2,0,1,0</Anchor><Checked>1</Checked>"), ("Sea", ""))
    )
    record = sheet_record(
        "<row><c><v>7</v></c></row>", "", [("vmlDrawing", "v.vml")], {"xl/v.vml": f"<xml>{shapes}</xml>"}
    )
    assert record.text == "S\n\n7\t☒ Air\n\n☐ Sea"


@pytest.mark.parametrize(("kind", "extra", "text"), [(0x50, 0, "☒ Air"), (0x10, 0, "1"), (0x10, 1 << 9, "")])
def test_an_activex_control_shows_its_state_but_no_password(kind, extra, text):
    head = struct.pack("<I16xQ", 0x8BD21D00 | kind, 3 << 22 | extra) + (b"*\0\0\0" if extra else b"")
    assert streamed_control_text(head + struct.pack("<II", 1 << 31 | 1, 1 << 31 | 3) + b"1\0\0\0Air\0") == text


def test_every_symbol_font_has_a_sign_for_each_code():
    assert {len(signs) for signs in SIGNS.values()} == {224}
    assert [inserted_sign(0xF034, font) for font in ("Symbol", "Monotype Sorts", "Other")] == ["4", "✔", "\ufffd"]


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


@pytest.mark.parametrize(("flags", "shown"), [(0, "\t8"), (0x100, "")], ids=["control", "filter"])
def test_a_drop_down_list_in_a_binary_workbook(flags, shown):
    source = struct.pack("<2H4xB4Hx", 16, 9, 0x25, 0, 1, 0, 0)
    control = struct.pack("<5H12x2H", 0x15, 18, 20, 1, flags, 0x13, 0x1FEE) + source + struct.pack("<2H", 2, 2)
    record = record_of(xls_file({"S": number(0, 7) + number(1, 8) + biff(0x5D, control)}), "a.xls")
    assert (record.status, record.text.split()) == ("ok", f"S 7 8{shown}".split())


def test_publisher_has_symbol_fonts():
    fonts = struct.pack("<H6xIH", 1, 514, 14) + struct.pack("<I2BI2BH", 14, 0x24, 0x8A, 8, 0, 0x18, 0)
    names = struct.pack("<4xI12xIH", 1, 4, 9) + "Wingdings".encode("utf-16-le")
    assert publication(quill((b"TEXT", "ü\r".encode("utf-16-le")), (b"FDPC", fonts), (b"FONT", names))).text == "✓"
