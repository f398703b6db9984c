"""Format 1, which mediacrawl 0.1 wrote, kept each record in one piece and steered by `raw`."""

import sqlite3
from typing import TypeVar

from msgspec import json

from mediacrawl.settings.staleness import Reading
from mediacrawl.store.folder import Store
from mediacrawl.store.layers import Analysis, Context, Layer
from mediacrawl.store.old_formats.mail import mail_from_raw
from mediacrawl.store.records import distinct_id
from mediacrawl.store.stored import StoredRecord, decode_record
from mediacrawl_extractors import Record

SomeLayer = TypeVar("SomeLayer", bound=Layer)

IS_CAPTURE, IS_LOCAL = "url LIKE 'warc:%'", "role = 'local'"
# Today's columns in terms of this format's.
COLUMNS = {
    "entries.request_url": f"CASE WHEN NOT {IS_CAPTURE} THEN request_url END",
    "entries.capture": f"CASE WHEN {IS_CAPTURE} THEN request_url END",
    "entries.likely_kind": f"CASE WHEN NOT {IS_LOCAL} THEN likely_kind END",
    "entries.is_warc": f"{IS_LOCAL} AND likely_kind IS 'archive'",
    "entries.version": f"CASE WHEN NOT {IS_LOCAL} THEN version END",
    "entries.visited": f"options IS NOT NULL OR ({IS_LOCAL} AND state != 'skipped')",
    "records.gone": "json_extract(CAST(json AS TEXT), '$.fetch.gone') IS 1",
    "records.host": "(SELECT host FROM main.entries WHERE main.entries.id = entry)",
    "records.revised_at": "changed_at",
}


def move_records(store: Store) -> None:
    database, records = store.database, store.records
    query = """
        SELECT position, entry, url, changed_at, json FROM old_records LEFT JOIN entries ON entry = entries.id
        ORDER BY position"""
    new_ids: dict[tuple[int, str | None], str] = {}
    for position, entry, url, changed_at, line in database.execute(query):
        record = _with_own_fields(decode_record(line))
        record.parent = new_ids.get((entry, record.parent), record.parent)
        if database.execute("SELECT 1 FROM records WHERE id = ?", (record.id,)).fetchone():
            new_ids[entry, record.id] = record.id = distinct_id(url, record.source)
        records.insert(entry, _taken_apart(record, changed_at), position)
        if record.parent is None and record.mime:
            # No reader has an empty version, so the next refresh reads it again.
            kept = any(asset.role == "original" for asset in record.assets)
            _set_reading(database, entry, Reading({record.mime: ""}, {"keep_files": str(kept)}))
    _move_unlisted(database)


def _move_unlisted(database: sqlite3.Connection) -> None:
    for entry, line in database.execute("SELECT entry, json FROM old_unlisted"):
        record = _with_own_fields(decode_record(line))
        database.execute("UPDATE unlisted SET json = ? WHERE entry = ?", (json.encode(record), entry))
        _set_reading(database, entry, Reading({"": ""}, {}, [record.kind]))


def _set_reading(database: sqlite3.Connection, entry: int, reading: Reading) -> None:
    database.execute("UPDATE entries SET reading = ? WHERE id = ?", (reading.encoded(), entry))


def _with_own_fields(record: Record) -> Record:
    directives = record.raw.get("robots")
    record.robots = [str(word) for word in directives] if isinstance(directives, list) else []
    record.sitemap = record.raw.get("sitemap") is True
    record.mail = mail_from_raw(record)
    record.stream = "hls" if record.kind in ("audio", "video") and "hls" in record.raw else None
    return record


def _taken_apart(record: Record, changed_at: float) -> StoredRecord:
    stored = StoredRecord(record, changed_at=changed_at, seen_at=changed_at)
    stored.layers = [*_lifted(Analysis, record), *(_lifted(Context, record.fetch) if record.fetch else ())]
    if record.fetch:
        stored.gone, record.fetch.gone = record.fetch.gone, False
    return stored


def _lifted(kind: type[SomeLayer], holder: object) -> list[SomeLayer]:
    """Moves the layer's fields out of their holder. Gives no layer if none was set."""
    layer, empty = kind(), kind()
    for name in kind.__struct_fields__:
        if hasattr(holder, name):
            setattr(layer, name, getattr(holder, name))
            setattr(holder, name, getattr(empty, name))
    return [layer] if layer != kind() else []
