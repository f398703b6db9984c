from struct import pack

from hypothesis import given
from hypothesis import strategies as st

from mediacrawl_extractors.formats.office.xlsb.records import records
from tests.extractors.formats.office.excel_files import brt, counted, xlsb_file
from tests.extractors.formats.office.ooxml_files import record_of


def cell(kind, column, data, style=0):
    return brt(kind, pack("<II", column, style) + data)


ROW = brt(0, bytes(4)) + cell(7, 0, bytes(4))


def test_values_and_all_that_lies_around_them():
    styles = brt(44, pack("<H", 164) + counted("00000")) + brt(47, pack("<3H", 0, 9, 0)) + brt(617)
    styles += b"".join(brt(47, pack("<3H", 0, number, 0)) for number in (0, 14, 164))
    sheet = (
        ROW
        + cell(2, 2, pack("<i", 123 << 2 | 2), style=2)
        + brt(16, pack("<Id", 1, 1))
        + brt(0, pack("<I", 5))
        + cell(8, 0, counted("two\nlines") + bytes(6))
        + cell(10, 1, b"\1")
        + cell(3, 2, b"\x2a")
        + brt(494, pack("<4I", 0, 0, 2, 2) + counted("r0") + counted("top"))
        + brt(479, bytes(2) + counted("&CR&&D") + b"\xff" * 20)
    )
    comments = brt(635, bytes(20)) + brt(637, b"\0" + counted("Namibia"))
    record = record_of(xlsb_file(sheet, ["NA"], styles, comments, from_1904=True), "a.xlsb")
    assert record.status == "ok"
    assert record.text == "S\n\nNA\t\t00123\t1904-01-02\ntwo lines\tTRUE\t#N/A\n\nR&D\n\nA1: Namibia"
    assert [(link.url, link.text) for link in record.links] == [("https://a.example/#top", "00123")]


def test_the_rows_before_damage_survive():
    record = record_of(xlsb_file(ROW + cell(6, 1, counted("lost"))[:-3], ["kept"]), "a.xlsb")
    assert (record.status, record.error.code, record.text) == ("partial", "corrupt", "S\n\nkept")


@given(st.lists(st.tuples(st.integers(0, 16383), st.integers(0, 20_000).map(bytes)), max_size=5))
def test_records_are_read_back(written):
    assert list(records(b"".join(brt(*each) for each in written))) == written


def test_a_sheet_that_stops_between_two_records_is_partial():
    start, end = b"\x81\x01\0", b"\x82\x01\0"
    assert record_of(xlsb_file(start + end), "a.xlsb").status == "ok"
    assert record_of(xlsb_file(start), "a.xlsb").status == "partial"
