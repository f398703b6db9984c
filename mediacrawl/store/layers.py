"""What others add to a reader's findings. Each layer is stored and redone on its own, and merged on reading."""

from typing import Any, ClassVar, get_args

from msgspec import Struct, json

from mediacrawl_extractors.model import Fetch, Record, Segment
from mediacrawl_extractors.model.blocks import Block
from mediacrawl_extractors.model.media import Transcript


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

    def apply(self, record: Record) -> None:
        _copy_fields(self, record)


# They are applied in this order.
AnyLayer = Visit | Context | Captions | Analysis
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
