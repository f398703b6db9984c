"""Reads a video: first what its container states, then what its frames show."""

from itertools import chain, islice

from av.container import InputContainer
from av.video.stream import VideoStream

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt, ExtractionError
from mediacrawl_extractors.formats.video.container import (
    check_sound,
    clock_may_jump,
    codec_name,
    open_container,
    origin_of,
    picture_stream,
    stated_duration,
)
from mediacrawl_extractors.formats.video.facts import cover_art, read_chapters, read_sound, read_tags
from mediacrawl_extractors.formats.video.keyframes import save_keyframes
from mediacrawl_extractors.formats.video.pictures import Display
from mediacrawl_extractors.formats.video.retrieval import decoded, packets
from mediacrawl_extractors.formats.video.scan import Scan, scan
from mediacrawl_extractors.formats.video.subtitle_tracks import SubtitleTracks
from mediacrawl_extractors.formats.video.truncation import is_cut
from mediacrawl_extractors.model.media import Video
from mediacrawl_extractors.source import Source

AUDIO_TYPES = {
    "video/quicktime": "audio/mp4",
    "video/3gpp": "audio/mp4",
    "video/x-ms-wmv": "audio/x-ms-wma",
}
# A recording from a broadcast may begin this many packets before its first whole frame.
LONGEST_LEAD_IN = 1000
# Seconds by which a stated duration may differ from a measured one and still be believed.
DURATION_SLACK = 0.5


def read_video(source: Source, draft: Draft) -> None:
    record = draft.record
    with source.open() as content, open_container(content, export_xmp="1") as container:
        stream = picture_stream(container)
        if stream is None:
            _read_as_audio(source, container, draft)
            return
        read_tags(container, record)
        record.audio = read_sound(container)
        video = record.video = _stated_facts(container, stream)
        if cover := cover_art(container):
            draft.attach("cover", *cover)
        display = _read_display(container, stream, video, draft)
        subtitles = SubtitleTracks(container)
        # FFmpeg's duration is unreliable where the timestamps jump or start late.
        origin = origin_of(container)
        trust_duration = not clock_may_jump(container) and origin < DURATION_SLACK
        if video.codec is None:
            draft.missing("unsupported", "its pictures are in a codec that cannot be decoded")
        with source.open() as whole:
            if is_cut(whole):
                draft.missing("truncated", "its end is cut off")
        if record.audio:
            check_sound(container, record.audio, draft)
    try:
        found = scan(source, draft, subtitles) if video.codec else None
    except ExtractionError as error:
        found = None
        draft.missing(error.code, str(error))
    if found:
        is_outlasted = subtitles.end > found.duration + DURATION_SLACK and not found.damage
        _take_measures(found, video, draft, trust_duration and not is_outlasted)
        # Matroska may state when a track ends, in place of how long it is.
        if record.audio and (stated := record.audio.duration or 0) > origin > DURATION_SLACK:
            is_end = stated > found.duration + DURATION_SLACK
            record.audio.duration = round(stated - origin, 3) if is_end else stated
        video.keyframes = save_keyframes(source, found, display, draft)
    else:
        _gather_subtitles(source, subtitles, draft)
    if video.duration and record.status == "ok":
        video.bitrate = round(8 * source.size / video.duration)
    subtitles.write(draft, video.duration)


def _read_as_audio(source: Source, container: InputContainer, draft: Draft) -> None:
    from mediacrawl_extractors.formats import audio

    if not container.streams.audio:
        raise Corrupt("it holds neither pictures nor sound")
    mime = draft.record.mime or ""
    draft.record.kind, draft.record.mime = "audio", AUDIO_TYPES.get(mime, mime.replace("video/", "audio/"))
    audio.read(source, draft)


def _stated_facts(container: InputContainer, stream: VideoStream) -> Video:
    # An AVI's own rate also counts the empty frames that pad it.
    rate = stream.guessed_rate if container.format.name == "avi" else stream.average_rate or stream.guessed_rate
    return Video(
        duration=round(stated_duration(container), 3) or None,
        fps=round(float(rate or 0), 3) or None,
        codec=codec_name(stream),
        chapters=read_chapters(container),
    )


def _read_display(container: InputContainer, stream: VideoStream, video: Video, draft: Draft) -> Display:
    """Sets the size and rotation. PyAV gives the display matrix only with a frame."""
    if video.codec is None:
        return Display(None, None)
    opening = chain(islice(packets(container, [stream], draft.allow), LONGEST_LEAD_IN), [None])
    frame = next((frame for packet in opening for frame in decoded(stream, packet)), None)
    display = Display(stream.sample_aspect_ratio, frame)
    coded = frame or stream.codec_context
    if coded.width and coded.height:
        video.width, video.height = display.size(coded.width, coded.height)
    video.rotation = display.rotation if frame else None
    return display


def _take_measures(found: Scan, video: Video, draft: Draft, trust_duration: bool) -> None:
    video.shots, video.scenes, video.variable_fps = found.shots, found.scenes, found.variable_fps
    stated = video.duration or 0
    if found.damage:
        is_short = found.duration + DURATION_SLACK < stated and trust_duration
        draft.missing("truncated" if is_short else "corrupt", found.damage)
    if not trust_duration or not stated or stated + DURATION_SLACK < found.duration:
        video.duration = round(found.duration, 3) or None
    if found.paired_fps:
        video.fps, video.variable_fps = found.paired_fps, False
    # A stated rate is more exact than a counted one, but some are only the ticks of the container's clock.
    elif found.frames > 1 and (shown := found.shots[-1].end - found.lead) > 0:
        is_miscounted = abs((video.fps or 0) * shown - found.frames) > 2 + found.frames / 50
        if not video.fps or found.variable_fps or (is_miscounted and not found.damage):
            video.fps = round(found.frames / shown, 3)


def _gather_subtitles(source: Source, subtitles: SubtitleTracks, draft: Draft) -> None:
    """For a video whose pictures cannot be scanned. Cues that are taken twice are still written once."""
    with source.open() as content, open_container(content) as container:
        for packet in packets(container, list(container.streams.subtitles), draft.allow):
            subtitles.take(packet)
