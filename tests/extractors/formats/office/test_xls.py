from struct import pack

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.formats.office.xls.links import LINK_CLASS, URL_CLASS
from mediacrawl_extractors.formats.office.xls.records import Cursor
from mediacrawl_extractors.source import Source
from tests.extractors.formats.office.excel_files import biff, cell, counted, substream, wide, workbook_stream, xls_file
from tests.extractors.formats.office.ooxml_files import record_of

quick = settings(max_examples=150)

SHARED = (
    biff(0x22, b"\1\0")
    + biff(0x41E, pack("<H", 164) + wide("00000"))
    + b"".join(biff(0xE0, pack("<HH", 0, number)) for number in (0, 14, 10, 164))
    + biff(0xFC, pack("<II", 1, 1) + wide("NA"))
)
URL = "https://a.example/\0".encode("utf-16-le")
LINK = LINK_CLASS + pack("<II", 2, 3) + URL_CLASS + pack("<I", len(URL)) + URL


def text_object(kind, text):
    head = biff(0x5D, pack("<HHHH", 0x15, 18, kind, 7)) + biff(0x1B6, pack("<10xH6x", len(text)))
    return head + biff(0x3C, b"\0" + text.encode()) + biff(0x3C, bytes(16))


def formula(column, result, tokens=b""):
    return cell(0x06, 1, column, result + pack("<6xH", len(tokens)) + tokens)


SHEET = (
    biff(0x14, wide("&CR&&D"))
    + formula(0, pack("<d", 196))
    + formula(1, b"\0\0\0\0\0\0\xff\xff", b"\x17" + wide("https://f.example/", "B") + b"\x42\x01\x67\x01")
    + biff(0x207, wide("two\nlines"))
    + formula(2, b"\2\0\7\0\0\0\xff\xff")
    + cell(0xFD, 0, 0, bytes(4))
    + biff(0xBD, pack("<HH" + "Hi" * 3 + "H", 0, 2, 3, 123 << 2 | 2, 1, 1 << 2 | 2, 2, -25 << 2 | 3, 4))
    + cell(0x205, 0, 5, b"\1\0")
    + text_object(6, "In a box")
    + substream(0x20, biff(0x100D, bytes(2) + wide("Sales", "B")))
    + text_object(25, "Namibia")
    + biff(0x1C, pack("<HHHH", 0, 26, 0, 7))
    + biff(0x1B8, pack("<HHHH", 0, 0, 2, 2) + LINK)
)


def test_values_and_all_that_lies_around_them():
    record = record_of(xls_file({"Größe": SHEET, "Empty": b""}, SHARED), "a.xls")
    assert (record.status, record.title, record.document.pages) == ("ok", None, 2)
    rows = "NA\t\t00123\t1904-01-02\t-25.00%\tTRUE\n196\ttwo lines\t#DIV/0!"
    assert [(each.name, record.text[each.start : each.end]) for each in record.segments] == [
        ("Größe", f"Größe\n\n{rows}\n\nR&D\n\nIn a box\n\nSales\n\nAA1: Namibia"),
        ("Empty", "Empty"),
    ]
    assert [(link.url, link.text) for link in record.links] == [
        ("https://a.example/", "00123"),
        ("https://f.example/", "two lines"),
    ]


def test_excel_95_text_is_in_the_workbooks_code_page():
    word = pack("<H", 5) + "Паром".encode("cp1251")
    box = biff(0x5D, pack("<4xH38xH24x", 6, 3) + b"Box")
    sheet = cell(0x204, 0, 0, word) + biff(0x1C, pack("<HH", 0, 0) + word) + box
    record = record_of(xls_file({"S": sheet}, biff(0x42, pack("<H", 1251)), version=0x500), "a.xls")
    assert (record.status, record.text) == ("ok", "S\n\nПаром\n\nBox\n\nA1: Паром")


def test_a_bare_excel_2_sheet():
    formats = biff(0x1E, b"\x07General") + biff(0x1E, b"\x020%")
    cells = biff(4, pack("<HH3xB", 0, 0, 4) + b"Rate") + biff(3, pack("<HHxBxd", 0, 1, 1, 0.5))
    record = record_of(biff(9, pack("<HH", 2, 0x10)) + formats + cells + biff(0x0A), "a.xls")
    assert (record.status, record.text) == ("ok", "Rate\t50%")


def test_an_embedded_file_is_a_child():
    data = xls_file({"S": b""}, MBD0001={"Package": b"Words of an embedded note"})
    assert [each.text for each in extract(Source("a.xls", data=data))] == ["S", "Words of an embedded note"]


def test_a_password_makes_it_encrypted():
    assert record_of(xls_file({"S": SHEET}, biff(0x2F, bytes(54))), "a.xls").status == "encrypted"


def test_a_linked_shape():
    table = pack("<HHI", 0x13, 0xF00B, 6 + len(LINK)) + pack("<HI", 0xC382, len(LINK)) + LINK
    record = record_of(xls_file({"S": biff(0xEC, table)}), "a.xls")
    assert [link.url for link in record.links] == ["https://a.example/"]


@quick
@given(st.data())
def test_a_workbook_that_is_cut_short_is_never_ok(data):
    stream = workbook_stream({"One": SHEET, "Two": SHEET}, SHARED)
    record = record_of(stream[: data.draw(st.integers(8, len(stream) - 1))], "a.xls")
    assert record.status in ("partial", "error")
    assert "Error(" not in record.error.message


@quick
@given(st.text(min_size=1), st.data())
def test_a_string_may_be_continued_anywhere(text, data):
    units = counted(text)[4:]
    at = 2 * data.draw(st.integers(0, len(units) // 2))
    assert Cursor([b"\1" + units[:at], b"\1" + units[at:], b"\0end"]).unicode(len(units) // 2 + 3) == text + "end"


@pytest.mark.parametrize(("tokens", "status"), [(b"\x1e\1\0\x1e\2\0\3", "partial"), (b"\x17\0\0", "ok")])
def test_an_empty_result_that_no_formula_can_give_was_never_calculated(tokens, status):
    formula = cell(6, 0, 0, b"\3" + bytes(5) + b"\xff\xff" + bytes(6) + pack("<H", len(tokens)) + tokens)
    assert record_of(xls_file({"S": formula}), "a.xls").status == status
