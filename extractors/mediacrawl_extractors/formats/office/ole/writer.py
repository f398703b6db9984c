"""Writes an OLE compound file, so that a document stored inside another can be read as a file of its own."""

import struct
from dataclasses import dataclass

from mediacrawl_extractors.detect.containers import OLE_SIGNATURE
from mediacrawl_extractors.errors import TooLarge

Storage = dict[str, "bytes | Storage"]

FREE, END, TABLE = -1, -2, -3
STORAGE, STREAM, ROOT = 1, 2, 5
MINI_SECTOR, MINI_CUTOFF = 64, 4096
# The header has room to list this many sectors of the allocation table.
MAX_TABLE_SECTORS = 109


@dataclass
class DirectoryEntry:
    name: str
    kind: int
    left: int = FREE
    right: int = FREE
    child: int = FREE
    start: int = END
    size: int = 0

    def pack(self) -> bytes:
        name = self.name.encode("utf-16-le", "replace")[:62]
        links = self.left, self.right, self.child
        return struct.pack("<64sHBB3i36xiQ", name, len(name) + 2, self.kind, 1, *links, self.start, self.size)


class Sectors:
    def __init__(self, size: int) -> None:
        self.size = size
        self.data = bytearray()
        self.table: list[int] = []

    def add(self, content: bytes) -> int:
        """Stores the content as one chain, and returns its first sector."""
        if not content:
            return END
        start = len(self.table)
        self.data += content + bytes(-len(content) % self.size)
        self.table += [*range(start + 1, len(self.data) // self.size), END]
        return start


def compound_file(storage: Storage) -> bytes:
    """A file whose root holds these streams and storages."""
    # Small sectors are what every reader knows, but the header can only account for 7 MB of them.
    if content := _write(storage, version=3, shift=9) or _write(storage, version=4, shift=12):
        return content
    raise TooLarge("it holds an embedded object of more than 400 MB")


def _write(storage: Storage, version: int, shift: int) -> bytes | None:
    size = 1 << shift
    sectors, mini = Sectors(size), Sectors(MINI_SECTOR)
    root = DirectoryEntry("Root Entry", ROOT)
    entries = [root]

    def add_tree(folder: Storage, names: list[str] | None = None) -> int:
        if names is None:
            names = sorted(folder, key=lambda name: (len(name), name.upper()))
        if not names:
            return FREE
        middle, index = len(names) // 2, len(entries)
        content = folder[names[middle]]
        entries.append(entry := DirectoryEntry(names[middle], STREAM))
        if isinstance(content, bytes):
            entry.start, entry.size = (mini if len(content) < MINI_CUTOFF else sectors).add(content), len(content)
        else:
            entry.kind, entry.start, entry.child = STORAGE, 0, add_tree(content)
        entry.left, entry.right = add_tree(folder, names[:middle]), add_tree(folder, names[middle + 1 :])
        return index

    root.child = add_tree(storage)
    root.start, root.size = sectors.add(bytes(mini.data)), len(mini.data)
    mini_table, directory = _table(mini.table, size), b"".join(entry.pack() for entry in entries)
    mini_start, directory_start = sectors.add(mini_table), sectors.add(directory)
    used = len(sectors.table)
    count = -(-used // (size // 4 - 1))
    if count > MAX_TABLE_SECTORS:
        return None
    header = struct.pack("<8s16x5H6x", OLE_SIGNATURE, 0x3E, version, 0xFFFE, shift, 6)
    header += struct.pack("<3i", 0 if version == 3 else used - directory_start, count, directory_start)
    header += struct.pack("<6i", 0, MINI_CUTOFF, mini_start, len(mini_table) // size, END, 0)
    header += _table(list(range(used, used + count)), 4 * MAX_TABLE_SECTORS)
    return header.ljust(size, b"\0") + sectors.data + _table(sectors.table + [TABLE] * count, size)


def _table(numbers: list[int], size: int) -> bytes:
    return struct.pack(f"<{len(numbers)}i", *numbers) + b"\xff" * (-4 * len(numbers) % size)
