"""A row for each record that is new, changed or gone."""

from collections.abc import Iterator

from msgspec.structs import asdict

from mediacrawl.dataset.export.columns import COLUMNS, Column
from mediacrawl.dataset.export.views import View
from mediacrawl.store.folder import Store
from mediacrawl.store.history import Change
from mediacrawl.store.queries import Query
from mediacrawl_extractors import Record


class ChangedRecord(Record, kw_only=True):
    change: Change


def _changed_records(store: Store, query: Query) -> Iterator[ChangedRecord]:
    for change, record in store.history.changes(query.since):
        if record.kind in (query.kinds or [record.kind]) and record.status in (query.statuses or [record.status]):
            yield ChangedRecord(change=change, **asdict(record))


VIEW = View(ChangedRecord, {"change": Column(str, ("change",)), **COLUMNS}, records=_changed_records)
