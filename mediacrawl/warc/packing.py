"""The compression around WARC records and HTTP bodies."""

import io
import os
import re
import zlib
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import brotli

from mediacrawl_extractors import Corrupt

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

GZIP_SIGNATURE, GZIP_BITS = b"\x1f\x8b", 16 + zlib.MAX_WBITS
WARC_START = re.compile(rb"WARC/\d\.\d+\r?\n[\w-]+:")
ZIP_SIGNATURE = b"PK\3\4"
# A WACZ opens with one of these members.
WACZ_START = re.compile(rb"PK\x03\x04.{26}(?:archive/|indexes/|pages/|logs/|datapackage)", re.DOTALL)
PIECE_SIZE = 1 << 14
# An empty file with this added to a WARC's name says that the WARC is being written.
OPEN_MARK = ".open"


class Inflated(io.RawIOBase):
    """The content of a series of gzip members. Raises Corrupt where one is damaged or cut off."""

    def __init__(self, packed: BinaryIO, window_bits: int = GZIP_BITS) -> None:
        self._packed, self._window_bits = packed, window_bits
        self._inflater = zlib.decompressobj(window_bits)
        self._pending = b""
        self._taken = self._given = 0
        # Where the last whole member ends.
        self.whole_size = 0
        # Where the latest members begin: in the content, and in the packed bytes.
        self._starts = deque([(0, 0)], maxlen=16)

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._given

    def member_at(self, position: int) -> int | None:
        """The offset of the member whose content begins at this recent position, if one does."""
        return dict(self._starts).get(position)

    def readinto(self, buffer: "WriteableBuffer") -> int:
        room = memoryview(buffer)
        while self._advance():
            was_dry = not self._pending
            try:
                content = self._inflater.decompress(self._pending, len(room))
            except zlib.error as error:
                raise Corrupt("its compressed data is damaged") from error
            self._pending = self._inflater.unused_data if self._inflater.eof else self._inflater.unconsumed_tail
            if content:
                room[: len(content)] = content
                self._given += len(content)
                return len(content)
            if was_dry and not self._inflater.eof:
                raise Corrupt("it is cut off")
        return 0

    def _advance(self) -> bool:
        """Takes in more, passing on to the next member if one has ended. False at the end of the last."""
        self._fill()
        if self._inflater.eof:
            self.whole_size = self._taken - len(self._pending)
            while self._pending.startswith(b"\0"):  # Padding, as tapes and some servers add.
                self._pending = self._pending.lstrip(b"\0")
                self._fill()
            if not self._pending.strip():
                return False
            self._starts.append((self._given, self._taken - len(self._pending)))
            self._inflater = zlib.decompressobj(self._window_bits)
        return True

    def _fill(self) -> None:
        if not self._pending:
            self._pending = self._packed.read(PIECE_SIZE)
            self._taken += len(self._pending)


class BrotliStream(io.RawIOBase):
    """The content of a Brotli stream. Raises Corrupt where it is damaged or cut off."""

    def __init__(self, packed: BinaryIO) -> None:
        self._packed, self._decompressor, self._ready = packed, brotli.Decompressor(), io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        while not (count := self._ready.readinto(buffer)) and not self._decompressor.is_finished():
            is_hungry = self._decompressor.can_accept_more_data()
            chunk = self._packed.read(PIECE_SIZE) if is_hungry else b""
            try:
                content = self._decompressor.process(chunk, output_buffer_limit=PIECE_SIZE)
            except brotli.error as error:
                raise Corrupt("its compressed data is damaged") from error
            if is_hungry and not (chunk or content):
                raise Corrupt("it is cut off")
            self._ready = io.BytesIO(content)
        return count


def is_brotli(start: bytes) -> bool:
    """Brotli has no signature, but other bytes soon break its rules."""
    try:
        brotli.Decompressor().process(start, output_buffer_limit=PIECE_SIZE)
    except brotli.error:
        return False
    return bool(start)


def is_warc(path: Path) -> bool:
    """Whether the file is a WARC or a WACZ."""
    try:
        with path.open("rb") as file:
            head = file.read(2048)
        if head.startswith(ZIP_SIGNATURE):
            return path.suffix.lower() == ".wacz" or bool(WACZ_START.match(head) and _lists_warcs(path))
        if head.startswith(GZIP_SIGNATURE):
            head = zlib.decompressobj(GZIP_BITS).decompress(head, 64)
    except (OSError, zlib.error):
        return False
    return bool(WARC_START.match(head))


def _lists_warcs(path: Path) -> bool:
    import zipfile

    with suppress(zipfile.BadZipFile, ValueError, NotImplementedError), zipfile.ZipFile(path) as package:
        names = package.namelist()
        return "datapackage.json" in names and any(name.endswith((".warc", ".warc.gz", ".wacz")) for name in names)
    return False


def repair(folder: Path) -> None:
    """Cuts off the record that a killed run was writing."""
    for mark in folder.glob("*" + OPEN_MARK):
        path = mark.with_suffix("")
        if path.exists():
            with path.open("rb") as file, suppress(Corrupt):
                content = Inflated(file)
                while content.read(PIECE_SIZE):
                    pass
            if content.whole_size:
                os.truncate(path, content.whole_size)
            else:
                path.unlink()
        mark.unlink()
