"""How a folder stands: its counts, what failed or was skipped, and what the last run changed."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, Literal

from msgspec import Struct

from mediacrawl.api.commands import options_for_new, reached_limit
from mediacrawl.api.sources import FolderSource, sources_of
from mediacrawl.jobs import SKIP_EXPLANATIONS, SkipReason
from mediacrawl.store import browse
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry
from mediacrawl.store.history import Change, Changes, RunInfo
from mediacrawl.urls.files import name_of
from mediacrawl_extractors import Record

__all__ = ["SKIP_EXPLANATIONS", "Changes", "ChangesPage", "Figures", "Group", "Report", "RunInfo"]

LATEST_RECORDS, MOST_SOURCES = 6, 50


class Item(Struct):
    source: str
    detail: str | None


class Group(Struct):
    count: int
    # The first few, unless all were asked for.
    items: list[Item]


class LastRun(Struct):
    began_at: str
    finished: bool
    # The fields of `Changes`.
    changes: dict[str, int]


class Report(Struct):
    """What `status --json` prints."""

    records: int
    gone: int
    # Earlier versions of records.
    versions: int
    queued: int
    last_run: LastRun | None
    # Records by kind, and then by status.
    kinds: dict[str, dict[str, int]]
    # By error code.
    not_ok: dict[str, Group]
    noindex: Group
    skipped: dict[SkipReason, Group]


class ChangesPage(Struct):
    counts: Changes
    records: list[tuple[Change, Record]]


class Figures(Struct):
    """A folder at a glance."""

    census: browse.Census
    skips: dict[SkipReason, int]
    waiting: int
    finished: int
    latest: list[Record]
    sources: list[FolderSource]
    run: RunInfo | None
    changes: Changes
    # The limit of records that has been reached, if one has.
    limit: int | None
    # The settings to suggest for a new source.
    choices: dict[str, Any]

    @property
    def troubles(self) -> int:
        return self.census.statuses.total() - self.census.statuses["ok"]

    @property
    def missed(self) -> int:
        return sum(self.skips.get(reason, 0) for reason in browse.MISSED)

    @property
    def unreachable(self) -> list[FolderSource]:
        return [each for each in self.sources if each.cause]

    @property
    def can_retry(self) -> bool:
        return any(each.failures or each.cause for each in self.sources)

    @property
    def has_work_left(self) -> bool:
        is_cut_short = self.waiting or (self.run and self.run.state == "begun")
        return any(is_cut_short or each.state == "waiting" for each in self.sources)

    @property
    def is_stalled(self) -> bool:
        """Whether every source with a queue waits for a host."""
        return bool(queued := [each for each in self.sources if each.queued]) and all(each.cause for each in queued)

    @property
    def is_blank(self) -> bool:
        return not (self.sources or self.census.kinds or self.waiting)

    @property
    def standing(self) -> Literal["Unfinished", "Stopped", "Finished"]:
        """The state to show while no run holds the folder."""
        if self.unreachable or (self.run and self.run.state == "unfinished"):
            return "Unfinished"
        return "Stopped" if self.has_work_left else "Finished"


def report_of(store: Store, limit: int) -> Report:
    records, frontier = store.records, store.frontier
    tally = list(records.tally())
    kinds: dict[str, dict[str, int]] = {}
    for row in tally:
        kinds.setdefault(row.kind, {})[row.status] = row.records
    return Report(
        records=sum(row.records for row in tally),
        gone=records.count_gone(),
        versions=store.versions.count(),
        queued=_waiting(frontier.count_by_state()),
        last_run=_last_run(store),
        kinds=kinds,
        not_ok={
            code: Group(count, [Item(row.source, row.message) for row in records.troubles(code, limit)])
            for code, count in records.count_troubles().items()
        },
        noindex=Group(frontier.count_noindex(), [Item(entry.url, None) for entry in frontier.noindex(limit)]),
        skipped={
            reason: Group(count, [Item(_name(entry), entry.detail) for entry in frontier.skipped(reason, limit)])
            for reason, count in frontier.count_skipped().items()
        },
    )


def figures_of(store: Store) -> Figures:
    entries = store.frontier.count_by_state()
    waiting = _waiting(entries)
    return Figures(
        census=browse.take_census(store),
        skips=store.frontier.count_skipped(),
        waiting=waiting,
        finished=entries.get("done", 0) + entries.get("failed", 0),
        latest=list(browse.latest(store, LATEST_RECORDS)),
        sources=sources_of(store, MOST_SOURCES),
        run=store.history.last_run(),
        changes=store.history.count(),
        limit=reached_limit(store) if waiting else None,
        choices=options_for_new(store),
    )


def changes_of(store: Store, only: str | None, limit: int, offset: int, run: int | None) -> ChangesPage:
    counts = store.history.count() if run is None else store.history.count_of(run)
    return ChangesPage(counts, list(store.history.changes(None, only, limit, offset, run)))


def last_failure(store: Store, unstored: tuple[float, str] | None) -> str | None:
    """Why the last run is unfinished. `unstored` is the time and cause of a failure outside it, and wins if later."""
    run = store.history.last_run()
    if unstored and unstored[0] > (max(run.began_at, run.ended_at or 0) if run else 0):
        return unstored[1]
    return run.cause if run else None


def _last_run(store: Store) -> LastRun | None:
    if not (run := store.history.last_run()):
        return None
    began_at = datetime.fromtimestamp(run.began_at, UTC).isoformat(timespec="seconds")
    return LastRun(began_at, run.state == "finished", store.history.count()._asdict())


def _waiting(entries: Mapping[Any, int]) -> int:
    return entries.get("queued", 0) + entries.get("active", 0)


def _name(entry: Entry) -> str:
    return name_of(entry.url) if entry.role == "local" else entry.url
