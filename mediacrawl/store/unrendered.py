"""The pages with scripts that were not rendered, so that a crawl can go back to them."""

import sqlite3
from collections.abc import Sequence

from mediacrawl.store.frontier import Entry


class Unrendered:
    """A page is kept with the names of its template and its empty places, which hold no spaces."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def note(self, entry: Entry, names: Sequence[str]) -> None:
        """Without names, the page is forgotten."""
        if names:
            row = entry.host, entry.url, f" {' '.join(names)} "
            self._database.execute("REPLACE INTO unrendered VALUES (?, ?, ?)", row)
        elif entry.visited:
            self._database.execute("DELETE FROM unrendered WHERE host = ? AND url = ?", (entry.host, entry.url))

    def take(self, host: str, names: Sequence[str]) -> list[str]:
        """Forgets the host's pages that have any of these names, and returns their URLs."""
        found: list[tuple[str]] = []
        for name in names:
            query = "SELECT url FROM unrendered WHERE host = ? AND instr(names, ?)"
            rows = self._database.execute(query, (host, f" {name} ")).fetchall()
            self._database.executemany("DELETE FROM unrendered WHERE host = ? AND url = ?", [(host, *r) for r in rows])
            found += rows
        return [url for (url,) in found]
