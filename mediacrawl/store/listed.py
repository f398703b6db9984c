"""Which URLs each item of a catalogue has, since a catalogue names only the item when it deletes one."""

import sqlite3
from collections.abc import Sequence

from mediacrawl.store.frontier import Entry


class Listed:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def note(self, listing: Entry, item: str, urls: Sequence[str]) -> None:
        """No URLs means that it has been deleted."""
        if not urls:
            self._database.execute(
                "UPDATE listed SET is_deleted = 1 WHERE listing = ? AND item = ?", (listing.id, item)
            )
            return
        self._database.execute("DELETE FROM listed WHERE listing = ? AND item = ?", (listing.id, item))
        self._database.executemany("REPLACE INTO listed VALUES (?, ?, ?, 0)", [(listing.id, item, url) for url in urls])

    def take_deleted(self) -> list[tuple[str, str]]:
        """The deleted items, each with a URL that no other item has. They are forgotten."""
        query = """
            SELECT item, url FROM listed AS own WHERE is_deleted
            AND NOT EXISTS (SELECT 1 FROM listed WHERE url = own.url AND NOT is_deleted)"""
        deleted = self._database.execute(query).fetchall()
        self._database.execute("DELETE FROM listed WHERE is_deleted")
        return deleted
