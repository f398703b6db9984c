"""The seeds and local paths that an output folder is filled from, with their options and how each has fared."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from mediacrawl.engine.commands import OF_THE_MACHINE, Command, commands_of
from mediacrawl.errors import UsageError
from mediacrawl.jobs import explain_skip
from mediacrawl.settings import Settings, flag_of
from mediacrawl.store.folder import Store
from mediacrawl.urls.files import file_url, name_of
from mediacrawl.urls.seed_lists import file_of, is_list
from mediacrawl.urls.seeds import parse_seed
from mediacrawl_extractors import Record

__all__ = ["Command", "FolderSource"]

SourceState = Literal["waiting", "crawled", "unreachable", "refused"]


class FolderSource(Struct):
    # What removes it.
    key: str
    name: str
    # None for a local path, and for a file of seeds.
    state: SourceState | None = None
    # Why it is unreachable or refused.
    cause: str = ""


def sources_of(store: Store, limit: int | None) -> Iterator[FolderSource]:
    for source in sorted(store.sources.all(), key=lambda source: source.is_local)[:limit]:
        url = source.address
        if source.is_local or is_list(url):
            yield FolderSource(url, file_of(url) if is_list(url) else name_of(url))
        else:
            yield FolderSource(url, url, *_fate(store, url))


def is_crawled(store: Store, typed: str) -> bool:
    return _fate(store, parse_seed(typed))[0] == "crawled"


def is_extracting(store: Store) -> bool:
    """Whether the latest run reads local files."""
    return store.fact("working_on") == "extract"


def latest_command(store: Store, name: Literal["crawl", "extract"]) -> Command:
    """An empty one if there was none."""
    commands = [command for command in commands_of(store.sources.all()) if command.name == name]
    return commands[-1] if commands else Command(name, [], Settings(), [])


def options_for_new(store: Store) -> dict[str, Any]:
    """What to suggest for a source that is being added."""
    crawl = latest_command(store, "crawl")
    return vars((crawl if crawl.addresses else latest_command(store, "extract")).settings)


def reached_limit(store: Store) -> int | None:
    """A limit that keeps some source from going on."""
    limits = filter(None, (command.settings.limit for command in commands_of(store.sources.all())))
    return min((limit for limit in limits if store.records.roots >= limit), default=None)


def commands_behind(store: Store, records: Iterable[Record]) -> Iterator[Command]:
    """For each record, the command that would read it again."""
    commands = {url: command for command in commands_of(store.sources.all()) for url in command.addresses}
    for record in records:
        is_crawled = record.source.startswith(("http://", "https://"))
        command = commands.get(store.sources.of_record(record.id) or "") or latest_command(
            store, "crawl" if is_crawled else "extract"
        )
        own_file = [file_url(Path(record.source.partition("!/")[0]))]
        yield command if command.addresses else command._replace(name="extract", addresses=own_file)


def commands_to_add(store: Store, seeds: Sequence[str], roots: Sequence[Path], **choices: Any) -> Iterator[Command]:
    """What is not chosen is as in the latest command, which may have been slowed down, say."""
    for last, addresses in (
        (latest_command(store, "crawl"), list(seeds)),
        (latest_command(store, "extract"), list(map(file_url, roots))),
    ):
        if addresses:
            _check_complete([flag for flag in last.lacks if flag in map(flag_of, (*OF_THE_MACHINE, "hooks"))])
            # That bound was for an agent's seeds, and not for the user's next.
            unbound: dict[str, Any] = {"public_only": False, "limit": None} if last.settings.public_only else {}
            yield Command(last.name, addresses, replace(last.settings, **unbound | choices), [])


def commands_to_carry_on(store: Store, **changes: Any) -> Iterator[Command]:
    for command in commands_of(store.sources.all()):
        _check_complete(command.lacks)
        yield command._replace(settings=replace(command.settings, **changes))


def remove(store: Store, key: str) -> None:
    """What it has brought stays."""
    if source := store.sources.get(key):
        store.sources.remove(key)
        for url in [key, *(url for url, _ in store.seed_rows.urls_of(key))]:
            store.frontier.demote_seed(url)
        store.frontier.abandon(source.id)
        store.commit()


def _check_complete(lacks: list[str]) -> None:
    if lacks:
        raise UsageError(f"This work needs {', '.join(lacks)}, which is not stored. Run its command again.")


def _fate(store: Store, url: str) -> tuple[SourceState, str]:
    entry = store.frontier.end_of_chain(url)
    if entry is None or entry.state in ("queued", "parked", "active", "later"):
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
