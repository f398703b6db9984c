"""A row for each passage for retrieval."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import asdict

from mediacrawl.dataset.export.columns import columns_of
from mediacrawl.dataset.export.options import ViewOptions
from mediacrawl.dataset.export.views import View
from mediacrawl_extractors import Box, Record


class Row(Struct):
    id: str
    source: str
    chunk_id: str
    # Its place among the record's chunks, from 1.
    number: int
    title: str | None
    language: str | None
    headings: list[str]
    page: int | None
    end_page: int | None
    time: float | None
    end_time: float | None
    boxes: list[Box]
    text: str
    opt_out: list[str]


class RowWithVector(Row):
    model: str
    vector: list[float]


def _rows(record: Record, options: ViewOptions) -> Iterator[Row]:
    for number, chunk in enumerate(record.chunks(options.chunk_size), 1):
        place = (chunk.headings, chunk.page, chunk.end_page, chunk.time, chunk.end_time, chunk.boxes)
        yield Row(
            record.id,
            record.source,
            chunk.id,
            number,
            record.title,
            record.language,
            *place,
            chunk.text,
            record.opt_out,
        )


def _rows_with_vectors(record: Record, options: ViewOptions) -> Iterator[RowWithVector]:
    assert options.vectors
    rows = list(_rows(record, options))
    for row, vector in zip(rows, options.vectors.of(record, [row.text for row in rows]), strict=True):
        yield RowWithVector(**asdict(row), model=options.vectors.model, vector=vector)


VIEW = View(Row, columns_of(Row), _rows)
WITH_VECTORS = View(RowWithVector, columns_of(RowWithVector), _rows_with_vectors)
