"""Which files under assets/ the records need, and the removal of the rest."""

import os
import re
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from mediacrawl_extractors import ASSETS, Record, asset_holders

# As `save_asset` names them. Any other file is the user's own.
OWN_NAME = re.compile(r"[0-9a-f]{32}\.\w+")


def asset_names(record: Record) -> set[str]:
    """A hook may have put another folder or a URL before the name."""
    return {name for holder in asset_holders([record]) for name in OWN_NAME.findall(holder.path or "")}


def asset_file(folder: Path, path: str | None) -> Path | None:
    """The asset on this disk, if it is there. A folder from someone else cannot lead to any other file."""
    for name in OWN_NAME.findall(path or "")[-1:]:
        file: Path = folder / ASSETS / name[:2] / name
        if file.is_file() and file.resolve().is_relative_to((folder / ASSETS).resolve()):
            return file
    return None


class Assets:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add_uses(self, record_id: str, names: Iterable[str]) -> None:
        self._database.executemany("REPLACE INTO asset_uses VALUES (?, ?)", ((record_id, name) for name in names))

    def forget_uses(self, record_id: str) -> None:
        self._database.execute("DELETE FROM asset_uses WHERE record = ?", (record_id,))

    def users_of_missing(self, folder: Path) -> set[str]:
        """The records that use a name which is not on the disk. They may have it in a bucket instead."""
        users = set()
        rows = self._database.execute("SELECT name, record FROM asset_uses ORDER BY name")
        for shelf, uses in groupby(rows, key=lambda use: use[0][:2]):
            present = {file.name for file in (folder / ASSETS / shelf).glob("*")}
            users |= {record for name, record in uses if name not in present}
        return users

    def remove_unused(self, folder: Path) -> None:
        """Call it when no job runs and all is committed. Stopped midway, it only leaves some for the next time."""
        for shelf in (folder / ASSETS).glob("[0-9a-f][0-9a-f]/"):
            query = "SELECT name FROM asset_uses WHERE name >= ?1 AND name < ?1 || 'g'"
            used = {name for (name,) in self._database.execute(query, (shelf.name,))}
            with suppress(OSError):  # Windows keeps a file that is open, and any system a shelf that is not empty.
                for name in set(os.listdir(shelf)) - used:  # noqa: PTH208 - names are all that is needed.
                    if OWN_NAME.fullmatch(name) and name.startswith(shelf.name):
                        (shelf / name).unlink()
                shelf.rmdir()
