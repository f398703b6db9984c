"""Ends families of URLs that go on for ever without giving anything new."""

from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry
from mediacrawl_extractors.model import Record


class Traps:
    def __init__(self, store: Store) -> None:
        self.store = store

    def objection(self, entry: Entry) -> str | None:
        """Why the entry is not worth fetching. Asked as it is about to be claimed."""
        return None

    def observe(self, entry: Entry, record: Record) -> list[Entry]:
        """Learns from a fetched resource, before its links are followed. Returns skipped entries to queue again."""
        return []
