"""Every URL and file that a run has met, and how far each has come."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct, json
from msgspec.structs import astuple

from mediacrawl.jobs import SkipReason
from mediacrawl.store.rows import RecentRows
from mediacrawl.store.sources import OWN
from mediacrawl_extractors import Kind

# seed: typed by the user, or where that redirects. page: a hop, bound by scope and depth.
# file: a page's document or media, fetched from any host at any depth. local: a file on disk.
# Any other role is the name of a connector, for a listing of its kind.
Role = str
Embedding = Literal["frame", "player", "embed"]
# active: claimed, or waiting for another try. failed: its content could not be had, which its record says.
# later: to be queued when all else is done. parked: queued, but its source is not being worked on.
State = Literal["later", "parked", "queued", "active", "done", "failed", "redirected", "skipped"]
UNFINISHED = ("queued", "active")
LOCAL_HOST = ""
# Inbound links only decide the order. The longer the queue, the more pages' links may gather before they are written.
QUEUED_PER_PAGE, MOST_LINKING_PAGES = 20, 100


class LinkOrigin(NamedTuple):
    """Where a URL was found, as `Fetch` has it."""

    referrer: str | None = None
    referrer_title: str | None = None
    anchor: str | None = None
    caption: str | None = None
    published: str | None = None
    # What else the page says of the file, as JSON.
    description: str | None = None


class Entry(Struct):
    url: str
    host: str
    role: Role
    depth: int = 0
    state: State = "queued"
    # A host's highest goes first. Among equals, the one with most links to it does, and then the oldest.
    priority: float = 0
    likely_kind: Kind | None = None
    attempts: int = 0
    # The URL of a video's captions.
    track: str | None = None
    # Why it was skipped.
    reason: SkipReason | None = None
    detail: str | None = None
    # After a redirect: the server's spelling of `url`, and the length of the chain so far.
    request_url: str | None = None
    hops: int = 0
    # Where it redirects.
    target: str | None = None
    # The content that its records were made from: a `Version`, as JSON. None where another try may go better.
    version: str | None = None
    # The readers and settings that it was read with: a `Reading`, as JSON.
    reading: str | None = None
    # Whether it has ever been fetched, or failed for good.
    visited: bool = False
    # The URL without its timestamps and tokens, if it has any.
    steady_url: str | None = None
    # For a local file or a capture: what changes with its content, and can be had without reading that.
    fingerprint: str | None = None
    # For a URL in a WARC: its best `Capture`, as JSON. For a message in a mailbox: its `Held` slot.
    capture: str | None = None
    is_warc: bool = False
    # Whether pages like it have turned out to gain from rendering since it was first fetched.
    needs_rendering: bool = False
    # Whether only scripts or data name it, so that it may be no address at all.
    guessed: bool = False
    # For a page that another one shows as part of itself.
    embedded_as: Embedding | None = None
    # Whether it has no record because it asked for none.
    noindex: bool = False
    # How many pages in a row said nothing new on the way here, and the id of the first. It counts itself once fetched.
    chain_length: float = 0
    chain_start: int | None = None
    # The id of the source whose options it is fetched under, and of the last run that checked it.
    source: int | None = None
    checked_in: int | None = None
    # Whether its redirect is a permanent one.
    is_moved: bool = False
    # For a listing: how far its connector has read. For a mailbox: its `Listing`.
    cursor: str | None = None
    # The opt-outs in its headers, with spaces between.
    signals: str | None = None
    found: LinkOrigin = LinkOrigin()
    id: int | None = None

    def row(self) -> tuple[object, ...]:
        return (*astuple(self)[:OWN_COLUMNS], *self.found, self.id)

    @classmethod
    def of(cls, row: tuple[Any, ...]) -> "Entry":
        values: tuple[Any, ...] = (*row[:OWN_COLUMNS], LinkOrigin(*row[OWN_COLUMNS:-1]), row[-1])
        return cls(*values)


OWN_COLUMNS = Entry.__struct_fields__.index("found")
FIELDS = (*Entry.__struct_fields__[:OWN_COLUMNS], *LinkOrigin._fields, "id")
SELECT = f"SELECT {', '.join(FIELDS)} FROM entries"
STATE = FIELDS.index("state")
REQUEUE = "UPDATE entries SET state = 'queued', attempts = 0, target = NULL, reason = NULL, detail = NULL WHERE "


class Frontier:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self.rows = database, RecentRows(database, "entries", FIELDS)
        # Links to queued entries that are yet to be written, and from how many pages.
        self._inbound: Counter[str] = Counter()
        self._linking_pages = 0
        # The unfinished entries. Kept up as they move, since counting a million rows for each progress line would show.
        self.queued = 0

    def get(self, url: str) -> Entry | None:
        return Entry.of(row) if (row := self.rows.get(url)) else self._one("WHERE url = ?", url)

    def latest(self, entry: Entry) -> Entry:
        """As it is stored now. It may have been found again, nearer a seed, while its job ran."""
        return self.get(entry.url) or entry

    def has_queued(self, host: str) -> bool:
        query = "SELECT 1 FROM entries WHERE state = 'queued' AND host = ? LIMIT 1"
        return self._database.execute(query, (host,)).fetchone() is not None

    def first_queued(self, host: str) -> Entry | None:
        if self._linking_pages > min(self.queued // QUEUED_PER_PAGE, MOST_LINKING_PAGES):
            self._add_inbound()
        query = """
            SELECT url FROM entries WHERE state = 'queued' AND host = ?
            ORDER BY priority DESC, inbound DESC, id LIMIT 1"""
        row = self._database.execute(query, (host,)).fetchone()
        return self.get(row[0]) if row else None

    def save(self, entry: Entry, state: State | None = None) -> None:
        """Writes a new or changed entry, and moves it to `state`."""
        self.queued -= entry.id is not None and entry.state in UNFINISHED
        entry.state = state or entry.state
        self.queued += entry.state in UNFINISHED
        entry.id = self.rows.write(entry.row())

    def skip(self, entry: Entry, reason: SkipReason, detail: str | None = None) -> None:
        entry.reason, entry.detail = reason, detail
        self.save(entry, "skipped")

    def queue(self, entry: Entry) -> None:
        entry.reason = entry.detail = entry.target = None
        self.save(entry, "queued")

    def resume(self) -> None:
        """Takes back what an earlier run had claimed, and parks what belongs to sources that are not active."""
        self.rows.forget()  # A list of seeds may have taken entries over.
        self._change(REQUEUE + "state = 'active'")
        self._change(f"UPDATE entries SET state = 'parked' WHERE state = 'queued' AND NOT {OWN}")
        self.unpark()
        self._requeue("state = 'failed' AND role = 'seed'")
        self._change("UPDATE entries SET attempts = 0 WHERE state = 'queued' AND attempts")
        self.queued = self._database.execute("SELECT count(*) FROM entries WHERE state = 'queued'").fetchone()[0]

    def unpark(self) -> None:
        self._requeue("state = 'parked'")

    def forget(self, entry: Entry) -> None:
        """For one that is finished and has no record."""
        self._database.execute("DELETE FROM unlisted WHERE entry = ?", (entry.id,))
        self._change("DELETE FROM entries WHERE id = ?", (entry.id,))

    def abandon(self, source: int) -> None:
        """Leaves out what a source has not got to."""
        query = "UPDATE entries SET state = 'skipped', reason = 'scope' WHERE source = ? AND state IN (?, ?, 'parked')"
        self._change(query, (source, *UNFINISHED))

    def assign(self, url: str, prefix: str, source: int | None) -> None:
        """Gives a source the entries at the URL and under the prefix."""
        query = "UPDATE entries SET source = ?1 WHERE (url = ?2 OR url >= ?3 AND url < ?4) AND source IS NOT ?1"
        self._change(query, (source, url, prefix, prefix + "\U0010ffff"))

    def note_checked(self, run: int | None) -> None:
        """For the local files that a walk has found as they were."""
        condition = "state = 'done' AND source IN (SELECT id FROM sources WHERE is_active)"
        self._change(f"UPDATE entries SET checked_in = ? WHERE {condition}", (run,))

    def reconsider(self, reasons: Collection[SkipReason], host: str | None = None) -> int:
        """Queues again what was skipped for these reasons, on one host or on all, and counts it."""
        condition = f"state = 'skipped' AND reason IN ({_marks(reasons)})"
        values = [*reasons, host] if host else [*reasons]
        return self._requeue(condition + (" AND host = ?" if host else ""), *values)

    def reconsider_repeats(self, entry: Entry) -> None:
        """Queues what was skipped as a repeat of this entry."""
        self._requeue("steady_url = ? AND state = 'skipped' AND reason = 'repeat'", entry.steady_url)

    def demote_seed(self, url: str) -> None:
        """Makes a seed, and where it redirects, pages like any other. One that never gave anything is left out."""
        passed: set[str] = set()
        while url not in passed and (entry := self.get(url)) and entry.role == "seed":
            passed.add(url)
            entry.role, url = "page", entry.target or url
            if entry.state in ("done", "redirected"):
                self.save(entry)
            else:
                self.skip(entry, "scope")

    def queue_later(self, except_roles: Collection[str] = ()) -> None:
        self._requeue(f"state = 'later' AND role NOT IN ({_marks(except_roles)})", *except_roles)

    def queue_fetched(self, later_roles: Collection[str]) -> None:
        """Sources whose refresh was stopped go on with it, rather than starting over."""
        due = f"{OWN} AND coalesce(source, 0) NOT IN (SELECT id FROM sources WHERE is_refreshing)"
        is_later = f"role IN ({_marks(later_roles)})"
        fetched = "state IN ('done', 'failed', 'redirected') AND role != 'local'"
        self._requeue(f"{fetched} AND NOT {is_later} AND {due}", *later_roles)
        self._requeue(f"state = 'skipped' AND reason = 'guess' AND {due}")
        query = f"UPDATE entries SET state = 'later', attempts = 0 WHERE state = 'done' AND {is_later} AND {due}"
        self._change(query, tuple(later_roles))

    def queue_anew(self, record_ids: list[str], local: bool) -> None:
        """Has these records' resources read again, even if they are as they were."""
        theirs = "SELECT entry FROM records WHERE id IN (SELECT value FROM json_each(?))"
        condition = f"state IN ('done', 'queued') AND (role = 'local') = ? AND id IN ({theirs})"
        values = (local, json.encode(record_ids).decode())
        self._change(f"UPDATE entries SET version = NULL WHERE {condition} AND {OWN}", values)
        self._requeue(f"state = 'done' AND {condition}", *values)

    def queue_failures(self, local: bool) -> None:
        troubled = "SELECT entry FROM records WHERE status IN ('error', 'partial', 'encrypted') AND NOT dropped"
        condition = f"state IN ('done', 'failed') AND (role = 'local') = ? AND id IN ({troubled})"
        self._change(f"UPDATE entries SET version = NULL WHERE {condition} AND {OWN}", (local,))
        self._requeue(condition, local)

    def queue_by_reading(self, is_wanted: Callable[[str], bool]) -> None:
        """Queues the fetched URLs whose `reading` passes the test."""
        self._database.create_function("is_wanted", 1, is_wanted)
        self._requeue("state = 'done' AND role != 'local' AND reading IS NOT NULL AND is_wanted(reading)")

    def queue_outdated(self, prefix: str, is_stale: Callable[[str], bool]) -> None:
        """Queues the messages under the prefix whose `reading` is stale, or for which another try may go better."""
        self._database.create_function("is_stale", 1, is_stale)
        held = "url >= ? AND url < ? AND capture IS NOT NULL AND state IN ('done', 'skipped')"
        self._requeue(f"{held} AND (fingerprint IS NULL OR is_stale(reading))", prefix, prefix + "\U0010ffff")

    def forget_skipped(self, url: str, prefix: str) -> None:
        """Forgets the skipped entries, at the URL or under the prefix, that were never read."""
        query = "DELETE FROM entries WHERE (url = ? OR url >= ? AND url < ?) AND state = 'skipped' AND NOT visited"
        self._change(query, (url, prefix, prefix + "\U0010ffff"))

    def put_revisits_first(self) -> None:
        """Among local files. Reading one again adds no record, so --limit need not stop it."""
        condition = "state = 'queued' AND host = ? AND id IN (SELECT entry FROM records WHERE NOT dropped)"
        self._change(f"UPDATE entries SET priority = 1 WHERE {condition}", (LOCAL_HOST,))

    def count_inbound(self, urls: Iterable[str]) -> None:
        recent = self.rows.get
        self._linking_pages += 1
        self._inbound.update([url for url in urls if (row := recent(url)) is None or row[STATE] == "queued"])

    def queued_hosts(self) -> list[str]:
        return [host for (host,) in self._database.execute("SELECT DISTINCT host FROM entries WHERE state = 'queued'")]

    def seeds(self) -> Iterator[Entry]:
        return self._all(f"WHERE role = 'seed' AND {OWN}")

    def redirected_with_content(self) -> list[Entry]:
        """Those that redirect now, and still have the record of what they gave before."""
        has_record = "EXISTS (SELECT 1 FROM records WHERE entry = entries.id AND NOT dropped)"
        return list(self._all(f"WHERE target IS NOT NULL AND state = 'redirected' AND {has_record} AND {OWN}"))

    def under(self, prefix: str) -> Iterator[Entry]:
        return self._all("WHERE url >= ? AND url < ?", prefix, prefix + "\U0010ffff")

    def skipped(self, reason: str, limit: int = -1) -> Iterator[Entry]:
        return self._all("WHERE state = 'skipped' AND reason = ? ORDER BY id LIMIT ?", reason, limit)

    def cut_from(self, chain_start: int) -> list[Entry]:
        return list(self._all("WHERE reason = 'trap' AND chain_start = ?", chain_start))

    def stopped_by(self, host: str, evidence: str) -> list[Entry]:
        return list(
            self._all("WHERE state = 'skipped' AND reason = 'filter' AND host = ? AND detail = ?", host, evidence)
        )

    def noindex(self, limit: int = -1) -> Iterator[Entry]:
        return self._all("WHERE noindex AND state = 'done' ORDER BY id LIMIT ?", limit)

    def with_track(self, url: str) -> list[Entry]:
        return list(self._all("WHERE track = ?", url))

    def first_with_steady_url(self, steady_url: str) -> Entry | None:
        return self._one("WHERE steady_url = ? AND state != 'skipped' AND visited ORDER BY id LIMIT 1", steady_url)

    def last_signed_as(self, entry: Entry) -> Entry | None:
        """The latest other entry that was read under this address with another signature, which may have expired."""
        condition = "WHERE steady_url = ? AND url != ? AND reading IS NOT NULL ORDER BY id DESC LIMIT 1"
        return self._one(condition, entry.steady_url, entry.url)

    def end_of_chain(self, url: str) -> Entry | None:
        """The URL's entry, or the last one that its redirects lead to."""
        entry, passed = self.get(url), {url}
        while entry and entry.target and entry.target not in passed and (following := self.get(entry.target)):
            entry = following
            passed.add(entry.url)
        return entry

    def redirecting_to(self, url: str) -> list[str]:
        """The URLs that lead to this one, directly or not, in the order in which they were met."""
        if not self._database.execute("SELECT 1 FROM entries WHERE target = ?", (url,)).fetchone():
            return []  # It is the usual answer, and found in a fifth of the time.
        query = """
            WITH RECURSIVE chain (id, url) AS (
                SELECT id, url FROM entries WHERE target = ?
                UNION SELECT entries.id, entries.url FROM entries JOIN chain ON entries.target = chain.url
            ) SELECT url FROM chain ORDER BY id"""
        return [source for (source,) in self._database.execute(query, (url,))]

    def count_queued(self, host: str) -> int:
        query = "SELECT count(*) FROM entries WHERE state = 'queued' AND host = ?"
        return int(self._database.execute(query, (host,)).fetchone()[0])

    def count_by_state(self) -> dict[str, int]:
        query = "SELECT replace(state, 'parked', 'queued'), count(*) FROM entries GROUP BY 1"
        return dict(self._database.execute(query))

    def count_skipped(self) -> dict[SkipReason, int]:
        query = "SELECT reason, count(*) FROM entries WHERE state = 'skipped' GROUP BY reason ORDER BY 2 DESC"
        return dict(self._database.execute(query))

    def count_cuts(self) -> dict[str, int]:
        """How many URLs were cut off as traps or filters, by the evidence."""
        query = """
            SELECT detail, count(*) FROM entries WHERE state = 'skipped' AND reason IN ('trap', 'filter')
            GROUP BY detail ORDER BY 2 DESC"""
        return dict(self._database.execute(query))

    def count_noindex(self) -> int:
        return int(
            self._database.execute("SELECT count(*) FROM entries WHERE noindex AND state = 'done'").fetchone()[0]
        )

    def hosts_skipped(self, reason: SkipReason) -> list[str]:
        query = "SELECT DISTINCT host FROM entries WHERE state = 'skipped' AND reason = ?"
        return [host for (host,) in self._database.execute(query, (reason,))]

    def _add_inbound(self) -> None:
        query = "UPDATE entries SET inbound = inbound + ?2 WHERE url = ?1 AND +state = 'queued'"
        self._database.executemany(query, self._inbound.items())
        self._inbound, self._linking_pages = Counter(), 0

    def _change(self, statement: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
        """For any change that `save` does not make."""
        if (cursor := self._database.execute(statement, values)).rowcount:
            self.rows.forget()
        return cursor

    def _requeue(self, condition: str, *values: object) -> int:
        count = self._change(f"{REQUEUE}{condition} AND {OWN}", values).rowcount
        self.queued += count
        return count

    def _one(self, clause: str, *values: object) -> Entry | None:
        row = self._database.execute(f"{SELECT} {clause}", values).fetchone()
        return Entry.of(row) if row else None

    def _all(self, clause: str, *values: object) -> Iterator[Entry]:
        return (Entry.of(row) for row in self._database.execute(f"{SELECT} {clause}", values))


def _marks(values: Collection[object]) -> str:
    return ", ".join("?" * len(values))
