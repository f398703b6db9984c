"""What the page around a link says of the file behind it, and how that reaches the file's record."""

from mediacrawl import urls
from mediacrawl.engine.crawl.scope import role_of
from mediacrawl.engine.pipeline import Pipeline
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry, Finding
from mediacrawl.store.layers import Captions, Context, Layer
from mediacrawl.store.records import is_track
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.model.links import Link

RECORDINGS = ("video", "audio")


def describe(entry: Entry, link: Link, page: Record) -> Entry:
    entry.found = Finding(page.source, page.title, link.text, link.caption, link.date)
    entry.track = urls.canonical(link.track) if link.track else None
    return entry


def offer_context(entry: Entry, other: Entry) -> bool:
    """A file that is met twice keeps the place that says most about it. Returns whether the entry changed."""
    is_richer = other.role == "file" and richness(other.found) > richness(entry.found)
    gains_track = bool(other.track and not entry.track)
    entry.found = other.found if is_richer else entry.found
    entry.track = entry.track or other.track
    return is_richer or gains_track


def what_it_tells(link: Link) -> tuple[bool, ...]:
    """A URL that is met again need not be looked at unless this differs."""
    return bool(link.text), bool(link.caption), bool(link.date), bool(link.track)


def richness(found: Finding) -> tuple[bool, bool, bool]:
    return bool(found.published and found.anchor), bool(found.caption), bool(found.anchor)


class Contexts:
    """Keeps the layers `Context` and `Captions` true to the frontier."""

    def __init__(self, store: Store, pipeline: Pipeline) -> None:
        self.store, self.frontier, self.pipeline = store, store.frontier, pipeline

    def layers_for(self, entry: Entry, record: Record) -> list[Layer]:
        captions = self._captions(entry) if record.kind in RECORDINGS else None
        return [self._context(entry), captions] if captions else [self._context(entry)]

    def note_page(self, entry: Entry, page: Record, is_revisit: bool) -> None:
        """Its links are in the frontier by now."""
        if is_revisit:
            self._correct(page)

    def renew(self, entry: Entry) -> list[Record]:
        """More is known of a fetched entry now. Returns its record if its captions have changed."""
        if (stored := self.store.records.own(entry)) is None:
            return []
        if (context := self._context(entry)) not in stored.layers:
            stored.put(context)
            self.store.records.revise(stored)
        captions = self._captions(entry) if stored.findings.kind in RECORDINGS else None
        if captions is None or captions in stored.layers:
            return []
        return self.pipeline.add_content(stored, captions, is_change=True)

    def share_captions(self, entry: Entry, record: Record) -> list[Record]:
        """Gives a caption track to those of its recordings that were fetched before it."""
        if not is_track(record):
            return []
        addresses = (entry.url, *self.frontier.redirecting_to(entry.url))
        return [new for url in addresses for video in self.frontier.with_track(url) for new in self.renew(video)]

    def _correct(self, page: Record) -> None:
        """What the page says of its files now takes the place of what it said before."""
        said: dict[str, list[Entry]] = {}
        for link in page.links:
            if (url := urls.canonical(link.url)) and role_of(link, url) == "file":
                said.setdefault(url, []).append(describe(Entry(url, "", "file"), link, page))
        for url, mentions in said.items():
            entry = self.frontier.get(url)
            found = max((mention.found for mention in mentions), key=richness)
            track = next((mention.track for mention in mentions if mention.track), None)
            if entry and entry.found.referrer == page.source and (entry.found, entry.track) != (found, track):
                entry.found, entry.track = found, track or entry.track
                self.frontier.save(entry)
                self.renew(entry)

    def _context(self, entry: Entry) -> Context:
        redirects = [url for url in self.frontier.redirecting_to(entry.url) if url != entry.url]
        found = entry.found
        place = (found.referrer, found.referrer_title, found.anchor, found.caption, found.published)
        return Context(entry.depth, redirects, *place)

    def _captions(self, entry: Entry) -> Captions | None:
        track = self.frontier.end_of_chain(entry.track) if entry.track else None
        if track and (record := self.store.records.findings(track)) and is_track(record):
            return Captions(record.text, record.segments, record.blocks, record.language)
        return None
