import struct

from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors.formats.office.ole.writer import compound_file
from tests.extractors.formats.office.ooxml_files import record_of
from tests.extractors.formats.office.word_files import (
    DELETED,
    HEADING,
    IN_TABLE,
    ROW_END,
    doc_file,
    integers,
    records_of,
    summary,
    word_streams,
)


def sections(record):
    return [(segment.name, record.text[segment.start : segment.end]) for segment in record.segments]


def test_headings_start_sections_and_give_no_title():
    record = record_of(doc_file(body=["Intro\r", ("Tides\r", b"", HEADING), "Прилив 🌊\r"]), "a.doc")
    assert sections(record) == [(None, "Intro"), ("Tides", "Tides\n\nПрилив 🌊")]
    assert (record.status, record.title) == ("ok", None)


def test_rows_keep_their_empty_cells():
    end = ("\x07", b"", ROW_END)
    body = [("a\rb\x07\x07c\x07", b"", IN_TABLE), end, ("\x07d\x07", b"", IN_TABLE), end, "After\r"]
    assert record_of(doc_file(body=body), "a.doc").text == "a b\t\tc\n\td\n\nAfter"


def test_deletions_and_field_codes_are_left_out():
    body = ["See ", ("not ", DELETED, b""), '\x13 HYPERLINK "http://a.test/" \x14this\x15\x13 XE "x" \x15\r']
    record = record_of(doc_file(body=body), "a.doc")
    assert record.text == "See this"
    assert [(link.url, link.text) for link in record.links] == [("http://a.test/", "this")]


def test_every_story_is_read():
    parts = {2: integers(4, 6) + b"\1\0", 3: integers(0, 7, 7), 11: integers(*[0] * 8, 4, 4, 8, 8)}
    stories = {"footnotes": ["\x02 Note\r"], "headers": ["Top\rEnd\r"], "comments": ["\x05Why\r"], "boxes": ["Box\r"]}
    assert sections(record_of(doc_file(parts=parts, body=["Body\x02\r"], **stories), "a.doc")) == [
        (None, "Body[1]"), ("Text boxes", "Box"), ("Footnotes", "[1] Note"),
        ("Comments", "Why"), ("Header", "Top"), ("Footer", "End"),
    ]  # fmt: skip


def test_word_95_text_is_in_the_code_page_of_the_file():
    header, text = bytearray(768), "Привет\r".encode("cp1251")
    struct.pack_into("<HH20xI24xI", header, 0, 0xA5DC, 104, len(header), len(text))
    streams = {"WordDocument": bytes(header) + text, "\x05SummaryInformation": summary(1251, b"")}
    assert record_of(compound_file(streams), "a.doc").text == "Привет"


def test_an_embedded_document_is_a_child_and_an_equation_is_not():
    pool = {"_1": word_streams(body=["Inner\r"]), "_2": {"Equation Native": b"x"}}
    records = records_of(compound_file(word_streams(body=["Outer\r"]) | {"ObjectPool": pool}), "a.doc")
    assert [(record.source, record.text) for record in records] == [("a.doc", "Outer"), ("a.doc!/_1", "Inner")]


def test_lost_text_makes_the_record_partial():
    streams = word_streams(body=["Kept\r", "Lost\r"])
    record = record_of(compound_file(streams | {"WordDocument": streams["WordDocument"][:-5]}), "a.doc")
    assert (record.status, record.text) == ("partial", "Kept")


def test_a_protected_file_is_encrypted():
    assert record_of(doc_file(body=["x\r"], flags=0x100), "a.doc", password=("guess",)).status == "encrypted"


@settings(max_examples=40)
@given(st.lists(st.tuples(st.text("abé語🌊", min_size=1), st.booleans()), max_size=12))
def test_any_mix_of_pieces_gives_the_text_that_is_not_deleted(runs):
    body = [(text, DELETED if deleted else b"", b"") for text, deleted in runs]
    kept = "".join(text for text, deleted in runs if not deleted)
    assert record_of(doc_file(body=[*body, ".\r"]), "a.doc").text == kept + "."
