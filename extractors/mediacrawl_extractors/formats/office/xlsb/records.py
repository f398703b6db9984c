"""The records that a binary workbook's parts are made of, as [MS-XLSB] defines them."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager

from mediacrawl_extractors.formats.office.ooxml import Package

COUNT = struct.Struct("<I")
NO_STRING = 0xFFFFFFFF


def records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each record's type and content. The type and the size take seven bits from each of their bytes."""
    at = 0
    while at < len(data):
        kind = data[at]
        if kind > 0x7F:
            at += 1
            kind = kind & 0x7F | data[at] << 7
        size = 0
        for shift in (0, 7, 14, 21):
            at += 1
            size |= (data[at] & 0x7F) << shift
            if data[at] < 0x80:
                break
        start, at = at + 1, at + 1 + size
        if at > len(data):
            raise IndexError("a record runs past the end")
        yield kind, data[start:at]


def strings(data: bytes, at: int, count: int) -> list[str]:
    """That many strings, one after another."""
    found = []
    for _ in range(count):
        [length] = COUNT.unpack_from(data, at)
        start, at = at + 4, at + 4 + (0 if length == NO_STRING else 2 * length)
        if at > len(data):
            raise IndexError("a string runs past its record")
        found.append(data[start:at].decode("utf-16-le", "replace"))
    return found


def string(data: bytes, at: int) -> str:
    return strings(data, at, 1)[0]


@contextmanager
def surviving_damage(package: Package, part: str) -> Iterator[None]:
    with package.surviving_damage():
        try:
            yield
        except (IndexError, struct.error):
            package.draft.missing("corrupt", f"the part {part} is cut short or damaged")
