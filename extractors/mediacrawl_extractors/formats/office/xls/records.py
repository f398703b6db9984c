"""The records of BIFF, Excel's format up to 2003, and the strings in them. [MS-XLS] defines version 8."""

import struct
from collections.abc import Iterator

HEADER = struct.Struct("<HH")
CONTINUE, END = 0x3C, 0x0A
# The record that begins a sheet, and the version of BIFF that it stands for. Version 8 shares that of 5.
BEGINNINGS = {0x009: 2, 0x209: 3, 0x409: 4, 0x809: 5}
WIDE, PHONETIC, RICH = 1, 4, 8

# Its offset, its type, its content, and the content of the records that continue it.
Record = tuple[int, int, bytes, list[bytes]]


def records(stream: bytes) -> Iterator[Record]:
    """Up to the last whole record."""
    at, size = 0, len(stream)
    pending: Record | None = None
    while at + 4 <= size:
        kind, length = HEADER.unpack_from(stream, at)
        end = at + 4 + length
        if end > size:
            break
        if kind == CONTINUE and pending:
            pending[3].append(stream[at + 4 : end])
        else:
            if pending:
                yield pending
            pending = (at, kind, stream[at + 4 : end], [])
        at = end
    if pending:
        yield pending


def word(data: bytes, at: int = 0) -> int:
    return data[at] | data[at + 1] << 8


class Cursor:
    """Reads on through a record and its continuations. Raises IndexError past their end."""

    def __init__(self, pieces: list[bytes], at: int = 0) -> None:
        self._pieces, self._index, self._at = pieces, 0, at

    @property
    def at_end(self) -> bool:
        return self._index == len(self._pieces) - 1 and self._at >= len(self._pieces[-1])

    def take(self, size: int) -> bytes:
        parts = [self._pieces[self._index][self._at : self._at + size]]
        self._at += size
        while self._at > len(self._pieces[self._index]):
            self._at -= len(self._pieces[self._index])
            self._index += 1
            parts.append(self._pieces[self._index][: self._at])
        return b"".join(parts)

    def integer(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def unicode(self, length: int) -> str:
        """A string of version 8, from its flags on."""
        return self.rich(length)[0]

    def rich(self, length: int) -> tuple[str, bytes]:
        """The same, with the fonts of its stretches."""
        if not length and self.at_end:
            return "", b""
        flags = self.integer(1)
        runs = 4 * self.integer(2) if flags & RICH else 0
        extra = runs + (self.integer(4) if flags & PHONETIC else 0)
        units = []
        while True:
            width = 2 if flags & WIDE else 1
            count = min(length, (len(self._pieces[self._index]) - self._at) // width)
            run = self.take(count * width)
            units.append(run if flags & WIDE else run.decode("latin-1").encode("utf-16-le"))
            length -= count
            if not length:
                break
            # Each continuation says anew how wide its characters are.
            self._index, self._at = self._index + 1, 0
            flags = self.integer(1)
        return b"".join(units).decode("utf-16-le", "replace"), self.take(extra)[:runs] if extra else b""
