"""What a crawl has learnt about families of URLs: what each page gave, and what was cut off."""

import hashlib
import json
import sqlite3
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

# fresh: it gave something new. index: it only listed new items. listed: a fresh page or an index led to it.
Verdict = Literal["fresh", "index", "listed", "dull"]


class Tally(Struct):
    name: str
    pages: int = 0
    fresh: int = 0
    # The pages since the last fresh one, and how much patience they have used up.
    dull: int = 0
    waste: float = 0


class Page(NamedTuple):
    family: str
    verdict: Verdict


class Families:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def tally(self, name: str) -> Tally:
        row = self._database.execute("SELECT * FROM families WHERE name = ?", (name,)).fetchone()
        return Tally(*row) if row else Tally(name)

    def save(self, tally: Tally) -> None:
        self._database.execute("REPLACE INTO families VALUES (?, ?, ?, ?, ?)", astuple(tally))

    def page(self, url: str) -> Page | None:
        query = "SELECT family, verdict FROM family_pages WHERE url_digest = ?"
        row = self._database.execute(query, (_digest(url),)).fetchone()
        return Page(*row) if row else None

    def save_page(self, url: str, page: Page) -> None:
        self._database.execute("REPLACE INTO family_pages VALUES (?, ?, ?)", (_digest(url), *page))

    def mark(self, content: str) -> bool:
        """Remembers a piece of content, and says whether it is new."""
        return self._database.execute("INSERT OR IGNORE INTO family_marks VALUES (?)", (_digest(content),)).rowcount > 0

    def cut(self, url: str, family: str) -> bool:
        """Notes that the URL is cut off, unless it has been pardoned."""
        query = (
            "INSERT INTO family_cuts VALUES (?1, ?2, 0) ON CONFLICT (url) DO UPDATE SET family = ?2 WHERE NOT pardoned"
        )
        return self._database.execute(query, (url, family)).rowcount > 0

    def has_cuts(self) -> bool:
        return self._database.execute("SELECT 1 FROM family_cuts WHERE NOT pardoned LIMIT 1").fetchone() is not None

    def lift_cuts(self, family: str, limit: int) -> list[str]:
        """Forgets the family's oldest cuts, and returns their URLs."""
        query = "SELECT url FROM family_cuts WHERE family = ? AND NOT pardoned ORDER BY rowid LIMIT ?"
        rows = self._database.execute(query, (family, limit)).fetchall()
        self._database.executemany("DELETE FROM family_cuts WHERE url = ?", rows)
        return [url for (url,) in rows]

    def pardon(self, urls: list[str]) -> list[str]:
        """Returns those of the URLs that were cut off, which they will never be again."""
        query = "SELECT url FROM json_each(?) CROSS JOIN family_cuts ON url = value WHERE NOT pardoned"
        rows = self._database.execute(query, (json.dumps(urls),)).fetchall()
        self._database.executemany("UPDATE family_cuts SET pardoned = 1 WHERE url = ?", rows)
        return [url for (url,) in rows]


def _digest(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "big", signed=True)
