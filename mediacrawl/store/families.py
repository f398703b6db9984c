"""What a crawl has learnt about families of URLs, and about chains of pages that say nothing."""

import hashlib
import sqlite3

from msgspec import Struct
from msgspec.structs import astuple


class Tally(Struct):
    name: str
    pages: int = 0
    # Those that said something new, and how many have said nothing since.
    fresh: int = 0
    dull: int = 0
    # Whether a chain has run into it without end, and it has said nothing since.
    endless: bool = False


class Chain(Struct):
    """All that is reached from one empty page by way of other empty pages."""

    # That first page's entry.
    start: int
    # How far along it has led to something.
    credit: float = 0
    endless: bool = False


class Families:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def tally(self, name: str) -> Tally:
        row = self._database.execute("SELECT * FROM families WHERE name = ?", (name,)).fetchone()
        return Tally(*row) if row else Tally(name)

    def save(self, tally: Tally) -> None:
        self._database.execute("REPLACE INTO families VALUES (?, ?, ?, ?, ?)", astuple(tally))

    def chain(self, start: int) -> Chain:
        row = self._database.execute("SELECT * FROM chains WHERE start = ?", (start,)).fetchone()
        return Chain(*row) if row else Chain(start)

    def save_chain(self, chain: Chain) -> None:
        self._database.execute("REPLACE INTO chains VALUES (?, ?, ?)", astuple(chain))

    def mark(self, content: str) -> bool:
        """Remembers a piece of content, and says whether it is new."""
        return self._database.execute("INSERT OR IGNORE INTO family_marks VALUES (?)", (digest(content),)).rowcount > 0

    def has_mark(self, content: str) -> bool:
        query = "SELECT 1 FROM family_marks WHERE digest = ?"
        return self._database.execute(query, (digest(content),)).fetchone() is not None


def digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest(), "big", signed=True)
