"""Sitemaps, as XML or as a list of URLs, gzipped or not."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from mediacrawl import urls
from mediacrawl.connectors.base import Address, Connector, Cursor, Listing
from mediacrawl.urls.robots import Rules
from mediacrawl_extractors import Link, Record


class Sitemaps(Connector):
    name = "sitemap"
    is_inventory = is_site_map = True
    failure = "sitemap"

    def recognizes(self, records: Sequence[Record]) -> bool:
        return records[-1].sitemap and all(wrapper.mime == "application/gzip" for wrapper in records[:-1])

    def read(self, records: Sequence[Record], cursor: Cursor) -> Listing:
        content = records[-1]
        if content.mime == "text/plain":
            return Listing([Link(line, None, "link") for line in (content.text or "").splitlines() if line])
        # What was unpacked had no address to resolve its links against.
        origin = urls.split(records[0].source).origin
        return Listing(
            [
                replace(link, url=_absolute(link.url, origin)) if link.url.startswith("/") else link
                for link in content.links
            ]
        )

    def addresses(self, origin: str, robots: Rules) -> list[Address]:
        named = [Address(_absolute(address, origin), origin + "/robots.txt") for address in robots.sitemaps]
        return named or [Address(origin + urls.SITEMAP_PATHS[0])]

    def next_guess(self, url: str) -> str | None:
        parts = urls.split(url)
        path = dict(pairwise(urls.SITEMAP_PATHS)).get(parts.target)
        return path and parts.origin + path

    def may_be_at(self, url: str) -> bool:
        return "sitemap" in url.lower()


def _absolute(address: str, origin: str) -> str:
    """People leave out the scheme, the host, or the first slash too."""
    scheme, host, _ = urls.split(origin)
    if address.startswith(("//", host + "/", "www.")):
        return f"{scheme}://{address.lstrip('/')}"
    return address if address.lower().startswith(("http:", "https:")) else f"{origin}/{address.lstrip('/')}"
