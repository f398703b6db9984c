"""Sound recordings."""

import io
from typing import Any, BinaryIO

import mutagen
from mutagen.flac import FLAC
from mutagen.mp4 import MP4
from mutagen.ogg import OggFileType

from mediacrawl_extractors.detect.media import id3_spans
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.audio import chunks, frames, id3, named, streams
from mediacrawl_extractors.formats.audio.tags import Tags, describe
from mediacrawl_extractors.formats.audio.truncation import flac_is_cut
from mediacrawl_extractors.formats.video.truncation import is_cut
from mediacrawl_extractors.io.window import Window
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.source import Source

# An MPEG program stream with only sound has the type of an MP3, but it is a container.
PROGRAM_STREAM = b"\0\0\1\xba"


def read(source: Source, draft: Draft) -> None:
    """Tags are gathered best first, and they are kept even if the sound turns out to be unreadable."""
    found: list[Tags] = []
    with source.open() as content:
        try:
            if draft.record.mime in ("audio/mpeg", "audio/aac") and source.read(4) != PROGRAM_STREAM:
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
        return
    recording = _open(content)
    if _is_cut(content, recording, record):
        draft.missing("truncated", "it ends in the middle of the sound")
    if recording is not None:
        record.audio = streams.facts(recording)
        found.append(named.read_tags(recording, record))
        found += id3.read_around(content, draft)
        audio = record.audio
        if isinstance(recording, OggFileType) and not streams.is_one_ogg_from_zero(content, audio):
            audio.duration = None
            audio.bitrate = None if audio.codec == "opus" else audio.bitrate
        if isinstance(recording, MP4):
            from mediacrawl_extractors.formats.audio.demuxed import correct_mp4_facts

            found.append(correct_mp4_facts(content, audio, draft))
        has_facts = all((audio.duration, audio.sample_rate, audio.codec, audio.bitrate))
        if has_facts and not streams.has_text_beyond_tags(content):
            return

    from mediacrawl_extractors.formats.audio.demuxed import read_demuxed

    try:
        found.append(read_demuxed(content, draft))
    except Corrupt:
        # FFmpeg only had gaps to fill, unless it was the last reader left.
        if record.audio is None:
            raise


def _is_cut(content: BinaryIO, recording: Any, record: Record) -> bool:
    if isinstance(recording, FLAC):
        return flac_is_cut(content, recording.info)
    if isinstance(recording, OggFileType):
        # Ogg states no length, and a capture of a broadcast stops anywhere, so this alone proves no loss.
        record.raw["ogg"] = {"ends_mid_page": is_cut(content)}
        return False
    return is_cut(content)


def _open(content: BinaryIO) -> Any:
    """From behind any ID3 tags, and the padding that they do not count."""
    start = content.seek(max((end for _, end in id3_spans(content)), default=0))
    if start:
        start += max(content.read(1024).find(b"fLaC"), 0)
    try:
        return mutagen.File(Window(content, start, content.seek(0, io.SEEK_END)), options=streams.CONTAINERS)
    except (mutagen.MutagenError, ValueError, LookupError):
        return None
