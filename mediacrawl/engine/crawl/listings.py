"""Takes listings through their connectors, and decides when a site's inventories are read."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from mediacrawl import urls
from mediacrawl.connectors import CONNECTORS, recognize
from mediacrawl.connectors.base import Connector
from mediacrawl.engine.crawl.links import Links
from mediacrawl.engine.crawl.scheduling.scheduler import is_postponed
from mediacrawl.engine.crawl.scope import is_inventory
from mediacrawl.jobs import Failed
from mediacrawl.store.frontier import Entry, Frontier, LinkOrigin
from mediacrawl.urls.robots import Rules
from mediacrawl_extractors import Record


class Listings:
    def __init__(self, frontier: Frontier, links: Links) -> None:
        self.frontier, self.links = frontier, links
        self._waiting: dict[str, list[str]] = defaultdict(list)

    def look_for(self, origin: str, robots: Rules, source: int | None) -> bool:
        """Notes where the origin may have listings that no page links to. Returns whether any is new."""
        any_new = False
        for connector in CONNECTORS.values():
            for address, named_by in connector.addresses(origin, robots):
                if (url := urls.canonical(address)) is None:
                    continue
                new = Entry(url, urls.split(url).host, connector.name, source=source, found=LinkOrigin(named_by))
                entry = self.frontier.get(url) or new
                if entry is new or (entry.role == new.role and self.links.take_over(entry, new)):
                    self.frontier.save(entry, "later")
                    self._waiting[urls.split(origin).host].append(url)
                    any_new = True
        return any_new

    def queue_if_idle(self, host: str) -> bool:
        """Queues a host's own listings once all else on it is done or postponed. Those kept elsewhere come last."""
        if host not in self._waiting:
            return False
        if (first := self.frontier.first_queued(host)) and not is_postponed(first):
            return False
        for entry in map(self.frontier.get, self._waiting.pop(host)):
            if entry and entry.state == "later" and entry.host == host:
                self.frontier.queue(entry)
        return self.frontier.first_queued(host) is not None

    def follow(self, entry: Entry, connector: Connector, records: Sequence[Record], is_revisit: bool = False) -> None:
        """Admits what it lists. Its cursor is saved in the same transaction."""
        listing = connector.read(records, entry.cursor)
        entry.cursor, has_advanced = listing.cursor, listing.cursor != entry.cursor
        if listing.has_more and has_advanced:
            entry.attempts = 0
            self.links.scheduler.queue(entry)
        else:
            self.frontier.save(entry, "done")
        self.links.follow(entry, replace(records[-1], source=entry.url, links=listing.entries), is_revisit)

    def read_inventory(self, entry: Entry, connector: Connector, records: Sequence[Record]) -> None:
        entry.chain_length, entry.chain_start = 0, None
        self.follow(entry, connector, records)
        if error := records[-1].error:
            self.give_up(entry, connector, Failed(error.code, error.message))

    def give_up(self, entry: Entry, connector: Connector, failure: Failed) -> None:
        if entry.found.referrer or entry.cursor:
            self.frontier.skip(entry, connector.failure, failure.message)
        else:
            # No one said that it was there.
            self.frontier.save(entry, "done")


def connector_for(entry: Entry, records: Sequence[Record]) -> Connector | None:
    """What was asked for as an inventory is read as one, since a plain list of URLs cannot be recognized."""
    return CONNECTORS[entry.role] if is_inventory(entry.role) else recognize(records)
