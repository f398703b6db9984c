"""The header of a binary Word file, and the tables that it points to. Names in comments are those of [MS-DOC]."""

import struct
from enum import IntEnum
from itertools import accumulate, pairwise

import olefile

from mediacrawl_extractors.blocks import check_box
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.office.ole import read_stream

STORIES = ("body", "footnotes", "headers", "macros", "comments", "endnotes", "text boxes", "header text boxes")
LAST_WORD_95_VERSION = 105
ENCRYPTED, SECOND_TABLE, WIDE_TEXT = 0x100, 0x200, 0x1000
CHECK_BOX, DROP_DOWN, DEFAULT_ENTRY = 1, 2, 25


class Part(IntEnum):
    """Positions in FibRgFcLcb97."""

    STYLES = 1
    FOOTNOTE_MARKS = 2
    FOOTNOTES = 3
    COMMENT_MARKS = 4
    COMMENTS = 5
    SECTIONS = 6
    HEADERS = 11
    CHARACTER_PAGES = 12
    PARAGRAPH_PAGES = 13
    FONTS = 15
    SETTINGS = 31
    PIECES = 33
    COMMENT_AUTHORS = 36
    SHAPE_ANCHORS = 40
    HEADER_SHAPE_ANCHORS = 41
    ENDNOTE_MARKS = 46
    ENDNOTES = 47
    DRAWINGS = 50
    TEXT_BOXES = 56
    LISTS = 73
    LIST_INSTANCES = 74


def number(data: bytes, at: int = 0, size: int = 2) -> int:
    """An unsigned integer. Past the end of the data it is zero."""
    return int.from_bytes(data[at : at + size], "little")


def counted_text(data: bytes, at: int) -> tuple[str, int]:
    """An Xst, and where it ends."""
    end = at + 2 + 2 * number(data, at)
    return data[at + 2 : end].decode("utf-16-le", "replace"), end


def split_plex(data: bytes, item_size: int) -> tuple[tuple[int, ...], list[bytes]]:
    """A Plc: positions, and an item for the stretch between each two."""
    if len(data) < 4:
        return (), []
    count = (len(data) - 4) // (4 + item_size)
    starts = (4 * (count + 1) + item_size * index for index in range(count))
    return struct.unpack_from(f"<{count + 1}I", data), [data[at : at + item_size] for at in starts]


class WordFile:
    def __init__(self, ole: olefile.OleFileIO) -> None:
        self.main = read_stream(ole, "WordDocument")
        self.flags = number(self.main, 10)
        # Word 6 and 95 have a shorter header, 8-bit text, and everything in one stream.
        self.is_old = number(self.main, 2) <= LAST_WORD_95_VERSION and number(self.main) != 0xA5EC
        if len(self.main) < 0x200:
            raise Corrupt("its Word header is cut short")
        self.table = self.main if self.is_old else read_stream(ole, "1Table" if self.flags & SECOND_TABLE else "0Table")
        self.data = read_stream(ole, "Data") if ole.get_type("Data") == olefile.STGTY_STREAM else b""
        lengths = struct.unpack_from("<8I", self.main, 0x34 if self.is_old else 0x4C)
        self.stories = dict(zip(STORIES, pairwise(accumulate(lengths, initial=0)), strict=True))

    def locate(self, part: Part) -> tuple[int, int]:
        """Where the part starts in `table`, and its size."""
        if self.is_old and (part > Part.ENDNOTES or part in (Part.SHAPE_ANCHORS, Part.HEADER_SHAPE_ANCHORS)):
            return 0, 0
        first = 0x9A if not self.is_old else 0x58 if part < Part.ENDNOTE_MARKS else 0x62
        return number(self.main, first + 8 * part, 4), number(self.main, first + 8 * part + 4, 4)

    def part(self, part: Part) -> bytes:
        start, size = self.locate(part)
        return self.table[start : start + size]

    def spans(self, story: str, part: Part, item_size: int = 0) -> list[tuple[int, int]]:
        """The story, cut where `part` says that each note or header starts. Together they always cover it."""
        start, end = self.stories[story]
        cuts = split_plex(self.part(part), item_size)[0][1:-1]
        return list(pairwise([start, *sorted(min(start + cut, end) for cut in cuts), end]))

    def form_value(self, offset: int) -> str:
        """What the form field (FFData) at this offset shows, if it is a check box or a drop-down list."""
        start = offset + number(self.data, offset + 4)
        bits = number(self.data, start + 4)
        if number(self.data, start, 4) != 0xFFFFFFFF or bits & 3 not in (CHECK_BOX, DROP_DOWN):
            return ""
        at = counted_text(self.data, start + 10)[1] + 2
        chosen = number(self.data, at) if bits >> 2 & 31 == DEFAULT_ENTRY else bits >> 2 & 31
        if bits & 3 == CHECK_BOX:
            return check_box(chosen != 0)
        at += 2
        # Its format, two help texts and two macros.
        for _ in range(5):
            at = counted_text(self.data, at)[1] + 2
        count, at, entry = number(self.data, at + 2), at + 6, ""
        for _ in range(chosen + 1 if chosen < min(count, DEFAULT_ENTRY) else 0):
            entry, at = counted_text(self.data, at)
        return entry

    def fonts(self) -> list[tuple[str, int]]:
        """Each font's name and character set."""
        data, at, fonts = self.part(Part.FONTS), 2 if self.is_old else 4, []
        while font := data[at : at + 1 + number(data, at, 1)]:
            name = font[6:].decode("latin-1") if self.is_old else font[40:].decode("utf-16-le", "replace")
            fonts.append((name.partition("\0")[0], number(font, 4, 1)))
            at += len(font)
        return fonts
