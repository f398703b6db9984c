"""What the page around a link says of the file behind it, and how that reaches the file's record."""

from typing import Any

from msgspec.structs import replace

from mediacrawl import urls
from mediacrawl.engine.crawl.context.mentions import Mention, add_mention, description_of, mentions_of, mentions_on
from mediacrawl.engine.crawl.context.opt_outs import opt_outs_of, passed_to_files
from mediacrawl.engine.crawl.context.originals import originals_on, work_on
from mediacrawl.engine.crawl.scope import role_of
from mediacrawl.engine.pipeline import Pipeline
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry, LinkOrigin
from mediacrawl.store.layers import RECORDINGS, Captions, Context, Description, Given, Layer, OptOuts, is_among
from mediacrawl.store.records import is_track
from mediacrawl_extractors import Link, Record

MOST_REMEMBERED = 100_000
EMPTY_LAYERS = (Given(), Captions(), Description(), OptOuts())


def describe(entry: Entry, link: Link, page: Record) -> Entry:
    entry.found = LinkOrigin(page.source, page.title, link.text, link.caption, link.date)
    entry.track = urls.canonical(link.track) if link.track else None
    return entry


def offer_context(entry: Entry, other: Entry) -> bool:
    """A file that is met twice keeps the place that says most about it. Returns whether the entry changed."""
    is_richer = other.role == "file" and richness(other.found) > richness(entry.found)
    gains_track = bool(other.track and not entry.track)
    entry.found = other.found._replace(description=entry.found.description) if is_richer else entry.found
    entry.track = entry.track or other.track
    # Where a URL redirects, what was said of it comes along.
    gains = [add_mention(entry, mention) for mention in mentions_of(other)]
    return is_richer or gains_track or any(gains)


def what_it_tells(link: Link) -> tuple[bool, ...]:
    """Which kinds of context the link lacks. A URL that is met again is looked at only if this differs."""
    return not link.text, not link.caption, not link.date, not link.track


def richness(found: LinkOrigin) -> tuple[bool, bool, bool]:
    return bool(found.published and found.anchor), bool(found.caption), bool(found.anchor)


class Contexts:
    """Keeps the layers `Context`, `Description`, `Captions` and `OptOuts` in step with the frontier."""

    def __init__(self, store: Store, pipeline: Pipeline) -> None:
        self.store, self.frontier, self.pipeline = store, store.frontier, pipeline
        # Mentions that are stored already. A logo is on every page, and must not cost a query each time.
        self._stored_mentions: set[int] = set()

    def layers_for(self, entry: Entry, record: Record) -> list[Layer]:
        context = self._context(entry)
        given = Given(self.store.seed_rows.cells_for([entry.url, *context.redirects]))
        opt_outs = opt_outs_of(entry, record, self.store)
        layers = (context, given, self._captions(entry, record), _description(entry, record), opt_outs)
        return [layer for layer in layers if layer not in EMPTY_LAYERS]

    def note_page(self, entry: Entry, page: Record, is_revisit: bool) -> None:
        """Passes what a page says on to the files that it links to. Call it once its links are in the frontier."""
        if is_revisit:
            self._update_origins(page)
        if len(self._stored_mentions) > MOST_REMEMBERED:
            self._stored_mentions.clear()
        opt_outs = passed_to_files(entry, page, self.store)
        # On a revisit, links that say nothing count too, since they withdraw what the page said before.
        telling = [it for it in page.links if _tells(it) or it.url in opt_outs or (is_revisit and _may_have_told(it))]
        for url, mention in mentions_on(page, telling, opt_outs).items() if telling else ():
            key = hash((url, frozenset(mention.tells)))
            may_be_news = is_revisit or mention.opt_out or (mention.tells and key not in self._stored_mentions)
            if may_be_news and self._add_to_entries(url, mention):
                self._stored_mentions.add(key)
        self._pass_to_original(entry, page)

    def note_site(self, origin: str, **said: Any) -> None:
        """Sets fields of the site's `SiteSignals`. A change reaches its stored records at once, without a fetch."""
        if self.store.site_signals.put(origin, replace(self.store.site_signals.get(origin), **said)):
            for url in [entry.url for entry in self.frontier.under(origin + "/") if entry.visited]:
                if entry := self.frontier.get(url):
                    self.spread_opt_outs(entry)

    def spread_opt_outs(self, entry: Entry) -> None:
        """Updates the opt-outs of a resource whose content is unchanged, and of the files that it shows."""
        if record := self.store.records.extracted(entry):
            self._renew_opt_outs(entry, record)
            self.note_page(entry, record, is_revisit=True)

    def _renew_opt_outs(self, entry: Entry, record: Record) -> None:
        layer = opt_outs_of(entry, record, self.store)
        for stored in self.store.records.of(entry):
            if not is_among(layer, stored.layers):
                self.pipeline.add_content(stored, layer, is_change=True)

    def renew(self, entry: Entry) -> list[Record]:
        """Updates the layers of a fetched entry. Returns its record if its captions have changed."""
        entry = self.frontier.latest(entry)
        leads_on = any(mention.thumbnail or mention.is_curated for mention in mentions_of(entry))
        if leads_on and (page := self.store.records.extracted(entry)):
            self._pass_to_original(entry, page)
        if (stored := self.store.records.own(entry)) is None:
            return []
        if (context := self._context(entry)) not in stored.layers:
            stored.put(context)
            self.store.records.revise(stored)
        if not is_among(description := _description(entry, stored.extracted), stored.layers):
            self.pipeline.add_content(stored, description, is_change=True)
        if not is_among(opt_outs_of(entry, stored.extracted, self.store), stored.layers):
            self._renew_opt_outs(entry, stored.extracted)
            stored = self.store.records.own(entry) or stored
        captions = self._captions(entry, stored.extracted)
        # Stored captions stay while their track has not been fetched.
        if not captions.text or captions in stored.layers:
            return []
        return self.pipeline.add_content(stored, captions, is_change=True)

    def share_captions(self, entry: Entry, record: Record) -> list[Record]:
        """Gives a caption track to those of its recordings that were fetched before it."""
        if not _is_transcript(record):
            return []
        addresses = (entry.url, *self.frontier.redirecting_to(entry.url))
        return [new for url in addresses for video in self.frontier.with_track(url) for new in self.renew(video)]

    def _add_to_entries(self, url: str, mention: Mention) -> bool:
        """Adds the mention to the URL's entries. False if it may be lost, as a `nofollow` entry is made anew later."""
        chain = self._chain(url)
        for entry in chain:
            if add_mention(entry, mention):
                self.frontier.save(entry)
                if entry.visited:
                    self.renew(entry)
        return bool(chain) and chain[0].reason != "nofollow"

    def _pass_to_original(self, entry: Entry, page: Record) -> None:
        """What was said of this page's thumbnail, or in its catalogue, goes to the file that the page is about."""
        for mention in mentions_of(entry) if page.kind == "html" else ():
            if mention.thumbnail and not mention.via:
                originals, is_sure = originals_on(page, mention.thumbnail)
                passed = replace(mention, via=page.source, facts=mention.facts if is_sure else None)
                for url in originals:
                    self._add_to_entries(url, passed)
            elif mention.is_curated and not mention.via and (work := work_on(page)):
                self._add_to_entries(work, replace(mention, via=page.source))

    def _update_origins(self, page: Record) -> None:
        """What the page says of its files now takes the place of what it said before."""
        said: dict[str, list[Entry]] = {}
        for link in page.links:
            if (url := urls.canonical(link.url)) and (link.thumbnail or role_of(link, url) == "file"):
                said.setdefault(url, []).append(describe(Entry(url, "", "file"), link, page))
        for url, places in said.items():
            best = max((place.found for place in places), key=richness)
            track = next((place.track for place in places if place.track), None)
            for entry in self._chain(url):
                found = best._replace(description=entry.found.description)
                if entry.found.referrer == page.source and (entry.found, entry.track) != (found, track):
                    entry.found, entry.track = found, track or entry.track
                    self.frontier.save(entry)
                    self.renew(entry)

    def _chain(self, url: str | None) -> list[Entry]:
        """The URL's entry, and those that it redirects to."""
        chain: dict[str, Entry] = {}
        while url and url not in chain and (entry := self.frontier.get(url)):
            chain[url], url = entry, entry.target
        return list(chain.values())

    def _context(self, entry: Entry) -> Context:
        redirects = [url for url in self.frontier.redirecting_to(entry.url) if url != entry.url]
        found = entry.found
        place = (found.referrer, found.referrer_title, found.anchor, found.caption, found.published)
        return Context(entry.depth, redirects, *place)

    def _captions(self, entry: Entry, recording: Record) -> Captions:
        track = self.frontier.end_of_chain(entry.track) if entry.track and recording.kind in RECORDINGS else None
        record = self.store.records.extracted(track) if track else None
        return Captions.of(record) if record and _is_transcript(record) else Captions()


def _description(entry: Entry, record: Record) -> Description:
    """What other pages say of a file. Pages and feeds get no description, since they have their own."""
    return description_of(entry) if entry.found.description and record.kind not in ("html", "feed") else Description()


def _is_transcript(record: Record) -> bool:
    return is_track(record) or (record.mime == "text/plain" and record.status == "ok")


def _tells(link: Link) -> bool:
    return bool(link.thumbnail or link.caption or link.facts or link.decoration)


def _may_have_told(link: Link) -> bool:
    return link.role != "link" or role_of(link, link.url) == "file"
