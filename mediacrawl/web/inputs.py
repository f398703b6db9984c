"""The seeds and local folders that an output folder is filled from, and how each has fared."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec import json

from mediacrawl.engine import last_command
from mediacrawl.errors import UsageError
from mediacrawl.jobs import explain_skip
from mediacrawl.store.folder import Store
from mediacrawl.urls.files import name_of
from mediacrawl.urls.seeds import LOOKS_LIKE_URL, has_secrets, masked, parse_seed

LOCAL_PATH = re.compile(r"/(?!/)|~|\.\.?([/\\]|$)|[a-zA-Z]:[/\\]|\\\\")
MOST_LISTED = 50


class Input(NamedTuple):
    # What removes it.
    key: str
    name: str
    # Empty for a local path.
    state: str = ""
    cause: str = ""


def parse_typed(typed: str) -> tuple[list[str], list[Path]]:
    """Seeds as they were typed, and local paths. A mistake in any line refuses them all."""
    seeds: list[str] = []
    paths: list[Path] = []
    for line in filter(None, map(str.strip, typed.splitlines())):
        if LOCAL_PATH.match(line := line.strip('"')):
            paths.append(Path(line).expanduser())
            continue
        words = re.split(r",?\s+", line)
        if not all(map(LOOKS_LIKE_URL.match, words)):
            raise UsageError(f"“{masked(line)}” is no address. Write it like https://example.org/, or as a whole path.")
        if any(map(has_secrets, words)):
            raise UsageError("A URL with credentials can be given only on the command line.")
        seeds += words
    if not seeds and not paths:
        raise UsageError("Nothing was typed.")
    return seeds, paths


def inputs_of(store: Store) -> Iterator[Input]:
    for url in last_command.recall(store, is_crawl=True).seeds[:MOST_LISTED]:
        yield Input(url, url, *_fate(store, url))
    for url in last_command.recall(store, is_crawl=False).paths[:MOST_LISTED]:
        yield Input(url, name_of(url))


def is_crawled(store: Store, typed: str) -> bool:
    return _fate(store, parse_seed(typed))[0] == "crawled"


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


def _fate(store: Store, url: str) -> tuple[str, str]:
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
