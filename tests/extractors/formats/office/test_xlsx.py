from contextlib import suppress
from datetime import date
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.comments import Comment
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from mediacrawl_extractors.formats.office.excel.number_formats import BUILT_IN, formatter
from tests.extractors.formats.office.ooxml_files import package, record_of, relationships, saved, xml

quick = settings(max_examples=200)


def sheet_record(rows, strings="", related=(), parts=None, strict=False):
    main = {
        "xl/workbook.xml": xml("workbook", '<sheets><sheet name="S" r:id="r0"/></sheets>'),
        "xl/_rels/workbook.xml.rels": relationships(("worksheet", "s.xml"), ("sharedStrings", "t.xml")),
        "xl/s.xml": xml("worksheet", f"<sheetData>{rows}</sheetData>"),
        "xl/_rels/s.xml.rels": relationships(*related),
        "xl/t.xml": xml("sst", strings),
    }
    return record_of(package("xl/workbook.xml", main | (parts or {}), strict), "a.xlsx")


def test_every_sheet_is_a_segment_with_its_rows_comments_and_links():
    workbook = openpyxl.Workbook()
    workbook.epoch = CALENDAR_MAC_1904
    sheet = workbook.active
    sheet.append(["NA", None, "00123", True, date(2024, 2, 29), "two\nlines", 196.0])
    sheet["A1"].comment = Comment("Namibia", "Ann")
    sheet["C1"].hyperlink = "https://a.example/"
    sheet.oddHeader.center.text = "&BR&&D"
    workbook.create_sheet("Hidden")["B9"] = "kept"
    workbook["Hidden"].sheet_state = "hidden"
    record = record_of(saved(workbook), "a.xlsx")
    assert (record.status, record.title, record.document.pages) == ("ok", None, 2)
    assert [(each.number, each.name, record.text[each.start : each.end]) for each in record.segments] == [
        (1, "Sheet", "Sheet\n\nNA\t\t00123\tTRUE\t2024-02-29\ttwo lines\t196\n\nR&D\n\nA1: Namibia"),
        (2, "Hidden", "Hidden\n\nkept"),
    ]
    assert [(link.url, link.text) for link in record.links] == [("https://a.example/", "00123")]


@pytest.mark.parametrize("strict", [False, True])
def test_strings_results_and_text_boxes(strict):
    record = sheet_record(
        '<row><c t="s"><v>0</v></c><c t="inlineStr"><is><t>a_x0041_</t></is></c><c><f>1+1</f><v>2</v></c></row>',
        "<si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si>",
        [("drawing", "d.xml")],
        {"xl/d.xml": xml("wsDr", "<a:p><a:r><a:t>Box</a:t></a:r></a:p>")},
        strict,
    )
    assert (record.status, record.text) == ("ok", "S\n\n東京\taA\t2\n\nBox")


def test_formulas_with_no_saved_result_are_given_as_written():
    record = sheet_record(
        '<row><c r="A1"><f t="shared" si="0">B1*2</f></c></row><row><c r="A2"><f t="shared" si="0"/></c></row>'
    )
    assert (record.status, record.error.code, record.text) == ("partial", "uncalculated", "S\n\n=B1*2\n=B2*2")


@pytest.mark.parametrize("damage", ["<row><c>", '<row><c t="s"><v>9</v></c></row>'])
def test_rows_well_before_damage_are_kept(damage):
    # The parser works in chunks, and gives nothing of the one that holds malformed XML.
    record = sheet_record("<row><c><v>1</v></c></row>" * 3000 + damage)
    assert record.status == "partial"
    assert record.text.startswith("S\n" + "\n1" * 1000)


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (123, "00000", "00123"),
        (2.675, "0.00", "2.68"),
        (0.025, "0.00%", "2.50%"),
        (-1599.99, "$#,##0.00;[Red]($#,##0.00)", "($1,599.99)"),
        (-2, "d mmm yyyy", "28 Dec 1899"),
        (-0.25, "h:mm", "-6:00"),
        (-5, "[$£-809]#,##0.00", "-£5.00"),
        (1234567, '0.0,,"M"', "1.2M"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (-5, '[>=1000]0,"K";0" (net)"', "-5 (net)"),
        (12345, "0.00E+00", "1.23E+04"),
        (2.5, "# ?/?", "2 1/2"),
        (7, ";;;", "7"),
        (1.5, "[h]:mm", "36:00"),
        (61.25 / 86400, "mm:ss.00", "01:01.25"),
        (1, "yyyy-mm-dd", "1900-01-01"),
        (45000.5, "ddd d mmmm yy h:mm AM/PM", "Wed 15 March 23 12:00 PM"),
        (45000, 'yyyy"年"m"月"d"日";@', "2023年3月15日"),
    ],
)
def test_numbers_are_shown_as_formatted(value, code, shown):
    assert formatter(code)(value) == shown


@quick
@given(st.integers(-(10**14), 10**14))
def test_amounts_keep_every_digit(cents):
    assert formatter("#,##0.00")(cents / 100) == f"{Decimal(cents) / 100:,.2f}"


@quick
@given(st.text('0#?.,;%/Ee+-ymdhs[]$"\\_*@< ', max_size=12), st.floats(allow_nan=False, allow_infinity=False))
def test_any_format_code_gives_text_or_declines_the_value(code, value):
    show = formatter(code)
    with suppress(ValueError, ArithmeticError):
        assert show(value) or value == 0


@pytest.mark.parametrize(
    "mime",
    [
        "application/vnd.ms-excel.sheet.macroenabled.12",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.template",
    ],
)
def test_templates_and_workbooks_with_macros(mime):
    types = f'<Types><Override PartName="/xl/workbook.xml" ContentType="{mime.removesuffix(".12")}.main+xml"/></Types>'
    record = sheet_record("<row><c><v>7</v></c></row>", parts={"[Content_Types].xml": types})
    assert (record.status, record.mime, record.text) == ("ok", mime, "S\n\n7")


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("$0.00;[Red]$0.00", -5, "-$5.00"),
        ("0;0", -5, "5"),
        ('[=1]"yes";[=0]"no"', 5, "5"),
        ("d/m/bbbb", 45000, "15/3/2566"),
        ('上午/下午h"时"', 0.6, "下午2时"),
        ("G/通用格式", 5, "5"),
        (BUILT_IN[7], -3.5, "($3.50)"),
        ("0,.0", 12345, "12.3"),
        ('#,##0,,.00" M"', 1234567890, "1,234.57 M"),
        ('0.0,,"M"', -7, "0.0M"),
        ('[>=1e6]0.0,,"M";[<.5]0.00;0', 7, "7"),
        ('[>=1000]0,"K";[<=-1000]0,"K";0', -5000, "-5K"),
        ('[<0]"▲"0;0', -7, "▲7"),
        ("00/00/0000", 1022024, "01/02/2024"),
        ('#"-"?/?', 2.5, "2-1/2"),
        ("# ?/?%", 0.025, "2 1/2%"),
        ("B2dd/mm/yyyy", 45000, "15/03/2023"),
    ],
)
def test_formats_keep_the_meaning_of_a_number(code, value, shown):
    assert formatter(code)(value) == shown


@pytest.mark.parametrize(("second", "status", "text"), [(0, "partial", "=B9\t=C9"), (4, "ok", "0\t4")])
def test_zeros_that_a_script_saved_for_its_formulas_are_no_results(second, status, text):
    book = xml("workbook", '<sheets><sheet name="S" r:id="r0"/></sheets><calcPr fullCalcOnLoad="1"/>')
    rows = f'<row r="1"><c r="A1"><f>B9</f><v>0</v></c><c r="B1"><f>C9</f><v>{second}</v></c></row>'
    record = sheet_record(rows, parts={"xl/workbook.xml": book})
    assert (record.status, record.text) == (status, f"S\n\n{text}")


def test_what_a_merged_cell_covers_is_hidden():
    rows = "<row><c><v>1</v></c><c><v>1</v></c><c><v>2</v></c><c><v>3</v></c></row>"
    sheet = xml("worksheet", f'<sheetData>{rows}</sheetData><mergeCells><mergeCell ref="A1:C1"/></mergeCells>')
    record = sheet_record("", parts={"xl/s.xml": sheet})
    assert (record.text, record.hidden) == ("S\n\n1\t\t\t3", "C1: 2")


def test_a_linked_data_type_gives_its_name():
    kinds = {"sheetMetadata": "m.xml", "rdRichValue": "v.xml", "rdRichValueStructure": "k.xml"}
    blocks = '<futureMetadata name="XLRICHVALUE"><bk><rvb i="0"/></bk></futureMetadata>'
    parts = {
        "xl/_rels/workbook.xml.rels": relationships(("worksheet", "s.xml"), *kinds.items()),
        "xl/m.xml": xml("metadata", blocks + '<valueMetadata><bk><rc t="1" v="0"/></bk></valueMetadata>'),
        "xl/v.xml": xml("rvData", '<rv s="0"><v>7</v><v>Norway</v></rv>'),
        "xl/k.xml": xml("rvStructures", '<s><k n="Id"/><k n="_DisplayString"/></s>'),
    }
    rows = '<row><c t="e" vm="1"><v>#VALUE!</v></c><c t="e"><v>#VALUE!</v></c></row>'
    assert sheet_record(rows, parts=parts).text == "S\n\nNorway\t#VALUE!"
