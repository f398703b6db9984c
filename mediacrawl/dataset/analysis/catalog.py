"""The few facts of each record that an analysis keeps in memory."""

from typing import NamedTuple

from mediacrawl import urls
from mediacrawl.dataset.analysis.addresses import canonical_url
from mediacrawl.dataset.analysis.words import content_of
from mediacrawl.store.analysis import Numbered
from mediacrawl_extractors import PLAYLIST, Record


class Item(NamedTuple):
    id: str
    source: str
    kind: str
    # The hash of its bytes, where those are its content.
    digest: str | None
    has_words: bool
    # A sort key. Of several copies, the one with the lowest becomes the original.
    preference: tuple[bool, bool, int, bool, bool, int]


class Catalog:
    def __init__(self, records: Numbered) -> None:
        self.items: list[Item] = []
        # A record's number, by its source and by each URL that redirects to it.
        self.addresses: dict[str, int] = {}
        for number, record in enumerate(records):
            has_words = record.status != "error" and bool(content_of(record))
            self.items.append(
                Item(record.id, record.source, record.kind, _digest(record), has_words, _preference(record))
            )
            self.addresses[record.source] = number
            for url in record.fetch.redirects if record.fetch else ():
                self.addresses.setdefault(urls.canonical(url) or url, number)


def is_gone(record: Record) -> bool:
    return bool(record.fetch and record.fetch.gone)


def _digest(record: Record) -> str | None:
    is_page_shell = record.kind == "html" and (not record.text or bool(record.fetch and record.fetch.rendered))
    # Two streams may list their segments under the same relative names.
    is_playlist = record.mime == PLAYLIST or record.stream is not None
    return None if record.status == "error" or not record.size or is_page_shell or is_playlist else record.sha256


def _preference(record: Record) -> tuple[bool, bool, int, bool, bool, int]:
    picture = record.video or record.image
    pixels = (picture.width or 0) * (picture.height or 0) if picture else 0
    quality = pixels or (record.audio and record.audio.bitrate) or 0
    is_alias = record.kind == "html" and canonical_url(record) != record.source
    return is_gone(record), record.status != "ok", -quality, record.parent is not None, is_alias, len(record.source)
