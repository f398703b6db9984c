"""What the slow stages ask of a store."""

from collections.abc import Collection

from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry
from mediacrawl.store.layers import Layer, decode_layers
from mediacrawl.store.records import OF_OWN_SOURCES
from mediacrawl.store.stored import PARTS, StoredRecord


def ids_of_kinds(store: Store, kinds: Collection[str]) -> list[str]:
    """Among the active sources' records."""
    marks = ", ".join("?" * len(kinds))
    query = f"SELECT id FROM records WHERE kind IN ({marks}) AND NOT gone AND {OF_OWN_SOURCES} ORDER BY position"
    return [id for (id,) in store.database.execute(query, tuple(kinds))]


def with_entry(store: Store, id: str) -> tuple[StoredRecord, Entry] | None:
    query = f"SELECT url, {PARTS} FROM records JOIN entries ON entry = entries.id WHERE records.id = ?"
    row = store.database.execute(query, (id,)).fetchone()
    entry = store.frontier.get(row[0]) if row else None
    return (StoredRecord.of(row[1:]), entry) if entry else None


def layers_of_content(store: Store, sha256: str | None, kind: type[Layer]) -> list[Layer]:
    """Those of a few records with these bytes."""
    query = """
        SELECT layers.json FROM records JOIN layers ON record = id
        WHERE sha256 = ? AND kind != 'html' AND name = ? LIMIT 5"""
    return decode_layers(",".join(line for (line,) in store.database.execute(query, (sha256, kind.__name__))))
