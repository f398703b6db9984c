"""The MAPI properties of a message, recipient or attachment, as [MS-OXMSG] stores them."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.office.code_pages import codec_of
from mediacrawl_extractors.formats.office.ole import read_stream
from mediacrawl_extractors.text.dates import iso_date
from mediacrawl_extractors.text.decoding import decode_labelled, shared_encoding

MESSAGE_CODE_PAGE, LOCALE, INTERNET_CODE_PAGE = 0x3FFD, 0x3FF1, 0x3FDE
TEXT, WIDE_TEXT, BINARY = 0x1E, 0x1F, 0x102
NUMBERS, NAMES = "__properties_version1.0", "__nameid_version1.0"
# From here on, a property's number holds only within its file, which has a table of what each stands for.
FIRST_NAMED = 0x8000
NAME_ENTRIES, NAME_STRINGS, NAME_ENTRY = 3, 4, struct.Struct("<IHH")
MULTIPLE = 0x1000
# The streams of 8-bit strings, except the headers and the HTML, which keep the encoding they were sent in.
ANSI_STRING = re.compile(r"__substg1\.0_(?!007d|1013)....001e")
ENTRY = struct.Struct("<HH4xQ")
# The Windows code page for each language that does not use 1252, by the low bits of its locale id.
LANGUAGES = {
    874: (0x1E,), 932: (0x11,), 936: (0x04,), 949: (0x12,), 1253: (0x08,), 1254: (0x1F, 0x2C, 0x43), 1255: (0x0D,),
    1250: (0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x1C, 0x24), 1256: (0x01, 0x20, 0x29), 1257: (0x25, 0x26, 0x27),
    1251: (0x02, 0x19, 0x22, 0x23, 0x2F, 0x3F, 0x40, 0x44, 0x50), 1258: (0x2A,),
}  # fmt: skip
# Traditional Chinese and Cyrillic Serbian differ from the rest of their language.
LOCALES = {0x0404: 950, 0x0C04: 950, 0x1404: 950, 0x0C1A: 1251, 0x1C1A: 1251, 0x281A: 1251}
# The Windows code page for the script of a charset that is used on the wire. Some charsets suggest none.
WIRE_PAGES = {
    20127: None, 65001: None, 28591: None, 28605: None, 1252: None, 20866: 1251, 21866: 1251, 28592: 1250,
    28595: 1251, 28597: 1253, 28599: 1254, 50220: 932, 50221: 932, 51932: 932, 51949: 949, 54936: 936,
}  # fmt: skip


def stream_name(tag: int, kind: int) -> str:
    return f"__substg1.0_{tag:04x}{kind:04x}"


class Properties:
    def __init__(self, ole: Any, storage: Any, path: tuple[str, ...] = (), charset: str | None = None) -> None:
        """`storage` is olefile's directory entry at `path`."""
        self.ole, self.path = ole, path
        self._entries = {entry.name.lower(): entry for entry in storage.kids}
        table = self._stream(NUMBERS) or b""
        # The header is 8, 24 or 32 bytes long. Beyond its first 8 it holds counts, which match no property read here.
        table = table[len(table) % ENTRY.size :]
        self._numbers: dict[int, int] = {tag: value for _, tag, value in ENTRY.iter_unpack(table)}
        self.charset = charset or self._ansi_charset()

    def number(self, tag: int) -> int:
        return self._numbers.get(tag, 0) & 0xFFFFFFFF

    def time(self, tag: int) -> str | None:
        try:
            return iso_date(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=self._numbers.get(tag, 0) // 10**7))
        except OverflowError:
            return None

    def binary(self, tag: int) -> bytes | None:
        return self._stream(stream_name(tag, BINARY))

    def text(self, tag: int) -> str:
        if data := self._stream(stream_name(tag, WIDE_TEXT)):
            return data.decode("utf-16-le", errors="replace").rstrip("\0")
        data = self._stream(stream_name(tag, TEXT))
        return decode_labelled(data.rstrip(b"\0"), self.charset) if data else ""

    def texts(self, tag: int) -> list[str]:
        """The values of a property that has several."""
        names = sorted(name for name in self._entries if name.startswith(f"{stream_name(tag, MULTIPLE | WIDE_TEXT)}-"))
        return [(self._stream(name) or b"").decode("utf-16-le", "replace").rstrip("\0") for name in names]

    def tag_of(self, name: int | str) -> int:
        """Where this file keeps the property that has this id or name. If nowhere, a tag that has no value."""
        return self._named.get(name, -1)

    def children(self, prefix: str) -> list["Properties"]:
        return [
            Properties(self.ole, entry, (*self.path, entry.name), self.charset)
            for name, entry in sorted(self._entries.items())
            if name.startswith(prefix)
        ]

    def internet_charset(self) -> str | None:
        page = self.number(INTERNET_CODE_PAGE)
        return codec_of(page) if page else None

    @cached_property
    def _named(self) -> dict[int | str, int]:
        tags: dict[int | str, int] = {}
        for table in self.children(NAMES):
            entries, strings = (table.binary(tag) or b"" for tag in (NAME_ENTRIES, NAME_STRINGS))
            for key, kind, index in NAME_ENTRY.iter_unpack(
                entries[: len(entries) // NAME_ENTRY.size * NAME_ENTRY.size]
            ):
                size = min(int.from_bytes(strings[key : key + 4], "little"), 256)
                name = strings[key + 4 : key + 4 + size].decode("utf-16-le", "replace") if kind & 1 else key
                tags[name] = FIRST_NAMED + index
        return tags

    def _ansi_charset(self) -> str | None:
        stated, wire, locale = map(self.number, (MESSAGE_CODE_PAGE, INTERNET_CODE_PAGE, LOCALE))
        if stated not in (0, 1200, 20127):
            return codec_of(stated)
        by_language = next((page for page, languages in LANGUAGES.items() if locale & 0x3FF in languages), None)
        page = LOCALES.get(locale) or by_language or WIRE_PAGES.get(wire, wire)
        likely = codec_of(page or 1252) if page or locale else None
        return shared_encoding(self._ansi_strings(), likely) or "cp1252"

    def _ansi_strings(self) -> Iterator[bytes]:
        """All 8-bit strings of the message, its recipients and its attachments."""
        inner = ((name, kid.name.lower()) for name, entry in self._entries.items() for kid in entry.kids)
        for path in (*((name,) for name in self._entries), *inner):
            with suppress(Corrupt):
                if ANSI_STRING.fullmatch(path[-1]):
                    yield read_stream(self.ole, [*self.path, *path])

    def _stream(self, name: str) -> bytes | None:
        return read_stream(self.ole, [*self.path, name]) if name in self._entries else None
