"""Folders of format 1, which mediacrawl 0.1 wrote: read as they are, and migrated by the first command that writes."""

import sqlite3
from contextlib import closing
from typing import TypeVar

from msgspec import json

from mediacrawl.settings.staleness import Reading
from mediacrawl.store.assets import Assets
from mediacrawl.store.history import History
from mediacrawl.store.layers import Analysis, Context, Layer
from mediacrawl.store.records import Records, distinct_id
from mediacrawl.store.stored import StoredRecord, decode_record
from mediacrawl.urls.volatile import steady_form
from mediacrawl_extractors import Record

SomeLayer = TypeVar("SomeLayer", bound=Layer)

IS_CAPTURE, IS_LOCAL = "url LIKE 'warc:%'", "role = 'local'"
# Today's columns in terms of the old ones. Any other is the old one of its name, or else has its default.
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


def disguise(database: sqlite3.Connection, schema: str) -> None:
    """Lays views in today's format over the tables. They belong to the connection, so nothing is written."""
    for table, (_, select) in _as_today(database, schema, "main.").items():
        database.execute(f"CREATE TEMP VIEW {table} AS {select}")


def migrate(database: sqlite3.Connection, schema: str) -> None:
    """Leaves one transaction open with all the changes, so that a kill leaves the folder as it was."""
    named = database.execute("SELECT type, name FROM sqlite_master WHERE name NOT LIKE 'sqlite%'").fetchall()
    old_tables = [name for type, name in named if type == "table"]
    copies = _as_today(database, schema, "old_")
    steps = [f"DROP INDEX {name};" for type, name in named if type == "index"]
    steps += [f"ALTER TABLE {name} RENAME TO old_{name};" for name in old_tables]
    database.executescript(f"BEGIN; {' '.join(steps)} {schema}")
    for table, (columns, select) in copies.items():
        if table != "records":
            database.execute(f"INSERT INTO {table} ({columns}) {select}")
    database.create_function("steady_form", 1, steady_form)
    database.execute(f"UPDATE entries SET steady_url = nullif(steady_form(url), url) WHERE NOT {IS_LOCAL}")
    _move_records(database)
    _mend_unlisted(database)
    for table in old_tables:
        database.execute(f"DROP TABLE old_{table}")


def _as_today(database: sqlite3.Connection, schema: str, prefix: str) -> dict[str, tuple[str, str]]:
    """For each of today's tables: its columns, and a query that gives its rows from the old table under `prefix`."""
    queries = {}
    with closing(sqlite3.connect(":memory:")) as today:
        today.executescript(schema)
        for (table,) in today.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            old = {name for _, name, *_ in database.execute(f"PRAGMA main.table_info({table})")}
            values = {
                name: COLUMNS.get(f"{table}.{name}", name if name in old else default or "NULL")
                for _, name, _, _, default, _ in today.execute(f"PRAGMA table_info({table})")
            }
            select = ", ".join(f"{value} AS {name}" for name, value in values.items())
            queries[table] = ", ".join(values), f"SELECT {select} " + (f"FROM {prefix}{table}" if old else "WHERE 0")
    return queries


def _move_records(database: sqlite3.Connection) -> None:
    records = Records(database, History(database), Assets(database))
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


def _mend_unlisted(database: sqlite3.Connection) -> None:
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
    record.stream = "hls" if record.kind in ("audio", "video") and "hls" in record.raw else None
    return record


def _taken_apart(record: Record, changed_at: float) -> StoredRecord:
    stored = StoredRecord(record, changed_at=changed_at)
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
