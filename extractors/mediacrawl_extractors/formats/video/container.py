"""Opens a video file and reads what it states about itself."""

from typing import BinaryIO

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from mediacrawl_extractors.dates import iso_date
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.model import Audio, Record

# FFmpeg follows the paths and URLs in playlists, so it gets only self-contained formats, and no protocol at all.
CONFINEMENT = {"format_whitelist": "mov,matroska,avi,flv,mpegts,mpeg,ogg,asf", "protocol_whitelist": "none"}


def open_container(content: BinaryIO) -> InputContainer:
    try:
        return av.open(content, "r", container_options=dict(CONFINEMENT), metadata_errors="replace")
    except (av.FFmpegError, OSError) as error:
        raise Corrupt("it cannot be opened as a video: its header or index is damaged or missing") from error


def picture_stream(container: InputContainer) -> VideoStream | None:
    """The first video stream that is not just cover art."""
    return next((each for each in container.streams.video if not each.disposition & Disposition.attached_pic), None)


def read_tags(container: InputContainer, record: Record) -> None:
    tags = {name.lower(): value for name, value in container.metadata.items()}
    record.title = tags.get("title")
    record.authors = [tags.get("artist") or tags.get("author") or ""]
    record.description = tags.get("description") or tags.get("comment")
    record.keywords = tags.get("keywords", "").split(",")
    record.created = iso_date(tags.get("date")) or iso_date(tags.get("creation_time"))
    record.license = tags.get("license")
    record.raw["tags"] = dict(container.metadata)
    record.raw["streams"] = [
        {"type": stream.type, "codec": stream.codec_context and stream.codec_context.name, "tags": stream.metadata}
        for stream in container.streams
    ]


def read_sound(container: InputContainer) -> Audio | None:
    stream = next((each for each in container.streams.audio if each.codec_context), None)
    if stream is None:
        return None
    return Audio(
        duration=round(float(stream.duration * stream.time_base), 3) if stream.duration and stream.time_base else None,
        bitrate=stream.bit_rate or None,
        sample_rate=stream.sample_rate or None,
        channels=stream.channels or None,
    )
