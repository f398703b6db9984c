"""The seeds and local paths that an output folder is filled from, with their options and how each has fared."""

import os
from typing import Literal

from msgspec import Struct

from mediacrawl.api.commands import chosen_in, display_name, flags_of
from mediacrawl.engine.commands import commands_of
from mediacrawl.jobs import explain_skip
from mediacrawl.store import browse
from mediacrawl.store.folder import Store
from mediacrawl.store.sources import StoredSource
from mediacrawl.urls.files import path_of
from mediacrawl.urls.seed_lists import is_list
from mediacrawl.urls.seeds import parse_seed

SourceState = Literal["waiting", "crawled", "read", "unreachable", "refused"]
MOST_HOSTS_NAMED = 3


class FolderSource(Struct):
    # What `Steering.remove` takes.
    key: str
    name: str
    state: SourceState
    # Why it, or a host that it waits for, is unreachable or refused.
    cause: str = ""
    queued: int = 0
    # The number of its failures that a retry may mend.
    failures: int = 0
    # The options that differ from their defaults, as command-line flags.
    options: list[str] = []
    # The options that it was added with and that are never stored, such as a login.
    lacks: list[str] = []


def sources_of(store: Store, limit: int | None) -> list[FolderSource]:
    """Sites come first. Past `limit`, the sources with failures or work left are the ones kept."""
    work, troubles, untouched = browse.work_left(store), store.outages.of_hosts(), store.sources.untouched()

    def describe(source: StoredSource) -> FolderSource:
        url, left, [command] = source.address, work[source.id], commands_of([source])
        state, cause = (
            _local_state(url) if source.is_local else ("crawled", "") if is_list(url) else _seed_state(store, url)
        )
        causes = [troubles[host] for host in left.queued if host in troubles][:MOST_HOSTS_NAMED]
        if not cause and (cause := "; ".join(causes) or (source.is_local and left.outage) or ""):
            state = "unreachable"
        elif not cause and (left.queued or ((source.is_local or is_list(url)) and source.id in untouched)):
            state = "waiting"
        options = flags_of(chosen_in(command.settings), command.name)
        return FolderSource(
            url, display_name(url), state, cause, left.queued.total(), left.failures, options, command.lacks
        )

    def is_settled(source: StoredSource) -> bool:
        return not (work[source.id].queued or work[source.id].failures or source.id in untouched)

    shown = sorted(store.sources.all(), key=is_settled)[:limit]
    return [describe(source) for source in sorted(shown, key=lambda source: (source.is_local, source.id))]


def is_crawled(store: Store, typed: str) -> bool:
    return _seed_state(store, parse_seed(typed))[0] == "crawled"


def is_extracting(store: Store) -> bool:
    """Whether the latest run reads local files."""
    return store.fact("working_on") == "extract"


def idle_addresses(store: Store) -> set[str]:
    """The addresses of the sources that the current run does not work on."""
    idle = store.sources.idle_ones()
    return {source.address for source in store.sources.all() if source.id in idle}


def remove(store: Store, key: str) -> None:
    """Removes a source. Its records stay, except one that only says that the seed could not be fetched."""
    if source := store.sources.get(key):
        store.sources.remove(key)
        for url in [key, *(url for url, _ in store.seed_rows.urls_of(key))]:
            entry = store.frontier.end_of_chain(url)
            record = store.records.extracted(entry) if entry and entry.source == source.id else None
            if record and record.error and not (record.sha256 or record.size or store.versions.of(record.id)):
                store.records.erase(record.id)
            store.frontier.demote_seed(url)
        store.frontier.abandon(source.id)
        causes = (f"{each.name}: {each.cause}" for each in sources_of(store, None) if each.cause)
        store.history.restate("\n".join(causes) or None)
        store.commit()


def _local_state(url: str) -> tuple[SourceState, str]:
    if url.startswith("file:") and not os.path.lexists(path_of(url)):
        return "unreachable", "it is not there now; it may have been moved, or its disk may not be mounted"
    return "read", ""


def _seed_state(store: Store, url: str) -> tuple[SourceState, str]:
    entry = store.frontier.end_of_chain(url)
    if entry is None or entry.state in ("queued", "parked", "active", "later"):
        return "waiting", ""
    if entry.state == "done" or entry.reason == "kind":
        return "crawled", ""
    # A seed without a scheme is tried over https first, and then over http.
    if url.startswith("https:") and store.frontier.get(plain := "http" + url.removeprefix("https")):
        return _seed_state(store, plain)
    if entry.reason in ("robots_unavailable", "outage"):
        return "unreachable", entry.detail or ""
    if entry.reason:
        return "refused", explain_skip(entry.reason, entry.detail)
    record = store.records.extracted(entry)
    return "unreachable", record.error.message if record and record.error else "it is gone, or redirects in a circle"
