"""A row of Markdown for each record."""

from collections.abc import Iterator

from msgspec import Struct

from mediacrawl.dataset.export.columns import columns_of
from mediacrawl.dataset.export.views import View, ViewOptions
from mediacrawl_extractors.model import Record


class Row(Struct):
    id: str
    source: str
    kind: str
    status: str
    title: str | None
    markdown: str


def _rows(record: Record, options: ViewOptions) -> Iterator[Row]:
    yield Row(record.id, record.source, record.kind, record.status, record.title, record.markdown())


VIEW = View(Row, columns_of(Row), _rows)
