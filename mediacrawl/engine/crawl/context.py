"""What the page around a link says of the file behind it, and how that reaches the file's record."""

from mediacrawl import urls
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry, Finding
from mediacrawl.store.records import is_track
from mediacrawl_extractors.model import Fetch, Link, Record


def describe(entry: Entry, link: Link, page: Record) -> Entry:
    entry.found = Finding(page.source, page.title, link.text, link.caption, link.date)
    entry.track = urls.canonical(link.track) if link.track else None
    return entry


def offer_context(entry: Entry, other: Entry) -> bool:
    """A file that is met twice keeps the place that says most about it. Returns whether the entry changed."""
    is_richer = other.role == "file" and _richness(other.found) > _richness(entry.found)
    gains_track = bool(other.track and not entry.track)
    entry.found = other.found if is_richer else entry.found
    entry.track = entry.track or other.track
    return is_richer or gains_track


def add_context(entry: Entry, record: Record, store: Store) -> None:
    fetch = record.fetch = record.fetch or Fetch()
    fetch.depth = entry.depth
    fetch.referrer, fetch.referrer_title, fetch.anchor, fetch.caption, fetch.published = entry.found
    fetch.redirects = [url for url in store.frontier.redirecting_to(entry.url) if url != entry.url]
    if entry.track and record.kind in ("video", "audio") and not record.text:
        track = store.frontier.end_of_chain(entry.track)
        if track and (captions := store.records.own(track)) and is_track(captions):
            record.text, record.segments = captions.text, captions.segments
            record.language = record.language or captions.language


def share_captions(entry: Entry, record: Record, store: Store) -> None:
    """Gives a caption track to those of its videos that were fetched before it."""
    if not is_track(record):
        return
    for url in (entry.url, *store.frontier.redirecting_to(entry.url)):
        for video in store.frontier.with_track(url):
            if stored := store.records.own(video):
                add_context(video, stored, store)
                store.records.amend(video, stored)


def _richness(found: Finding) -> tuple[bool, bool, bool]:
    return bool(found.published and found.anchor), bool(found.caption), bool(found.anchor)
