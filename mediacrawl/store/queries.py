"""Reads the records that a search or an export asks for."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mediacrawl.store.folder import Store
from mediacrawl.store.stored import PARTS, StoredRecord, merged_record
from mediacrawl_extractors import Record


class Query(NamedTuple):
    """What is empty or None leaves nothing out."""

    kinds: Sequence[str] = ()
    statuses: Sequence[str] = ()
    since: float | None = None
    # Whether what is gone is wanted too.
    gone: bool = False
    positions: Sequence[int] | None = None

    def condition(self) -> tuple[str, list[object]]:
        """SQL for any table with these columns, and its parameters."""
        tests: dict[str, object] = {}
        for column, values in (("kind", self.kinds), ("status", self.statuses)):
            if values:
                tests[f"{column} IN (SELECT value FROM json_each(?))"] = json.dumps(list(values))
        if self.positions is not None:
            tests["position IN (SELECT value FROM json_each(?))"] = json.dumps(list(self.positions))
        if self.since is not None:
            tests["changed_at >= ?"] = self.since
        return " AND ".join([*tests, "1" if self.gone else "NOT gone"]), list(tests.values())


def hold_still(store: Store) -> None:
    """From here on the store shows one moment, whatever a running crawl commits."""
    if not store.database.in_transaction:
        store.database.execute("BEGIN")


def selected(store: Store, query: Query) -> Iterator[Record]:
    return (stored.merged() for stored in selected_parts(store, query))


def selected_parts(store: Store, query: Query) -> Iterator[StoredRecord]:
    condition, parameters = query.condition()
    rows = store.database.execute(f"SELECT {PARTS} FROM records WHERE {condition} ORDER BY position", parameters)
    return map(StoredRecord.of, rows)


def record_at(store: Store, position: int) -> Record:
    query = f"SELECT {PARTS} FROM records WHERE position = ?"
    return merged_record(store.database.execute(query, (position,)).fetchone())


def position_of(store: Store, id: str) -> int | None:
    row = store.database.execute("SELECT position FROM records WHERE id = ?", (id,)).fetchone()
    return row[0] if row else None


def revisions(store: Store) -> Iterator[tuple[int, str, float, bool]]:
    """Each record's position, its id, when it was last written, and whether it is gone."""
    return store.database.execute("SELECT position, id, revised_at, gone FROM records ORDER BY position")


def local_root(store: Store) -> str:
    """The folder that holds all local sources, with its last separator."""
    query = "SELECT min(source), max(source) FROM records WHERE parent IS NULL AND source NOT LIKE 'http%://%'"
    first, last = store.database.execute(query).fetchone()
    shared = os.path.commonprefix([first or "", last or ""])  # noqa: RUF071 - it is cut back to a whole folder.
    return re.sub(r"[^/\\]*\Z", "", shared)
