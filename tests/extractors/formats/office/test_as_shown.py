"""Ticks, strikes, styles, hidden words and numbers, as a reader sees them in each format."""

import gzip
import struct
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.styles import Font

from mediacrawl_extractors.formats.office.controls import streamed_control_text
from mediacrawl_extractors.text.symbol_fonts import SIGNS, inserted_sign
from tests.extractors.formats.office import test_odf as odf
from tests.extractors.formats.office import test_pptx as pptx
from tests.extractors.formats.office.excel_files import brt, counted, xlsb_file
from tests.extractors.formats.office.ooxml_files import (
    BASE,
    paragraph,
    record_of,
    relationships,
    run,
    saved,
    word_file,
    xml,
)
from tests.extractors.formats.office.test_docx import code, field
from tests.extractors.formats.office.test_office_blocks import formatted, table
from tests.extractors.formats.office.test_pub import publication, quill
from tests.extractors.formats.office.test_vsdx import drawing
from tests.extractors.formats.office.test_xlsx import sheet_record
from tests.extractors.formats.office.word_files import doc_file

FIXTURES = Path(__file__).parent / "fixtures" / "as_shown"
WP = f"{BASE}/drawingml/2006/wordprocessingDrawing"


def fixture(name):
    path = FIXTURES / name
    return record_of(path.read_bytes() if path.exists() else gzip.decompress(Path(f"{path}.gz").read_bytes()), name)


def docx(body, related=(), parts=None, **definitions):
    named = {f"word/{kind}.xml": xml(f"w:{kind}", content) for kind, content in definitions.items()}
    return record_of(word_file(body, related, named | (parts or {})), "a.docx")


def rtf(body):
    return record_of(rb"{\rtf1{\fonttbl{\f0 Arial;}{\f1\fcharset2 Wingdings;}}" + body.encode() + b"}", "a.rtf")


@pytest.mark.parametrize("name", ["text.fodt", "text.docx", "text.doc", "text.rtf"])
def test_a_text_says_the_same_in_every_format(name):
    record = fixture(name)
    assert (record.status, record.hidden) == ("ok", "not\nAsk the agent")
    assert "You **may** ~~not~~ keep *pets*." in record.markdown()
    wanted = {"The fee is refundable.", "~~Old rule~~ that stands", "Heating ✓ Lift ✗", "☐ Keys"}
    assert wanted | {"Rent[*] and fees[1]", "[*] Monthly", "[1] Yearly"} <= set(record.text.splitlines())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *((name, "Allergies: ☒ Yes ☐ No") for name in ("text.fodt", "text.docx", "text.doc")),
        # LibreOffice saves no state in RTF.
        ("text.rtf", "Allergies: \ufffd Yes \ufffd No"),
        ("text.fodt", "☒ Parking ☐ Garden"),
        ("text.doc", "☒ Parking\n\n☐ Garden"),
        ("text.fodt", "~~Older rule~~"),
        *((name, "1. One\n2. Two\n1. Apart\n3. Three") for name in ("text.fodt", "text.docx")),
    ],
)
def test_what_only_some_of_those_files_hold(name, text):
    assert text in fixture(name).text


@pytest.mark.parametrize("name", ["sheet.fods", "sheet.xlsx", "sheet.xls"])
def test_a_sheet_says_the_same_in_every_format(name):
    record = fixture(name)
    rows = "Code\tPrice\tState\nID-7a\t~~48~~\t✓\nSpare\t~~500~~ 750\nLast\t\t☒ Sold"
    assert record.text == f"Stock\n\nSpring sale\n\n{rows}\n\nCosts\n\nMargin"
    assert [(block.kind, block.header_rows) for block in record.blocks[1:3]] == [("caption", 0), ("table", 1)]
    assert "**750**" in record.markdown()
    assert record.raw["sheets"] == [
        {"name": "Stock", "state": "visible", "hidden_rows": ["5:5"], "hidden_columns": ["C:C"]},
        {"name": "Costs", "state": "hidden"},
    ]


@pytest.mark.parametrize(("name", "word"), [("deck.fodp", "~~not~~"), ("deck.pptx", "~~not~~"), ("deck.ppt", "not")])
def test_a_deck_says_the_same_in_every_format(name, word):
    record = fixture(name)
    assert record.markdown().strip() == f"We **will** {word} ship *today* ✓\n\nReserve"
    assert record.raw["hidden_slides"] == [2]


def test_a_binary_workbook_has_fonts_and_hidden_rows():
    font = brt(43, struct.pack("<4H13x", 200, 8, 400, 0) + counted("Arial"))
    sheet = brt(0, bytes(11) + b"\x10") + brt(5, struct.pack("<IId", 0, 0, 48))
    record = record_of(xlsb_file(sheet, styles=font + brt(47, bytes(6))), "a.xlsb")
    assert (record.text, record.raw["sheets"][0]["hidden_rows"]) == ("S\n\n~~48~~", ["1:1"])


def test_visio_has_strikes_and_hidden_text():
    fonts = '<Section N="Character"><Row IX="0"><Cell N="Strikethru" V="1"/></Row></Section>'
    struck = f'<Shape>{fonts}<Text><cp IX="0"/>Old<cp IX="1"/> pump</Text></Shape>'
    record = drawing(struck + '<Shape><Cell N="HideText" V="1"/><Text>Spare</Text></Shape>')
    assert (record.text, record.hidden) == ("~~Old~~ pump", "Spare")


def test_publisher_has_bold_words():
    fonts = struct.pack("<H6x2I2H", 2, 520, 534, 20, 26) + struct.pack("<IBBI", 6, 2, 0x0A, 4)
    record = publication(quill((b"TEXT", "Free entry\r".encode("utf-16-le")), (b"FDPC", fonts)))
    assert record.markdown().strip() == "**Free** entry"


def test_a_character_style_reverses_its_paragraphs_and_direct_formatting_decides():
    styles = "".join(
        f'<w:style w:styleId="{name}"><w:basedOn w:val="{base}"/><w:rPr>{setting}</w:rPr></w:style>'
        for name, base, setting in (("Void", "", "<w:strike/>"), ("Old", "Void", ""), ("Again", "", "<w:strike/>"))
    )
    settings = ("", '<w:rStyle w:val="Again"/>', '<w:dstrike w:val="0"/>', '<w:strike w:val="0"/>')
    runs = "".join(formatted(f"{letter} ", setting) for letter, setting in zip("abcd", settings, strict=True))
    assert docx(f'<w:p><w:pPr><w:pStyle w:val="Old"/></w:pPr>{runs}</w:p>', styles=styles).text == "~~a~~ b ~~c~~ d"


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["plain", "hidden", "struck"]), min_size=1, max_size=8))
def test_each_word_is_shown_struck_or_hidden_alike_in_three_formats(states):
    words = [(f"w{number} ", state) for number, state in enumerate(states)]
    settings = {"plain": ("", "", b""), "hidden": ("<w:vanish/>", r"\v", b"\x3c\x08\x81")}
    settings["struck"] = "<w:strike/>", r"\strike", b"\x37\x08\x01"
    for record in (
        docx(f"<w:p>{''.join(formatted(word, settings[state][0]) for word, state in words)}</w:p>"),
        rtf("".join(f"{{\\f0{settings[state][1]} {word}}}" for word, state in words)),
        record_of(doc_file(body=[*((word, settings[state][2], b"") for word, state in words), "\r"]), "a.doc"),
    ):
        stretches = (record.text or "").split("~~")
        found = {"plain": " ".join(stretches[::2]), "struck": " ".join(stretches[1::2]), "hidden": record.hidden or ""}
        for state, text in found.items():
            assert text.split() == [word.strip() for word, own in words if own == state]


def item(level, text="x", mark=""):
    numbering = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr><w:rPr>{mark}</w:rPr>'
    return f"<w:p><w:pPr>{numbering}</w:pPr>{formatted(text, mark)}</w:p>"


@pytest.mark.parametrize(
    ("setting", "body", "markers"),
    [
        ("", item(0) + item(1) + item(0) + item(1), ["I", "I.a", "II", "II.a"]),
        ("<w:isLgl/>", item(0) + item(1), ["I", "1.1"]),
        ('<w:lvlRestart w:val="0"/>', item(0) + item(1) + item(0) + item(1), ["I", "I.a", "II", "II.b"]),
        ("", item(1) + item(0), ["I.a", "II"]),
        ("", item(0) + item(0, mark="<w:vanish/>") + item(0), ["I", "II"]),
    ],
)
def test_numbers_are_those_on_the_page(setting, body, markers):
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>{extra}<w:lvlText w:val="{text}"/></w:lvl>'
        for at, (kind, text, extra) in enumerate((("upperRoman", "%1", ""), ("lowerLetter", "%1.%2", setting)))
    )
    instance = '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    record = docx(body, numbering=f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>{instance}')
    assert [block.marker for block in record.blocks] == markers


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


def test_rtf_counts_the_labels_that_are_not_written_out():
    body = r"\pard{\pntext b)\tab}{\*\pn\pnlvlbody\pnstart2\pnlcltr{\pntxta )}}Mix\par Bake\par\pard Eat\par"
    assert rtf(body).text == "b) Mix\nc) Bake\n\nEat"


@pytest.mark.parametrize(("kind", "text"), [("objautlink", "Rent"), ("objemb", None)])
def test_only_a_linked_object_is_read_from_its_picture(kind, text):
    assert rtf(rf"{{\object\{kind}{{\result{{\pict\wmetafile8 {wmf((0, 0, 'Rent')).hex()}}}}}}}").text == text


def test_a_bound_control_shows_the_value_in_its_store():
    binding = '<w:dataBinding w:xpath="/n:a[1]/n:b[2]" w:storeItemID="{1}"/><w:text/>'
    parts = {
        "customXml/item1.xml": '<a xmlns="urn:n"><b>Bo</b><b>Ann</b></a>',
        "customXml/_rels/item1.xml.rels": relationships(("customXmlProps", "p.xml")),
        "customXml/p.xml": '<item itemID="{1}"/>',
    }
    control = f"<w:sdt><w:sdtPr>{binding}</w:sdtPr><w:sdtContent>{paragraph('Name')}</w:sdtContent></w:sdt>"
    assert docx(control, parts=parts).text == "Ann"


def picture(description="", points=12):
    size = f'<a:spPr><a:xfrm><a:ext cx="{points * 12700}"/></a:xfrm></a:spPr>'
    fill = f'<pic xmlns="{BASE}/drawingml/2006/picture"><blipFill><a:blip r:embed="r0"/></blipFill>{size}</pic>'
    return f'<w:p><inline xmlns="{WP}"><docPr descr="{description}"/>{fill}</inline></w:p>'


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


def sheet(rows, **style):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for name, value in style.items():
        setattr(workbook.active["A1"], name, value)
    return record_of(saved(workbook), "a.xlsx")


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


def test_a_bold_that_thousands_of_cells_have_is_dropped_but_no_strike():
    styles = xml("styleSheet", '<fonts><font><b/><strike/></font></fonts><cellXfs><xf fontId="0"/></cellXfs>')
    record = sheet_record("<row><c><v>7</v></c></row>" * 1100, parts={"xl/styles.xml": styles})
    kinds = [mark.kind for mark in record.blocks[1].marks]
    assert (kinds.count("strong"), kinds.count("struck")) == (1000, 1100)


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


def test_what_opendocument_hides():
    field = '<text:hidden-text text:is-hidden="true" text:string-value="not"/>'
    section = f'<text:section text:display="none">{odf.p("Draft")}</text:section>'
    [record] = odf.read("text", odf.p(f"It is {field}due") + section)
    assert (record.text, record.hidden) == ("It is due", "not\nDraft")


def test_a_hidden_shape_on_a_slide():
    hidden = pptx.shape("Answer").replace("<p:nvPr>", '<p:cNvPr hidden="1"/><p:nvPr>')
    record = pptx.deck([pptx.page(pptx.shape("Question"), hidden)])
    assert (record.text, record.hidden) == ("Question", "Answer")


def test_every_symbol_font_has_a_sign_for_each_code():
    assert {len(signs) for signs in SIGNS.values()} == {224}
    assert [inserted_sign(0xF034, font) for font in ("Symbol", "Monotype Sorts", "Other")] == ["4", "✔", "\ufffd"]


def emf(*texts, options=0):
    records = [
        struct.pack("<II32x4s", 1, 44, b" EMF"),
        struct.pack("<IIIi88x", 82, 104, 1, -12),
        struct.pack("<3I", 37, 12, 1),
    ]
    for x, y, text in texts:
        units, steps = text.encode("utf-16-le"), struct.pack("<i", 6) * len(text)
        fields = x, y, len(text), 76, options, 76 + len(units)
        records.append(struct.pack("<II28x2i3I16xI", 84, 76 + len(units + steps), *fields) + units + steps)
    return b"".join(records)


def wmf(*texts):
    records = [(0x2FB, struct.pack("<h16x", -12)), (0x12D, bytes(2))]
    for x, y, text in texts:
        padded = text.encode() + bytes(len(text) % 2)
        records.append((0xA32, struct.pack("<2h2H", y, x, len(text), 0) + padded + b"\6\0" * len(text)))
    return b"\1\0\x09\0" + bytes(14) + b"".join(struct.pack("<IH", 3 + len(it) // 2, kind) + it for kind, it in records)


def with_drawing(name, data):
    return docx(picture(points=200), [("image", name)], {f"word/{name}": data})


@pytest.mark.parametrize(("name", "make"), [("i.emf", emf), ("i.wmf", wmf)])
def test_the_words_in_a_pasted_drawing(name, make):
    data = make((0, 0, "Bud"), (18, 0, "get"), (90, 0, "12"), (0, 20, "Rent"), (1, 21, "Rent"))
    assert with_drawing(name, data).text == "Budget 12\nRent"


def test_a_drawing_with_only_the_numbers_of_glyphs_is_partial():
    assert with_drawing("i.emf", emf((0, 0, "abc"), options=0x10)).status == "partial"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from([emf, wmf]), st.integers(0, 250), st.binary(max_size=8))
def test_a_damaged_drawing_is_no_crash(make, at, noise):
    data = make((0, 0, "Bud"), (18, 0, "get"))
    record = with_drawing("i.emf", data[:at] + noise + data[at + len(noise) + at % 2 :])
    assert record.status == "ok" or record.error.code == "unsupported"


@pytest.mark.parametrize(
    ("codes", "text"),
    [
        (["AUTONUM", r"AUTONUM \* Arabic", r"AUTONUM \* alphabetic \s )", r"AUTONUMLGL \e"], "1. 2. c) 1"),
        ([rf"LISTNUM NumberDefault \l {rest}" for rest in (1, 2, 2, r"1 \s 5", 2)], "1) a) b) 5) a)"),
        ([r"LISTNUM LegalDefault \l 1", r'LISTNUM "LegalDefault" \l 2', "LISTNUM OutlineDefault"], "1. 1.1. I."),
        (["LISTNUM"], "\ufffd"),
    ],
)
def test_fields_that_count(codes, text):
    for record in (
        docx(f"<w:p>{run(' ').join(field(code(each), '') for each in codes)}</w:p>"),
        rtf(" ".join(r"{\field{\*\fldinst " + each.replace("\\", "\\\\") + "}}" for each in codes)),
        record_of(doc_file(body=[" ".join(f"\x13{each}\x15" for each in codes) + "\r"]), "a.doc"),
    ):
        assert (record.text, record.status) == (text, "partial" if text == "\ufffd" else "ok")


@pytest.mark.parametrize("name", ["notes.fodt", "notes.docx", "notes.doc", "notes.rtf"])
def test_notes_have_the_format_and_first_number_of_their_document(name):
    assert fixture(name).text.split("\n\n") == ["Rent[C] fees[D] tax[1]", "[C] Monthly", "[D] Yearly", "[1] Due"]
