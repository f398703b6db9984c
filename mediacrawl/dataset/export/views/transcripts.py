"""A row for each timed phrase of a recording or a video, or a WebVTT file for each of those."""

import html
from collections.abc import Iterable, Iterator

from msgspec import Struct

from mediacrawl.dataset.export.columns import columns_of
from mediacrawl.dataset.export.folders import ExportFolder
from mediacrawl.dataset.export.options import ViewOptions
from mediacrawl.dataset.export.phrases import Phrases
from mediacrawl.dataset.export.views import View
from mediacrawl_extractors import Record


class Row(Struct):
    id: str
    source: str
    time: float
    end_time: float | None
    text: str
    origin: str | None
    opt_out: list[str]


def _rows(record: Record, options: ViewOptions) -> Iterator[Row]:
    origin = record.transcript.origin if record.transcript else None
    for cue in record.segments if record.kind in ("audio", "video") else ():
        if cue.time is not None and (text := (record.text or "")[cue.start : cue.end]):
            yield Row(record.id, record.source, cue.time, cue.end_time, text, origin, record.opt_out)


def _fill(records: Iterable[Record], folder: ExportFolder) -> Iterator[None]:
    for record in records:
        if cues := Phrases(record).in_order:
            lines = ["WEBVTT"]
            for cue in cues:
                # An empty line would end the cue.
                words = "\n".join(filter(str.strip, html.escape(cue.text, quote=False).splitlines()))
                lines.append(f"{_stamp(cue.start)} --> {_stamp(cue.end)}\n{words}")
            folder.file(folder.tree.place(record, ".vtt")).write_bytes("\n\n".join(lines).encode() + b"\n")
            yield


def _stamp(time: float) -> str:
    minutes, milliseconds = divmod(round(max(time, 0) * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


VIEW = View(Row, columns_of(Row), _rows, fill=_fill)
