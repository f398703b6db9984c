"""Sitemaps lead to what no page links to. They come last, so that pages give files their context first."""

from collections import defaultdict
from collections.abc import Sequence

from mediacrawl import urls
from mediacrawl.engine.crawl.links import Links
from mediacrawl.engine.crawl.scheduling.scheduler import is_postponed
from mediacrawl.jobs import Failed
from mediacrawl.store.frontier import Entry, Frontier, LinkOrigin
from mediacrawl_extractors import Link, Record

USUAL_PATH = "/sitemap.xml"


class Sitemaps:
    def __init__(self, frontier: Frontier, links: Links) -> None:
        self.frontier, self.links = frontier, links
        self._waiting: dict[str, list[str]] = defaultdict(list)

    def note(self, origin: str, named: Sequence[str]) -> bool:
        """Takes those that an origin's robots.txt names, or else its usual address. Returns whether any is new."""
        any_new = False
        found = LinkOrigin(origin + "/robots.txt") if named else LinkOrigin()
        for address in named or [USUAL_PATH]:
            url = urls.canonical(origin + address if address.startswith("/") else address)
            if url and not self.frontier.get(url):
                self.frontier.save(Entry(url, urls.split(url).host, "sitemap", found=found), "later")
                self._waiting[urls.split(origin).host].append(url)
                any_new = True
        return any_new

    def queue_if_idle(self, host: str) -> bool:
        """Queues a host's own sitemaps once all else on it is done or postponed. Those kept elsewhere come last."""
        if host not in self._waiting:
            return False
        if (first := self.frontier.first_queued(host)) and not is_postponed(first):
            return False
        for entry in map(self.frontier.get, self._waiting.pop(host)):
            if entry and entry.state == "later" and entry.host == host:
                self.frontier.queue(entry)
        return self.frontier.first_queued(host) is not None

    def read(self, entry: Entry, records: Sequence[Record]) -> None:
        self.frontier.save(entry, "done")
        # In a compressed one, the last record has the content.
        content = records[-1]
        content.source = entry.url
        if content.mime == "text/plain" and not content.links:
            content.links = [Link(line, None, "link") for line in (content.text or "").split()]
        self.links.follow(entry, content)
        if content.error:
            self.give_up(entry, Failed(content.error.code, content.error.message))

    def give_up(self, entry: Entry, failure: Failed) -> None:
        if entry.found.referrer:
            self.frontier.skip(entry, "sitemap", failure.message)
        else:
            # No one said that it was there.
            self.frontier.save(entry, "done")


def is_sitemap(entry: Entry, records: Sequence[Record]) -> bool:
    is_wrapped = len(records) == 2 and records[0].mime == "application/gzip"
    return entry.role == "sitemap" or records[is_wrapped].sitemap
