"""The stored records."""

import re
import sqlite3
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import json

from mediacrawl.store.assets import Assets, asset_names
from mediacrawl.store.content import has_same_content
from mediacrawl.store.frontier import Entry
from mediacrawl.store.history import History
from mediacrawl.store.layers import Layer, StageLayer
from mediacrawl.store.stored import PARTS, StoredRecord, decode_record, merged_record
from mediacrawl_extractors import Record, record_id

INSERT = """
    INSERT INTO records (
        position, entry, id, parent, source, host, kind, status, size, sha256, gone, changed_at, revised_at,
        error_code, error_message, edited, json
    ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
MOST_TWINS_TRIED = 20
HOST = re.compile(r"https?://([^/]+)")


class KindCount(NamedTuple):
    kind: str
    status: str
    records: int
    size: int


class Trouble(NamedTuple):
    source: str
    status: str
    message: str


class Records:
    def __init__(self, database: sqlite3.Connection, history: History, assets: Assets) -> None:
        self._database, self._history, self._assets = database, history, assets
        self._roots: int | None = None

    def __iter__(self) -> Iterator[Record]:
        return map(merged_record, self._database.execute(f"SELECT {PARTS} FROM records ORDER BY position"))

    @property
    def roots(self) -> int:
        """How many records there are, children not counted."""
        if self._roots is None:
            self._roots = self._database.execute("SELECT count(DISTINCT entry) FROM records").fetchone()[0]
        return self._roots

    def of(self, entry: Entry) -> list[StoredRecord]:
        """The entry's own record, then its children's."""
        return self._all("entry = ? ORDER BY position", entry.id)

    def own(self, entry: Entry) -> StoredRecord | None:
        return next(iter(self._all("entry = ? ORDER BY position LIMIT 1", entry.id)), None)

    def own_id(self, entry: Entry) -> str | None:
        row = self._database.execute("SELECT id FROM records WHERE entry = ? ORDER BY position", (entry.id,)).fetchone()
        return row[0] if row else None

    def extracted(self, entry: Entry) -> Record | None:
        """What the crawl steers by: the reader's record, or as much of it as was set aside."""
        query = "SELECT json FROM unlisted WHERE entry = ?1 UNION ALL SELECT json FROM records WHERE entry = ?1 LIMIT 1"
        row = self._database.execute(query, (entry.id,)).fetchone()
        return decode_record(row[0]) if row else None

    def replace(self, entry: Entry, records: Sequence[StoredRecord]) -> None:
        """Makes these the entry's only records, and notes what has changed. Their ids and layers may be amended."""
        roots, earlier = self.roots, {old.extracted.id: old for old in self.of(entry)}
        self._roots = roots + bool(records) - bool(earlier)
        self._database.execute("DELETE FROM unlisted WHERE entry = ?", (entry.id,))
        for id in earlier:
            self._delete(id)
        new_ids: dict[str | None, str] = {}
        for stored in records:
            record = stored.extracted
            record.parent = new_ids.get(record.parent, record.parent)
            new_ids[record.id] = record.id = self._free_id(entry, record, earlier)
            self._succeed(earlier.pop(record.id, None), stored)
            self.insert(entry.id, stored)
        for old in earlier.values():
            self._unmark_copies(old.extracted.id)
            # A failure that has ceased was never content.
            if not old.gone and (old.extracted.status != "error" or self._history.is_new(old.extracted.id)):
                self._history.note(old.extracted, "gone", is_removed=True)

    def insert(self, entry_id: int | None, stored: StoredRecord, position: int | None = None) -> None:
        record = stored.extracted
        shown = stored.merged() if any(isinstance(layer, StageLayer) for layer in stored.layers) else record
        host = found[1] if (found := HOST.match(record.source)) else ""
        facts = (record.id, record.parent, record.source, host, record.kind, shown.status, record.size, record.sha256)
        error = (shown.error.code, shown.error.message) if shown.error else (None, None)
        content = (" ".join(stored.edited) or None, json.encode(record))
        times = (stored.changed_at, time.time())
        self._database.execute(INSERT, (position, entry_id, *facts, stored.gone, *times, *error, *content))
        for layer in stored.layers:
            self.put_layer(record.id, layer)
        self._assets.add_uses(record.id, asset_names(record))

    def set_aside(self, entry: Entry, record: Record) -> None:
        """Remembers what the crawl needs of a record that is left out of the output, or was edited for it."""
        needed = Record(id=record.id, source=record.source, kind=record.kind, status=record.status, title=record.title)
        needed.sha256 = record.sha256
        needed.links, needed.fetch, needed.robots = record.links, record.fetch, record.robots
        self._database.execute(
            "REPLACE INTO unlisted VALUES (?, ?)", (entry.id, json.encode(record if is_track(record) else needed))
        )

    def put_layer(self, id: str, layer: Layer) -> None:
        """For a layer that holds nothing to search for. Others go through `revise`."""
        row = (id, type(layer).__name__, json.encode(layer).decode())
        self._database.execute("REPLACE INTO layers VALUES (?, ?, ?)", row)

    def revise(self, stored: StoredRecord, is_change: bool = False) -> None:
        """Writes a record back whose layers or edits have changed."""
        id = stored.extracted.id
        entry, position = self._database.execute("SELECT entry, position FROM records WHERE id = ?", (id,)).fetchone()
        if is_change and not stored.gone:
            stored.changed_at = time.time()
            self._history.note(stored.extracted, "changed")
        self._delete(id)
        self.insert(entry, stored, position)

    def mark_gone(self, entry: Entry, gone: bool) -> list[Record]:
        """Marks the entry's records, children too, and returns those that were not so marked already."""
        changed = self._all("entry = ? AND gone != ? ORDER BY position", entry.id, gone)
        for stored in changed:
            stored.gone, id = gone, stored.extracted.id
            self._database.execute("UPDATE records SET gone = ?, changed_at = ? WHERE id = ?", (gone, time.time(), id))
            self._history.note(stored.extracted, "gone" if gone else "new")
            self._unmark_copies(id)
        return [stored.merged() for stored in changed]

    def exist_for(self, entry: Entry) -> bool:
        return bool(self._database.execute("SELECT 1 FROM records WHERE entry = ? LIMIT 1", (entry.id,)).fetchone())

    def any_queued(self) -> bool:
        """Whether any entry that has a record is to be fetched again."""
        query = "SELECT 1 FROM entries JOIN records ON entry = entries.id WHERE state = 'queued' LIMIT 1"
        return bool(self._database.execute(query).fetchone())

    def with_content(self, sha256: str) -> Iterator[tuple[str, list[Record]]]:
        """Files with this content that were read for good: each one's `reading`, and its reader's findings."""
        query = """
            SELECT entry, reading FROM records JOIN entries ON entry = entries.id
            WHERE sha256 = ? AND parent IS NULL AND kind != 'html' AND version IS NOT NULL LIMIT ?"""
        for entry, reading in self._database.execute(query, (sha256, MOST_TWINS_TRIED)).fetchall():
            yield reading, [stored.extracted for stored in self._all("entry = ? ORDER BY position", entry)]

    def count_gone(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM records WHERE gone").fetchone()[0])

    def tally(self) -> list[KindCount]:
        query = "SELECT kind, status, count(*), coalesce(sum(size), 0) FROM records GROUP BY kind, status"
        return [KindCount(*row) for row in self._database.execute(query)]

    def count_troubles(self) -> dict[str, int]:
        """How many records are not `ok`, by their error's code."""
        query = "SELECT error_code, count(*) FROM records WHERE status != 'ok' GROUP BY error_code ORDER BY 2 DESC"
        return dict(self._database.execute(query))

    def troubles(self, code: str, limit: int = -1) -> Iterator[Trouble]:
        query = "SELECT source, status, error_message FROM records WHERE error_code = ? ORDER BY position LIMIT ?"
        return (Trouble(*row) for row in self._database.execute(query, (code, limit)))

    def _all(self, condition: str, *values: object) -> list[StoredRecord]:
        rows = self._database.execute(f"SELECT {PARTS} FROM records WHERE {condition}", values)
        return list(map(StoredRecord.of, rows))

    def _delete(self, id: str) -> None:
        self._database.execute("DELETE FROM records WHERE id = ?", (id,))
        self._database.execute("DELETE FROM layers WHERE record = ?", (id,))
        self._assets.forget_uses(id)

    def _free_id(self, entry: Entry, record: Record, earlier: dict[str, StoredRecord]) -> str:
        """Two resources can have one source, as a page and its capture do. The later one then keeps another id."""
        other = distinct_id(entry.url, record.source)
        is_taken = self._database.execute("SELECT 1 FROM records WHERE id = ?", (record.id,)).fetchone()
        return other if is_taken or other in earlier else record.id

    def _succeed(self, old: StoredRecord | None, new: StoredRecord) -> None:
        """Where the content is as it was, so is all that others have added."""
        if old and not old.gone and has_same_content(old.extracted, new.extracted):
            given = set(map(type, new.layers))
            new.layers += [layer for layer in old.layers if layer.outlasts_reading and type(layer) not in given]
            new.changed_at = old.changed_at
        elif not new.gone:
            new.changed_at = time.time()
            had_content = old and not old.gone and old.extracted.size is not None
            self._history.note(new.extracted, "changed" if had_content else "new")
            if old:
                self._unmark_copies(new.extracted.id)

    def _unmark_copies(self, id: str) -> None:
        """A copy of what has changed or gone is a copy no more, and must not be left out as one."""
        query = """
            UPDATE layers SET json = json_remove(json, '$.duplicate_of')
            WHERE name = 'Analysis' AND json_extract(json, '$.duplicate_of') = ?"""
        self._database.execute(query, (id,))


def distinct_id(entry_url: str, source: str) -> str:
    return record_id(f"{entry_url}\n{source}")


def is_track(record: Record) -> bool:
    return record.kind == "text" and any(segment.kind == "caption" for segment in record.segments)
