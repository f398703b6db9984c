"""A row for each keyframe."""

from collections.abc import Iterator

from msgspec import Struct

from mediacrawl.dataset.export.columns import columns_of
from mediacrawl.dataset.export.views import View, ViewOptions
from mediacrawl_extractors import Record


class Row(Struct):
    id: str
    source: str
    time: float
    shot: int
    path: str | None
    text: str | None


def _rows(record: Record, options: ViewOptions) -> Iterator[Row]:
    for frame in record.video.keyframes if record.video else ():
        yield Row(record.id, record.source, frame.time, frame.shot, frame.path, frame.text)


VIEW = View(Row, columns_of(Row), _rows)
