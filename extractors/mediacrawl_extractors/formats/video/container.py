"""Opens a video file, and nothing that it points to."""

from typing import Any, BinaryIO

import av
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video.stream import VideoStream

from mediacrawl_extractors.errors import Corrupt

# FFmpeg follows the paths and URLs in playlists, so it gets only self-contained formats, and no protocol at all.
CONFINEMENT = {"format_whitelist": "amr,flac,mov,matroska,avi,flv,mpegts,mpeg,ogg,asf", "protocol_whitelist": "none"}
# PyAV 18, the last for Python 3.11, refuses tags that are not UTF-8 unless told. PyAV 19 has no such option.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


def open_container(content: BinaryIO) -> InputContainer:
    try:
        container: InputContainer = av.open(content, "r", container_options=dict(CONFINEMENT), **LENIENT_TAGS)
    except (av.FFmpegError, OSError) as error:
        raise Corrupt("it cannot be opened as a video: its header or index is damaged or missing") from error
    return container


def picture_stream(container: InputContainer) -> VideoStream | None:
    """The first video stream that is not just cover art."""
    return next((each for each in container.streams.video if not each.disposition & Disposition.attached_pic), None)


def codec_name(stream: Stream) -> str | None:
    """The codec's own name, such as av1, whichever decoder reads it. None if there is no decoder."""
    context = getattr(stream, "codec_context", None)
    return context.codec.canonical_name if context else None


def language_of(stream: Stream) -> str | None:
    return None if stream.language in ("", "und") else stream.language


def clock_may_jump(container: InputContainer) -> bool:
    """Whether it is a broadcast stream: these have no header, and can be cut and joined anywhere."""
    return container.format.name in ("mpegts", "mpeg")
