"""Listings: resources that name others, and say something of them. A connector knows one kind of listing."""

from collections.abc import Sequence

from mediacrawl.connectors.base import Connector
from mediacrawl.connectors.catalogues import Catalogues
from mediacrawl.connectors.feeds import Feeds
from mediacrawl.connectors.iiif import Iiif
from mediacrawl.connectors.sitemaps import Sitemaps
from mediacrawl_extractors import Record

# By name, which is also the role of the links that lead to its listings, and of their entries in the frontier.
CONNECTORS: dict[str, Connector] = {
    connector.name: connector for connector in (Sitemaps(), Feeds(), Catalogues(), Iiif())
}


def recognize(records: Sequence[Record]) -> Connector | None:
    """The connector whose listing a resource is, by its own record and its children's."""
    return next((connector for connector in CONNECTORS.values() if connector.recognizes(records)), None)


def inventory_roles() -> list[str]:
    return [name for name, connector in CONNECTORS.items() if connector.is_inventory]
