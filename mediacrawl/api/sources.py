"""The seeds and local paths that an output folder is filled from, with their options and how each has fared."""

from collections.abc import Iterable, Iterator, Sequence
from os import fsdecode
from pathlib import Path
from typing import Any, Literal, NamedTuple

from msgspec import Struct, json

from mediacrawl.engine import last_command
from mediacrawl.errors import UsageError
from mediacrawl.jobs import explain_skip
from mediacrawl.settings import Settings
from mediacrawl.store.folder import Store
from mediacrawl.urls.files import name_of, path_of
from mediacrawl.urls.seeds import parse_seed
from mediacrawl_extractors import Record

SourceState = Literal["waiting", "crawled", "unreachable", "refused"]


class FolderSource(Struct):
    # What removes it.
    key: str
    name: str
    # None for a local path.
    state: SourceState | None = None
    # Why it is unreachable or refused.
    cause: str = ""


class Command(NamedTuple):
    """A run that carries on a folder's work."""

    name: Literal["crawl", "extract"]
    # Seeds, or local paths.
    inputs: list[str]
    settings: Settings
    # What the user gave that is not stored, such as a password.
    lacks: list[str]


def sources_of(store: Store, limit: int | None) -> Iterator[FolderSource]:
    for url in last_command.recall(store, is_crawl=True).seeds[:limit]:
        yield FolderSource(url, url, *_fate(store, url))
    for url in last_command.recall(store, is_crawl=False).paths[:limit]:
        yield FolderSource(url, name_of(url))


def is_crawled(store: Store, typed: str) -> bool:
    return _fate(store, parse_seed(typed))[0] == "crawled"


def is_extracting(store: Store) -> bool:
    """Whether the latest run reads local files."""
    return store.fact("last_kind") == "extract"


def latest_options(store: Store) -> dict[str, Any]:
    return last_command.recall(store, is_crawl=not is_extracting(store)).settings


def options_for_new(store: Store) -> dict[str, Any]:
    """What to suggest for a source that is being added."""
    return last_command.recall(store, is_crawl=True).settings or latest_options(store)


def commands_behind(store: Store, records: Iterable[Record]) -> Iterator[Command]:
    """For each record, the command that would read it again."""
    crawl, extract = last_command.recall(store, is_crawl=True), last_command.recall(store, is_crawl=False)
    for record in records:
        if crawl.seeds and record.source.startswith(("http://", "https://")):
            yield Command("crawl", crawl.seeds, crawl.to_settings(), crawl.lacks)
        else:
            paths = list(map(name_of, extract.paths)) or [record.source.partition("!/")[0]]
            yield Command("extract", paths, extract.to_settings(), extract.lacks)


def commands_to_add(store: Store, seeds: Sequence[str], roots: Sequence[Path], **changes: Any) -> Iterator[Command]:
    if seeds:
        yield _command(store, "crawl", seeds, changes)
    if roots:
        yield _command(store, "extract", map(str, roots), changes)


def commands_to_carry_on(store: Store, **changes: Any) -> Iterator[Command]:
    """A folder may have been filled by both commands."""
    if last_command.recall(store, is_crawl=True).seeds:
        yield _command(store, "crawl", [], changes)
    if (extract := last_command.recall(store, is_crawl=False)).settings:
        # A disk that is not mounted now must not make its files gone.
        paths = [path for url in extract.paths if Path(path := fsdecode(path_of(url))).exists()]
        yield _command(store, "extract", paths, changes)


def remove(store: Store, key: str) -> None:
    """What it has brought stays."""
    for is_crawl in (True, False):
        command = last_command.recall(store, is_crawl)
        if key in (listed := command.seeds if is_crawl else command.paths):
            listed.remove(key)
            last_command.save(store, command, is_crawl)
    added = json.decode(store.fact("added_seeds") or "[]", type=list[str])
    store.set_fact("added_seeds", json.encode([url for url in added if url != key]).decode())
    store.frontier.demote_seed(key)
    store.commit()


def _command(
    store: Store, name: Literal["crawl", "extract"], inputs: Iterable[str], changes: dict[str, Any]
) -> Command:
    last = last_command.recall(store, is_crawl=name == "crawl")
    if last.lacks:
        raise UsageError(f"This work needs {', '.join(last.lacks)}, which is not stored. Run its command again.")
    return Command(name, [*last.seeds, *inputs], last.to_settings(**changes), [])


def _fate(store: Store, url: str) -> tuple[SourceState, str]:
    entry = store.frontier.end_of_chain(url)
    if entry is None or entry.state in ("queued", "active", "later"):
        return "waiting", ""
    if entry.state == "done" or entry.reason == "kind":
        return "crawled", ""
    # Its https may have been only a guess.
    if url.startswith("https:") and store.frontier.get(plain := "http" + url.removeprefix("https")):
        return _fate(store, plain)
    if entry.reason in ("robots_unavailable", "outage"):
        return "unreachable", entry.detail or ""
    if entry.reason:
        return "refused", explain_skip(entry.reason, entry.detail)
    record = store.records.extracted(entry)
    return "unreachable", record.error.message if record and record.error else "it is gone, or redirects in a circle"
