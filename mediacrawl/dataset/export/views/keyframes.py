"""A row or a sample for each keyframe."""

from collections.abc import Iterator

from msgspec import Struct

from mediacrawl.dataset.export.columns import Value, columns_of
from mediacrawl.dataset.export.options import ViewOptions
from mediacrawl.dataset.export.phrases import Phrases
from mediacrawl.dataset.export.samples import Sample, SampleFactory
from mediacrawl.dataset.export.scaling import JPEG, fitted_picture, size_of
from mediacrawl.dataset.export.views import View
from mediacrawl_extractors import Record


class Row(Struct):
    id: str
    source: str
    time: float
    shot: int
    path: str | None
    text: str | None
    opt_out: list[str]


def _rows(record: Record, options: ViewOptions) -> Iterator[Row]:
    for frame in record.video.keyframes if record.video else ():
        yield Row(record.id, record.source, frame.time, frame.shot, frame.path, frame.text, record.opt_out)


def _samples(record: Record, factory: SampleFactory) -> Iterator[Sample | str]:
    phrases = Phrases(record)
    for number, frame in enumerate(_rows(record, factory.options), 1):
        if not (saved := factory.asset(frame.path)):
            yield "keyframes whose picture is not in the folder"
            continue
        file, (width, height) = fitted_picture(saved, JPEG, size_of(record), factory)
        shown, spoken = frame.text or "", phrases.around(frame.time)
        facts: dict[str, Value] = {"time": frame.time, "shot": frame.shot, "width": width, "height": height}
        caption = shown or spoken or record.title or ""
        yield Sample(record, file, caption, facts | {"text": shown, "spoken": spoken}, number)


VIEW = View(Row, columns_of(Row), _rows, samples=_samples)
