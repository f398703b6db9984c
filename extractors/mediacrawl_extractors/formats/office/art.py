"""Office Art, the shapes and pictures of the binary Word, Excel and PowerPoint formats, as [MS-ODRAW] defines it."""

import io
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import IO, NamedTuple

from mediacrawl_extractors.blocks import Element, Part, Picture
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.office.pictures import bitmap_file, figure
from mediacrawl_extractors.io.sizes import MB

HEADER, PROPERTY = struct.Struct("<HHI"), struct.Struct("<HI")
DRAWING_GROUP, PICTURE_STORE, DRAWING, GROUP, SHAPE = range(0xF000, 0xF005)
STORED_PICTURE, SHAPE_ATOM, PROPERTIES, MORE_PROPERTIES = 0xF007, 0xF00A, 0xF00B, 0xF122
WORD_ART, PICTURE, DESCRIPTION, OBJECT = 0xC0, 0x104, 0x381, 0x10B
# A flag counts only if the one 16 bits above it is set too.
GROUP_FLAGS, HIDDEN = 0x3BF, 0x20002
IS_LONG, PROPERTY_NUMBER = 0x8000, 0x3FFF
ENDINGS = {
    0xF01A: "emf", 0xF01B: "wmf", 0xF01C: "pict", 0xF01D: "jpg", 0xF01E: "png", 0xF01F: "bmp", 0xF029: "tiff",
    0xF02A: "jpg",
}  # fmt: skip
METAFILES, METAFILE_HEADER, MAX_METAFILE = ("emf", "wmf", "pict"), 34, 200 * MB
STORED_PICTURE_HEADER = 36


class Node(NamedTuple):
    """One record."""

    type: int
    instance: int
    body: memoryview

    def children(self) -> Iterator["Node"]:
        return nodes_in(self.body)

    def all(self, wanted: int, *deeper: int) -> Iterator["Node"]:
        """The records at the end of a path of types."""
        children = nodes_in(self.body, wanted)
        return (found for child in children for found in child.all(*deeper)) if deeper else children

    def first(self, *path: int) -> "Node | None":
        return next(self.all(*path), None)

    def number(self, at: int = 0, size: int = 4) -> int:
        return int.from_bytes(self.body[at : at + size], "little")


def nodes_in(data: memoryview, wanted: int | None = None) -> Iterator[Node]:
    end, length = 0, len(data)
    while (start := end + HEADER.size) <= length:
        options, record_type, size = HEADER.unpack_from(data, end)
        if (end := start + size) > length:
            raise Corrupt("a record is cut short")
        if wanted is None or record_type == wanted:
            yield Node(record_type, options >> 4, data[start:end])


def node_at(data: memoryview, at: int) -> Node:
    start = at + HEADER.size
    if start > len(data):
        raise Corrupt("a record lies past the end of the file")
    options, record_type, size = HEADER.unpack_from(data, at)
    if start + size > len(data):
        raise Corrupt("a record is cut short")
    return Node(record_type, options >> 4, data[start : start + size])


def scan(data: memoryview) -> Iterator[tuple[int, Node]]:
    """Each record and its offset, inside containers too. For drawings that come in pieces, or misstate their sizes."""
    at = 0
    while at + HEADER.size <= len(data):
        options, record_type, size = HEADER.unpack_from(data, at)
        start = at + HEADER.size
        yield at, Node(record_type, options >> 4, data[start : start + size])
        at = start if options & 0xF == 0xF else start + size


def properties_in(table: Node) -> dict[int, bytes]:
    """Long values follow the table, in its order."""
    found = {}
    end = PROPERTY.size * min(table.instance, len(table.body) // PROPERTY.size)
    for key, value in PROPERTY.iter_unpack(table.body[:end]):
        found[key & PROPERTY_NUMBER] = (
            bytes(table.body[end : end + value]) if key & IS_LONG else struct.pack("<I", value)
        )
        end += value if key & IS_LONG else 0
    return found


def text_of(value: bytes) -> str:
    return value.decode("utf-16-le", "replace").partition("\0")[0]


def is_hidden(properties: dict[int, bytes]) -> bool:
    return int.from_bytes(properties.get(GROUP_FLAGS, b""), "little") & HIDDEN == HIDDEN


def shape_parts(properties: dict[int, bytes], pictures: list[Picture | None], size: float = 0) -> list[Part]:
    """What a shape keeps among its properties: WordArt, or a picture and alt text."""
    word_art, description = (text_of(properties.get(number, b"")) for number in (WORD_ART, DESCRIPTION))
    if word_art:
        return [Element("paragraph", word_art)]
    index = int.from_bytes(properties.get(PICTURE, b""), "little")
    # The picture of an embedded object is only its preview.
    picture = pictures[index - 1] if 0 < index <= len(pictures) and OBJECT not in properties else None
    return [figure(description, picture, size)] if picture or description else []


def stored_pictures(nodes: Iterable[Node], kept_apart: bytes, name: str = "image") -> list[Picture | None]:
    """An entry holds its picture, or says where in `kept_apart` it is."""
    pictures: list[Picture | None] = []
    for entry in nodes:
        if entry.type == STORED_PICTURE:
            pictures.append(None)
            start = STORED_PICTURE_HEADER + entry.number(33, 1)
            place = (entry.body, start) if len(entry.body) > start else (memoryview(kept_apart), entry.number(28))
            with suppress(Corrupt):
                if ending := ENDINGS.get((node := node_at(*place)).type):
                    pictures[-1] = Picture(f"{name}{len(pictures)}.{ending}", partial(_picture_file, node, ending))
    return pictures


def _picture_file(node: Node, ending: str) -> IO[bytes]:
    # It starts with one or two checksums.
    data = node.body[32 if node.instance & 1 else 16 :]
    if ending not in METAFILES:
        return io.BytesIO(bitmap_file(bytes(data[1:])) if ending == "bmp" else data[1:])
    if any(data[METAFILE_HEADER - 2 : METAFILE_HEADER - 1]):
        return io.BytesIO(data[METAFILE_HEADER:])
    try:
        return io.BytesIO(zlib.decompressobj().decompress(data[METAFILE_HEADER:], MAX_METAFILE))
    except zlib.error as error:
        raise Corrupt("a picture in it is damaged") from error
