"""7z, RAR, zstd and ZIP with AES."""

import io
import struct
import sys
import zlib
from ctypes.util import find_library

import py7zr
import pytest
import pyzipper

from mediacrawl_extractors.formats.archives.compressed import zstd
from mediacrawl_extractors.io import allowance
from tests.extractors.archives import tarred
from tests.extractors.zipped_files import records_of

MEMBERS = {"notes/tide.txt": b"High water at noon", "b.txt": b"Low water " * 500}


def seven_zipped(members, **options):
    with py7zr.SevenZipFile(buffer := io.BytesIO(), "w", **options) as archive:
        for name, content in members.items():
            archive.writestr(content, "placeholder")
            archive.header.files_info.files[-1]["filename"] = name
    return buffer.getvalue()


def aes_zipped(members, password):
    with pyzipper.AESZipFile(buffer := io.BytesIO(), "w", pyzipper.ZIP_DEFLATED, encryption=pyzipper.WZ_AES) as archive:
        archive.setpassword(password.encode())
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def rarred(members, flags=0):
    """Version 3, without compression."""

    def block(kind, flags, body):
        header = struct.pack("<BHH", kind, flags, len(body) + 7) + body
        return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header

    blocks = [b"Rar!\x1a\x07\0", block(0x73, 0, bytes(6))]
    for name, data in members.items():
        facts = struct.pack("<IIBIIBBHI", len(data), len(data), 3, zlib.crc32(data), 0, 29, 0x30, len(name), 0o100644)
        blocks += [block(0x74, 0x8000 | flags, facts + name.encode()), data]
    return b"".join([*blocks, block(0x7B, 0x4000, b"")])


def has_libarchive():
    return bool(find_library("archive"))


@pytest.fixture(params=["7z", "rar", "tar.zst"])
def pack(request):
    if request.param == "rar" and not has_libarchive():
        pytest.skip("this machine has no libarchive")
    return {"7z": seven_zipped, "rar": rarred, "tar.zst": lambda members: zstd.compress(tarred(members))}[request.param]


def texts(records):
    return {record.source.removeprefix("file!/"): record.text or record.error.code for record in records[1:]}


def test_members_become_children_whatever_their_names(pack):
    records = records_of(pack(MEMBERS | {"../up.txt": b"Up", "none": b""}))
    expected = {name: content.decode().strip() for name, content in MEMBERS.items()}
    assert records[0].status == "ok" and texts(records) == expected | {"../up.txt": "Up", "none": "empty"}


def test_a_cut_archive_is_not_ok(pack):
    assert records_of(pack(MEMBERS)[:-30])[0].error.code == "corrupt"


def test_the_limits_hold(pack, monkeypatch):
    monkeypatch.setattr(allowance, "MAX_MEMBERS", 1)
    assert records_of(pack(MEMBERS))[0].error.code == "too_large"
    monkeypatch.undo()
    monkeypatch.setattr(allowance, "FREE_EXPANSION", 1000)
    monkeypatch.setattr(allowance, "MAX_RATIO", 0)
    assert any(record.error and record.error.code == "too_large" for record in records_of(pack(MEMBERS)))


def test_a_large_member_of_a_7z_fails_alone():
    records = records_of(seven_zipped({"big.txt": b"a " * 9000, "small.txt": b"Small"}), max_size=1000)
    assert texts(records) == {"big.txt": "too_large", "small.txt": "Small"}


@pytest.mark.parametrize(
    "locked",
    [
        lambda: seven_zipped(MEMBERS, password="höhe"),
        lambda: seven_zipped(MEMBERS, password="höhe", header_encryption=True),
        lambda: aes_zipped(MEMBERS, "höhe"),
    ],
)
def test_each_password_is_tried(locked):
    data = locked()
    assert records_of(data, password=("wrong",))[-1].status == "encrypted"
    assert texts(records_of(data, password=("wrong", "höhe")))["notes/tide.txt"] == "High water at noon"


@pytest.mark.skipif(not has_libarchive(), reason="this machine has no libarchive")
def test_an_encrypted_rar_says_so():
    assert {record.error.code for record in records_of(rarred(MEMBERS, flags=4)) if record.error} == {"encrypted"}


def test_a_missing_library_is_named(monkeypatch):
    class Broken:
        def find_spec(self, name, *_):
            if name == "libarchive":
                raise AttributeError("undefined symbol: archive_version_number")

    monkeypatch.delitem(sys.modules, "libarchive", raising=False)
    monkeypatch.setattr(sys, "meta_path", [Broken(), *sys.meta_path])
    [record] = records_of(rarred(MEMBERS))
    assert record.error.code == "missing_program" and "libarchive13" in record.error.message


def test_the_attributes_that_macos_adds_are_no_members(pack):
    assert texts(records_of(pack({"._a.txt": b"\0\5\x16\7", "a.txt": b"Text"}))) == {"a.txt": "Text"}
