"""RSS and Atom. Their reader gives each enclosure its item's title, date and facts."""

from collections.abc import Sequence

from mediacrawl.connectors.base import Connector
from mediacrawl_extractors import Record


class Feeds(Connector):
    name = "feed"

    def recognizes(self, records: Sequence[Record]) -> bool:
        return records[0].kind == "feed"
