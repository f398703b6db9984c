"""Opens a video file, and nothing that it points to."""

import re
from typing import Any, BinaryIO

import av
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video.stream import VideoStream

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.model.media import Audio

# FFmpeg follows the paths and URLs in playlists, so it gets only self-contained formats, and no protocol at all.
CONFINEMENT = {"format_whitelist": "amr,flac,mov,matroska,avi,flv,mpegts,mpeg,ogg,asf", "protocol_whitelist": "none"}
TAG_LANGUAGE = re.compile(r"(?<=[A-Z])-[a-z]{3}$")
# PyAV 18, the last for Python 3.11, refuses tags that are not UTF-8 unless told. PyAV 19 has no such option.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


def open_container(content: BinaryIO, **options: str) -> InputContainer:
    try:
        container: InputContainer = av.open(content, "r", container_options=options | CONFINEMENT, **LENIENT_TAGS)
    except (av.FFmpegError, OSError) as error:
        raise Corrupt("it cannot be opened as a video: its header or index is damaged or missing") from error
    return container


def plain_tags(tags: dict[str, str]) -> dict[str, str]:
    """By their names in lower case. FFmpeg adds a Matroska tag's language to its name, as in TITLE-eng."""
    found: dict[str, str] = {}
    for name in sorted(tags, key=lambda name: bool(TAG_LANGUAGE.search(name))):
        found.setdefault(TAG_LANGUAGE.sub("", name).lower(), tags[name])
    return found


def picture_stream(container: InputContainer) -> VideoStream | None:
    """The one that a player shows: the default, or else the first. Cover art does not count."""
    moving = [each for each in container.streams.video if not each.disposition & Disposition.attached_pic]
    return min(moving, key=_is_alternative, default=None)


def sound_stream(container: InputContainer) -> av.AudioStream | None:
    """The one that a player plays."""
    return next(iter(sound_streams(container)), None)


def sound_streams(container: InputContainer) -> list[av.AudioStream]:
    return sorted(container.streams.audio, key=_is_alternative)


def count_if_several(container: InputContainer) -> int | None:
    """Of its sound tracks."""
    return count if (count := len(container.streams.audio) - _count_substreams(container)) > 1 else None


def check_sound(container: InputContainer, audio: Audio, draft: Draft) -> None:
    """Takes back the facts that FFmpeg only guesses, of sound such as MPEG-H, or knows of only one part."""
    if not (stream := sound_stream(container)):
        return
    if not (stream.codec_context and stream.channels):
        audio.codec = None
        draft.missing("unsupported", "its sound cannot be decoded, so some of its facts are not known")
    elif _count_substreams(container):
        audio.channels = None
        draft.missing("unsupported", "its sound is in parts (IAMF) that cannot be mixed, so its channels are not known")


def _count_substreams(container: InputContainer) -> int:
    """FFmpeg lists the further parts of an IAMF track as streams."""
    parts = (each for each in container.streams.audio if Disposition.dependent in each.disposition)
    return 0 if clock_may_jump(container) else sum(1 for _ in parts)


def origin_of(container: InputContainer) -> float:
    """The timestamp that a player shows as 0:00, in seconds. Sound that starts before zero only warms up a decoder."""
    start = (container.start_time or 0) / av.time_base
    return start if clock_may_jump(container) else max(start, 0)


def codec_name(stream: Stream) -> str | None:
    """The codec's own name, such as av1, whichever decoder reads it. None if there is no decoder."""
    context = getattr(stream, "codec_context", None)
    return context.codec.canonical_name if context else None


def language_of(stream: Stream) -> str | None:
    language = plain_tags(stream.metadata).get("language")
    return None if language in ("", "und") else language


def clock_may_jump(container: InputContainer) -> bool:
    """Whether it is a broadcast stream: these have no header, and can be cut and joined anywhere."""
    return container.format.name in ("mpegts", "mpeg")


def stated_duration(container: InputContainer) -> float:
    """0 if the header states none. An AVI that was written to a pipe claims all the frames that it could hold."""
    is_open_ended = container.format.name == "avi" and any(each.frames >= 1 << 30 for each in container.streams)
    return 0 if is_open_ended else max(container.duration or 0, 0) / av.time_base


def _is_alternative(stream: Stream) -> bool:
    return Disposition.default not in stream.disposition
