"""The words in the drawings that Office makes of a pasted chart, diagram or table: [MS-EMF] and [MS-WMF]."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from heapq import heappop, heappush
from typing import NamedTuple

from mediacrawl_extractors.blocks import Element, Part
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.office.code_pages import CHARSET_PAGES, codec_of
from mediacrawl_extractors.formats.office.inline import PLAIN, STRUCK, Font, Line
from mediacrawl_extractors.text.symbol_fonts import symbol_font

EMF_SIGNATURE, PLACEABLE_SIGNATURE, PLACEABLE_SIZE = b" EMF", b"\xd7\xcd\xc6\x9a", 22
EMF_ALIGN, EMF_MOVE, EMF_SELECT, EMF_DELETE, EMF_FONT, EMF_NARROW_TEXT, EMF_TEXT = 22, 27, 37, 40, 82, 83, 84
WMF_ALIGN, WMF_MOVE, WMF_SELECT, WMF_DELETE, WMF_FONT = 0x12E, 0x214, 0x12D, 0x1F0, 0x2FB
WMF_SIMPLE_TEXT, WMF_TEXT = 0x521, 0xA32
# Each takes the lowest free number: fonts, pens, brushes, palettes and regions.
WMF_OBJECTS = (WMF_FONT, 0x2FA, 0x2FC, 0x142, 0x1F9, 0xF7, 0x6FF)
FROM_PEN, HAS_RECTANGLE, GLYPH_NUMBERS = 0x1, 0x6, 0x10
WMF_HEADER_WORDS = b"\x09\0"
EMF_RECORD, WMF_RECORD = struct.Struct("<II"), struct.Struct("<IH")


class Face(NamedTuple):
    height: int = 0
    font: Font = PLAIN
    codec: str = "cp1252"


class Words(NamedTuple):
    x: int
    y: int
    # 0 if it is not stated.
    width: int
    # None where the drawing has only the numbers of its font's glyphs.
    text: str | None
    face: Face


def drawn_text(data: bytes, draft: Draft) -> list[Part]:
    """One paragraph, with its lines in the order in which they are drawn."""
    line, last = Line(), None
    # A drawing that is damaged still shows what comes before that.
    with suppress(struct.error):
        for words in _in_emf(data) if data[40:44] == EMF_SIGNATURE else _in_wmf(data):
            if words.text is None:
                draft.missing("unsupported", "the text of a drawing in it is stored as shapes of letters")
            elif words.text and not (last and _is_shadow(words, last)):
                line.add(_gap(last, words) if last else "")
                line.add(words.text, words.face.font)
                last = words
    return [Element("paragraph", line.content())] if line.text_from(0).strip() else []


def _is_shadow(words: Words, last: Words) -> bool:
    return words.text == last.text and abs(words.x - last.x) + abs(words.y - last.y) <= words.face.height / 6


def _gap(last: Words, words: Words) -> str:
    if abs(words.y - last.y) > words.face.height / 2 or words.x <= last.x:
        return "\n"
    # Without its width, a single letter is taken to be at most as wide as it is high.
    reach = last.width + words.face.height / 6 if last.width else words.face.height * (len(last.text or "") == 1)
    is_touching = words.y == last.y and last.width / 2 <= words.x - last.x <= reach
    return "" if is_touching or (last.text or "")[-1:].isspace() else " "


def _face(height: int, is_struck: int, charset: int, family: str) -> Face:
    font = Font(symbols=symbol_font(family.partition("\0")[0])).switched(STRUCK, is_struck)
    return Face(abs(height), font, "latin-1" if font.symbols else codec_of(CHARSET_PAGES.get(charset, 1252)))


def _in_emf(data: bytes) -> Iterator[Words]:
    faces: dict[int, Face] = {}
    at, face, pen, starts_at_pen = 0, Face(), (0, 0), False
    while at < len(data):
        kind, size = EMF_RECORD.unpack_from(data, at)
        if kind in (EMF_TEXT, EMF_NARROW_TEXT):
            record = data[at : at + size]
            x, y, count, start, options, steps = struct.unpack_from("<2i3I16xI", record, 36)
            unit, codec = (2, "utf-16-le") if kind == EMF_TEXT else (1, face.codec)
            text = (
                None if options & GLYPH_NUMBERS and count else record[start:][: unit * count].decode(codec, "replace")
            )
            width = _sum(record[steps:][: 4 * count], "<i") if steps else 0
            x, y = pen if starts_at_pen else (x, y)
            yield Words(x, y, width, text, face)
            pen = x + width, y
        elif kind == EMF_FONT:
            number, height, is_struck, charset, family = struct.unpack_from("<Ii18xBB4x64s", data, at + 8)
            faces[number] = _face(height, is_struck, charset, family.decode("utf-16-le", "replace"))
        elif kind == EMF_SELECT:
            face = faces.get(struct.unpack_from("<I", data, at + 8)[0], face)
        elif kind == EMF_DELETE:
            faces.pop(struct.unpack_from("<I", data, at + 8)[0], None)
        elif kind == EMF_MOVE:
            pen = struct.unpack_from("<2i", data, at + 8)
        elif kind == EMF_ALIGN:
            starts_at_pen = struct.unpack_from("<I", data, at + 8)[0] & FROM_PEN
        at += max(size, EMF_RECORD.size)


def _in_wmf(data: bytes) -> Iterator[Words]:
    objects: dict[int, Face | None] = {}
    freed: list[int] = []
    face, pen, starts_at_pen = Face(), (0, 0), False
    for kind, record in _wmf_records(data):
        if kind == WMF_TEXT:
            y, x, count, options = struct.unpack_from("<2h2H", record)
            rest = record[16 if options & HAS_RECTANGLE else 8 :]
            text, width = rest[:count], _sum(rest[count + count % 2 :][: 2 * count], "<h")
        elif kind == WMF_SIMPLE_TEXT:
            [count] = struct.unpack_from("<H", record)
            text, width, (y, x) = record[2:][:count], 0, struct.unpack_from("<2h", record, 2 + count + count % 2)
        else:
            if kind in WMF_OBJECTS:
                objects[heappop(freed) if freed else len(objects)] = _wmf_face(record) if kind == WMF_FONT else None
            elif kind == WMF_SELECT:
                face = objects.get(struct.unpack_from("<H", record)[0]) or face
            elif kind == WMF_DELETE and (number := struct.unpack_from("<H", record)[0]) in objects:
                del objects[number]
                heappush(freed, number)
            elif kind == WMF_MOVE:
                pen = struct.unpack_from("<2h", record)[::-1]
            elif kind == WMF_ALIGN:
                starts_at_pen = struct.unpack_from("<H", record)[0] & FROM_PEN
            continue
        x, y = pen if starts_at_pen else (x, y)
        yield Words(x, y, width, text.decode(face.codec, "replace"), face)
        pen = x + width, y


def _wmf_records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = PLACEABLE_SIZE if data.startswith(PLACEABLE_SIGNATURE) else 0
    if data[at + 2 : at + 4] != WMF_HEADER_WORDS:
        return
    at += 2 * WMF_HEADER_WORDS[0]
    while at < len(data):
        words, kind = WMF_RECORD.unpack_from(data, at)
        start, at = at + WMF_RECORD.size, at + max(2 * words, WMF_RECORD.size)
        yield kind, data[start:at]


def _wmf_face(record: bytes) -> Face:
    height, is_struck, charset = struct.unpack_from("<h10xBB", record)
    return _face(height, is_struck, charset, record[18:50].decode("latin-1"))


def _sum(steps: bytes, layout: str) -> int:
    return sum(
        step for (step,) in struct.iter_unpack(layout, steps[: len(steps) - len(steps) % struct.calcsize(layout)])
    )
