"""A row of Markdown for each record."""

from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from msgspec import Struct

from mediacrawl.dataset.export.columns import columns_of
from mediacrawl.dataset.export.folders import Folder
from mediacrawl.dataset.export.views import View, ViewOptions
from mediacrawl_extractors import Record


class Row(Struct):
    id: str
    source: str
    kind: str
    status: str
    title: str | None
    markdown: str


def _rows(record: Record, options: ViewOptions) -> Iterator[Row]:
    yield Row(record.id, record.source, record.kind, record.status, record.title, record.markdown())


def _fill(records: Iterable[Record], folder: Folder) -> Iterator[None]:
    """Figures come along, so that the Markdown still points to them."""
    for record in (record for record in records if record.text or record.video):
        place = folder.tree.place(record, ".md")
        for block in record.blocks:
            if picture := folder.asset(block.path):
                folder.copy(picture, PurePosixPath("assets", picture.name))
                block.path = "../" * len(place.parent.parts) + f"assets/{picture.name}"
        if markdown := record.markdown():
            folder.file(place).write_bytes(markdown.encode() + b"\n")
            yield


VIEW = View(Row, columns_of(Row), _rows, fill=_fill)
