"""Publisher 2002 and later: the stories and links in the Quill stream, which is a list of named chunks."""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

from mediacrawl_extractors.blocks import Element
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, Unsupported
from mediacrawl_extractors.formats.office.inline import EMPHASIS, LOWERED, PLAIN, RAISED, STRONG, Font, Line
from mediacrawl_extractors.formats.office.ole import open_ole, read_stream
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.text.symbol_fonts import symbol_font

QUILL = "Quill/QuillSub/CONTENTS"
FIRST_INDEX, NO_INDEX = 0x18, 0xFFFFFFFF
INDEX_HEADER, INDEX_ENTRY = struct.Struct("<2xHI"), struct.Struct("<2x4s10xII")
FONT_PAGE_SIZE, BOLD, ITALIC, SCRIPT = 512, 0x02, 0x03, 0x0F
TYPEFACES, TYPEFACES_START = 0x24, 20
# That property has a typeface for each script. Some versions wrap each in a group.
LATIN_TYPEFACE = re.compile(rb".{4}(?:\0\x88.{4})?\0\x18(..)", re.DOTALL)
# By the top five bits of a property's type.
VALUE_SIZES, HAS_OWN_SIZE = {2: 2, 3: 2, 4: 4, 5: 8, 7: 16, 9: 24, 11: 4, 13: 4, 14: 4, 23: 4}, 0x80
WIPED = bytes(32)
LINK_STARTS = tuple(scheme.encode("utf-16-le") for scheme in ("http://", "https://", "ftp://", "mailto:"))


def read(source: Source, draft: Draft) -> None:
    with open_ole(source, draft) as ole:
        if not ole.exists(QUILL):
            raise Unsupported("it is from an early version of Publisher, which is not read; save it in a later one")
        quill = read_stream(ole, QUILL)
    if not quill.startswith(b"CHNK"):
        raise Corrupt("its text stream is damaged")
    text, lengths = bytearray(), list[int]()
    fonts: list[tuple[int, int, Font]] = []
    symbols: dict[int, str] = {}
    text_start = 0
    try:
        for name, start, chunk in _chunks(quill):
            if name == b"TEXT":
                text_start = text_start or start
                text += chunk
            elif name == b"FDPC":
                fonts += _fonts(chunk)
            elif name == b"FONT":
                symbols = dict(enumerate(map(symbol_font, _typefaces(chunk))))
            elif name == b"STRS":
                count, skipped = struct.unpack_from("<II", chunk)
                lengths += struct.unpack_from(f"<{count}I", chunk, 4 + skipped)
            elif name == b"TOKN":
                for address in _addresses(chunk):
                    draft.link(address)
    except struct.error as error:
        raise Corrupt("its text stream is cut short or damaged") from error
    finally:
        named = ((end - text_start, font._replace(symbols=symbols.get(face, ""))) for end, face, font in fonts)
        _write_stories(draft, text, lengths, sorted(named))
    if 2 * sum(lengths) > len(text) or WIPED in text:
        raise Corrupt("some of its text is not there")


def _chunks(quill: bytes) -> Iterator[tuple[bytes, int, bytes]]:
    at, budget = FIRST_INDEX, len(quill)
    while at != NO_INDEX:
        count, following = INDEX_HEADER.unpack_from(quill, at)
        for index in range(count):
            name, start, size = INDEX_ENTRY.unpack_from(quill, at + INDEX_HEADER.size + index * INDEX_ENTRY.size)
            budget -= INDEX_ENTRY.size + size
            if start + size > len(quill) or budget < 0:
                raise Corrupt("its text stream is cut short or damaged")
            yield name, start, quill[start : start + size]
        if following <= at:
            raise Corrupt("the index of its text stream runs in a circle")
        at = following


def _write_stories(draft: Draft, text: bytearray, lengths: list[int], fonts: list[tuple[int, Font]]) -> None:
    """Each font comes after the offset at which it ends."""
    story_ends, font_ends = {len(text), *accumulate(2 * length for length in lengths)}, [end for end, _ in fonts]
    cuts = {0, *story_ends, *(end for end in font_ends if end % 2 == 0)}
    line = Line()
    for start, end in pairwise(sorted(cut for cut in cuts if 0 <= cut <= len(text))):
        font = fonts[index][1] if (index := bisect_right(font_ends, start)) < len(fonts) else PLAIN
        *paragraphs, rest = (text[start:end].decode("utf-16-le", "replace") + "\r" * (end in story_ends)).split("\r")
        for words in paragraphs:
            line.add(words, font)
            draft.add(Element("paragraph", line.content()))
            line = Line()
        line.add(rest, font)


def _typefaces(chunk: bytes) -> Iterator[str]:
    [count] = struct.unpack_from("<4xI", chunk)
    for offset in struct.unpack_from(f"<{count}I", chunk, TYPEFACES_START):
        at = TYPEFACES_START + offset
        yield chunk[at + 2 : at + 2 + 2 * int.from_bytes(chunk[at : at + 1])].decode("utf-16-le", "replace")


def _fonts(chunk: bytes) -> Iterator[tuple[int, int, Font]]:
    """Where in the stream each stretch of text ends, the number of its typeface, and its font."""
    [count] = struct.unpack_from("<H", chunk)
    numbers = struct.unpack_from(f"<{count}I{count}H", chunk, 8)
    for end, start in zip(numbers[:count], numbers[count:], strict=True):
        found = dict(_properties(chunk[start:FONT_PAGE_SIZE]))
        font = Font({1: RAISED, 2: LOWERED}.get(int.from_bytes(found.get(SCRIPT, b"")[:1]), 0))
        latin = LATIN_TYPEFACE.match(found.get(TYPEFACES, b""))
        yield (
            end,
            int.from_bytes(latin[1], "little") if latin else -1,
            font.switched(STRONG, BOLD in found).switched(EMPHASIS, ITALIC in found),
        )


def _properties(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The id of each, and the first bytes of its value. Its type gives its size."""
    at, end = 4, min(int.from_bytes(data[:4], "little"), len(data))
    while at + 2 <= end:
        kind, value = data[at + 1], data[at + 2 : at + 6]
        yield data[at], data[at + 2 : at + 16]
        at += 2 + VALUE_SIZES.get(kind >> 3, int.from_bytes(value, "little") if kind >= HAS_OWN_SIZE else 0)


def _addresses(tokens: bytes) -> Iterator[str]:
    """Each address comes after its length, in a table whose other fields are not documented."""
    for prefix in LINK_STARTS:
        at = tokens.find(prefix, 2)
        while at >= 0:
            end = at + max(2 * int.from_bytes(tokens[at - 2 : at], "little"), len(prefix))
            yield tokens[at:end].decode("utf-16-le", "replace")
            at = tokens.find(prefix, end)
