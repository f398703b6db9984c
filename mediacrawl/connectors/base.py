"""What a crawl asks of a connector."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from mediacrawl.jobs import SkipReason
from mediacrawl.urls.robots import Rules
from mediacrawl_extractors import Link, Record


class Address(NamedTuple):
    url: str
    # The URL that names it. Without one it is a guess, and its absence is no fault.
    named_by: str | None = None


class Listing(NamedTuple):
    # Each has what the listing says of it: its text, date and facts.
    entries: list[Link]
    # How far it has been read. It is stored with these entries, so it survives a stop and is there on a refresh.
    cursor: str | None = None
    # Whether to ask again at once, with that cursor.
    has_more: bool = False


class Connector:
    name: ClassVar[str]
    # An inventory lists a whole site, and has no record. It is read last, so that pages describe their files first,
    # and never under --depth, since it says nothing of how far from a seed a page is.
    is_inventory: ClassVar[bool] = False
    # What `status` lists an inventory under that could not be read.
    failure: ClassVar[SkipReason] = "outage"

    def recognizes(self, records: Sequence[Record]) -> bool:
        raise NotImplementedError

    def read(self, records: Sequence[Record], cursor: str | None) -> Listing:
        raise NotImplementedError

    def addresses(self, origin: str, robots: Rules) -> list[Address]:
        """Where a site may have such listings, although no page links to them."""
        return []

    def request_url(self, url: str, cursor: str) -> str:
        """What to request to go on from the cursor."""
        return url

    def may_be_at(self, url: str) -> bool:
        """Whether to follow a guessed address that redirects here. Many sites send all they lack to the front page."""
        return True
