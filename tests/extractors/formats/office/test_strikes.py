"""Strikes, bold and italics, and one document in several formats."""

import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extractors.formats.office.excel_files import brt, counted, xlsb_file
from tests.extractors.formats.office.ooxml_files import (
    paragraph,
    record_of,
    xml,
)
from tests.extractors.formats.office.shown_files import docx, fixture, rtf
from tests.extractors.formats.office.test_office_blocks import formatted, table
from tests.extractors.formats.office.test_pub import publication, quill
from tests.extractors.formats.office.test_vsdx import drawing
from tests.extractors.formats.office.test_xlsx import sheet_record
from tests.extractors.formats.office.word_files import doc_file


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


@settings(max_examples=40)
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


def test_a_bold_that_thousands_of_cells_have_is_dropped_but_no_strike():
    styles = xml("styleSheet", '<fonts><font><b/><strike/></font></fonts><cellXfs><xf fontId="0"/></cellXfs>')
    record = sheet_record("<row><c><v>7</v></c></row>" * 1100, parts={"xl/styles.xml": styles})
    kinds = [mark.kind for mark in record.blocks[1].marks]
    assert (kinds.count("strong"), kinds.count("struck")) == (1000, 1100)


@pytest.mark.parametrize(
    ("region", "look", "text"),
    [
        ("", "", "~~a~~ ~~b~~ ~~c~~ ~~d~~"),
        ("lastRow", 'w:lastRow="1"', "a b ~~c~~ ~~d~~"),
        ("lastRow", 'w:lastRow="0"', "a b c d"),
        ("firstCol", 'w:val="0080"', "~~a~~ b ~~c~~ d"),
        ("band1Horz", 'w:val="0020"', "a b ~~c~~ ~~d~~"),
    ],
)
def test_a_tables_style_strikes_its_regions(region, look, text):
    strike = "<w:rPr><w:strike/></w:rPr>"
    own = f'<w:tblStylePr w:type="{region}">{strike}</w:tblStylePr>' if region else strike
    styles = f'<w:style w:styleId="Void">{own}</w:style><w:style w:styleId="Old"><w:basedOn w:val="Void"/></w:style>'
    properties = f'<w:tbl><w:tblPr><w:tblStyle w:val="Old"/><w:tblLook {look}/></w:tblPr>'
    record = docx(table(["a", "b"], ["c", "d"]).replace("<w:tbl>", properties) + paragraph("e"), styles=styles)
    assert record.text.split() == [*text.split(), "e"]
