"""The stored records."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import json

from mediacrawl.store.frontier import Entry
from mediacrawl_extractors.model import Fetch, Record

decode_record = json.Decoder(Record).decode
INSERT = """
    INSERT INTO records (
        entry, id, parent, source, kind, status, size, sha256, changed_at, error_code, error_message, json
    ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""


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
        self._database.execute("DELETE FROM unlisted WHERE entry = ?", (entry.id,))
        self._database.executemany(INSERT, ((entry.id, *_columns(record)) for record in records))
        self._roots = roots + bool(records) - had_some

    def set_aside(self, entry: Entry, record: Record) -> None:
        """Remembers a record that is no part of the output, as far as the crawl needs it."""
        needed = Record(id=record.id, source=record.source, kind=record.kind, status=record.status, title=record.title)
        needed.links, needed.fetch, needed.raw = record.links, record.fetch, {"robots": record.raw.get("robots")}
        self._database.execute(
            "REPLACE INTO unlisted VALUES (?, ?)", (entry.id, json.encode(record if is_track(record) else needed))
        )

    def own(self, entry: Entry) -> Record | None:
        """Even if it was set aside."""
        query = """
            SELECT json FROM records WHERE entry = ? AND parent IS NULL
            UNION ALL SELECT json FROM unlisted WHERE entry = ? LIMIT 1"""
        row = self._database.execute(query, (entry.id, entry.id)).fetchone()
        return decode_record(row[0]) if row else None

    def amend(self, entry: Entry, record: Record, is_change: bool = True) -> None:
        """Rewrites the entry's own record, with its status as it was."""
        line, changed_at = json.encode(record), time.time() if is_change else None
        query = "UPDATE records SET json = ?, changed_at = coalesce(?, changed_at) WHERE entry = ? AND parent IS NULL"
        if not self._database.execute(query, (line, changed_at, entry.id)).rowcount:
            self._database.execute("UPDATE unlisted SET json = ? WHERE entry = ?", (line, entry.id))

    def mark_gone(self, entry: Entry, gone: bool) -> list[Record]:
        """Marks the entry's records, children too, and returns those that were not so marked already."""
        changed = []
        for position, line in self._database.execute(
            "SELECT position, json FROM records WHERE entry = ?", (entry.id,)
        ).fetchall():
            record = decode_record(line)
            record.fetch = record.fetch or Fetch()
            if record.fetch.gone != gone:
                record.fetch.gone = gone
                query = "UPDATE records SET json = ?, changed_at = ? WHERE position = ?"
                self._database.execute(query, (json.encode(record), time.time(), position))
                changed.append(record)
        return changed

    def exist_for(self, entry: Entry) -> bool:
        return bool(self._database.execute("SELECT 1 FROM records WHERE entry = ? LIMIT 1", (entry.id,)).fetchone())

    def any_queued(self) -> bool:
        """Whether any entry that has a record is to be fetched again."""
        query = "SELECT 1 FROM entries JOIN records ON entry = entries.id WHERE state = 'queued' LIMIT 1"
        return bool(self._database.execute(query).fetchone())

    def with_content(self, sha256: str, options: str) -> list[Record]:
        """The records of a file with this content and these options, which owe nothing to a caption track."""
        query = """
            SELECT json FROM records WHERE entry = (
                SELECT entry FROM records JOIN entries ON entry = entries.id
                WHERE sha256 = ? AND parent IS NULL AND kind != 'html'
                    AND options = ? AND version IS NOT NULL AND track IS NULL LIMIT 1
            ) ORDER BY position"""
        return [decode_record(line) for (line,) in self._database.execute(query, (sha256, options))]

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


def is_track(record: Record) -> bool:
    return record.kind == "text" and any(segment.kind == "caption" for segment in record.segments)


def _columns(record: Record) -> tuple[object, ...]:
    error = (record.error.code, record.error.message) if record.error else (None, None)
    facts = (record.id, record.parent, record.source, record.kind, record.status, record.size, record.sha256)
    return (*facts, time.time(), *error, json.encode(record))
