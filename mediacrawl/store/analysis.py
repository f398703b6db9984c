"""The records by number, for an analysis that goes over them several times."""

from collections.abc import Iterator

from mediacrawl.store.folder import Store
from mediacrawl.store.layers import Analysis
from mediacrawl.store.queries import record_at
from mediacrawl_extractors import Record


class Numbered:
    """Numbered in the order of their ids, so that nothing depends on the order in which they were fetched."""

    def __init__(self, store: Store, gone: bool = False) -> None:
        self._store = store
        rows = store.database.execute("SELECT position FROM records WHERE ? OR NOT gone ORDER BY id", (gone,))
        self._positions = [position for (position,) in rows]

    def __len__(self) -> int:
        return len(self._positions)

    def __iter__(self) -> Iterator[Record]:
        return (self[number] for number in range(len(self)))

    def __getitem__(self, number: int) -> Record:
        return record_at(self._store, self._positions[number])

    def annotate(self, id: str, analysis: Analysis) -> None:
        self._store.records.put_layer(id, analysis)


def forget_analysis_of_gone(store: Store) -> None:
    query = "DELETE FROM layers WHERE name = 'Analysis' AND record IN (SELECT id FROM records WHERE gone)"
    store.database.execute(query)
