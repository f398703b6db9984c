"""Sound recordings."""

from contextlib import suppress
from typing import Any, BinaryIO

import mutagen

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.audio import chunks, frames, id3, named, streams, truncation
from mediacrawl_extractors.formats.audio.tags import Tags, describe
from mediacrawl_extractors.source import Source


def read(source: Source, draft: Draft) -> None:
    """Tags are gathered best first, and they are kept even if the sound turns out to be unreadable."""
    found: list[Tags] = []
    with source.open() as content:
        try:
            if draft.record.mime in ("audio/mpeg", "audio/aac"):
                found += id3.read_around(content, draft, named.read_ape(content, draft.record))
                frames.read_frames(content, draft)
            else:
                _read_container(content, draft, found)
        finally:
            describe(found, draft)


def _read_container(content: BinaryIO, draft: Draft, found: list[Tags]) -> None:
    record = draft.record
    if chunks.is_chunked(content):
        found += chunks.read_chunks(content, draft)
        if record.audio:
            return
    elif (recording := _open(content)) is not None:
        record.audio = streams.facts(recording)
        found.append(named.read_tags(recording, record))
        found += id3.read_around(content, draft)
        if truncation.is_cut(content, recording):
            draft.missing("truncated", "it ends in the middle of the sound")
        if record.audio.duration and record.audio.sample_rate and not streams.has_marked_chapters(content):
            return

    from mediacrawl_extractors.formats.audio.demuxed import read_demuxed

    # FFmpeg is the only reader left, or else it merely fills gaps.
    with suppress(*([Corrupt] if record.audio else [])):
        found.append(read_demuxed(content, draft))


def _open(content: BinaryIO) -> Any:
    content.seek(0)
    try:
        return mutagen.File(content, options=streams.CONTAINERS)
    except (mutagen.MutagenError, ValueError, LookupError):
        return None
