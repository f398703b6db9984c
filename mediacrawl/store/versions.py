"""What records were before they changed."""

import sqlite3
import time
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import json

from mediacrawl.settings import Settings
from mediacrawl.store.assets import Assets, asset_names
from mediacrawl.store.sources import OWN
from mediacrawl.store.stored import StoredRecord, decode_record
from mediacrawl_extractors import Record

SELECT = "SELECT number, seen_at, replaced_at, content FROM versions"


class EarlierVersion(NamedTuple):
    number: int
    # In seconds since 1970.
    seen_at: float
    replaced_at: float
    record: Record


class Versions:
    def __init__(self, database: sqlite3.Connection, assets: Assets) -> None:
        self._database, self._assets = database, assets
        # How many to keep of each record. A run sets it.
        self.most = Settings.keep_versions

    def add(self, entry_id: int | None, old: StoredRecord) -> None:
        record = old.merged(as_present=True)
        numbers = self._numbers(record.id)
        # A run that leaves the option out must not shorten a longer history.
        most = max(self.most, len(numbers)) if self.most == Settings.keep_versions else self.most
        if most:
            row = (entry_id, record.id, old.seen_at, time.time(), old.hook, _packed(record))
            number = self._database.execute("INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
            self._assets.add_uses(f"{record.id}@{number}", asset_names(record))
        for number in numbers[: max(len(numbers) + 1 - most, 0)]:
            self.delete(record.id, number)

    def of(self, record_id: str) -> list[EarlierVersion]:
        """Oldest first."""
        return self._all("record = ? ORDER BY number", record_id)

    def made_without(self, hook: str) -> Iterator[EarlierVersion]:
        """Those of the active sources that this hook has not seen."""
        query = f"SELECT number FROM versions JOIN entries ON entry = entries.id WHERE hook != ? AND {OWN}"
        for (number,) in self._database.execute(query, (hook,)).fetchall():
            yield from self._all("number = ?", number)

    def rewrite(self, version: EarlierVersion, record: Record, hook: str) -> None:
        query = "UPDATE versions SET hook = ?, content = ? WHERE number = ?"
        self._database.execute(query, (hook, _packed(record), version.number))
        self._assets.forget_uses(user := f"{version.record.id}@{version.number}")
        self._assets.add_uses(user, asset_names(record))

    def delete(self, record_id: str, number: int) -> None:
        self._database.execute("DELETE FROM versions WHERE number = ?", (number,))
        self._assets.forget_uses(f"{record_id}@{number}")

    def delete_of(self, record_id: str) -> None:
        for number in self._numbers(record_id):
            self.delete(record_id, number)

    def delete_all(self) -> int:
        rows = self._database.execute("SELECT record, number FROM versions").fetchall()
        for row in rows:
            self.delete(*row)
        return len(rows)

    def count(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM versions").fetchone()[0])

    def _numbers(self, record_id: str) -> list[int]:
        query = "SELECT number FROM versions WHERE record = ? ORDER BY number"
        return [number for (number,) in self._database.execute(query, (record_id,))]

    def _all(self, condition: str, value: object) -> list[EarlierVersion]:
        rows = self._database.execute(f"{SELECT} WHERE {condition}", (value,))
        return [
            EarlierVersion(number, seen_at, replaced_at, decode_record(zlib.decompress(content)))
            for number, seen_at, replaced_at, content in rows
        ]


def _packed(record: Record) -> bytes:
    return zlib.compress(json.encode(record))
