"""A row for each link."""

from collections.abc import Iterator

from msgspec import Struct

from mediacrawl.dataset.export.columns import columns_of
from mediacrawl.dataset.export.options import ViewOptions
from mediacrawl.dataset.export.views import View
from mediacrawl_extractors import Record


class Row(Struct):
    id: str
    source: str
    url: str
    text: str | None
    role: str
    caption: str | None
    opt_out: list[str]


def _rows(record: Record, options: ViewOptions) -> Iterator[Row]:
    for link in record.links:
        yield Row(record.id, record.source, link.url, link.text, link.role, link.caption, record.opt_out)


VIEW = View(Row, columns_of(Row), _rows)
