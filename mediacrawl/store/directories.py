"""What the local folders were when files were last found in them."""

from typing import NamedTuple

from mediacrawl.store.folder import Store


class Directory(NamedTuple):
    # As text, since it may not fit SQLite's integers.
    inode: str
    is_mount: bool


class Directories:
    def __init__(self, store: Store) -> None:
        self._database = store.database

    def get(self, url: str) -> Directory | None:
        row = self._database.execute("SELECT inode, is_mount FROM directories WHERE url = ?", (url,)).fetchone()
        return Directory(*row) if row else None

    def put(self, url: str, directory: Directory) -> None:
        self._database.execute("REPLACE INTO directories VALUES (?, ?, ?)", (url, *directory))
