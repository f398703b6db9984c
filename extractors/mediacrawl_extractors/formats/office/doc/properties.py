"""The few properties of characters and paragraphs that bear on the text."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from mediacrawl_extractors.formats.office.doc.file import Part, WordFile, number, split_plex
from mediacrawl_extractors.formats.office.inline import DOUBLY_STRUCK, EMPHASIS, HIDDEN, STRONG, STRUCK
from mediacrawl_extractors.formats.office.tables import Place

# Operands by the code of their Sprm.
Properties = dict[int, int]

DELETED, SYMBOL, FONT = 0x0800, 0x6A09, 0x4A4F
HAS_FORM_DATA, DATA_OFFSET = 0x0806, 0x6A03
STYLE, OUTLINE_LEVEL, LIST, LIST_LEVEL = 0x4600, 0x2640, 0x460B, 0x260A
IN_TABLE, ROW_END, TABLE_DEPTH, INNER_CELL_END, INNER_ROW_END = 0x2416, 0x2417, 0x6649, 0x244B, 0x244C
CHARACTER_STYLE, SCRIPT, POSITION = 0x4A30, 0x2A48, 0x4845
KEPT_ELSEWHERE, TABLE_DEFINITION, HEADER_ROW = 0x6646, 0xD608, 0x3404
DROP_CAP, INDENT = 0x442C, 0x840F
OLD_COLOUR, COLOUR, OLD_WHITE, RGB_WHITE = 0x2A42, 0x6870, 8, 0xFFFFFF
# A table, a frame, highlighting, an outline, a shadow, embossing, engraving, and Word 97's two shadings.
BACKINGS = (IN_TABLE, 0x261B, 0x2A0C, 0x0838, 0x0839, 0x0858, 0x0854, 0x442D, 0x4866)
# The later shadings of paragraphs and of characters. A clear one has no colours and no pattern.
SHADINGS, CLEAR = (0xC64D, 0xCA71), int.from_bytes(b"\x0a\0\0\0\xff\0\0\0\xff", "little")
SWITCHES = {0x0835: STRONG, 0x0836: EMPHASIS, 0x0837: STRUCK, 0x2A53: DOUBLY_STRUCK, 0x083C: HIDDEN}
# A switch may also be set to what the style says, or to the opposite of that.
AS_STYLE = 0x80
WANTED = {
    DELETED, SYMBOL, FONT, HAS_FORM_DATA, DATA_OFFSET, CHARACTER_STYLE, SCRIPT, POSITION, STYLE, OUTLINE_LEVEL, LIST,
    LIST_LEVEL, IN_TABLE, ROW_END, TABLE_DEPTH, INNER_CELL_END, INNER_ROW_END, KEPT_ELSEWHERE, TABLE_DEFINITION,
    HEADER_ROW, DROP_CAP, INDENT, OLD_COLOUR, COLOUR, *BACKINGS, *SHADINGS, *SWITCHES,
}  # fmt: skip
CELL_SIZE, FIRST_MERGED, MERGED, VERTICAL_MERGE, JOINS_ABOVE = 20, 1, 2, 0x60, 0x20
# By the top three bits of the code. None is a size that the operand itself states.
SIZES = (1, 1, 2, 4, 2, 2, None, 3)

# Word 6 and 95 have one-byte codes, which say nothing of the size.
OLD_CODES = {
    2: STYLE, 24: IN_TABLE, 25: ROW_END, 65: DELETED, 85: 0x0835, 86: 0x0836, 87: 0x0837, 92: 0x083C, 93: FONT,
    101: POSITION, 104: SCRIPT,
}  # fmt: skip
OLD_SIZES = {
    **dict.fromkeys((0, 83), 0),
    **dict.fromkeys((*range(4, 12), 13, 14, 24, 25, 29, 37, 44, 50, 51, 65, 66, 67, 71, 75), 1),
    **dict.fromkeys((*range(85, 93), 94, 98, 100, 102, 104, 117, 118), 1),
    **dict.fromkeys((2, *range(16, 20), 21, 22, 26, 27, 28, *range(30, 37), *range(38, 44), *range(45, 50)), 2),
    **dict.fromkeys((69, 72, 80, 93, 96, 97, 99, 101, 107, 109, 110), 2),
    73: 3,
    95: 3,
    20: 4,
    70: 4,
}
OLD_FIRST_TABLE_CODE = 182
PAGE_SIZE = 512


def parse(data: bytes, is_old: bool) -> Properties:
    return {code: number(operand, 0, len(operand)) for code, operand in modifiers(data, is_old) if code in WANTED}


def modifiers(data: bytes, is_old: bool) -> Iterator[tuple[int, bytes]]:
    """The code and the operand of each Sprm."""
    at = 0
    while at < len(data):
        if is_old:
            if data[at] >= OLD_FIRST_TABLE_CODE:
                break
            code, size, at = OLD_CODES.get(data[at], 0), OLD_SIZES.get(data[at]), at + 1
        else:
            code = number(data, at)
            size, at = SIZES[code >> 13], at + 2
        if size is None:
            size = 1 + number(data, at, 2 if code == TABLE_DEFINITION else 1)
        yield code, data[at : at + size]
        at += size


def signed(operand: int) -> int:
    return operand - 2 * (operand & 0x8000)


def overlaid(style: Properties, own: Properties) -> Properties:
    relative = (code for code in SWITCHES if own.get(code, 0) & AS_STYLE)
    return style | own | {code: (style.get(code, 0) ^ own[code]) & 1 for code in relative}


def cell_places(row: Properties) -> list[Place]:
    """From a TDefTableOperand: its size, the number of cells, their edges, and flags for each."""
    operand = row.get(TABLE_DEFINITION, 0)
    data = operand.to_bytes(operand.bit_length() // 8 + 1, "little")
    count = number(data, 2, 1)
    edges = struct.unpack_from(f"<{count + 1}h", data.ljust(5 + 2 * count, b"\0"), 3)
    places, merged = [], 0
    for index, (left, right) in enumerate(pairwise(edges)):
        flags = number(data, 5 + 2 * count + CELL_SIZE * index)
        joins_left, merged = bool(merged and flags & MERGED), flags & (FIRST_MERGED | MERGED)
        places.append(Place(left, right, 1, flags & VERTICAL_MERGE == JOINS_ABOVE, joins_left))
    return places


class Runs:
    """Properties by position in the main stream."""

    def __init__(self, file: WordFile, part: Part) -> None:
        self._starts: list[int] = [0]
        self._properties: list[Properties] = [{}]
        parsed: dict[bytes, Properties] = {}
        for page in pages(file, part):
            for start, data in page_runs(page, part, file.is_old):
                if data not in parsed:
                    parsed[data] = _paragraph(data, file) if part == Part.PARAGRAPH_PAGES else parse(data, file.is_old)
                if start >= self._starts[-1] and parsed[data] != self._properties[-1]:
                    self._starts.append(start)
                    self._properties.append(parsed[data])

    def at(self, position: int) -> Properties:
        return self._properties[bisect_right(self._starts, position) - 1]

    def between(self, start: int, end: int) -> Iterator[tuple[int, int, Properties]]:
        while start < end:
            following = bisect_right(self._starts, start)
            stop = min(end, self._starts[following]) if following < len(self._starts) else end
            yield start, stop, self._properties[following - 1]
            start = stop


def pages(file: WordFile, part: Part) -> Iterator[bytes]:
    numbers = [number(item, 0, 4) & 0x3FFFFF for item in split_plex(file.part(part), 2 if file.is_old else 4)[1]]
    if file.is_old:
        # The list may stop early: the other pages then follow its last.
        at = 0x18A if part == Part.CHARACTER_PAGES else 0x18C
        following = numbers[-1] + 1 if numbers else number(file.main, at)
        numbers += range(following, following + number(file.main, at + 4) - len(numbers))
    for index in dict.fromkeys(numbers):
        if len(page := file.main[index * PAGE_SIZE : (index + 1) * PAGE_SIZE]) == PAGE_SIZE:
            yield page


def page_runs(page: bytes, part: Part, is_old: bool) -> Iterator[tuple[int, bytes]]:
    """An Fkp: where each run starts, and its unparsed properties."""
    step = 1 if part == Part.CHARACTER_PAGES else 7 if is_old else 13
    count = min(page[-1], (PAGE_SIZE - 5) // (4 + step))
    for index, start in enumerate(struct.unpack_from(f"<{count}I", page)):
        at = 2 * page[4 * (count + 1) + step * index]
        if part == Part.CHARACTER_PAGES:
            size = page[at]
        elif is_old:
            size = 2 * page[at]
        elif page[at]:
            size = 2 * page[at] - 1
        else:
            at += 1
            size = 2 * page[at]
        yield start, page[at + 1 : at + 1 + size] if at > 1 else b""


def _paragraph(data: bytes, file: WordFile) -> Properties:
    found = {STYLE: number(data)} | parse(data[2:], file.is_old)
    if (at := found.pop(KEPT_ELSEWHERE, None)) is not None:
        found |= parse(file.data[at + 2 : at + 2 + number(file.data, at)], file.is_old)
    return found
