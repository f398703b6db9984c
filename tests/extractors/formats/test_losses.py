"""Content that is damaged or not read never leaves a record `ok`."""

import io
import struct
import tracemalloc
import zlib

import pytest
from PIL import Image

from mediacrawl_extractors.formats.office.doc.file import Part
from mediacrawl_extractors.formats.office.ole.writer import compound_file
from mediacrawl_extractors.formats.office.xls.links import LINK_CLASS, URL_CLASS
from tests.extractors.formats.office.ooxml_files import paragraph, record_of, word_file
from tests.extractors.formats.office.word_files import counted, doc_file, integers, word_streams


def assert_reported(data, name, cause):
    record = record_of(data, name)
    assert record.status != "ok"
    assert cause in record.error.message


@pytest.mark.parametrize(
    ("streams", "cause"),
    [({"Equation Native": b"x"}, "formulas"), ({"\x01CompObj": b"MSGraph.Chart.8", "Workbook": b"x"}, "charts")],
)
def test_an_object_whose_text_is_not_read(streams, cause):
    assert_reported(compound_file(word_streams(body=["Outer\r"]) | {"ObjectPool": {"_1": streams}}), "a.doc", cause)


def test_the_link_of_a_word_shape_is_read_or_reported():
    link = LINK_CLASS + integers(2, 3) + URL_CLASS + counted("https://a.example/\0".encode("utf-16-le"))
    record = record_of(doc_file(body=["Text\r"], parts={Part.DRAWINGS: link}), "a.doc")
    assert [each.url for each in record.links] == ["https://a.example/"]
    assert_reported(doc_file(body=["Text\r"], parts={Part.DRAWINGS: link[:-9]}), "a.doc", "link of a shape")


def test_a_package_that_has_lost_an_embedded_file():
    assert_reported(word_file(paragraph("Text"), [("package", "embeddings/a.xlsx")]), "a.docx", "a.xlsx is missing")


def test_a_package_that_has_lost_its_relationships():
    assert_reported(word_file('<w:p><w:hyperlink r:id="r0"/></w:p>'), "a.docx", "refers to")


def test_word_text_that_was_wiped_out():
    lost = "A sentence that never arrived"
    assert_reported(doc_file(body=[f"Kept\r{lost}\r"]).replace(lost.encode(), bytes(len(lost))), "a.doc", "not there")


def test_a_compound_file_whose_directory_points_nowhere():
    data = bytearray(compound_file({"__substg1.0_0037001F": b"A\0", "__properties_version1.0": bytes(32)}))
    left_sibling = data.index("__substg1.0_0037".encode("utf-16-le")) + 68
    struct.pack_into("<I", data, left_sibling, 999)
    assert_reported(bytes(data), "a.msg", "OLE container")


def test_publisher_stories_without_their_text():
    index = struct.pack("<2xHI2x4s10xII", 1, 0xFFFFFFFF, b"STRS", 56, 12)
    quill = b"CHNKINK ".ljust(24, b"\0") + index + integers(1, 4, 20)
    assert_reported(compound_file({"Quill": {"QuillSub": {"CONTENTS": quill}}}), "a.pub", "not there")


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b"From: ana@a.example\nSubject: Tides\nMessage-ID: <12", "a.eml", "cut short"),
        (b'{"tide": "hi', "a.json", "cut short"),
        (b"1\n00:00:01,000 --> 00:00:02", "a.srt", "cut short"),
        (rb"{\rtf1\ansi\colortbl; Hidden\par}", "a.rtf", "brace"),
    ],
)
def test_text_that_is_cut_or_unbalanced(data, name, cause):
    assert_reported(data, name, cause)


def test_an_aiff_rate_past_all_bounds():
    chunks = b"AIFFCOMM" + struct.pack(">IHIH", 18, 1, 2, 8) + b"\x7f" * 10 + b"SSND" + struct.pack(">I10x", 10)
    assert_reported(b"FORM" + struct.pack(">I", len(chunks)) + chunks, "a.aiff", "sample rate")


def test_a_drawing_that_makes_the_renderer_panic():
    drawing = b'<svg xmlns="http://www.w3.org/2000/svg" width="1in" height="36pt"><circle r="999999999"/></svg>'
    assert_reported(drawing, "a.svg", "cannot be read")


def test_an_aiff_that_ends_before_its_sound():
    chunks = b"AIFFCOMM" + struct.pack(">IHIH", 18, 1, 8000, 8) + b"\x40\x0b\xfa" + bytes(7)
    assert_reported(b"FORM" + struct.pack(">I", 8046) + chunks, "a.aiff", "no sound")


def test_the_size_that_an_id3_tag_states_takes_no_memory():
    record_of(b"ID3\4\0\0\0\0\0\0", "a.mp3")
    tracemalloc.start()
    assert_reported(b"ID3\4\0\0\x3f\x7f\x7f\x7f" + bytes(99), "a.mp3", "")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 30_000_000


def test_a_malformed_xmp_packet():
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "WEBP", xmp=b"<x:xmpmeta><title>Ebb</x:xmpmeta>")
    assert_reported(picture.getvalue(), "a.webp", "XMP")


def test_a_lost_pdf_page_is_told_from_a_blank_one():
    def pdf(content):
        return (
            b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
            b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
            b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R>>endobj\n"
            b"4 0 obj<</Length %d/Filter/FlateDecode>>stream\n%b\nendstream endobj\n"
            b"trailer<</Root 1 0 R>>\n%%%%EOF" % (len(content), content)
        )

    assert record_of(pdf(zlib.compress(b"q Q")), "a.pdf").status == "ok"
    assert_reported(pdf(b"x\x9c" + b"\xff" * 20), "a.pdf", "page 1: no text")


def test_a_slip_in_our_own_reader_is_reported_as_ours(monkeypatch):
    monkeypatch.setattr("mediacrawl_extractors.draft.Draft.write", None)
    record = record_of(b"Text", "a.txt")
    assert (record.error.code, "a bug in mediacrawl" in record.error.message) == ("crash", True)


def test_what_a_library_raises_is_a_sentence_with_its_detail_in_raw(monkeypatch):
    monkeypatch.setattr("mediacrawl_extractors.formats.text.read", lambda source, draft: [][0])
    record = record_of(b"Text", "a.txt")
    assert (record.error.code, "IndexError" in record.error.message) == ("corrupt", False)
    assert "IndexError" in record.raw["exception"]
