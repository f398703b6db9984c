"""Writes a wide table's rows, and remembers the latest.

A row that was just written need not be read again, and writing only the columns that changed spares most indexes.
"""

import sqlite3
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from operator import ne
from typing import Any

MOST_REMEMBERED = 20_000

Row = tuple[Any, ...]


class RecentRows:
    """A row's first column is its unique name, which never changes, and its last is its id."""

    def __init__(self, database: sqlite3.Connection, table: str, columns: Sequence[str]) -> None:
        self._execute, self._table, self._columns = database.execute, table, tuple(columns)
        self._empty = (None,) * len(columns)
        self._rows: dict[str, Row] = {}
        self.get = self._rows.get
        # Whoever changes the table in another way calls this.
        self.forget = self._rows.clear

    def write(self, row: Row) -> int:
        """Returns its id, which for a new row is given here."""
        id: int | None = row[-1]
        old = self._empty if id is None else self._rows.get(row[0])
        is_known = old is not None and old[-1] == id
        changed = tuple(map(ne, row, old)) if old and is_known else (False, *[True] * (len(row) - 2), False)
        values = tuple(compress(row, changed))
        if id is None:
            id = self._execute(_insert(self._table, self._columns, changed), values).lastrowid or 0
            row = (*row[:-1], id)
        elif values and not self._execute(_update(self._table, self._columns, changed), (*values, id)).rowcount:
            return id  # It has been deleted.
        if len(self._rows) >= MOST_REMEMBERED:
            self.forget()
        self._rows[row[0]] = row
        return id


@lru_cache(maxsize=1000)
def _insert(table: str, columns: tuple[str, ...], given: tuple[bool, ...]) -> str:
    return f"INSERT INTO {table} ({', '.join(compress(columns, given))}) VALUES ({', '.join('?' * sum(given))})"


@lru_cache(maxsize=1000)
def _update(table: str, columns: tuple[str, ...], changed: tuple[bool, ...]) -> str:
    return f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in compress(columns, changed))} WHERE id = ?"
