"""A row for each version of each record, oldest first and the present one last."""

from collections.abc import Iterator
from datetime import UTC, datetime

from msgspec.structs import asdict

from mediacrawl.dataset.export.columns import COLUMNS, Column
from mediacrawl.dataset.export.views import View
from mediacrawl.store.folder import Store
from mediacrawl.store.queries import Query, selected_parts
from mediacrawl_extractors import Record


class RecordVersion(Record, kw_only=True):
    # When this content was first seen, and when other content took its place.
    seen_at: str
    replaced_at: str | None


def _versions(store: Store, query: Query) -> Iterator[RecordVersion]:
    for stored in selected_parts(store, query._replace(gone=True)):
        for _, seen_at, replaced_at, record in store.versions.of(stored.extracted.id):
            yield RecordVersion(seen_at=_iso(seen_at), replaced_at=_iso(replaced_at), **asdict(record))
        yield RecordVersion(seen_at=_iso(stored.seen_at), replaced_at=None, **asdict(stored.merged()))


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


TIMES = {name: Column(str, (name,)) for name in ("seen_at", "replaced_at")}
VIEW = View(RecordVersion, TIMES | COLUMNS, records=_versions)
