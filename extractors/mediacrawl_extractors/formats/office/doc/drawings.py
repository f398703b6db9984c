"""The text that floating shapes keep among their properties: WordArt and alt text."""

import struct
from collections.abc import Iterator

from mediacrawl_extractors.formats.office.doc.file import Part, WordFile, number
from mediacrawl_extractors.formats.office.word import alt_text

CONTAINER, DRAWING_GROUP, DRAWING, OPTIONS = 0xF, 0xF000, 0xF002, 0xF00B
WORD_ART, DESCRIPTION = 0xC0, 0x381
HAS_DATA = 0x8000


def shape_texts(file: WordFile) -> Iterator[str]:
    data, at, drawing_end = file.part(Part.DRAWINGS), 0, 0
    while at + 8 <= len(data):
        flags, kind, size = struct.unpack_from("<HHI", data, at)
        at += 8
        if kind in (DRAWING_GROUP, DRAWING):
            drawing_end = at + size
        if kind == OPTIONS:
            yield from _option_texts(data[at : at + size], flags >> 4)
        if flags & 0xF != CONTAINER:
            at += size
        # One byte before each drawing says whether it is of the body or the headers.
        if at == drawing_end:
            at += 1


def _option_texts(data: bytes, count: int) -> Iterator[str]:
    at, texts = 6 * count, {}
    for start in range(0, min(6 * count, len(data)), 6):
        if (code := number(data, start)) & HAS_DATA:
            size = number(data, start + 2, 4)
            texts[code & 0x3FFF] = data[at : at + size]
            at += size
    word_art, description = (
        texts.get(code, b"").decode("utf-16-le", "replace").partition("\0")[0] for code in (WORD_ART, DESCRIPTION)
    )
    yield word_art or alt_text(description)
