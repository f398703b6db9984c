"""The facts of the sound in the containers that mutagen opens."""

import io
import re
from typing import Any, BinaryIO
from uuid import UUID

from mutagen.asf import ASF
from mutagen.flac import FLAC
from mutagen.mp4 import MP4
from mutagen.oggflac import OggFLAC
from mutagen.oggopus import OggOpus
from mutagen.oggspeex import OggSpeex
from mutagen.oggvorbis import OggVorbis

from mediacrawl_extractors.detect.media import ASF_HEADER, ASF_HEADER_LIMIT, boxes
from mediacrawl_extractors.formats.video.truncation import LARGEST_OGG_PAGE
from mediacrawl_extractors.model.media import Audio

CODECS: dict[type, str] = {FLAC: "flac", OggFLAC: "flac", OggOpus: "opus", OggSpeex: "speex", OggVorbis: "vorbis"}
CONTAINERS = [*CODECS, MP4, ASF]
# By how the container's own name for the codec starts.
NAMED_CODECS = {
    "mp4a.40": "aac", "mp4a.6B": "mp3", "mp4a.69": "mp3", "mp4a.6": "aac", "alac": "alac", "ac-3": "ac3",
    "ec-3": "eac3", "Opus": "opus", "fLaC": "flac", "samr": "amr_nb", "sawb": "amr_wb",
    "Windows Media Audio 9 Standard": "wmav2", "Windows Media Audio 9 Professional": "wmapro",
    "Windows Media Audio 9 Lossless": "wmalossless", "Windows Media Audio 9 Voice": "wmavoice",
    "Windows Media Audio Standard": "wmav1",
}  # fmt: skip
LOSSLESS = ("flac", "alac")
OPUS_RATE = 48000
ASF_MARKERS = UUID("f487cd01-a951-11cf-8ee6-00c00c205365").bytes_le
# The count of samples up to a page's end, and the number of its stream.
OGG_PAGE = re.compile(rb"OggS\0[\0-\7](.{8})(.{4})", re.DOTALL)
# Seconds of sound that a first page seldom exceeds.
LONGEST_PAGE = 5


def facts(recording: Any) -> Audio:
    stream = recording.info
    name = getattr(stream, "codec", "") or getattr(stream, "codec_type", "")
    named = next((codec for start, codec in NAMED_CODECS.items() if name.startswith(start)), None)
    codec = CODECS.get(type(recording), named)
    return Audio(
        duration=round(stream.length, 3) if stream.length > 0 else None,
        bitrate=max(getattr(stream, "bitrate", 0) or 0, 0) or None,
        bitrate_mode="variable" if codec in LOSSLESS else None,
        codec=codec,
        sample_rate=OPUS_RATE if codec == "opus" else stream.sample_rate or None,
        bits_per_sample=(stream.bits_per_sample or None) if codec in LOSSLESS else None,
        channels=stream.channels or None,
    )


def is_one_ogg_from_zero(content: BinaryIO, audio: Audio) -> bool:
    """Only then does its last page tell its length. A capture of a broadcast starts late, and has a stream a song."""
    content.seek(0)
    opening = OGG_PAGE.findall(content.read(2 * LARGEST_OGG_PAGE))
    content.seek(max(content.seek(0, io.SEEK_END) - LARGEST_OGG_PAGE, 0))
    numbers = {number for _, number in opening + OGG_PAGE.findall(content.read())}
    counts = (int.from_bytes(count, "little", signed=True) for count, _ in opening)
    return len(numbers) == 1 and next((n for n in counts if n > 0), 0) <= LONGEST_PAGE * (audio.sample_rate or 0)


def has_text_beyond_tags(content: BinaryIO) -> bool:
    """A second MP4 track may hold chapters or subtitles, and ASF markers are chapters. mutagen reads none of them."""
    content.seek(0)
    head = content.read(24)
    if head.startswith(ASF_HEADER):
        return ASF_MARKERS in content.read(min(int.from_bytes(head[16:], "little"), ASF_HEADER_LIMIT))
    return len(list(boxes(content, 0, content.seek(0, io.SEEK_END), (b"moov", b"trak")))) > 1
