"""IIIF. A collection lists manifests, a manifest lists image services, and each of those stands for one picture."""

from collections.abc import Sequence

from mediacrawl.connectors.base import Connector
from mediacrawl_extractors import Record


class Iiif(Connector):
    name = "iiif"

    def recognizes(self, records: Sequence[Record]) -> bool:
        return _protocol(records[0]).startswith("iiif")

    def is_one_work(self, record: Record) -> bool:
        return _protocol(record) != "iiif-collection"

    def stands_for(self, record: Record) -> str | None:
        return record.links[0].url if _protocol(record) == "iiif-image" and record.links else None


def _protocol(record: Record) -> str:
    return record.catalogue.protocol if record.catalogue else ""
