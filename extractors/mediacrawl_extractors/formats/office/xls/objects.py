"""What lies on a sheet: text boxes, WordArt, linked shapes, form controls and comments."""

import struct
from itertools import zip_longest

from mediacrawl_extractors.blocks import Element, check_box
from mediacrawl_extractors.formats.office import art
from mediacrawl_extractors.formats.office.controls import streamed_control_text
from mediacrawl_extractors.formats.office.excel.layout import Position, Sheet, cell_name, cell_under
from mediacrawl_extractors.formats.office.xls.book import Book
from mediacrawl_extractors.formats.office.xls.links import shape_links
from mediacrawl_extractors.formats.office.xls.records import Cursor, records, word

NOTE, OBJECT, DRAWING, OBJECT_TEXT = 0x1C, 0x5D, 0xEC, 0x1B6
OBJECT_RECORDS = frozenset((NOTE, OBJECT, DRAWING, OBJECT_TEXT))
TEXT_BOX, BUTTON, CHECK_BOX, OPTION_BUTTON, COMMENT = 6, 7, 11, 12, 25
# The parts of an object's record.
PICTURE_FLAGS, PICTURE_SOURCE, OLD_SWITCH_STATE, SWITCH_STATE = 0x08, 0x09, 0x0A, 0x12
LISTS, IS_FILTER_BUTTON, LIST_DATA, AREA_TOKEN = (18, 20), 0x100, 0x13, 0x05
IN_CONTROL_STREAM = 0x20
CONTINUED_NOTE = 0xFFFF
ANCHOR = 0xF010
# In points, as a new sheet has them.
COLUMN_WIDTH, ROW_HEIGHT = 48, 13


class Objects:
    def __init__(self, book: Book, sheet: Sheet) -> None:
        self._book, self._sheet = book, sheet
        # Of the latest shape, which the records that follow it describe.
        self._cell: Position = None
        self._is_hidden = False
        self._current_type = self._current_id = 0
        self._comments_by_id: dict[int, str] = {}
        self._comments: list[tuple[int, int, str]] = []
        # Before version 8 a comment comes in pieces, which may split a character.
        self._old_comments: list[tuple[int, int, bytearray]] = []

    def comments(self) -> list[tuple[str, str]]:
        old = [(row, column, self._book.decode(bytes(text))) for row, column, text in self._old_comments]
        return [(cell_name(row, column), text) for row, column, text in sorted(self._comments + old)]

    def add_text(self, text: str) -> None:
        self._sheet.drawings += (Element("paragraph", line) for line in text.splitlines())

    def read(self, kind: int, data: bytes, more: list[bytes]) -> None:
        if self._book.version < 8:
            self._read_old(kind, data + b"".join(more))
        elif kind == OBJECT:
            self._current_type, self._current_id = word(data, 4), word(data, 6)
            if self._current_type not in LISTS:
                self._read_control({kind: part for _, kind, part, _ in records(data)})
            elif not (self._is_hidden or word(data, 8) & IS_FILTER_BUTTON):
                self._read_choice(data)
            # Once a sheet's drawing is long, its shapes go on in the continuations of other records.
            self._read_shapes(b"".join(more))
        elif kind == OBJECT_TEXT and (length := word(data, 10)):
            text = Cursor(more).unicode(length)
            if self._current_type == COMMENT:
                self._comments_by_id[self._current_id] = text
            elif self._is_hidden:
                self._book.draft.hide(text)
            elif self._current_type in (CHECK_BOX, OPTION_BUTTON):
                self._sheet.add_control(self._cell, text)
            else:
                self.add_text(text)
        elif kind == NOTE:
            self._comments.append((word(data), word(data, 2), self._comments_by_id.pop(word(data, 6), "")))
        elif kind == DRAWING:
            self._read_shapes(data + b"".join(more))

    def _read_control(self, parts: dict[int, bytes]) -> None:
        if self._is_hidden:
            return
        if self._current_type in (CHECK_BOX, OPTION_BUTTON):
            state = parts.get(SWITCH_STATE) or parts.get(OLD_SWITCH_STATE, b"")
            self._sheet.add_control(self._cell, check_box(state.startswith(b"\1")))
        elif any(flags & IN_CONTROL_STREAM for flags in parts.get(PICTURE_FLAGS, b"")[:1]):
            source = parts.get(PICTURE_SOURCE, b"\0\0")
            start, size = struct.unpack_from("<II", source, 2 + word(source))
            self._sheet.add_control(self._cell, streamed_control_text(self._book.controls[start : start + size]))

    def _read_choice(self, data: bytes) -> None:
        """The part with the list misstates its size. It has a formula, the number of entries, and the chosen one."""
        at = 0
        while at < len(data) and word(data, at) != LIST_DATA:
            at += 4 + word(data, at + 2)
        if len(data) > at and (size := word(data, at + 4)) and (chosen := word(data, at + 8 + size)):
            is_own = data[at + 12] & 0x1F == AREA_TOKEN
            entry = (word(data, at + 13) + chosen - 1, word(data, at + 17) & 0xFF) if is_own else None
            self._sheet.add_choice(self._cell, entry)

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
            self.add_text(self._book.decode(data[start : start + word(data, length_at)]))

    def _read_shapes(self, drawing: bytes) -> None:
        nodes = [node for _, node in art.scan(memoryview(drawing)) if node.type in (art.PROPERTIES, ANCHOR)]
        for node, following in zip_longest(nodes, nodes[1:]):
            if node.type == art.PROPERTIES:
                properties, size = art.properties_in(node), 0.0
                self._cell, self._is_hidden = None, art.is_hidden(properties)
                if following and following.type == ANCHOR:
                    left, top, right, bottom = _edges(following)
                    self._cell = cell_under(left, top, bottom)
                    size = max((right - left) * COLUMN_WIDTH, (bottom - top) * ROW_HEIGHT)
                if not self._is_hidden:
                    self._sheet.add_drawings(self._cell, art.shape_parts(properties, self._book.pictures, size))
        for target in shape_links(drawing):
            self._book.draft.link(target)


def _edges(anchor: art.Node) -> list[float]:
    """Left, top, right and bottom, in columns and rows."""
    return [
        anchor.number(at, 2) + anchor.number(at + 2, 2) / parts
        for at, parts in ((2, 1024), (6, 256), (10, 1024), (14, 256))
    ]
