"""Reads a recording through FFmpeg, for the containers and facts that are beyond mutagen."""

from contextlib import suppress
from typing import BinaryIO

import av
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.audio.tags import FRONT_COVER, Tags
from mediacrawl_extractors.formats.video.container import (
    check_sound,
    count_if_several,
    open_container,
    plain_tags,
    sound_stream,
    stated_duration,
)
from mediacrawl_extractors.formats.video.subtitle_tracks import SubtitleTracks
from mediacrawl_extractors.model.media import Audio, Chapter

# Seconds by which the sound of a whole file may fall short of its stated length.
SLACK = 0.5
PACKETS_PER_HEARTBEAT = 10_000


def read_demuxed(content: BinaryIO, draft: Draft) -> Tags:
    """Fills in whatever the record's `audio` lacks."""
    content.seek(0)
    try:
        container = open_container(content)
    except Corrupt as error:
        raise Corrupt("it cannot be opened as a recording: its header or index is damaged or missing") from error
    with container:
        playable = (each for each in (sound_stream(container), *container.streams.audio) if each and each.codec_context)
        stream = next(playable, None)
        if stream is None:
            raise Corrupt("it holds no sound that can be read")
        tags = Tags(chapters=_chapters(container))
        # The video reader may have been here first.
        draft.record.raw.pop("tags", None)
        stated = {name: value for name, value in (stream.metadata | container.metadata).items() if value != "und"}
        if stated:
            draft.record.raw["tags"] = {name: [value] for name, value in stated.items()}
        for name, value in (plain_tags(stream.metadata) | plain_tags(container.metadata)).items():
            tags.add(name.rpartition(":")[2], [value] if value != "und" else [])
        audio = draft.record.audio = draft.record.audio or Audio()
        audio.codec = audio.codec or stream.codec_context.codec.canonical_name
        audio.sample_rate = audio.sample_rate or stream.sample_rate or None
        audio.channels = audio.channels or stream.channels or None
        audio.bitrate = audio.bitrate or stream.bit_rate or None
        audio.sound_tracks = count_if_several(container)
        if not audio.duration or container.streams.subtitles:
            _measure(container, stream, audio, tags, draft)
        check_sound(container, audio, draft)
    return tags


def correct_mp4_facts(content: BinaryIO, audio: Audio, draft: Draft) -> Tags:
    """An MP4's header claims two channels for most sound, and a length without its fragments or its edits.

    mutagen reads only iTunes' tags, and FFmpeg those of QuickTime and 3GPP too.
    """
    content.seek(0)
    tags = Tags()
    with suppress(Corrupt), open_container(content) as container:
        for name, value in container.metadata.items():
            tags.add(name.removeprefix("com.apple.quicktime."), [value])
        if (stream := sound_stream(container)) and stream.codec_context:
            audio.channels = stream.channels or audio.channels
            if (played := stated_duration(container)) and played < (audio.duration or 0) - SLACK:
                audio.duration = round(played, 3)
        else:
            audio.duration = audio.duration or round(stated_duration(container), 3) or None
        check_sound(container, audio, draft)
    return tags


def _chapters(container: InputContainer) -> list[Chapter]:
    return [
        Chapter(
            each["metadata"].get("title"), round(float(each["start"] * unit), 3), round(float(each["end"] * unit), 3)
        )
        for each in container.chapters()
        if (unit := each["time_base"])
    ]


def _measure(container: InputContainer, stream: AudioStream, audio: Audio, tags: Tags, draft: Draft) -> None:
    """Goes through the packets without decoding them, since a live recording states no length."""
    first, last, played, size = None, 0.0, 0.0, 0
    subtitles = SubtitleTracks(container)
    # PyAV raises IndexError on meeting a stream that the header did not announce.
    with suppress(av.FFmpegError, IndexError):
        for count, packet in enumerate(container.demux()):
            if count % PACKETS_PER_HEARTBEAT == 0:
                draft.allow()
            if packet.stream.disposition & Disposition.attached_pic:
                tags.pictures.append((FRONT_COVER, bytes(packet)))
            elif packet.stream.type == "subtitle":
                subtitles.take(packet)
            elif packet.pts is not None and packet.time_base:
                first = float(packet.pts * packet.time_base) if first is None else first
                last = max(last, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                if packet.stream.index == stream.index:
                    size += packet.size
                    played += float((packet.duration or 0) * packet.time_base)
    # Each stream of a chained Ogg starts its clock anew.
    measured = max(played if container.format.name == "ogg" else 0, last - (first or 0))
    # Other formats leave FFmpeg to estimate the length.
    states_length = container.format.name.startswith(("matroska", "mov", "flv", "asf"))
    stated = (container.duration or 0) / av.time_base if states_length else 0
    if max(last, subtitles.end) < stated - SLACK:
        draft.missing("truncated", f"it ends after {measured:.1f} s of the {stated:.1f} s that its header states")
        audio.duration = round(stated, 3)
    else:
        audio.duration = round(measured, 3) or None
    audio.bitrate = audio.bitrate or (round(size * 8 / measured) if measured > 0 else None)
    subtitles.write(draft, audio.duration)
