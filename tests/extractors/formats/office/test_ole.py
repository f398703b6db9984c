import io
import struct

import docx
import olefile
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msoffcrypto.format.ooxml import OOXMLFile

from mediacrawl_extractors.formats.office.ole.writer import compound_file
from tests.extractors.formats.office.ooxml_files import paragraph, record_of, saved, word_file
from tests.extractors.formats.office.word_files import counted, doc_file, packaged, records_of, summary, word_streams

INNER = word_file(paragraph("Inner"))


@settings(max_examples=30)
@given(st.dictionaries(st.text("abc", min_size=1, max_size=31), st.sampled_from([0, 1, 64, 4095, 4096, 70_000])))
def test_written_streams_read_back(sizes):
    streams = {name: (name.encode() * size)[:size] for name, size in sizes.items()}
    ole = olefile.OleFileIO(compound_file({"folder": streams}), raise_defects=olefile.DEFECT_INCORRECT)
    assert {path[1]: ole.openstream(path).read() for path in ole.listdir()} == streams


def test_a_large_stream_reads_back():
    content = bytes(range(256)) * 32_000
    assert olefile.OleFileIO(compound_file({"a": content})).openstream("a").read() == content


@pytest.mark.parametrize(("code_page", "codec"), [(932, "cp932"), (65001, "utf-8")])
def test_properties_are_read_in_their_code_page(code_page, codec):
    streams = word_streams(body=["x\r"]) | {"\x05SummaryInformation": summary(code_page, "潮".encode(codec))}
    assert record_of(compound_file(streams), "a.doc").title == "潮"


def test_a_damaged_container_is_corrupt():
    assert record_of(doc_file(body=["x\r"])[:600], "a.doc").error.code == "corrupt"


def test_a_stream_whose_sectors_run_in_a_circle_is_corrupt():
    data = bytearray(compound_file({"VisioDocument": bytes(5000)}))
    ole = olefile.OleFileIO(bytes(data))
    first = ole.root.kids[0].isectStart
    table, entry = (
        (struct.unpack_from("<I", data, 76)[0] + 1) * ole.sectorsize,
        data.index("VisioD".encode("utf-16-le")),
    )
    struct.pack_into("<I", data, table + 4 * first, first)
    struct.pack_into("<I", data, entry + 120, 50_000_000)
    assert record_of(bytes(data), "a.vsd").error.message == "the stream VisioDocument is missing or damaged"


EMBEDDED = {
    "bare": (INNER, ["x.bin"]),
    "binary": (doc_file(body=["Inner\r"]), ["x.bin"]),
    "package": (compound_file({"Package": INNER}), ["x"]),
    "contents": (compound_file({"CONTENTS": b"Inner"}), ["x"]),
    "dragged": (compound_file({"\x01Ole10Native": counted(packaged(b"a.txt", b"Inner"))}), ["a.txt"]),
    "equation": (compound_file({"Equation Native": b"x"}), []),
    "control": (compound_file({"\x01CompObj": b"Forms.TextBox.1", "contents": b"x"}), []),
}


@pytest.mark.parametrize(("content", "names"), EMBEDDED.values(), ids=EMBEDDED)
def test_embedded_objects_are_unwrapped(content, names):
    children = records_of(word_file(paragraph("Outer"), parts={"word/embeddings/x.bin": content}), "a.docx")[1:]
    assert [(child.source, child.text) for child in children] == [(f"a.docx!/{name}", "Inner") for name in names]


def test_a_protected_package_opens_only_with_its_password():
    locked = io.BytesIO()
    document = docx.Document()
    document.add_paragraph("Secret")
    OOXMLFile(io.BytesIO(saved(document))).encrypt("right", locked)
    assert record_of(locked.getvalue(), "a.docx").status == "encrypted"
    record = record_of(locked.getvalue(), "download", password=("wrong", "right"))
    assert (record.status, record.text, record.mime.rpartition(".")[2]) == ("ok", "Secret", "document")


def test_a_written_compound_file_has_the_root_name_that_its_format_requires():
    assert olefile.OleFileIO(io.BytesIO(compound_file({"a": b"words"}))).root.name == "Root Entry"
