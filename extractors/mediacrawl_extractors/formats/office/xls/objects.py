"""What lies on a sheet: text boxes, WordArt, linked shapes and comments."""

from itertools import zip_longest

from mediacrawl_extractors.blocks import Element, Part
from mediacrawl_extractors.formats.office import art
from mediacrawl_extractors.formats.office.excel.layout import cell_name
from mediacrawl_extractors.formats.office.xls.book import Book
from mediacrawl_extractors.formats.office.xls.links import shape_links
from mediacrawl_extractors.formats.office.xls.records import Cursor, word

NOTE, OBJECT, DRAWING, OBJECT_TEXT = 0x1C, 0x5D, 0xEC, 0x1B6
OBJECT_RECORDS = frozenset((NOTE, OBJECT, DRAWING, OBJECT_TEXT))
TEXT_BOX, BUTTON, COMMENT = 6, 7, 25
CONTINUED_NOTE = 0xFFFF
ANCHOR = 0xF010
# In points, as a new sheet has them.
COLUMN_WIDTH, ROW_HEIGHT = 48, 13


class Objects:
    def __init__(self, book: Book) -> None:
        self._book = book
        self.parts: list[Part] = []
        self._current_type = self._current_id = 0
        self._comments_by_id: dict[int, str] = {}
        self._comments: list[tuple[int, int, str]] = []
        # Before version 8 a comment comes in pieces, which may split a character.
        self._old_comments: list[tuple[int, int, bytearray]] = []

    def comments(self) -> list[tuple[str, str]]:
        old = [(row, column, self._book.decode(bytes(text))) for row, column, text in self._old_comments]
        return [(cell_name(row, column), text) for row, column, text in sorted(self._comments + old)]

    def add_text(self, text: str) -> None:
        self.parts += (Element("paragraph", line) for line in text.splitlines())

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
                self.add_text(text)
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
            self.add_text(self._book.decode(data[start : start + word(data, length_at)]))

    def _read_shapes(self, drawing: bytes) -> None:
        nodes = [node for _, node in art.scan(memoryview(drawing)) if node.type in (art.PROPERTIES, ANCHOR)]
        for node, following in zip_longest(nodes, nodes[1:]):
            if node.type == art.PROPERTIES:
                self.parts += art.shape_parts(art.properties_in(node), self._book.pictures, _size(following))
        for target in shape_links(drawing):
            self._book.draft.link(target)


def _size(anchor: art.Node | None) -> float:
    """An estimate, from the cells at its corners."""
    if not anchor or anchor.type != ANCHOR:
        return 0
    left, top, right, bottom = (anchor.number(at, 2) for at in (2, 6, 10, 14))
    return max((right - left + 1) * COLUMN_WIDTH, (bottom - top + 1) * ROW_HEIGHT)
