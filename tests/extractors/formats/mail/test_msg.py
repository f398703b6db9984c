import struct

import pytest
from compressed_rtf import compress

from mediacrawl_extractors.formats.office.ole.writer import compound_file
from mediacrawl_extractors.model import Mail
from tests.extractors.zipped_files import records_of


def storage(values, header=32, ansi=None):
    streams, table = {}, bytes(header)
    for tag, value in values.items():
        if isinstance(value, int):
            table += struct.pack("<HHIQ", 3, tag, 0, value)
        elif isinstance(value, bytes):
            streams[f"__substg1.0_{tag:04X}0102"] = value
        else:
            streams[f"__substg1.0_{tag:04X}{'001E' if ansi else '001F'}"] = value.encode(ansi or "utf-16-le")
    return streams | {"__properties_version1.0": table}


def read(streams):
    return records_of(compound_file(streams), "mail.msg")


def compressed(body, size, method=b"LZFu"):
    return struct.pack("<II4sI", len(body) + 12, size, method, 0) + body


def test_envelope_and_nested_attachments():
    file = {"__attach_version1.0_#00000000": storage({0x3707: "a.txt", 0x3701: b"Deep text"}, 8)}
    inner = storage({0x0037: "Inner", 0x1000: "Forwarded"}, 24) | file
    outer, child, grandchild = read(
        storage({0x0037: "Grüße", 0x0C1A: "Ann", 0x1000: "Hello", 0x0039: 132223104000000000})
        | {"__recip_version1.0_#00000000": storage({0x3001: "Bo", 0x39FE: "bo@example.org", 0x0C15: 2}, 8)}
        | {"__attach_version1.0_#00000000": storage({}, 8) | {"__substg1.0_3701000D": inner}}
    )
    assert (outer.title, outer.authors, outer.created) == ("Grüße", ["Ann"], "2020-01-01T00:00:00+00:00")
    assert (outer.text, outer.raw["cc"]) == ("Hello", [{"name": "Bo", "address": "bo@example.org"}])
    assert (child.title, child.text, grandchild.text, grandchild.parent) == (
        "Inner",
        "Forwarded",
        "Deep text",
        child.id,
    )


@pytest.mark.parametrize(
    ("hints", "encoding", "text"),
    [
        ({0x3FFD: 1251}, "cp1251", "Тема"),
        ({0x3FF1: 0x0404, 0x3FDE: 65001}, "cp950", "測試"),
        ({0x3FDE: 50220}, "cp932", "件名"),
        ({0x3FF1: 0x0407, 0x3FDE: 65001}, "cp1252", "Grüße"),
    ],
)
def test_ansi_strings(hints, encoding, text):
    [record] = read(storage({0x0037: text, 0x1000: text} | hints, ansi=encoding))
    assert (record.title, record.text) == (text, text)


@pytest.mark.parametrize(
    ("values", "status", "text"),
    [
        ({0x1013: "<p>Тема</p>".encode("koi8-r"), 0x3FDE: 20866}, "ok", "Тема"),
        ({0x1009: compressed(rb"{\rtf1 Rich}", 12, b"MELA")}, "ok", "Rich"),
        ({0x1009: compress(rb"{\rtf1 Rich rich rich}")}, "ok", "Rich rich rich"),
        ({0x1009: compress(rb"{\rtf1 Rich rich rich}")[:-4]}, "partial", None),
        ({0x1009: compressed(b"\0{", 500)}, "partial", None),
    ],
)
def test_bodies(values, status, text):
    [record] = read(storage(values))
    assert (record.status, record.text) == (status, text)


def test_an_enveloped_message_is_encrypted():
    attachment = {"__attach_version1.0_#00000000": storage({0x3701: b"\x30\x80secret"}, 8)}
    assert read(storage({0x001A: "IPM.Note.SMIME"}) | attachment)[0].status == "encrypted"


def test_mail_comes_from_the_headers_then_the_table_then_the_shown_names():
    values = {0x007D: "To: Ann <ann@a.test>\r\n", 0x0E02: "Cy; Di", 0x1035: "<2@a.test>", 0x1042: "<1@a.test>"}
    rows = [{0x3001: "Ann", 0x3003: "/O=A/CN=ANN", 0x0C15: 1}, {0x3001: "Bo", 0x3003: "/O=A/CN=BO", 0x0C15: 2}]
    table = {f"__recip_version1.0_#{number:08}": storage(row, 8) for number, row in enumerate(rows)}
    [record] = read(storage(values) | table)
    assert record.mail == Mail(["Ann <ann@a.test>"], ["Bo"], ["Cy", "Di"], "<2@a.test>", "<1@a.test>")


@pytest.mark.parametrize(
    "values",
    [
        {0x0C1A: "Zoë Berg", 0x0C1F: "/O=A/CN=ZOE", 0x5D01: "z@a.test"},
        {0x0042: "Zoë Berg", 0x0065: "/O=A/CN=ZOE", 0x0C1A: "Zoë Berg", 0x5D01: "z@a.test"},
        {0x0C1A: "=?iso-8859-1?Q?Zo=EB Berg?=", 0x0C1F: "z@a.test"},
        {0x0C1A: "Zoë Berg <z@a.test>"},
    ],
)
def test_the_sender(values):
    [record] = read(storage(values))
    assert (record.authors, record.mail.sender) == (["Zoë Berg"], "Zoë Berg <z@a.test>")


@pytest.mark.parametrize("hints", [{}, {0x3FF1: 0x0409}])
def test_short_strings_are_in_the_code_page_that_the_long_ones_show(hints):
    values = {0x0C1A: "山田", 0x1000: "お世話になっております。明日の会議の資料を添付します。"} | hints
    row = {"__recip_version1.0_#0000001E": storage({0x3001: "佐藤"}, 8, "cp932")}
    [record] = read(storage(values, ansi="cp932") | row)
    assert (record.authors, record.mail.to) == (["山田"], ["佐藤"])


@pytest.mark.parametrize(
    ("rtf", "text"),
    [
        (
            rb"{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f1\fcharset128 Mincho;}}"
            rb"{\*\htmltag <table><tr><td>}\'e9\u-10179?\u-8704?{\*\htmltag &amp;}\htmlrtf &\par\htmlrtf0"
            rb"{\*\htmltag <td>}\htmlrtf{\f1\htmlrtf0 \'8e\'52\htmlrtf}\htmlrtf0"
            rb"{\*\mhtmltag <p>Old}{\*\htmltag <tr><td>}a{\*\htmltag <td>}b{\*\htmltag </table>}}",
            "é😀&\t山\na\tb",
        ),
        (rb"{\rtf1\trowd\cellx9\cellx18\intbl a\cell b\cell\row}", "a\tb"),
        (rb"{\rtf1\fromtext Copy}", "Plain"),
        (rb"{\rtf1}", "Plain"),
    ],
)
def test_the_rtf_body_keeps_what_the_plain_one_has_lost(rtf, text):
    [record] = read(storage({0x1000: "Plain", 0x1009: compressed(rtf, len(rtf), b"MELA")}))
    assert (record.status, record.text) == ("ok", text)


def test_the_plain_body_stands_in_for_damaged_rtf():
    [record] = read(storage({0x1000: "Plain", 0x1009: compressed(b"\0{", 500)}))
    assert (record.status, record.text) == ("ok", "Plain")


def test_an_appointment_has_its_time_place_and_categories():
    entries = struct.pack("<IHHIHHIHH", 0x820D, 6, 0, 0x8208, 6, 1, 0, 5, 2)
    names = storage({3: entries, 4: struct.pack("<I", 16) + "Keywords".encode("utf-16-le")})
    values = {0x001A: "IPM.Appointment", 0x8000: 132223104000000000, 0x8001: "The quay", 0x1000: "Bring a coat"}
    category = {"__substg1.0_8002101F-00000000": "Work\0".encode("utf-16-le")}
    [record] = read(storage(values) | category | {"__nameid_version1.0": names})
    assert record.text == "Start: 2020-01-01T00:00:00+00:00\nLocation: The quay\n\nBring a coat"
    assert record.keywords == ["Work"]
