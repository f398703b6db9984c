import gzip
import io
import struct
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl_extractors import registry
from mediacrawl_extractors.detect import detect_type
from mediacrawl_extractors.registry import OOXML, Format
from mediacrawl_extractors.source import Source
from tests.extractors.formats.office.ooxml_files import record_of

NOISE = bytes(range(1, 200)) * 3
ID3 = b"ID3\3\0\0\0\0\1\0" + bytes(128)
MP3 = (b"\xff\xfb\x90\0" + bytes(413)) * 6
PAGE = "<!DOCTYPE html><title>Sign in</title>"


def package(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member)
    return content.getvalue()


def ooxml(main_type):
    return package({"[Content_Types].xml": f'<Types><Override ContentType="{main_type}.main+xml"/></Types>'})


def ole(stream_name):
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(name, entry_type, child):
        encoded = (name + "\0").encode("utf-16-le")
        return struct.pack("<64sHBB3I36xIQ", encoded, len(encoded), entry_type, 1, free, free, child, end, 0)

    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x10I", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    directory = entry("Root Entry", 5, 1) + entry(stream_name, 2, free)
    table = struct.pack("<2I", 0xFFFFFFFD, end)
    return header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + directory.ljust(512, b"\0")


def box(name, content):
    return (len(content) + 8).to_bytes(4) + name + content


def mp4(brand, *handlers):
    tracks = b"".join(box(b"trak", box(b"mdia", box(b"hdlr", bytes(8) + handler))) for handler in handlers)
    return box(b"ftyp", brand + bytes(4)) + box(b"mdat", bytes(10_000)) + box(b"moov", tracks)


CONTENTS = {
    "text/html": [
        PAGE.encode(),
        PAGE.encode("utf-8-sig"),
        PAGE.encode("utf-16"),
        b"<?xml version='1.0'?><!-- saved --><HTML><BODY>Hi",
        b"<div>A fragment</div>",
    ],
    "text/plain": [
        b"BMW sales rose.",
        b"ID3 tags name a song.",
        b"GIF89a is a format.",
        b"<html> opens a page.",
        b"%PDF-1.4 opens a file.",
        b"A file opens with\n%PDF-1.4\n1 0 obj\nand goes on.",
        b"[1] A footnote.",
        b"Well, yes.\nOh, no.\nAh, fine.\n",
        b"To: all\nFrom: me\nSubject: lunch\n\nNoon.",
    ],
    "text/csv": [b'a;b\n1;"x;y"\n2;z\n'],
    "text/markdown": [b"# Title\n\nSee [this](a.md)."],
    "text/vtt": [b"WEBVTT\n\n00:01.000 --> 00:02.000\nHi", b"WEBVTT\nKind: captions\n"],
    "application/x-subrip": [b"1\r\n00:00:01,000 --> 00:00:02,000\r\nHi", b"00:00:01 --> 00:00:02,5\nHi"],
    "application/vnd.apple.mpegurl": [b"#EXTM3U\n#EXT-X-VERSION:3\n"],
    "application/json": [b"[]", b'[{"a": "' + b"x" * 10_000 + b'"}]'],
    "application/xml": [b"<?xml version='1.0'?><table><row/></table>", b"<stock><item/></stock>"],
    "application/rss+xml": [b"<rss version='2.0'><channel/></rss>"],
    "image/svg+xml": [b'<!DOCTYPE svg [<!ENTITY a "b">]><svg><g/></svg>'],
    "application/rtf": [rb"{\rtf1\ansi Hi}"],
    "message/rfc822": [b"From: a@example.org\r\nMessage-ID: <1@example.org>\r\n\r\n<html><body>"],
    "application/zip": [package({"a.pdf": "%PDF-1.4\n1 0 obj"})],
    "application/gzip": [gzip.compress(b"text", mtime=0)],
    "application/epub+zip": [package({"mimetype": "application/epub+zip"})[:size] for size in (70, None)],
    OOXML + "presentationml.slideshow": [ooxml(OOXML + "presentationml.slideshow")],
    "application/vnd.ms-word.document.macroenabled.12": [ooxml("application/vnd.ms-word.document.macroEnabled")],
    "application/vnd.ms-excel": [ole("Workbook")],
    "application/x-ooxml-encrypted": [ole("EncryptedPackage")],
    "audio/mpeg": [MP3, ID3 + MP3, b"\1\2" + MP3[100:]],
    "audio/flac": [ID3 + b"fLaC\0"],
    "audio/aac": [ID3 + b"\xff\xf1\x50\x80"],
    "audio/mp4": [mp4(b"isom", b"soun")],
    "video/mp4": [mp4(b"isom", b"soun", b"vide")],
    "video/quicktime": [mp4(b"qt  ", b"vide")],
    "video/mp2t": [(b"G\x40\0\x10" + bytes(184)) * 5],
    "image/avif": [mp4(b"avif")],
}


@pytest.mark.parametrize("mime", CONTENTS)
@pytest.mark.parametrize("labels", [{}, {"filename": "x.pdf", "declared_type": "application/pdf"}])
def test_content_decides(mime, labels):
    for content in CONTENTS[mime]:
        assert detect_type(Source("x", data=content, **labels)) == mime, content[:60]


@pytest.mark.parametrize(
    ("content", "filename", "declared", "mime"),
    [
        (NOISE, "", None, "application/octet-stream"),
        (NOISE, "x.txt", None, "application/octet-stream"),
        (NOISE, "X.PDF", "application/octet-stream", "application/pdf"),
        (NOISE, "x.pdf", "Audio/MP3; a=b", "audio/mpeg"),
        (b"PK\3\4" + NOISE, "x.docx", None, OOXML + "wordprocessingml.document"),
        (ole("EncryptedPackage"), "x.xlsx", None, OOXML + "spreadsheetml.sheet"),
        (b"<p>Logo</p>\nWords", "x.md", "text/plain", "text/markdown"),
        (b"Words", "", "text/html", "text/html"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_labels_decide_where_content_cannot(content, filename, declared, mime):
    assert detect_type(Source("x", data=content, filename=filename, declared_type=declared)) == mime


def test_installed_formats_are_found(monkeypatch):
    signed = Format("application/x-signed", "other", "a:b", signature=b"SIGNED")
    named = Format("application/x-named", "other", "a:b", ".named")
    monkeypatch.setitem(registry.formats_by_suffix(), ".named", named)
    for format in (signed, named):
        monkeypatch.setitem(registry.formats_by_mime(), format.mime, format)
    assert detect_type(Source("x", data=b"SIGNED words")) == signed.mime
    assert detect_type(Source("x", data=b"words", filename="x.named")) == named.mime
    assert detect_type(Source("x", data=NOISE, declared_type=named.mime)) == named.mime


@settings(max_examples=300)
@given(st.sampled_from([each for contents in CONTENTS.values() for each in contents]), st.integers(0, 600), st.binary())
def test_damaged_content_still_gets_a_type(content, position, damage):
    for rest in (b"", content[position + len(damage) :]):
        assert detect_type(Source("x", data=content[:position] + damage + rest)).count("/") == 1


@pytest.mark.parametrize("name", ["song", "song.mp3", "song.txt"])
def test_an_mp3_is_found_behind_junk_that_looks_like_text(name):
    record = record_of(b"junk " * 20_000 + MP3 * 5, name)
    assert (record.mime, record.audio.duration) == ("audio/mpeg", 0.784)


@pytest.mark.parametrize(("rest", "status"), [(NOISE * 9, "partial"), (bytes(9000), "ok")], ids=["binary", "zeros"])
def test_text_with_binary_content_further_on_is_not_ok(rest, status):
    assert record_of(b"a line\n" * 9000 + rest + b"a line\n" * 9000, "a.log").status == status
