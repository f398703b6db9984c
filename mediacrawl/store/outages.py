"""The resources whose records are kept although they cannot be had, and the hosts that are waited for."""

import sqlite3
import time
from typing import NamedTuple

from msgspec import json

from mediacrawl.store.frontier import Entry

# What lasts longer is no outage. The record is then marked gone, which keeps its content.
LONGEST_OUTAGE_DAYS = 14
# Before a host's name, in the table `facts`.
HOST_FACT = "trouble with "


class Outage(NamedTuple):
    # In seconds since 1970.
    since: float
    # For a wall: the hashes of its words.
    answer: frozenset[int]

    @property
    def has_lasted(self) -> bool:
        return time.time() - self.since > LONGEST_OUTAGE_DAYS * 86400


class Outages:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def of(self, entry: Entry) -> Outage | None:
        row = self._database.execute("SELECT since, answer FROM outages WHERE entry = ?", (entry.id,)).fetchone()
        return Outage(row[0], json.decode(row[1], type=frozenset[int])) if row else None

    def note(self, entry: Entry, answer: frozenset[int] = frozenset()) -> Outage:
        outage = Outage(known.since if (known := self.of(entry)) else time.time(), answer)
        self._database.execute("REPLACE INTO outages VALUES (?, ?, ?)", (entry.id, outage.since, json.encode(answer)))
        return outage

    def end(self, entry: Entry) -> None:
        self._database.execute("DELETE FROM outages WHERE entry = ?", (entry.id,))

    def of_hosts(self) -> dict[str, str]:
        """Why each could not be asked when it was last tried."""
        rows = self._database.execute("SELECT name, value FROM facts WHERE name GLOB ?", (HOST_FACT + "*",))
        return {name.removeprefix(HOST_FACT): trouble for name, trouble in rows}

    def note_host(self, host: str, trouble: str) -> None:
        if trouble:
            self._database.execute("REPLACE INTO facts VALUES (?, ?)", (HOST_FACT + host, trouble))
        else:
            self._database.execute("DELETE FROM facts WHERE name = ?", (HOST_FACT + host,))
