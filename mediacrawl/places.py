"""The places of a record that a search can land on: passages of its text, its keyframes, or its picture."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from mediacrawl_extractors import Record, Segment

# In characters. Speech is cut finer, so that a hit lands near its moment.
PASSAGE, SPOKEN_PASSAGE, SHORTEST_SECTION, LONGEST_TITLE = 1000, 300, 200, 150
# Where to cut, best first.
BREAKS = [re.compile(f"(?s).*(?:{gap})") for gap in (r"\n\n", r"[.!?…]\s|[。！？؟।]", r"\n", r"\s")]


class Place(NamedTuple):
    # For a keyframe or a picture, the words in it or about it.
    text: str
    # Where it starts in the record's `text`, if it is from there.
    offset: int | None = None
    page: int | None = None
    time: float | None = None
    is_picture: bool = False


def places_of(record: Record) -> list[Place]:
    """A place's number is its index here."""
    places = list(_passages(record))
    caption = (record.fetch.caption or record.fetch.anchor) if record.fetch else None
    about = "" if places else "\n".join(dict.fromkeys(filter(None, (record.title, record.description, caption))))
    if record.kind == "image" and not record.decoration and any(it.role == "thumbnail" for it in record.assets):
        places.append(Place(about, is_picture=True))
    elif about and record.kind != "image":
        places.append(Place(about[:PASSAGE]))
    frames = record.video.keyframes if record.video else []
    return places + [Place(frame.text or "", time=frame.time, is_picture=True) for frame in frames]


def wording_of(record: Record, place: Place) -> str:
    """What a model reads of a passage. The title tells it what "it" and "the method" are."""
    title = (record.title or "")[:LONGEST_TITLE]
    return place.text if place.text.startswith(title) else f"{title}\n{place.text}"


def key_of(record: Record, place: Place) -> bytes:
    """The same for as long as what a model sees of the place is."""
    seen = f"{record.sha256 or record.source}\0{place.time}" if place.is_picture else wording_of(record, place)
    return hashlib.sha256(seen.encode(errors="replace")).digest()[:12]


def _passages(record: Record) -> Iterator[Place]:
    text = record.text or ""
    pages = [segment for segment in record.segments if segment.number is not None]
    timed = [segment for segment in record.segments if segment.time is not None]
    page_starts = {segment.start for segment in pages}
    cuts = [0]
    for start in sorted(page_starts | {block.start for block in record.blocks if block.kind == "heading"}):
        if start in page_starts or start - cuts[-1] >= SHORTEST_SECTION:
            cuts.append(start)
    for section in pairwise([*cuts, len(text)]):
        for start, end in _pieces(text, *section, SPOKEN_PASSAGE if timed else PASSAGE):
            if words := text[start:end].lstrip():
                start += len(text[start:end]) - len(words)
                page, phrase = _segment_at(pages, start), _segment_at(timed, start)
                yield Place(words.rstrip(), start, page.number if page else None, phrase.time if phrase else None)


def _pieces(text: str, start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    """The last may be a quarter longer, so that no scrap is left over."""
    while end - start > size * 5 // 4:
        breaks = (pattern.match(text, start + size // 2, start + size) for pattern in BREAKS)
        cut = next((found.end() for found in breaks if found), start + size)
        yield start, cut
        start = cut
    yield start, end


def _segment_at(segments: list[Segment], offset: int) -> Segment | None:
    after = bisect_right(segments, offset, key=lambda segment: segment.start)
    return segments[after - 1] if after and offset < segments[after - 1].end else None
