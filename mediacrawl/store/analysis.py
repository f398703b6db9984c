"""The records by number, for an analysis that goes over them several times."""

from collections.abc import Iterator

from msgspec import json

from mediacrawl.store.folder import Store
from mediacrawl.store.records import decode_record
from mediacrawl_extractors.model import Record


class Numbered:
    """Numbered in the order of their ids, so that nothing depends on the order in which they were fetched."""

    def __init__(self, store: Store) -> None:
        self._database = store.database
        self._positions = [at for (at,) in self._database.execute("SELECT position FROM records ORDER BY id, position")]

    def __len__(self) -> int:
        return len(self._positions)

    def __iter__(self) -> Iterator[Record]:
        return (self[number] for number in range(len(self)))

    def __getitem__(self, number: int) -> Record:
        query = "SELECT json FROM records WHERE position = ?"
        return decode_record(self._database.execute(query, (self._positions[number],)).fetchone()[0])

    def annotate(self, number: int, record: Record) -> None:
        """Rewrites the record. The resource is as it was, so its time of change is too."""
        query = "UPDATE records SET json = :json WHERE position = :position AND json != :json"
        self._database.execute(query, {"json": json.encode(record), "position": self._positions[number]})
