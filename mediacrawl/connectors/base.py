"""What a crawl asks of a connector."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from msgspec import Struct, json

from mediacrawl.jobs import SkipReason
from mediacrawl.urls.robots import Rules
from mediacrawl_extractors import Link, Record


class Address(NamedTuple):
    url: str
    # The URL that names it. Without one it is a guess, and its absence is no fault.
    named_by: str | None = None


class Cursor(Struct, frozen=True, omit_defaults=True):
    """How far a listing in pages has been read. It is committed with that page's entries."""

    # What to request next, and what this pass began with. None is the listing's own URL.
    url: str | None = None
    first_url: str | None = None
    # The pages of this pass, and the most that a pass had read before it had to start again.
    pages: int = 0
    furthest: int = 0
    # The server's time when this pass began.
    began: str | None = None
    # The hash of an earlier page. If that comes again, the pages run in a circle.
    landmark: str | None = None
    # Whether the server wants the first request's parameters beside its token, although its protocol forbids that.
    repeats_query: bool = False

    @classmethod
    def of(cls, stored: str | None) -> "Cursor":
        return json.decode(stored or "{}", type=cls)

    def encoded(self) -> str:
        return json.encode(self).decode()

    def restarted(self) -> "Cursor | None":
        """For when the server no longer knows the place. None if the last new start got no further."""
        return Cursor(self.first_url, self.first_url, furthest=self.pages) if self.pages > self.furthest else None


class Listing(NamedTuple):
    # Each has what the listing says of it: its text, date and facts.
    entries: list[Link]
    cursor: Cursor | None = None
    # Whether to ask again at once, with that cursor.
    has_more: bool = False
    # Why the rest cannot be had.
    fault: str | None = None
    # The URLs of each item, by its identifier. One that has been deleted has none.
    items: Mapping[str, Sequence[str]] = {}


class Connector:
    """It parses nothing. A reader has done that in a worker process, and has left its findings in the record."""

    name: ClassVar[str]
    # An inventory lists a whole site, and has no record. It is read last, so that pages describe their files first.
    # Under --depth no page leads to one, since it says nothing of how far from a seed a page is.
    is_inventory: ClassVar[bool] = False
    # Whether it is followed wherever a site says that it is, whatever the patterns. It then stays within the scope.
    is_site_map: ClassVar[bool] = False
    # What `status` lists an inventory under that could not be read.
    failure: ClassVar[SkipReason] = "outage"

    def recognizes(self, records: Sequence[Record]) -> bool:
        raise NotImplementedError

    def read(self, records: Sequence[Record], cursor: Cursor) -> Listing:
        return Listing(records[0].links)

    def is_one_work(self, record: Record) -> bool:
        """Whether it only lists the parts of one thing, so that a page's link to it is as good as one to a file."""
        return False

    def stands_for(self, record: Record) -> str | None:
        """The URL of the one file that it describes, if it needs no record beside that file's."""
        return None

    def addresses(self, origin: str, robots: Rules) -> list[Address]:
        """Where a site may have such listings, although no page links to them."""
        return []

    def next_guess(self, url: str) -> str | None:
        """Where to look if the site says that there is nothing at this guessed address."""
        return None

    def may_be_at(self, url: str) -> bool:
        """Whether to follow a guessed address that redirects here. Many sites send all they lack to the front page."""
        return True
