"""Videos: their facts, shots and keyframes, from one pass over the frames."""

from itertools import pairwise

from av.container import InputContainer
from av.video.stream import VideoStream

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.video.container import open_container, picture_stream, read_sound, read_tags
from mediacrawl_extractors.formats.video.cuts import CutDetector
from mediacrawl_extractors.formats.video.keyframes import KeyframePicker
from mediacrawl_extractors.formats.video.pictures import displayed_size
from mediacrawl_extractors.formats.video.playback import Playback
from mediacrawl_extractors.model import Shot, Video
from mediacrawl_extractors.source import Source


def read(source: Source, draft: Draft) -> None:
    with source.open() as content, open_container(content) as container:
        read_tags(container, draft.record)
        draft.record.audio = read_sound(container)
        if stream := picture_stream(container):
            draft.record.video = _watch(container, stream, draft)
        elif draft.record.audio:
            draft.record.kind = "audio"
        else:
            raise Corrupt("it holds neither pictures nor sound")


def _watch(container: InputContainer, stream: VideoStream, draft: Draft) -> Video:
    playback = Playback(container, stream, draft.allow)
    detector = CutDetector()
    picker = KeyframePicker(draft.options.max_keyframes, stream.sample_aspect_ratio)
    video = Video(fps=round(playback.fps, 3) if playback.fps else None)
    starts: list[float] = []
    for time, frame in playback.frames():
        if not starts:
            video.width, video.height = displayed_size(frame, stream.sample_aspect_ratio)
        if strength := detector.boundary(time, frame):
            picker.offer(len(starts), time, strength, frame)
            starts.append(time)
    if not starts:
        raise Corrupt("none of its frames can be decoded")
    video.duration = playback.duration
    video.shots = [Shot(start, end) for start, end in pairwise([*starts, playback.end])]
    video.keyframes = picker.save(draft)
    if playback.ended_early:
        draft.missing("truncated", f"it ends at {playback.end:.1f} s of {video.duration:.1f} s")
    elif playback.damaged:
        draft.missing("corrupt", "some of its frames are damaged or cut off")
    return video
