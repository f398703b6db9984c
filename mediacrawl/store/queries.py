"""Reads the records that a search or an export asks for."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mediacrawl.store.folder import Store
from mediacrawl.store.records import decode_record
from mediacrawl_extractors.model import Record


class Query(NamedTuple):
    """What is empty or None leaves nothing out."""

    kinds: Sequence[str] = ()
    statuses: Sequence[str] = ()
    since: float | None = None

    def condition(self) -> tuple[str, list[object]]:
        """SQL for any table with these columns, and its parameters."""
        tests: dict[str, object] = {}
        for column, values in (("kind", self.kinds), ("status", self.statuses)):
            if values:
                tests[f"{column} IN (SELECT value FROM json_each(?))"] = json.dumps(list(values))
        if self.since is not None:
            tests["changed_at >= ?"] = self.since
        return " AND ".join(tests) or "1", list(tests.values())


def hold_still(store: Store) -> None:
    """From here on the store shows one moment, whatever a running crawl commits."""
    if not store.database.in_transaction:
        store.database.execute("BEGIN")


def selected(store: Store, selection: Query) -> Iterator[Record]:
    condition, parameters = selection.condition()
    rows = store.database.execute(f"SELECT json FROM records WHERE {condition} ORDER BY position", parameters)
    return (decode_record(line) for (line,) in rows)


def record_at(store: Store, position: int) -> Record:
    return decode_record(
        store.database.execute("SELECT json FROM records WHERE position = ?", (position,)).fetchone()[0]
    )


def change_times(store: Store) -> Iterator[tuple[int, str, float]]:
    """Each record's position, its id, and when it last changed."""
    return store.database.execute("SELECT position, id, changed_at FROM records ORDER BY position")
