"""Sound recordings."""

from typing import Any

from mutagen import MutagenError
from mutagen.mp3 import MP3

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.audio.id3 import read_id3
from mediacrawl_extractors.model import Audio
from mediacrawl_extractors.source import Source

# The share of its promised bytes that a whole file has at least. Encoders round the figures behind the promise.
WHOLE = 0.98


def read(source: Source, draft: Draft) -> None:
    with source.open() as content:
        try:
            recording = MP3(content)
        except MutagenError as error:
            raise Corrupt(f"it cannot be read as MP3: {error}") from error
    stream: Any = recording.info
    audio = draft.record.audio = Audio(
        duration=round(stream.length, 3) or None,
        bitrate=stream.bitrate or None,
        sample_rate=stream.sample_rate,
        channels=stream.channels,
    )
    draft.record.raw["mpeg"] = {
        "version": stream.version,
        "layer": stream.layer,
        "encoder": stream.encoder_info or None,
    }
    tag_size = 0
    if recording.tags is not None:
        read_id3(recording.tags, draft, audio)
        tag_size = recording.tags.size
    # Only a Xing or VBRI header states the length. Without one, a file that was cut looks like a shorter one.
    if source.size - tag_size < WHOLE * stream.length * stream.bitrate / 8:
        draft.missing("truncated", f"it ends before the {stream.length:.1f} s that its header states")
