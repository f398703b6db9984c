"""A row for each table or sheet."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from mediacrawl.dataset.export.columns import columns_of
from mediacrawl.dataset.export.folders import ExportFolder
from mediacrawl.dataset.export.options import ViewOptions
from mediacrawl.dataset.export.tables import write_cells
from mediacrawl.dataset.export.views import View
from mediacrawl_extractors import Record


class Row(Struct):
    id: str
    source: str
    # Its place among the record's tables, from 1.
    number: int
    name: str | None
    page: int | None
    header_rows: int
    rows: list[list[str]]
    opt_out: list[str]


def _rows(record: Record, options: ViewOptions) -> Iterator[Row]:
    for number, table in enumerate(record.tables(), 1):
        facts = (table.name, table.page, table.header_rows, table.rows)
        yield Row(record.id, record.source, number, *facts, record.opt_out)


def _fill(records: Iterable[Record], folder: ExportFolder) -> Iterator[None]:
    for record in records:
        for number, table in enumerate(record.tables(), 1):
            write_cells(table.rows, folder.file(folder.tree.place(record, f".{number}.csv")))
            yield


VIEW = View(Row, columns_of(Row), _rows, fill=_fill)
