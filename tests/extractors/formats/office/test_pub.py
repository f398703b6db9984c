import struct

from mediacrawl_extractors.formats.office.ole.writer import compound_file
from tests.extractors.formats.office.ooxml_files import record_of


def quill(*chunks):
    index, content = b"", b""
    for name, body in chunks:
        index += struct.pack("<H4s10xII", 24, name, 512 + len(content), len(body))
        content += body
    return (b"CHNKINK ".ljust(24, b"\0") + struct.pack("<HHi", 504, len(chunks), -1) + index).ljust(
        512, b"\0"
    ) + content


def publication(stream):
    storage = {"Contents": b"\xe8\xac\x2c\0", "Quill": {"QuillSub": {"CONTENTS": stream}}}
    return record_of(compound_file(storage), "flyer.pub")


def test_stories_and_links():
    address = "https://example.org/"
    record = publication(
        quill(
            (b"TEXT", "Fête\rToday\rFree\r".encode("utf-16-le")),
            (b"TOKN", struct.pack("<4xH", len(address)) + (address + "next").encode("utf-16-le")),
            (b"STRS", struct.pack("<5I", 2, 8, 255, 11, 5)),
        )
    )
    assert (record.status, record.text) == ("ok", "Fête\n\nToday\n\nFree")
    assert [link.url for link in record.links] == [address]


def test_a_cut_stream_keeps_its_text_and_says_so():
    record = publication(quill((b"TEXT", "Kept".encode("utf-16-le")), (b"STRS", bytes(20)))[:-5])
    assert (record.status, record.text) == ("partial", "Kept")


def test_an_early_version_is_unsupported():
    assert record_of(compound_file({"Contents": b"\xe8\xac\x22\0"}), "flyer.pub").status == "unsupported"
