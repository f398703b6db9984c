"""Publisher 2002 and later: the stories and links in the Quill stream, which is a list of named chunks."""

import struct
from collections.abc import Iterator

from mediacrawl_extractors.blocks import Element
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, Unsupported
from mediacrawl_extractors.formats.office.ole import open_ole, read_stream
from mediacrawl_extractors.source import Source

QUILL = "Quill/QuillSub/CONTENTS"
FIRST_INDEX, NO_INDEX = 0x18, 0xFFFFFFFF
INDEX_HEADER, INDEX_ENTRY = struct.Struct("<2xHI"), struct.Struct("<2x4s10xII")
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
    try:
        for name, chunk in _chunks(quill):
            if name == b"TEXT":
                text += chunk
            elif name == b"STRS":
                count, skipped = struct.unpack_from("<II", chunk)
                lengths += struct.unpack_from(f"<{count}I", chunk, 4 + skipped)
            elif name == b"TOKN":
                for address in _addresses(chunk):
                    draft.link(address)
    except struct.error as error:
        raise Corrupt("its text stream is cut short or damaged") from error
    finally:
        _write_stories(draft, text, lengths)
    if 2 * sum(lengths) > len(text) or WIPED in text:
        raise Corrupt("some of its text is not there")


def _chunks(quill: bytes) -> Iterator[tuple[bytes, bytes]]:
    at, budget = FIRST_INDEX, len(quill)
    while at != NO_INDEX:
        count, following = INDEX_HEADER.unpack_from(quill, at)
        for index in range(count):
            name, start, size = INDEX_ENTRY.unpack_from(quill, at + INDEX_HEADER.size + index * INDEX_ENTRY.size)
            budget -= INDEX_ENTRY.size + size
            if start + size > len(quill) or budget < 0:
                raise Corrupt("its text stream is cut short or damaged")
            yield name, quill[start : start + size]
        if following <= at:
            raise Corrupt("the index of its text stream runs in a circle")
        at = following


def _write_stories(draft: Draft, text: bytearray, lengths: list[int]) -> None:
    start = 0
    for length in (*lengths, len(text)):
        story = text[start : start + 2 * length].decode("utf-16-le", "replace")
        draft.add(*(Element("paragraph", words) for words in story.split("\r")))
        start += 2 * length


def _addresses(tokens: bytes) -> Iterator[str]:
    """Each address comes after its length, in a table whose other fields are not documented."""
    for prefix in LINK_STARTS:
        at = tokens.find(prefix, 2)
        while at >= 0:
            end = at + max(2 * int.from_bytes(tokens[at - 2 : at], "little"), len(prefix))
            yield tokens[at:end].decode("utf-16-le", "replace")
            at = tokens.find(prefix, end)
