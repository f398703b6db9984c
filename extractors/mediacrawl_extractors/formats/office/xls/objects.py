"""What lies on a sheet: text boxes, WordArt, linked shapes and comments."""

import struct
from collections.abc import Iterator

from mediacrawl_extractors.formats.office.excel.layout import cell_name
from mediacrawl_extractors.formats.office.xls.book import Book
from mediacrawl_extractors.formats.office.xls.links import shape_links
from mediacrawl_extractors.formats.office.xls.records import Cursor, word

NOTE, OBJECT, DRAWING, OBJECT_TEXT = 0x1C, 0x5D, 0xEC, 0x1B6
OBJECT_RECORDS = frozenset((NOTE, OBJECT, DRAWING, OBJECT_TEXT))
TEXT_BOX, BUTTON, COMMENT = 6, 7, 25
CONTINUED_NOTE = 0xFFFF
ART_HEADER, PROPERTY = struct.Struct("<HHI"), struct.Struct("<HI")
CONTAINER, PROPERTY_TABLE = 0xF, 0xF00B
WORD_ART, IS_COMPLEX, PROPERTY_NUMBER = 0xC0, 0x8000, 0x3FFF


class Objects:
    def __init__(self, book: Book) -> None:
        self._book = book
        self.texts: list[str] = []
        self._current_type = self._current_id = 0
        self._comments_by_id: dict[int, str] = {}
        self._comments: list[tuple[int, int, str]] = []
        # Before version 8 a comment comes in pieces, which may split a character.
        self._old_comments: list[tuple[int, int, bytearray]] = []

    def comment_lines(self) -> list[str]:
        old = [(row, column, self._book.decode(bytes(text))) for row, column, text in self._old_comments]
        return [f"{cell_name(row, column)}: {text}" for row, column, text in sorted(self._comments + old)]

    def read(self, kind: int, data: bytes, more: list[bytes]) -> None:
        if self._book.version < 8:
            self._read_old(kind, data + b"".join(more))
        elif kind == OBJECT:
            self._current_type, self._current_id = word(data, 4), word(data, 6)
            # Once a sheet's drawing is long, its shapes go on in the continuations of other records.
            self._read_shapes(b"".join(more))
        elif kind == OBJECT_TEXT and (length := word(data, 10)):
            text = Cursor(more).unicode(length)
            if self._current_type == COMMENT:
                self._comments_by_id[self._current_id] = text
            else:
                self.texts.append(text)
        elif kind == NOTE:
            self._comments.append((word(data), word(data, 2), self._comments_by_id.pop(word(data, 6), "")))
        elif kind == DRAWING:
            self._read_shapes(data + b"".join(more))

    def _read_old(self, kind: int, data: bytes) -> None:
        if kind == NOTE and word(data) == CONTINUED_NOTE:
            self._old_comments[-1][2].extend(data[6:])
        elif kind == NOTE:
            self._old_comments.append((word(data), word(data, 2), bytearray(data[6:])))
        elif kind == OBJECT and self._book.version > 2 and word(data, 4) in (TEXT_BOX, BUTTON):
            length_at, start = (44, 70) if self._book.version == 5 else (40, 62)
            if self._book.version == 5 and word(data, 30):
                start += 1 + data[start]
            # The text follows the object's name and macro, each padded to an even size.
            start += start % 2 + word(data, 26)
            start += start % 2
            self.texts.append(self._book.decode(data[start : start + word(data, length_at)]))

    def _read_shapes(self, drawing: bytes) -> None:
        for number, value in _complex_properties(drawing):
            if number == WORD_ART:
                self.texts.append(value.decode("utf-16-le", "replace").rstrip("\0"))
        for target in shape_links(drawing):
            self._book.draft.link(target)


def _complex_properties(drawing: bytes) -> Iterator[tuple[int, bytes]]:
    """The shapes' properties whose values follow their table, as [MS-ODRAW] lays them out."""
    at = 0
    while at + ART_HEADER.size <= len(drawing):
        options, kind, size = ART_HEADER.unpack_from(drawing, at)
        at += ART_HEADER.size
        if options & CONTAINER == CONTAINER:
            continue
        value_at = at + PROPERTY.size * (options >> 4)
        if kind == PROPERTY_TABLE and value_at <= at + size <= len(drawing):
            for number, length in PROPERTY.iter_unpack(drawing[at:value_at]):
                if number & IS_COMPLEX and value_at + length <= at + size:
                    yield number & PROPERTY_NUMBER, drawing[value_at : value_at + length]
                    value_at += length
        at += size
