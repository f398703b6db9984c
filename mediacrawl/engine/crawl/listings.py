"""Takes listings through their connectors, and decides when a site's inventories are read."""

import logging
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from mediacrawl import urls
from mediacrawl.connectors import CONNECTORS, recognize
from mediacrawl.connectors.base import Connector, Cursor, Listing
from mediacrawl.engine.crawl.links import Links
from mediacrawl.engine.crawl.scheduling.scheduler import is_postponed
from mediacrawl.engine.crawl.scope import is_inventory
from mediacrawl.jobs import Failed
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry, LinkOrigin
from mediacrawl.urls.robots import Rules
from mediacrawl_extractors import Record

log = logging.getLogger(__name__)

# Below any that a topic gives, and above what is postponed.
AFTER_ITS_FILES = -400.0
# A server that no longer knows a cursor may answer with one of these.
LOST_PLACE = (400, 404, 410, 422)


class Listings:
    def __init__(self, store: Store, links: Links) -> None:
        self.store, self.frontier, self.links = store, store.frontier, links
        self._waiting: dict[str, list[str]] = defaultdict(list)

    def look_for(self, origin: str, robots: Rules, source: int | None) -> None:
        """Notes where the origin may have listings that no page links to."""
        for connector in CONNECTORS.values():
            for address, named_by in connector.addresses(origin, robots):
                if (url := urls.canonical(address)) is None:
                    continue
                new = Entry(url, urls.split(url).host, connector.name, source=source, found=LinkOrigin(named_by))
                entry = self.frontier.get(url) or new
                if entry is new or (entry.role == new.role and self.links.take_over(entry, new)):
                    self.links.scheduler.defer(entry)
                    self._waiting[urls.split(origin).host].append(url)

    def queue_if_idle(self, host: str) -> bool:
        """Queues a host's own listings once all else on it is done or postponed. Those kept elsewhere come last."""
        if host not in self._waiting:
            return False
        if (first := self.frontier.first_queued(host)) and not is_postponed(first):
            return False
        for entry in map(self.frontier.get, self._waiting.pop(host)):
            if entry and entry.state == "later" and entry.host == host:
                self.frontier.queue(entry)
        return self.frontier.has_queued(host)

    def connector_for(self, entry: Entry, records: Sequence[Record]) -> Connector | None:
        """What was asked for as an inventory is read as one, since a plain list of URLs cannot be recognized."""
        if is_inventory(entry.role) or Cursor.of(entry.cursor).url:
            return inventory_of(entry)
        entry.cursor, connector = None, recognize(records)
        # Another site's catalogue is only a file.
        is_foreign = connector and records[0].catalogue and not self.links.scope.brings_files(entry, records[0])
        return None if is_foreign else connector

    def follow(
        self, entry: Entry, connector: Connector, records: Sequence[Record], is_revisit: bool = False
    ) -> Listing:
        """Admits what it lists."""
        listing = connector.read(records, Cursor.of(entry.cursor))
        self.links.follow(entry, replace(records[-1], source=entry.url, links=listing.entries), is_revisit)
        return listing

    def read_inventory(self, entry: Entry, connector: Connector, records: Sequence[Record]) -> None:
        """Its cursor is saved in the same transaction as its entries."""
        entry.chain_length, entry.chain_start, entry.version = 0, None, None
        self.frontier.save(entry, "done")
        listing = self.follow(entry, connector, records)
        self._note_items(entry, listing)
        entry = self.frontier.latest(entry)
        error = records[-1].error
        if fault := listing.fault or (error.message if error and not listing.has_more else None):
            entry.cursor = listing.cursor.encoded() if listing.cursor and entry.cursor else None
            self._give_up(entry, connector, fault)
        elif listing.cursor:
            self._move(entry, listing.cursor, listing.has_more)

    def fail(self, entry: Entry, connector: Connector, failure: Failed) -> None:
        cursor = Cursor.of(entry.cursor)
        if failure.http_status in LOST_PLACE and (restarted := cursor.restarted()):
            self._move(entry, restarted, has_more=True)
        else:
            entry.cursor = entry.cursor and replace(cursor, furthest=0).encoded()
            self._give_up(entry, connector, failure.message)
        is_guess = is_inventory(entry.role) and not entry.found.referrer
        if failure.http_status == 404 and is_guess and (url := connector.next_guess(entry.url)):
            self.links.admit(Entry(url, entry.host, connector.name, source=entry.source))

    def withdraw_deleted(self) -> None:
        """Done last, so that no download under way can bring a file back. A page shows for itself that it is gone."""
        for item, url in self.store.listed.take_deleted():
            entry = self.frontier.end_of_chain(url)
            record = self.store.records.extracted(entry) if entry else None
            if entry and entry.role != "seed" and not (record and record.kind == "html"):
                self.frontier.skip(entry, "withdrawn", item)
                self.store.records.mark_gone(entry, True)

    def _note_items(self, listing_entry: Entry, listing: Listing) -> None:
        for item, addresses in listing.items.items():
            self.store.listed.note(listing_entry, item, listed := list(filter(None, map(urls.canonical, addresses))))
            for entry in map(self.frontier.end_of_chain, listed):
                if entry and entry.reason == "withdrawn":
                    self.links.scheduler.queue(entry)

    def _move(self, entry: Entry, cursor: Cursor, has_more: bool) -> None:
        entry.cursor, entry.attempts, entry.guessed = cursor.encoded(), 0, False
        if not has_more:
            self.frontier.save(entry)
            return
        # Pages are read at once, before their tokens expire, unless --limit may make most of them needless.
        entry.priority = AFTER_ITS_FILES if self.links.scope.settings.limit else 0
        self.links.scheduler.queue(entry)

    def _give_up(self, entry: Entry, connector: Connector, cause: str) -> None:
        if entry.cursor:
            log.warning("%s was not read to its end: %s", entry.url, cause)
        if entry.guessed:
            self.frontier.skip(entry, "guess", cause)
        elif entry.found.referrer or entry.cursor or entry.role == "seed":
            self.frontier.skip(entry, connector.failure, cause)
        else:
            # No one said that it was there.
            self.frontier.save(entry, "done")


def inventory_of(entry: Entry) -> Connector | None:
    """A seed or a page keeps its role when it turns out to be a catalogue, so its cursor tells."""
    if is_inventory(entry.role):
        return CONNECTORS[entry.role]
    return CONNECTORS["catalogue"] if entry.cursor else None
