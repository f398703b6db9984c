"""Builds small binary Word files, and the wrappers of embedded objects."""

import struct

from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.formats.office.ole.writer import compound_file
from mediacrawl_extractors.source import ReadOptions, Source

STORIES = ("body", "footnotes", "headers", "macros", "comments", "endnotes", "boxes")
DELETED, IN_TABLE, HEADING = b"\x00\x08\x01", b"\x16\x24\x01", b"\x40\x26\x00"
ROW_END = IN_TABLE + b"\x17\x24\x01"
TEXT_START, CHARACTER_PAGE, PARAGRAPH_PAGE = 2048, 2, 3


def records_of(data, filename, **options):
    return extract(Source(filename, data=data, filename=filename), ReadOptions(**options))


def integers(*numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers)


def counted(data):
    return integers(len(data)) + data


def packaged(name, content):
    """A file as Windows wraps it when it is dragged into a document."""
    return b"\x02\0label\0C:\\Files\\" + name + b"\0\0\0\x03\0" + counted(b"temporary\0") + counted(content)


def _page(bounds, properties, is_paragraph):
    page, at = bytearray(512), 500
    page[: 4 * len(bounds)], page[511] = integers(*bounds), len(properties)
    for index, own in enumerate(properties):
        padded = own + bytes(len(own) % 2)
        item = bytes([0, len(padded) // 2 + 1, 0, 0]) + padded if is_paragraph else bytes([len(own)]) + padded + b"\0"
        at -= len(item)
        page[at : at + len(item)] = item
        page[4 * len(bounds) + index * (13 if is_paragraph else 1)] = at // 2
    return page


def word_streams(parts=None, flags=0, **stories):
    """Each story is a list of runs: a text, or a text with its character and paragraph properties."""
    runs = [[(run, b"", b"") if isinstance(run, str) else run for run in stories.get(name, ())] for name in STORIES]
    lengths = [sum(len(run[0].encode("utf-16-le")) // 2 for run in story) for story in runs]
    runs = [run for story in runs for run in story]
    text, bounds, positions, descriptors = b"", [TEXT_START], [0], b""
    for run, _, _ in runs:
        narrow = run.isascii()
        descriptors += struct.pack("<HIH", 0, 1 << 30 | 2 * bounds[-1] if narrow else bounds[-1], 0)
        text += run.encode("ascii" if narrow else "utf-16-le")
        bounds.append(TEXT_START + len(text))
        positions.append(positions[-1] + len(run.encode("utf-16-le")) // 2)
    header, table = bytearray(1024), b""
    struct.pack_into("<HH6xH", header, 0, 0xA5EC, 193, flags)
    struct.pack_into("<7I", header, 0x4C, *lengths)
    parts = {
        12: integers(bounds[0], bounds[-1], CHARACTER_PAGE),
        13: integers(bounds[0], bounds[-1], PARAGRAPH_PAGE),
        33: b"\x02" + counted(integers(*positions) + descriptors),
        **(parts or {}),
    }
    for index, part in parts.items():
        struct.pack_into("<II", header, 0x9A + 8 * index, len(table), len(part))
        table += part
    pages = _page(bounds, [run[1] for run in runs], False) + _page(bounds, [run[2] for run in runs], True)
    return {"WordDocument": bytes(header + pages + text), "0Table": table}


def doc_file(**arguments):
    return compound_file(word_streams(**arguments))


def summary(code_page, title):
    values = integers(2, code_page, 30) + counted(title + b"\0")
    return bytes(24) + integers(1) + bytes(16) + integers(48, 24 + len(values), 2, 1, 24, 2, 32) + values
