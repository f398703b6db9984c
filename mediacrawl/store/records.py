"""The stored records."""

import re
import sqlite3
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import json

from mediacrawl.store.assets import Assets, asset_names
from mediacrawl.store.content import has_same_content, is_read_again
from mediacrawl.store.frontier import Entry
from mediacrawl.store.history import History
from mediacrawl.store.layers import Layer, StageLayer
from mediacrawl.store.sources import OWN
from mediacrawl.store.stored import PARTS, StoredRecord, decode_record, merged_line, merged_record
from mediacrawl.store.versions import Versions
from mediacrawl_extractors import Record, record_id

INSERT = """
    INSERT INTO records (
        position, entry, id, parent, source, host, kind, status, size, sha256, gone, dropped, hook,
        changed_at, seen_at, revised_at, error_code, error_message, edited, json
    ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
# A dropped record is only kept. To a run, its entry has no such record.
HELD = "entry = ? AND NOT dropped"
OF_OWN_SOURCES = f"entry IN (SELECT id FROM entries WHERE {OWN})"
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
    def __init__(self, database: sqlite3.Connection, history: History, assets: Assets, versions: Versions) -> None:
        self._database, self._history, self._assets, self._versions = database, history, assets, versions
        self._roots: int | None = None

    def __iter__(self) -> Iterator[Record]:
        return map(merged_record, self._database.execute(f"SELECT {PARTS} FROM records ORDER BY position"))

    def lines(self) -> Iterator[bytes]:
        return map(merged_line, self._database.execute(f"SELECT {PARTS} FROM records ORDER BY position"))

    @property
    def roots(self) -> int:
        """How many records there are, children not counted."""
        if self._roots is None:
            query = "SELECT count(DISTINCT entry) FROM records WHERE parent IS NULL AND NOT dropped"
            self._roots = self._database.execute(query).fetchone()[0]
        return self._roots

    def of(self, entry: Entry) -> list[StoredRecord]:
        """The entry's own record, then its children's."""
        return self._all(f"{HELD} ORDER BY position", entry.id)

    def get(self, id: str) -> StoredRecord | None:
        return next(iter(self._all("id = ?", id)), None)

    def own(self, entry: Entry) -> StoredRecord | None:
        return next(iter(self._all(f"{HELD} ORDER BY position LIMIT 1", entry.id)), None)

    def own_id(self, entry: Entry) -> str | None:
        row = self._database.execute(f"SELECT id FROM records WHERE {HELD} ORDER BY position", (entry.id,)).fetchone()
        return row[0] if row else None

    def extracted(self, entry: Entry) -> Record | None:
        """What the crawl steers by: the reader's record, or as much of it as was set aside."""
        query = f"SELECT json FROM unlisted WHERE entry = ? UNION ALL SELECT json FROM records WHERE {HELD} LIMIT 1"
        row = self._database.execute(query, (entry.id, entry.id)).fetchone()
        return decode_record(row[0]) if row else None

    def replace(self, entry: Entry, records: Sequence[StoredRecord]) -> None:
        """Makes these the entry's records, and notes what has changed. Their ids and layers may be amended.

        An earlier record that they change becomes a version, and one that they lack stays as gone.
        """
        earlier = {old.extracted.id: old for old in self._all("entry = ? ORDER BY position", entry.id)}
        if self._roots is not None:
            had_root = any(not (old.dropped or old.extracted.parent) for old in earlier.values())
            self._roots += any(not new.extracted.parent for new in records) - had_root
        self._database.execute("DELETE FROM unlisted WHERE entry = ?", (entry.id,))
        for id in earlier:
            self._delete(id)
        new_ids: dict[str | None, str] = {}
        for stored in records:
            record = stored.extracted
            record.parent = new_ids.get(record.parent, record.parent)
            new_ids[record.id] = record.id = self._free_id(entry, record, earlier)
            self._succeed(entry, earlier.pop(record.id, None), stored)
            self.insert(entry.id, stored)
        for old in earlier.values():
            self._drop(entry, old)

    def insert(self, entry_id: int | None, stored: StoredRecord, position: int | None = None) -> None:
        record = stored.extracted
        shown = stored.merged() if any(isinstance(layer, StageLayer) for layer in stored.layers) else record
        host = found[1] if (found := HOST.match(record.source)) else ""
        facts = (record.id, record.parent, record.source, host, record.kind, shown.status, record.size, record.sha256)
        error = (shown.error.code, shown.error.message) if shown.error else (None, None)
        content = (" ".join(stored.edited) or None, json.encode(record))
        state = (stored.gone, stored.dropped, stored.hook, stored.changed_at, stored.seen_at, time.time())
        self._database.execute(INSERT, (position, entry_id, *facts, *state, *error, *content))
        for layer in stored.layers:
            self.put_layer(record.id, layer)
        if names := asset_names(record):
            self._assets.add_uses(record.id, names)

    def set_aside(self, entry: Entry, record: Record) -> None:
        """Remembers what the crawl needs of a record that is left out of the output, or was edited for it."""
        needed = Record(id=record.id, source=record.source, kind=record.kind, status=record.status, title=record.title)
        needed.sha256, needed.opt_out = record.sha256, record.opt_out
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
            self._history.note(id, "changed")
            if (old := self.get(id)) and (text := old.merged().text) and text != stored.merged().text:
                self._versions.add(entry, old)
                stored.seen_at = stored.changed_at
        self._delete(id)
        self.insert(entry, stored, position)

    def mark_gone(self, entry: Entry, gone: bool) -> list[Record]:
        """Marks the entry's records, children too, and returns those that were not so marked already."""
        changed = self._all(f"{HELD} AND gone != ? ORDER BY position", entry.id, gone)
        for stored in changed:
            stored.gone, id = gone, stored.extracted.id
            self._database.execute("UPDATE records SET gone = ?, changed_at = ? WHERE id = ?", (gone, time.time(), id))
            self._history.note(id, "gone" if gone else "new")
            self._unmark_copies(id)
        return [stored.merged() for stored in changed]

    def erase(self, id: str) -> None:
        """Deletes a record for good, with its versions and the records of what it holds."""
        for (child,) in self._database.execute("SELECT id FROM records WHERE parent = ?", (id,)).fetchall():
            self.erase(child)
        self._delete(id)
        self._versions.delete_of(id)
        self._database.execute("DELETE FROM vectors WHERE record = ?", (id,))
        self._history.forget(id)
        self._roots = None

    def gone_without(self, hook: str) -> Iterator[StoredRecord]:
        """The gone records of the active sources that this hook has not seen."""
        query = f"SELECT id FROM records WHERE gone AND hook != ? AND {OF_OWN_SOURCES}"
        return filter(None, (self.get(id) for (id,) in self._database.execute(query, (hook,)).fetchall()))

    def exist_for(self, entry: Entry) -> bool:
        return bool(self._database.execute(f"SELECT 1 FROM records WHERE {HELD} LIMIT 1", (entry.id,)).fetchone())

    def were_dropped(self, entry: Entry) -> bool:
        """Whether it has no record but what is kept as gone."""
        query = "SELECT min(dropped) FROM records WHERE entry = ?"
        return bool(self._database.execute(query, (entry.id,)).fetchone()[0])

    def any_queued(self) -> bool:
        """Whether any entry that has a record is to be fetched again."""
        query = (
            "SELECT 1 FROM entries JOIN records ON entry = entries.id WHERE state = 'queued' AND NOT dropped LIMIT 1"
        )
        return bool(self._database.execute(query).fetchone())

    def hosts_with_content_queued(self) -> set[str]:
        query = """
            SELECT DISTINCT entries.host FROM entries JOIN records ON entry = entries.id
            WHERE state = 'queued' AND NOT dropped AND status != 'error'
        """
        return {host for (host,) in self._database.execute(query)}

    def with_content(self, sha256: str) -> Iterator[tuple[str, list[Record]]]:
        """Files with this content that were read for good: each one's `reading`, and its reader's findings."""
        query = """
            SELECT entry, reading FROM records JOIN entries ON entry = entries.id
            WHERE sha256 = ? AND parent IS NULL AND kind != 'html' AND version IS NOT NULL AND NOT dropped LIMIT ?"""
        for entry, reading in self._database.execute(query, (sha256, MOST_TWINS_TRIED)).fetchall():
            yield reading, [stored.extracted for stored in self._all(f"{HELD} ORDER BY position", entry)]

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
        is_taken = self._database.execute("SELECT 1 FROM records WHERE id = ?", (record.id,)).fetchone()
        other = distinct_id(entry.url, record.source) if is_taken or earlier else ""
        return other if is_taken or other in earlier else record.id

    def _succeed(self, entry: Entry, old: StoredRecord | None, new: StoredRecord) -> None:
        """Where the content is as it was, so is all that others have added."""
        id, now = new.extracted.id, time.time()
        is_same = old is not None and has_same_content(old.extracted, new.extracted)
        if old and is_same:
            new.inherit(old)
            new.seen_at = old.seen_at
        else:
            new.seen_at = now
            if old and _has_content(old.extracted) and not is_read_again(old.extracted, new.extracted):
                self._versions.add(entry.id, old)
        if old and is_same and old.gone == new.gone:
            new.changed_at = old.changed_at
        elif not new.gone:
            new.changed_at = now
            had_content = old and not old.gone and old.extracted.size is not None
            self._history.note(id, "changed" if had_content else "new")
            if old:
                self._unmark_copies(id)

    def _drop(self, entry: Entry, old: StoredRecord) -> None:
        id = old.extracted.id
        self._unmark_copies(id)
        # A failure that has ceased was never content.
        is_kept = _has_content(old.extracted) or bool(self._versions.of(id))
        if not old.gone and (is_kept or self._history.is_new(id)):
            self._history.note(id, "gone")
            old.changed_at = time.time()
        if is_kept:
            old.gone = old.dropped = True
            self.insert(entry.id, old)

    def _unmark_copies(self, id: str) -> None:
        """A copy of what has changed or gone is a copy no more, and must not be left out as one."""
        query = """
            UPDATE layers SET json = json_remove(json, '$.duplicate_of')
            WHERE name = 'Analysis' AND json_extract(json, '$.duplicate_of') = ?"""
        self._database.execute(query, (id,))


def _has_content(record: Record) -> bool:
    return record.status != "error"


def distinct_id(entry_url: str, source: str) -> str:
    return record_id(f"{entry_url}\n{source}")


def is_track(record: Record) -> bool:
    return record.kind == "text" and any(segment.kind == "caption" for segment in record.segments)
