"""The rows of the files of seeds."""

import sqlite3
from collections.abc import Iterator
from typing import Any

from msgspec import json

from mediacrawl.urls.seed_lists import LISTED, SeedList, file_of

ACTIVE = "seed_rows.source IN (SELECT id FROM sources WHERE is_active)"
PAGE = 1000


class SeedRows:
    """A row `is_late` if its URL was known before it came, so that the URL's record may lack it."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def fill(self, seeds: SeedList) -> None:
        """It must be a source already. Its rows replace their like, and those that its file had for the same URLs."""
        execute = self._database.execute
        (source,) = execute("SELECT id FROM sources WHERE address = ?", (seeds.address,)).fetchone()
        if execute("SELECT count(*) FROM seed_rows WHERE source = ?", (source,)).fetchone()[0] == seeds.count:
            return
        execute("DELETE FROM seed_rows WHERE source = ?", (source,))
        query = "INSERT INTO seed_rows VALUES (NULL, ?1, ?2, ?3, ?4, ?2 IN (SELECT url FROM entries))"
        self._database.executemany(query, ((source, *row) for row in seeds))
        others = "SELECT id, address FROM sources WHERE address LIKE ? AND id != ? AND NOT is_removed"
        for other, address in execute(others, (LISTED + "%", source)).fetchall():
            query = """
                DELETE FROM seed_rows AS old WHERE source = ?1 AND EXISTS (
                    SELECT 1 FROM seed_rows INDEXED BY seed_rows_by_url WHERE url = old.url AND source = ?2
                    AND (old.cells IS NULL OR cells IS old.cells OR (?3 AND cells NOT NULL))
                )"""
            execute(query, (other, source, file_of(address) == file_of(seeds.address)))
            if not execute("SELECT 1 FROM seed_rows WHERE source = ?", (other,)).fetchone():
                execute("UPDATE entries SET source = ? WHERE source = ?", (source, other))
                execute("UPDATE sources SET is_removed = 1, turn = 0 WHERE id = ?", (other,))

    def urls_of(self, address: str) -> Iterator[tuple[str, int]]:
        """In the list's order, each with the id of its source."""
        return self._in_pages("seed_rows WHERE source = (SELECT id FROM sources WHERE address = ?)", address)

    def unserved_guesses(self, origin: str) -> list[tuple[str, int]]:
        query = f"""
            SELECT url, seed_rows.source FROM seed_rows INDEXED BY seed_rows_by_url JOIN entries USING (url)
            WHERE url >= ?1 || '/' AND url < ?1 || '0' AND is_guess AND NOT visited AND {ACTIVE}"""
        return self._database.execute(query, (origin,)).fetchall()

    def is_guess(self, url: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM seed_rows WHERE url = ? AND is_guess", (url,)).fetchone())

    def cells_for(self, urls: list[str]) -> list[dict[str, Any]]:
        """Of the rows that name these URLs. One whose https was a guess also names its http."""
        if not self._database.execute("SELECT 1 FROM seed_rows LIMIT 1").fetchone():
            return []
        query = """
            SELECT number, cells FROM json_each(?1) JOIN seed_rows ON url = value WHERE cells NOT NULL
            UNION SELECT number, cells FROM json_each(?1) JOIN seed_rows ON url = 'https' || substr(value, 5)
            WHERE cells NOT NULL AND is_guess ORDER BY 1"""
        return [json.decode(cells) for _, cells in self._database.execute(query, (json.encode(urls).decode(),))]

    def unjoined(self) -> Iterator[str]:
        """The URLs whose rows may be in no record: those that were not simply fetched, and the late ones."""
        rows = f"""seed_rows NOT INDEXED JOIN entries USING (url) WHERE cells NOT NULL AND {ACTIVE}
            AND (is_late OR noindex OR state IN ('redirected', 'skipped'))"""
        yield from (url for url, _ in self._in_pages(rows))
        self._database.execute(f"UPDATE seed_rows SET is_late = 0 WHERE is_late AND {ACTIVE}")

    def _in_pages(self, rows: str, *values: object) -> Iterator[tuple[str, int]]:
        """A query that stayed open across commits would keep SQLite from emptying its log."""
        query, last = f"SELECT number, url, seed_rows.source FROM {rows} AND number > ? ORDER BY number LIMIT {PAGE}", 0
        while page := self._database.execute(query, (*values, last)).fetchall():
            yield from ((url, source) for _, url, source in page)
            last = page[-1][0]
