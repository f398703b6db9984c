"""Queues the objects at a place in S3 that are new or have changed, and marks those that were removed."""

import uuid
from collections.abc import Container, Iterator
from itertools import chain

from mediacrawl.engine.files.walk import fits_patterns, is_hidden_name
from mediacrawl.errors import UsageError
from mediacrawl.jobs import SkipReason
from mediacrawl.runner.s3 import Bucket, bucket_of
from mediacrawl.settings import Settings
from mediacrawl.settings.staleness import Staleness
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import LOCAL_HOST, Entry

OBJECTS_PER_STEP = 1000


def admit_objects(
    place: str, store: Store, settings: Settings, staleness: Staleness, idle_sources: Container[int | None]
) -> Iterator[None]:
    """`place` is taken as an object's name, and as a folder's."""
    frontier, bucket, source = store.frontier, Bucket(place, settings.patience), store.sources.id_of(place)
    # Each entry that this listing finds gets it as its cursor.
    listing, count = uuid.uuid4().hex[:8], 0
    named = bucket.find(place) if place != bucket_of(place) else None
    for count, found in enumerate(chain(filter(None, [named]), bucket.under(place)), 1):
        entry = frontier.get(found.url) or Entry(found.url, LOCAL_HOST, "local", source=source)
        # Consoles make a folder as an empty object whose name ends in a slash, which a listing leaves off.
        if entry.source in idle_sources or not (found.size or entry.id or bucket.find(found.url)):
            continue
        entry.cursor, fingerprint = listing, f"{found.size} {found.etag}"
        if reason := None if found is named else _objection(found.url, place, settings):
            frontier.skip(entry, reason)
        elif entry.state != "skipped" and entry.fingerprint == fingerprint and not staleness.is_stale(entry.reading):
            frontier.save(entry)
        else:
            entry.fingerprint = fingerprint
            frontier.queue(entry)
        if count % OBJECTS_PER_STEP == 0:
            yield
    is_known = False
    for entry in chain(filter(None, [frontier.get(place)]), frontier.under(place + "/")):
        is_known = True
        if entry.cursor not in (listing, None) and entry.source not in idle_sources:
            entry.cursor = entry.fingerprint = entry.reason = entry.detail = None
            frontier.save(entry, "done")
            store.records.mark_gone(entry, True)
    if not (count or is_known):
        store.sources.remove(place)
        store.commit()
        raise UsageError(f"there is no object at {place}, or under {place}/")


def _objection(url: str, place: str, settings: Settings) -> SkipReason | None:
    names = url.removeprefix(place).split("/")
    # The names of a Maildir's folders start with a dot.
    shown = names[-1:] if names[-2:-1] in (["cur"], ["new"]) else names
    if not settings.hidden and any(map(is_hidden_name, shown)):
        return "hidden"
    return None if fits_patterns(url, settings) else "pattern"
