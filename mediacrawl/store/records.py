"""The stored records."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import json

from mediacrawl.store.frontier import Entry
from mediacrawl_extractors.model import Record

decode_record = json.Decoder(Record).decode


class Tally(NamedTuple):
    kind: str
    status: str
    records: int
    size: int


class Trouble(NamedTuple):
    source: str
    status: str
    message: str


class Records:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._roots: int | None = None

    def __iter__(self) -> Iterator[Record]:
        return map(decode_record, self.lines())

    def lines(self) -> Iterator[bytes]:
        return (line for (line,) in self._database.execute("SELECT json FROM records ORDER BY position"))

    @property
    def roots(self) -> int:
        """How many records there are, children not counted."""
        if self._roots is None:
            self._roots = self._database.execute("SELECT count(DISTINCT entry) FROM records").fetchone()[0]
        return self._roots

    def replace(self, entry: Entry, records: Sequence[Record]) -> None:
        """Makes these the entry's only records: its own, then its children's."""
        roots = self.roots
        had_some = self._database.execute("DELETE FROM records WHERE entry = ?", (entry.id,)).rowcount > 0
        self._database.executemany(
            "INSERT INTO records (entry, id, parent, source, kind, status, size, error_code, error_message, json)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ((entry.id, *_columns(record)) for record in records),
        )
        self._roots = roots + bool(records) - had_some

    def own(self, entry: Entry) -> Record | None:
        query = "SELECT json FROM records WHERE entry = ? ORDER BY position LIMIT 1"
        row = self._database.execute(query, (entry.id,)).fetchone()
        return decode_record(row[0]) if row else None

    def amend(self, entry: Entry, record: Record) -> None:
        """Rewrites the entry's own record, with its status as it was."""
        query = "UPDATE records SET json = ? WHERE entry = ? AND id = ?"
        self._database.execute(query, (json.encode(record), entry.id, record.id))

    def keep_captions(self, entry: Entry, track: Record) -> None:
        self._database.execute("REPLACE INTO captions VALUES (?, ?)", (entry.id, json.encode(track)))

    def captions(self, entry: Entry) -> Record | None:
        row = self._database.execute("SELECT json FROM captions WHERE entry = ?", (entry.id,)).fetchone()
        return decode_record(row[0]) if row else None

    def tally(self) -> list[Tally]:
        query = "SELECT kind, status, count(*), coalesce(sum(size), 0) FROM records GROUP BY kind, status"
        return [Tally(*row) for row in self._database.execute(query)]

    def count_troubles(self) -> dict[str, int]:
        """How many records are not `ok`, by their error's code."""
        query = "SELECT error_code, count(*) FROM records WHERE status != 'ok' GROUP BY error_code ORDER BY 2 DESC"
        return dict(self._database.execute(query))

    def troubles(self, code: str, limit: int = -1) -> Iterator[Trouble]:
        query = "SELECT source, status, error_message FROM records WHERE error_code = ? ORDER BY position LIMIT ?"
        return (Trouble(*row) for row in self._database.execute(query, (code, limit)))


def _columns(record: Record) -> tuple[object, ...]:
    error = (record.error.code, record.error.message) if record.error else (None, None)
    facts = (record.id, record.parent, record.source, record.kind, record.status, record.size)
    return (*facts, *error, json.encode(record))
