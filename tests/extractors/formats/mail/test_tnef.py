import struct

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extractors.formats.office.word_files import counted, integers, records_of


def attribute(level, number, data):
    return struct.pack("<BI", level, number) + counted(data) + struct.pack("<H", sum(data) & 0xFFFF)


def value(tag, kind, data):
    return struct.pack("<HHI", kind, tag, 1) + counted(data) + bytes(-len(data) % 4)


def winmail(*attributes):
    return b"\x78\x9f\x3e\x22\1\0" + b"".join(attributes)


NAMED = struct.pack("<HH16x", 3, 0x8001) + integers(1) + counted(b"a\0b\0\0\0") + bytes(2) + integers(7)
INNER = winmail(attribute(1, 0x2800C, b"Forwarded\0"))
MESSAGE = winmail(
    attribute(1, 0x69007, integers(1251, 0)),
    attribute(1, 0x18004, "Прилив\0".encode("cp1251")),
    attribute(1, 0x69003, integers(2) + NAMED + value(0x1013, 0x102, b"<p>High water</p>")),
    attribute(2, 0x69002, bytes(14)),
    attribute(2, 0x18010, b"TIDETA~1.TXT\0"),
    attribute(2, 0x6800F, b"At noon"),
    attribute(2, 0x69005, integers(1) + value(0x3707, 0x1F, "tide table.txt\0".encode("utf-16-le"))),
    attribute(2, 0x69002, bytes(14)),
    attribute(2, 0x69005, integers(1) + value(0x3701, 0x0D, bytes(16) + INNER)),
)


def test_body_files_and_forwarded_messages_are_read():
    records = records_of(MESSAGE + b"\r\n", "winmail.dat")
    assert (records[0].kind, records[0].title) == ("email", "Прилив")
    assert [(each.source, each.status, each.text) for each in records] == [
        ("winmail.dat", "ok", "High water"),
        ("winmail.dat!/tide table.txt", "ok", "At noon"),
        ("winmail.dat!/attachment-2", "ok", "Forwarded"),
    ]


def test_one_that_is_cut_short_keeps_what_came_before():
    record = records_of(MESSAGE[:-9], "winmail.dat")[0]
    assert (record.status, record.text) == ("partial", "High water")


@settings(max_examples=50)
@given(st.integers(6, len(MESSAGE) - 1), st.binary(min_size=1, max_size=4))
def test_damage_is_always_foreseen(at, junk):
    assert "exception" not in records_of(MESSAGE[:at] + junk + MESSAGE[at + len(junk) :], "winmail.dat")[0].raw


def test_recipients_are_read_and_damage_to_them_costs_nothing_else():
    row = integers(3) + value(0x3001, 0x1E, b"Bo\0") + value(0x3003, 0x1E, b"bo@a.test\0")
    row += struct.pack("<HHI", 3, 0x0C15, 2)
    for count, status in ((1, "ok"), (2, "partial")):
        data = winmail(attribute(1, 0x69004, integers(count) + row), attribute(1, 0x2800C, b"Hello\0"))
        [record] = records_of(data, "winmail.dat")
        assert (record.status, record.text, record.mail.cc) == (status, "Hello", ["Bo <bo@a.test>"])
