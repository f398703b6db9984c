"""The seeds and local paths that a folder is filled from. Each entry of the frontier belongs to one."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

# For a query on `entries`: those that the present work may touch. Bytes that a program gave have no source.
OWN = "coalesce(source, 0) NOT IN (SELECT id FROM sources WHERE NOT is_active)"


class StoredSource(NamedTuple):
    id: int
    # A seed, a "file:" or "s3:" URL, or the address of a `SeedList`.
    address: str
    # Those that it was last given, as JSON.
    options: str
    # Counts the commands that have named sources. Where two sources reach one URL, the later has it.
    turn: int

    @property
    def is_local(self) -> bool:
        return self.address.startswith(("file:", "s3:"))


class Sources:
    """A run works on some of them at a time, which are the active ones."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def all(self) -> list[StoredSource]:
        query = "SELECT id, address, options, turn FROM sources WHERE NOT is_removed ORDER BY id"
        return [StoredSource(*row) for row in self._database.execute(query)]

    def get(self, address: str) -> StoredSource | None:
        query = "SELECT id, address, options, turn FROM sources WHERE address = ? AND NOT is_removed"
        return StoredSource(*row) if (row := self._database.execute(query, (address,)).fetchone()) else None

    def id_of(self, address: str) -> int | None:
        return source.id if (source := self.get(address)) else None

    def name(self, addresses: Iterable[str], options: str) -> None:
        """Adds them, or gives them these options."""
        turn = self._database.execute("SELECT coalesce(max(turn), 0) + 1 FROM sources").fetchone()[0]
        query = """
            INSERT INTO sources (address, options, turn) VALUES (?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET options = ?2, turn = ?3, is_removed = 0"""
        self._database.executemany(query, ((address, options, turn) for address in addresses))

    def remove(self, address: str) -> None:
        self._database.execute("UPDATE sources SET is_removed = 1, turn = 0 WHERE address = ?", (address,))

    def activate(self, addresses: Iterable[str], only: bool) -> None:
        if only:
            self._database.execute("UPDATE sources SET is_active = 0 WHERE is_active")
        self._database.executemany("UPDATE sources SET is_active = 1 WHERE address = ?", zip(addresses))

    def idle_ones(self) -> dict[int, bool]:
        """Each source that is not active, and whether it yields its URLs to the active ones."""
        query = "SELECT id, turn < (SELECT max(turn) FROM sources WHERE is_active) FROM sources WHERE NOT is_active"
        return dict(self._database.execute(query))

    def with_work_left(self) -> set[str]:
        """The addresses of those that have entries parked."""
        query = "SELECT address FROM sources WHERE id IN (SELECT source FROM entries WHERE state = 'parked')"
        return {address for (address,) in self._database.execute(query)}

    def of_record(self, record_id: str) -> str | None:
        """The address of the source that brought it."""
        query = """
            SELECT address FROM records JOIN entries ON entry = entries.id JOIN sources ON entries.source = sources.id
            WHERE records.id = ?"""
        return row[0] if (row := self._database.execute(query, (record_id,)).fetchone()) else None

    def swap_scope(self, fingerprint: str) -> bool:
        """Sets that of the active sources, and returns whether any had another."""
        query = "UPDATE sources SET scope = ?1 WHERE is_active AND scope IS NOT ?1"
        return self._database.execute(query, (fingerprint,)).rowcount > 0

    def note_walked(self) -> None:
        """A local source's scope is all that its walk has found."""
        self.swap_scope("walked")

    def untouched(self) -> set[int]:
        """Those that were named, and that no run has got to."""
        query = """
            SELECT id FROM sources WHERE scope IS NULL AND NOT is_removed
            AND id NOT IN (SELECT source FROM entries WHERE source IS NOT NULL)"""
        return {id for (id,) in self._database.execute(query)}

    def begin_refresh(self) -> None:
        self._database.execute("UPDATE sources SET is_refreshing = 1 WHERE is_active")

    def end_refresh(self) -> None:
        self._database.execute("UPDATE sources SET is_refreshing = 0 WHERE is_refreshing")
