"""A row for each passage for retrieval."""

from collections.abc import Iterator

from msgspec import Struct

from mediacrawl.dataset.export.columns import columns_of
from mediacrawl.dataset.export.views import View, ViewOptions
from mediacrawl_extractors import Record


class Row(Struct):
    id: str
    source: str
    chunk_id: str
    # Its place among the record's chunks, from 1.
    number: int
    title: str | None
    headings: list[str]
    page: int | None
    time: float | None
    text: str


def _rows(record: Record, options: ViewOptions) -> Iterator[Row]:
    for number, chunk in enumerate(record.chunks(options.chunk_size), 1):
        place = (chunk.headings, chunk.page, chunk.time)
        yield Row(record.id, record.source, chunk.id, number, record.title, *place, chunk.text)


VIEW = View(Row, columns_of(Row), _rows)
