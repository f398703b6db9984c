"""What others add to a reader's findings. Each layer is stored and redone on its own, and merged on reading."""

from collections.abc import Iterable
from functools import reduce
from operator import or_
from types import GenericAlias
from typing import Any, ClassVar

from msgspec import json

from mediacrawl.layer import Layer as Layer
from mediacrawl.stages import StageLayer as StageLayer
from mediacrawl.stages.registry import STAGES
from mediacrawl_extractors import Block, Facts, Fetch, Problem, Record, Segment, Transcript, Writer

RECORDINGS = ("video", "audio")
# In pixels. Counters and "powered by" buttons have had their two sizes since the 1990s.
LARGEST_ICON, THICKEST_RULE, BUTTONS = 32, 3, ((88, 31), (80, 15))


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
        # A listing of files names each, and no one's icon is a seed.
        is_content = self.depth == 0 or self.caption or (self.anchor and record.source.endswith(self.anchor))
        record.decoration = not is_content and _has_size_of_decoration(record)


class Given(Layer):
    """The rows of seed tables that lead to it."""

    outlasts_reading: ClassVar[bool] = False

    rows: list[dict[str, Any]] = []

    def apply(self, record: Record) -> None:
        record.given = self.rows


class OptOuts(Layer):
    """Those of its site, its headers and the pages that show it. They can change while its content does not."""

    outlasts_reading: ClassVar[bool] = False
    reaches_children: ClassVar[bool] = True

    signals: list[str] = []

    def apply(self, record: Record) -> None:
        record.opt_out = sorted({*record.opt_out, *self.signals})


def _has_size_of_decoration(record: Record) -> bool:
    size = (record.image.width or 0, record.image.height or 0) if record.image else (0, 0)
    is_tiny = all(size) and (max(size) <= LARGEST_ICON or min(size) <= THICKEST_RULE or size in BUTTONS)
    return is_tiny or record.mime == "image/x-icon"


class Captions(Layer):
    """The track that a page gives for a recording, or that lies beside it. Subtitles in the file itself come first."""

    text: str | None = None
    segments: list[Segment] = []
    blocks: list[Block] = []
    language: str | None = None
    source: str | None = None

    @classmethod
    def of(cls, track: Record) -> "Captions":
        return cls(track.text, track.segments, track.blocks, track.language, track.source)

    def apply(self, record: Record) -> None:
        if self.text and not record.text:
            _note_borrowed(record, "text", self.source)
            record.text, record.segments, record.blocks = self.text, self.segments, self.blocks
            record.transcript = Transcript("captions" if any(it.kind == "caption" for it in self.segments) else "page")
            record.language = record.language or self.language


class Description(Layer):
    """What pages and feeds say of a file, each with the source that says it. It fills only what the file lacks."""

    said: list[tuple[str, Facts]] = []
    # What a catalogue says. Its title, authors, date and licence come before the file's own.
    curated: list[tuple[str, Facts]] = []
    caption: tuple[str, str] | None = None
    # That of its thumbnail.
    alt: tuple[str, str] | None = None
    decoration: bool = False

    def apply(self, record: Record) -> None:
        fetch = fetch_of(record)
        for name, given in (("caption", None if fetch.caption else self.caption), ("anchor", self.alt)):
            if given:
                setattr(fetch, name, given[1])
                _note_borrowed(record, f"fetch.{name}", given[0] if given[0] != fetch.referrer else None)
        from_caption = [(self.caption[0], Facts(description=self.caption[1]))] if self.caption else []
        for source, facts in reversed(self.curated):
            for name in ("title", "authors", "created", "license"):
                if getattr(facts, name):
                    setattr(record, name, getattr(facts, name))
                    _note_borrowed(record, name, source)
        for source, facts in self.curated + self.said + from_caption:
            for name in ("title", "description", "authors", "keywords", "created", "license"):
                if getattr(facts, name) and not getattr(record, name):
                    setattr(record, name, getattr(facts, name))
                    _note_borrowed(record, name, source)
            if facts.transcript and not record.text and record.kind in RECORDINGS:
                writer = Writer(lambda url, text: None)
                writer.add_plain(facts.transcript)
                record.text, record.blocks, record.transcript = writer.text(), writer.blocks, Transcript("page")
                _note_borrowed(record, "text", source)
        record.decoration = record.kind == "image" and (record.decoration or self.decoration) and not self.caption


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


class Unfinished(StageLayer, kw_only=True):
    """The record waits for stages."""

    made_with: str = ""
    # The options that ask for them, such as "--transcribe".
    flags: list[str]

    def apply(self, record: Record) -> None:
        advice = f"it is not finished: the same command with {' '.join(self.flags)} continues it"
        if record.error is None or record.error.code == "unfinished":
            record.status, record.error = "partial", Problem("unfinished", advice)
        else:
            record.error = Problem(record.error.code, f"{record.error.message}; {advice}")


# They are applied in this order.
LAYERS = (
    Visit,
    Context,
    Given,
    OptOuts,
    Captions,
    *(stage.layer for stage in STAGES),
    Description,
    Analysis,
    Edits,
    Unfinished,
)
ORDER = {kind: place for place, kind in enumerate(LAYERS)}

_decode = json.Decoder(GenericAlias(list, reduce(or_, LAYERS))).decode


def decode_layers(joined: str | None) -> list[Layer]:
    """Takes their JSON with commas between."""
    return list(_decode(f"[{joined}]")) if joined else []


def is_among(layer: Layer, layers: list[Layer]) -> bool:
    """An empty layer is as good as none."""
    return layer == next((other for other in layers if type(other) is type(layer)), type(layer)())


def fetch_of(record: Record) -> Fetch:
    record.fetch = record.fetch or Fetch()
    return record.fetch


def _note_borrowed(record: Record, name: str, source: str | None) -> None:
    if source:
        record.borrowed = record.borrowed | {name: source}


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
