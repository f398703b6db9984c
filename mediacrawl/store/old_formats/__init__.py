"""Folders of earlier releases: read as they are, and migrated by the first command that writes."""

import sqlite3
from contextlib import closing

from msgspec import json

from mediacrawl.store.folder import Store
from mediacrawl.store.old_formats import format_1, sources
from mediacrawl.store.old_formats.mail import mail_from_raw
from mediacrawl.store.stored import decode_record
from mediacrawl.urls.signed import is_signed
from mediacrawl.urls.volatile import steady_form
from mediacrawl_extractors import opt_outs_among, opt_outs_in_xmp

# Today's columns in terms of the old ones. Any other is the old one of its name, or else has its default.
COLUMNS = {
    "records.seen_at": "changed_at",
    "records.json": "CASE WHEN kind = 'email' OR may_opt_out(json) THEN with_new_fields(json) ELSE json END",
}
FORMAT_2_COLUMNS = {"entries.checked_in": "CASE WHEN visited THEN (SELECT max(id) FROM {prefix}runs) END"}
OLD_NAMES = {"unrendered": "passed_over"}


def disguise(database: sqlite3.Connection, version: int, schema: str) -> None:
    """Lays views in today's format over the tables. They belong to the connection, so nothing is written."""
    for table, (columns, select) in _as_today(database, version, schema, "main.").items():
        if table == "sources":
            database.execute(f"CREATE TEMP TABLE sources ({columns})")
        else:
            database.execute(f"CREATE TEMP VIEW {table} AS {select}")
    sources.fill(database)
    database.commit()


def migrate(store: Store, version: int, schema: str) -> None:
    """Leaves one transaction open with all the changes, so that a kill leaves the folder as it was."""
    database = store.database
    named = database.execute("SELECT type, name FROM sqlite_master WHERE name NOT LIKE 'sqlite%'").fetchall()
    old_tables = [name for type, name in named if type == "table"]
    copies = _as_today(database, version, schema, "old_")
    steps = [f"DROP INDEX {name};" for type, name in named if type == "index"]
    steps += [f"ALTER TABLE {name} RENAME TO old_{name};" for name in old_tables]
    database.executescript(f"BEGIN; {' '.join(steps)} {schema}")
    for table, (columns, select) in copies.items():
        if table != "records" or version > 1:
            database.execute(f"INSERT INTO {table} ({columns}) {select}")
    database.create_function("steady_form", 1, steady_form)
    database.execute("UPDATE entries SET steady_url = nullif(steady_form(url), url) WHERE role != 'local' AND visited")
    if version == 1:
        format_1.move_records(store)
    sources.fill(database)
    sources.share_out_entries(database)
    _retire_signed_addresses(database)
    for table in old_tables:
        database.execute(f"DROP TABLE old_{table}")


def _as_today(database: sqlite3.Connection, version: int, schema: str, prefix: str) -> dict[str, tuple[str, str]]:
    """For each of today's tables: its columns, and a query that gives its rows from the old table under `prefix`."""
    database.create_function("with_new_fields", 1, _with_new_fields, deterministic=True)
    database.create_function("may_opt_out", 1, _may_opt_out, deterministic=True)
    special = COLUMNS | (format_1.COLUMNS if version == 1 else FORMAT_2_COLUMNS)
    queries = {}
    with closing(sqlite3.connect(":memory:")) as today:
        today.executescript(schema)
        for (table,) in today.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            old_table = OLD_NAMES.get(table, table)
            old = {name for _, name, *_ in database.execute(f"PRAGMA main.table_info({old_table})")}
            values = {
                name: special.get(f"{table}.{name}", name if name in old else default or "NULL").format(prefix=prefix)
                for _, name, _, _, default, _ in today.execute(f"PRAGMA table_info({table})")
            }
            select = ", ".join(f"{value} AS {name}" for name, value in values.items())
            queries[table] = (
                ", ".join(values),
                f"SELECT {select} " + (f"FROM {prefix}{old_table}" if old else "WHERE 0"),
            )
    return queries


def _may_opt_out(line: bytes) -> bool:
    return any(word in line for word in (b'"noai"', b'"noimageai"', b"DataMining"))


def _with_new_fields(line: bytes) -> bytes:
    record = decode_record(line)
    record.mail = mail_from_raw(record) if record.kind == "email" else None
    record.opt_out = opt_outs_among(record.robots) + opt_outs_in_xmp(record.raw)
    return json.encode(record)


def _retire_signed_addresses(database: sqlite3.Connection) -> None:
    """Each signed address that a download had redirected to got a record. None of them is asked for again.

    The last edition goes to the download, whose next fetch replaces it. The earlier ones are gone.
    """
    database.create_function("is_signed", 1, is_signed)
    is_redirected = "name = 'Context' AND json_array_length(layers.json, '$.redirects')"
    query = f"SELECT entry, source FROM records JOIN layers ON record = id WHERE {is_redirected} AND is_signed(source)"
    for entry, url in database.execute(query).fetchall():
        database.execute("UPDATE entries SET state = 'skipped', reason = 'repeat' WHERE id = ?", (entry,))
        query = "SELECT id FROM entries WHERE target = ? AND id NOT IN (SELECT entry FROM records)"
        if download := database.execute(query, (url,)).fetchone():
            database.execute("UPDATE entries SET state = 'done', target = NULL, visited = 1 WHERE id = ?", download)
            database.execute("UPDATE records SET entry = ? WHERE entry = ?", (*download, entry))
        else:
            database.execute("UPDATE records SET gone = 1, dropped = 1 WHERE entry = ?", (entry,))
