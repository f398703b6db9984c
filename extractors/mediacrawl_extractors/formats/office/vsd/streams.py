"""The tree of compressed streams in a binary Visio document, and the chunks inside them."""

import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from mediacrawl_extractors.errors import Corrupt, TooLarge, Unsupported

SIGNATURE = b"Visio (TM) Drawing"
VERSION_AT, ROOT_AT = 0x1A, 0x24
WINDOW, WINDOW_START = 4096, 18
MAX_DEPTH = 100
POINTER, CHUNK_HEADER = struct.Struct("<I4xIIH"), struct.Struct("<IiIIHB")
POINTER_5, CHUNK_HEADER_5 = struct.Struct("<BxBx4xII"), struct.Struct("<Hh4xI")
# In version 5, a stream's type says where its pointers are.
TABLES_5 = {0x14: 0x82, 0x15: 0x42, 0x18: 0x2E, 0x1A: 0x12, 0x1D: 0x1E, 0x1E: 0x36}
COLOURS = 0x16
NOT_PADDING = re.compile(rb"[^\0]")
# Chunks do not state the size of their trailers: it follows from the version and these types.
LISTS_6 = frozenset((0x0D, 0x2C, *range(0x64, 0x74), 0x76))
LISTS_11 = frozenset((0x2C, 0x65, 0x66, 0x69, 0x6A, 0x6B, 0x70, 0x71))
SEPARATED_11 = frozenset((0x64, 0x65, 0x66, 0x69, 0x6A, 0x6B, 0x6F, 0x71, 0x92, 0xA9, 0xB4, 0xB6, 0xB9, 0xC7))
BARE_6, BARE_11 = (0x1F, 0xC9), (0x1F, 0x2D, 0xC9, 0xD1)


class Pointer(NamedTuple):
    id: int
    type: int
    offset: int
    size: int
    format: int


class Chunk(NamedTuple):
    type: int
    id: int
    body: bytes

    def number(self, at: int = 0, size: int = 4) -> int:
        return int.from_bytes(self.body[at : at + size], "little")


class Streams:
    def __init__(self, data: bytes) -> None:
        if not data.startswith(SIGNATURE) or len(data) < ROOT_AT + POINTER.size:
            raise Corrupt("its drawing stream is damaged")
        self.version = data[VERSION_AT]
        if self.version not in (5, 6, 11):
            raise Unsupported(f"it is in Visio's format {self.version}; only those of Visio 5 and later are read")
        self._data = data
        # No stream is read more than twice, unless pointers overlap or run in a circle.
        self._budget = 3 * len(data)
        self.root = self._pointer(0, data, ROOT_AT)

    def children(self, pointer: Pointer) -> list[Pointer]:
        """In the order in which they are shown."""
        if pointer.format >> 4 != 5 or pointer.type == COLOURS:
            return []
        body = self.body(pointer)
        if self.version == 5:
            table = TABLES_5.get(pointer.type, 0x1E if pointer.type > 0x45 else 0x0A)
            (count,) = struct.unpack_from("<h", body, table)
            found = [self._pointer(at, body, table + 2 + at * POINTER_5.size) for at in range(count)]
            return [child for child in found if child.type]
        (table,) = struct.unpack_from("<I", body)
        ordered, count = struct.unpack_from("<II", body, table - 4)
        start = table + 8
        order = struct.unpack_from(f"<{ordered if ordered > 1 else 0}I", body, start + count * POINTER.size)
        found = [self._pointer(at, body, start + at * POINTER.size) for at in range(count)]
        return [found[at] for at in dict.fromkeys((*order, *range(count))) if at < count and found[at].type]

    def body(self, pointer: Pointer) -> bytes:
        """Without the length that leads a compressed block."""
        return self._content(pointer)[4 if pointer.format & 2 else 0 :]

    def chunks(self, pointer: Pointer, depth: int = 0) -> Iterator[Chunk]:
        """All that is in the stream and beneath it."""
        if depth > MAX_DEPTH:
            raise TooLarge(f"its shapes are nested more than {MAX_DEPTH} deep")
        if pointer.format >> 4 in (0x8, 0xC, 0xD):
            for chunk in self._split(self._content(pointer)):
                yield chunk._replace(id=pointer.id) if chunk.id == -1 else chunk
        else:
            yield Chunk(pointer.type, pointer.id, self.body(pointer))
            for child in self.children(pointer):
                yield from self.chunks(child, depth + 1)

    def _pointer(self, pointer_id: int, data: bytes, at: int) -> Pointer:
        if self.version == 5:
            stream_type, layout, offset, size = POINTER_5.unpack_from(data, at)
            return Pointer(pointer_id, stream_type, offset, size, layout)
        return Pointer(pointer_id, *POINTER.unpack_from(data, at))

    def _content(self, pointer: Pointer) -> bytes:
        self._budget -= pointer.size
        if self._budget < 0 or pointer.offset + pointer.size > len(self._data):
            raise Corrupt("its drawing stream is cut short or damaged")
        content = self._data[pointer.offset : pointer.offset + pointer.size]
        return decompress(content) if pointer.format & 2 else content

    def _split(self, content: bytes) -> Iterator[Chunk]:
        at, header = 0, CHUNK_HEADER_5 if self.version == 5 else CHUNK_HEADER
        while (found := NOT_PADDING.search(content, at)) and found.start() + header.size <= len(content):
            if self.version == 5:
                (chunk_type, chunk_id, size), trailer = header.unpack_from(content, found.start()), 0
            else:
                chunk_type, chunk_id, listed, size, level, flags = header.unpack_from(content, found.start())
                trailer = self._trailer(chunk_type, listed, level, flags)
            start = found.start() + header.size
            if start + size > len(content):
                raise Corrupt("one of its shapes is cut short or damaged")
            yield Chunk(chunk_type, chunk_id, content[start : start + size])
            at = start + size + trailer

    def _trailer(self, chunk_type: int, listed: int, level: int, flags: int) -> int:
        if self.version == 6:
            return 8 if (listed or chunk_type in LISTS_6) and chunk_type not in BARE_6 else 0
        if chunk_type in BARE_11:
            return 0
        separated = (
            listed
            or chunk_type in SEPARATED_11
            or (level == 2 and (flags == 0x55 or (flags == 0x54 and chunk_type == 0xAA)))
            or (level == 3 and flags not in (0x50, 0x54))
        )
        return (8 if listed or chunk_type in LISTS_11 else 0) + (4 if separated else 0)


def decompress(data: bytes) -> bytes:
    """LZSS: each bit of a flag byte announces a literal byte, or a copy out of a window that starts as zeros."""
    out = bytearray(WINDOW)
    at, end = 0, len(data)
    while at < end:
        flags = data[at]
        at += 1
        for bit in (1, 2, 4, 8, 16, 32, 64, 128):
            if flags & bit:
                out += data[at : at + 1]
                at += 1
            elif at + 1 < end:
                high = data[at + 1]
                length = (high & 15) + 3
                distance = (len(out) - WINDOW_START - (data[at] | (high & 0xF0) << 4)) % WINDOW or WINDOW
                if distance > length:
                    out += out[-distance : length - distance]
                else:
                    out += (out[-distance:] * length)[:length]
                at += 2
            else:
                return bytes(out[WINDOW:])
    return bytes(out[WINDOW:])
