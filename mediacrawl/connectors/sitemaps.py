"""Sitemaps, as XML or as a list of URLs, gzipped or not."""

from collections.abc import Sequence

from mediacrawl.connectors.base import Address, Connector, Cursor, Listing
from mediacrawl.urls.robots import Rules
from mediacrawl_extractors import Link, Record


class Sitemaps(Connector):
    name = "sitemap"
    is_inventory = is_site_map = True
    failure = "sitemap"

    def recognizes(self, records: Sequence[Record]) -> bool:
        is_wrapped = len(records) == 2 and records[0].mime == "application/gzip"
        return records[is_wrapped].sitemap

    def read(self, records: Sequence[Record], cursor: Cursor) -> Listing:
        content = records[-1]
        if content.mime == "text/plain" and not content.links:
            return Listing([Link(line, None, "link") for line in (content.text or "").split()])
        return Listing(content.links)

    def addresses(self, origin: str, robots: Rules) -> list[Address]:
        named = [origin + address if address.startswith("/") else address for address in robots.sitemaps]
        return [Address(url, origin + "/robots.txt") for url in named] or [Address(origin + "/sitemap.xml")]

    def may_be_at(self, url: str) -> bool:
        return "sitemap" in url.lower()
