"""Cuts a record's text into labelled passages, and those into parts that a browser shows quickly."""

from collections.abc import Iterator
from typing import NamedTuple

from mediacrawl.web.wording import clock
from mediacrawl_extractors.model import Record, Segment

PART_LENGTH = 30_000


class Passage(NamedTuple):
    text: str
    label: str = ""
    anchor: str = ""
    time: float | None = None


def anchor_of(page: int | None, time: float | None) -> str:
    return f"t{time:.2f}" if time is not None else f"p{page}" if page else ""


def parts_of(record: Record) -> list[list[Passage]]:
    parts: list[list[Passage]] = []
    room = 0
    for passage in _passages(record):
        if len(passage.text) > room:
            parts.append([])
            room = PART_LENGTH
        parts[-1].append(passage)
        room -= len(passage.text)
    return parts


def _passages(record: Record) -> Iterator[Passage]:
    """Each runs to the start of the next, so that text outside every segment is shown too."""
    text = record.text or ""
    openings: dict[int, Segment | None] = {0: None}
    openings |= {segment.start: segment for segment in record.segments if segment.kind != "section"}
    starts = sorted(openings)
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        segment = openings[start]
        for piece in _pieces(text[start:end].strip("\n")):
            if segment:
                yield Passage(piece, _label(segment), anchor_of(segment.number, segment.time), segment.time)
            else:
                yield Passage(piece)
            segment = None


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + PART_LENGTH
        if end < len(text):
            half = start + PART_LENGTH // 2
            end = text.rfind("\n", half, end) + 1 or text.rfind(" ", half, end) + 1 or end
        yield text[start:end]
        start = end


def _label(segment: Segment) -> str:
    if segment.time is not None:
        return clock(segment.time)
    place = f"{segment.kind.title()} {segment.number}" if segment.number else None
    return " · ".join(filter(None, (place, segment.name)))
