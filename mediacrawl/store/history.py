"""The runs on a folder, and what each found new, changed and gone."""

import sqlite3
import time
from collections.abc import Iterator
from typing import Literal, NamedTuple

from mediacrawl.store.stored import PARTS, StoredRecord, decode_record
from mediacrawl_extractors import Record

Change = Literal["new", "changed", "gone"]
# begun: under way, or stopped from outside. unfinished: it ended with work left on a host that was down.
RunState = Literal["begun", "unfinished", "finished"]
# Seconds in which an unfinished run is continued. A host that is down for good must not make one run of all later ones.
CONTINUED_WITHIN = 12 * 3600
OF_RUN = "run = coalesce(:run, (SELECT max(id) FROM runs))"


class RunInfo(NamedTuple):
    id: int
    began_at: float
    ended_at: float | None
    state: RunState
    # Why it is unfinished.
    cause: str | None


class Changes(NamedTuple):
    """Counts of records. `unchanged` is every other record whose resource the run has checked."""

    new: int = 0
    changed: int = 0
    gone: int = 0
    unchanged: int = 0

    def __str__(self) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in self._asdict().items())


class History:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        # The id of the run under way.
        self.run: int | None = None

    def last_run(self) -> RunInfo | None:
        row = self._database.execute("SELECT * FROM runs ORDER BY id DESC LIMIT 1").fetchone()
        return RunInfo(*row) if row else None

    def runs(self, limit: int) -> list[tuple[RunInfo, Changes]]:
        """The latest first. Only for that one is `unchanged` known."""
        rows = self._database.execute("SELECT * FROM runs ORDER BY id DESC LIMIT ?", (limit,)).fetchall()
        return [(RunInfo(*row), self.count_of(row[0]) if later else self.count()) for later, row in enumerate(rows)]

    def is_recent(self) -> bool:
        return (last := self.last_run()) is not None and time.time() - last.began_at < CONTINUED_WITHIN

    def begin(self, follows_up: bool = False) -> None:
        """Continues a run that did not finish, or that this one follows up, so that none of its changes is missed."""
        last = self.last_run()
        if last and (follows_up or last.state == "begun" or (last.state == "unfinished" and self.is_recent())):
            query = "UPDATE runs SET state = 'begun', ended_at = NULL, cause = NULL WHERE id = ?"
            self._database.execute(query, (last.id,))
            self.run = last.id
        else:
            query = "INSERT INTO runs VALUES (NULL, ?, NULL, 'begun', NULL)"
            self.run = self._database.execute(query, (time.time(),)).lastrowid

    def end(self, cause: str | None = None) -> None:
        """With a cause, the run is unfinished."""
        query = "UPDATE runs SET state = ?, ended_at = ?, cause = ? WHERE id = ?"
        self._database.execute(query, ("unfinished" if cause else "finished", time.time(), cause, self.run))

    def restate(self, cause: str | None) -> None:
        """Gives the last run, if it is unfinished, another cause or none."""
        query = "UPDATE runs SET state = ?, cause = ? WHERE state = 'unfinished' AND id = (SELECT max(id) FROM runs)"
        self._database.execute(query, ("unfinished" if cause else "finished", cause))

    def note(self, record_id: str, change: Change) -> None:
        """Within a run, only the net change counts."""
        if self.run is None:
            return
        key, now = (self.run, record_id), time.time()
        query = "INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?, NULL)"
        if self._database.execute(query, (*key, change, now)).rowcount:
            return
        (first,) = self._database.execute("SELECT change FROM changes WHERE run = ? AND record = ?", key).fetchone()
        if net := _net(first, change):
            self._database.execute("REPLACE INTO changes VALUES (?, ?, ?, ?, NULL)", (*key, net, now))
        else:
            self._database.execute("DELETE FROM changes WHERE run = ? AND record = ?", key)

    def forget(self, record_id: str) -> None:
        self._database.execute("DELETE FROM changes WHERE run IN (SELECT id FROM runs) AND record = ?", (record_id,))

    def is_new(self, record_id: str) -> bool:
        """Whether the current run brought it."""
        query = "SELECT 1 FROM changes WHERE run = ? AND record = ? AND change = 'new'"
        return self._database.execute(query, (self.run, record_id)).fetchone() is not None

    def count_of(self, run: int | None) -> Changes:
        query = f"SELECT change, count(*) FROM changes WHERE {OF_RUN} GROUP BY change"
        return Changes(**dict(self._database.execute(query, {"run": run})))

    def count(self) -> Changes:
        """For the last run."""
        query = """
            SELECT count(*) FROM entries JOIN records ON entry = entries.id
            WHERE checked_in = (SELECT max(id) FROM runs) AND state != 'skipped' AND NOT gone
            AND NOT EXISTS (SELECT 1 FROM changes WHERE run = checked_in AND record = records.id)"""
        return self.count_of(None)._replace(unchanged=self._database.execute(query).fetchone()[0])

    def changes(
        self, since: float | None, only: str | None = None, limit: int = -1, offset: int = 0, run: int | None = None
    ) -> Iterator[tuple[Change, Record]]:
        """Those of one run, by default the last, or all since then. A record that changed several times comes once."""
        condition = OF_RUN if since is None else "at >= :since"
        query = f"""
            WITH latest AS (
                SELECT record, change, remains, max(run), sum(change = 'new') AS arrivals
                FROM changes WHERE {condition} AND change = coalesce(:only, change)
                GROUP BY record LIMIT :limit OFFSET :offset
            ) SELECT change, arrivals, remains, {PARTS} FROM latest LEFT JOIN records ON records.id = latest.record"""
        values = {"since": since, "only": only, "limit": limit, "offset": offset, "run": run}
        for change, arrivals, remains, *parts in self._database.execute(query, values):
            if parts[0] or remains:
                record = StoredRecord.of(tuple(parts)).merged() if parts[0] else decode_record(remains)
                yield "new" if arrivals and change != "gone" else change, record


def _net(first: Change, then: Change) -> Change | None:
    if first == "new":
        return None if then == "gone" else "new"
    return "changed" if then == "new" else then
