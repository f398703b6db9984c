"""The summary of a record that a gallery or a list of hits shows."""

from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import PurePosixPath
from urllib.parse import unquote

from mediacrawl.api.folder import Hit
from mediacrawl.api.search import picture_path
from mediacrawl.api.wording import page_noun, plural
from mediacrawl.web.facts import asset_of
from mediacrawl.web.files import SHOWN_TYPES
from mediacrawl.web.wording import asset_url, clock, link, moment
from mediacrawl_extractors import Record

EXCERPT_LENGTH = 320


@dataclass
class Card:
    url: str
    title: str
    source: str
    kind: str
    status: str
    picture: str | None
    excerpt: str
    # A length, or for a hit its place.
    note: str
    # A hit's text in runs, every second one being a match.
    snippet: list[str] = field(default_factory=list)
    # For a picture: the address of a search for similar ones.
    similar: str | None = None


def card_of(record: Record) -> Card:
    title = record.title or record.filename or unquote(record.source.rstrip("/").rpartition("/")[2]) or record.source
    excerpt = record.error.message if record.error and not record.text else record.text or record.description or ""
    return Card(
        url=f"/records/{record.id}",
        title=title[:EXCERPT_LENGTH],
        source=record.source,
        kind=record.kind,
        status=record.status,
        picture=_picture(record),
        excerpt=excerpt.removeprefix(title + "\n")[:EXCERPT_LENGTH].strip(),
        note="gone" if record.fetch and record.fetch.gone else _length(record),
        similar=link("/browse", like=record.id) if record.kind == "image" else None,
    )


def card_of_hit(record: Record, hit: Hit) -> Card:
    card = card_of(record)
    cuts = [0, *(edge for mark in hit.marks for edge in mark), len(hit.snippet)]
    card.snippet = [hit.snippet[start:end] for start, end in pairwise(cuts)]
    words = "|".join(dict.fromkeys(card.snippet[1::2]))
    # A hit by meaning has no words to mark, so its passage is.
    length = len(card.snippet[1] if hit.marks else hit.snippet.strip("…"))
    place = {} if hit.offset is None else {"hit": f"{hit.offset}-{hit.offset + length}"}
    card.url = link(card.url, place, mark=words) + ("#hit" if hit.time is None else moment(hit.time))
    if hit.time is not None or hit.page:
        card.note = f"{page_noun(record.kind)} {hit.page}" if hit.time is None else f"at {clock(hit.time)}"
    if hit.time is not None and record.video and record.video.keyframes and (path := picture_path(record, hit.time)):
        card.picture = asset_url(path)
    if not hit.marks:
        card.note = " · ".join(filter(None, (card.note, "similar")))
    return card


def _picture(record: Record) -> str | None:
    assets = [asset_of(record, "thumbnail"), asset_of(record, "cover"), asset_of(record, "screenshot")]
    paths = [asset.path for asset in assets if asset]
    if record.video and (frames := record.video.keyframes):
        # A video's own thumbnail is a contact sheet, too busy for a card.
        paths.insert(0, frames[len(frames) // 2].path)
    if record.kind == "image" and (original := asset_of(record, "original")):
        paths.append(original.path)
    return next((asset_url(path) for path in paths if path and PurePosixPath(path).suffix in SHOWN_TYPES), None)


def _length(record: Record) -> str:
    if (timed := record.video or record.audio) and timed.duration:
        return clock(timed.duration)
    if record.image and record.image.width:
        return f"{record.image.width} × {record.image.height}"
    if record.document and record.document.pages:
        return plural(record.document.pages, page_noun(record.kind))
    return ""
