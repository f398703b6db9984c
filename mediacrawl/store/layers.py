"""What others add to a reader's findings. Each layer is stored and redone on its own, and merged on reading."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, ClassVar, get_args

from msgspec import Struct, json
from msgspec.structs import replace

from mediacrawl_extractors.blocks.writer import Writer
from mediacrawl_extractors.model import Fetch, Problem, Record, Segment
from mediacrawl_extractors.model.blocks import Block
from mediacrawl_extractors.model.media import Transcript
from mediacrawl_extractors.stages import Cue


class Layer(Struct, tag=True, omit_defaults=True):
    # Whether it still holds when the same content is read again.
    outlasts_reading: ClassVar[bool] = True

    def apply(self, record: Record) -> None:
        raise NotImplementedError


class Visit(Layer):
    """A later request that brought no new content."""

    outlasts_reading: ClassVar[bool] = False

    status: int | None
    fetched_at: str

    def apply(self, record: Record) -> None:
        _copy_fields(self, fetch_of(record))


class Context(Layer):
    """How the crawl came to the resource, and what the page that links to it says."""

    depth: int | None = None
    redirects: list[str] = []
    referrer: str | None = None
    referrer_title: str | None = None
    anchor: str | None = None
    caption: str | None = None
    published: str | None = None

    def apply(self, record: Record) -> None:
        _copy_fields(self, fetch_of(record))


class Captions(Layer):
    """The track that a page gives for a recording. Subtitles in the file itself come first."""

    text: str | None
    segments: list[Segment]
    blocks: list[Block]
    language: str | None

    def apply(self, record: Record) -> None:
        if not record.text:
            record.text, record.segments, record.blocks = self.text, self.segments, self.blocks
            record.transcript = Transcript("captions")
            record.language = record.language or self.language


class StageLayer(Layer, kw_only=True):
    """What a slow stage has added."""

    # The stage's version, and the options that bore on it.
    made_with: str
    problem: Problem | None = None

    def _report(self, record: Record, lacking: str, problem: Problem | None) -> None:
        if problem and record.status == "ok":
            record.status, record.error = "partial", Problem(problem.code, f"{lacking}: {problem.message}")


class Speech(StageLayer):
    model: str
    cues: list[Cue] = []
    # Where the recording is still to be heard from.
    resume_at: float | None = 0

    def apply(self, record: Record) -> None:
        if record.text:
            return
        if self.resume_at is not None and not self.problem:
            problem = Problem("unfinished", "the same command with --transcribe continues it")
            self._report(record, "its transcript is not finished", problem)
            return
        self._report(record, "its speech could not be recognized", self.problem)
        writer, record.segments = Writer(lambda url, text: None), []
        for cue in self.cues:
            writer.enter(None, cue.time)
            writer.add_plain(cue.text)
            record.segments.append(Segment("caption", writer.blocks[-1].start, writer.length, None, None, *cue.times))
        if self.cues:
            record.text, record.blocks = writer.text(), writer.blocks
            record.transcript, record.language = Transcript("speech", self.model), self.language

    @property
    def language(self) -> str | None:
        """That of most of the words. Whisper has a few codes that are not ISO 639-1."""
        lengths: Counter[str] = Counter()
        for cue in self.cues:
            lengths[cue.language] += len(cue.text)
        found = max(lengths, key=lengths.__getitem__, default="")
        return {"jw": "jv", "yue": "zh", "haw": None}.get(found, found or None)


class PictureText(StageLayer):
    # By each keyframe's time in milliseconds. A picture's own is at 0.
    texts: dict[int, str] = {}

    def apply(self, record: Record) -> None:
        self._report(record, "the text in its pictures could not be read", self.problem)
        if record.video:
            frames = [replace(it, text=self.texts.get(round(it.time * 1000)) or None) for it in record.video.keyframes]
            record.video = replace(record.video, keyframes=frames)
        elif not record.text and (text := self.texts.get(0)):
            record.text, record.blocks = text, [Block("paragraph", 0, len(text))]


class Analysis(Layer):
    """What `analyze` concluded."""

    duplicate_of: str | None = None
    rank: float | None = None
    inbound_links: int | None = None
    cluster: str | None = None
    label: str | None = None
    hub: float | None = None
    authority: float | None = None
    template: str | None = None
    # For an original: its copies' captions and licences, each with where it comes from, by the field's name.
    inherited: dict[str, tuple[str, str]] = {}

    def apply(self, record: Record) -> None:
        for name in self.__struct_fields__[:-1]:
            setattr(record, name, getattr(self, name))
        for name, (value, origin) in self.inherited.items():
            if value_named(record, name) is None:
                part, _, field = name.rpartition(".")
                setattr(fetch_of(record) if part else record, field, value)
                record.borrowed = record.borrowed | {name: origin}


class Edits(Layer):
    """What the user's hook made of fields that other layers supply."""

    outlasts_reading: ClassVar[bool] = False

    fields: list[str]
    # Only those fields count.
    values: Record

    def apply(self, record: Record) -> None:
        copy_named(self.fields, self.values, record)


# They are applied in this order.
AnyLayer = Visit | Context | Captions | Speech | PictureText | Analysis | Edits
ORDER = {kind: place for place, kind in enumerate(get_args(AnyLayer))}

_decode = json.Decoder(list[AnyLayer]).decode


def decode_layers(joined: str | None) -> list[Layer]:
    """Takes their JSON with commas between."""
    return list(_decode(f"[{joined}]")) if joined else []


def fetch_of(record: Record) -> Fetch:
    record.fetch = record.fetch or Fetch()
    return record.fetch


def _copy_fields(layer: Layer, target: Any) -> None:
    for name in layer.__struct_fields__:
        setattr(target, name, getattr(layer, name))


def value_named(record: Record, name: str) -> object:
    """A field of `fetch` is named like "fetch.anchor"."""
    part, _, field = name.rpartition(".")
    return getattr((record.fetch or Fetch()) if part else record, field)


def copy_named(names: Iterable[str], origin: Record, target: Record) -> None:
    for name in names:
        part, _, field = name.rpartition(".")
        setattr(fetch_of(target) if part else target, field, value_named(origin, name))
