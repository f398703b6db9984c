"""One pass over a video's frames, which finds its shots and chooses the times of its keyframes."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.video.container import open_container, picture_stream
from mediacrawl_extractors.formats.video.retrieval import Retriever
from mediacrawl_extractors.formats.video.shots.coefficient import Marked, mark_changes
from mediacrawl_extractors.formats.video.shots.picks import Pick, Picker, ration
from mediacrawl_extractors.formats.video.shots.playback import Playback, hasten
from mediacrawl_extractors.formats.video.shots.samples import Sample, Sampler, Skipped
from mediacrawl_extractors.formats.video.shots.scenes import Grouper
from mediacrawl_extractors.formats.video.subtitle_tracks import SubtitleTracks
from mediacrawl_extractors.model.media import Scene, Shot
from mediacrawl_extractors.source import Source


@dataclass
class Scan:
    shots: list[Shot]
    scenes: list[Scene]
    # In time order.
    picks: list[Pick]
    # When the first picture comes.
    lead: float
    # Of what was really decoded.
    duration: float
    frames: int
    variable_fps: bool
    paired_fps: float | None
    # What went wrong, if decoding ended early or met errors.
    damage: str | None


def scan(source: Source, draft: Draft, subtitles: SubtitleTracks) -> Scan:
    detector, shots = draft.options.detector, [Shot(0.0, 0.0)]
    picker, grouper = Picker(), Grouper(shots)
    retriever = Retriever(source, draft.allow, hasten)
    with source.open() as content, open_container(content) as container, closing(retriever):
        stream = picture_stream(container)
        if stream is None:
            raise Corrupt("it holds no pictures")
        playback = Playback(container, stream, draft.allow, skim=detector == "coefficient")
        for sample, change in _marked(playback, retriever, detector, subtitles):
            picker.see(sample, change)
            if change:
                shots[-1].end = middle = round((change.transition.start + change.transition.end) / 2, 3)
                shots.append(Shot(middle, middle, change.transition))
            grouper.see(sample)
        if not playback.frame_count:
            raise Corrupt("none of its frames can be decoded")
        shots[-1].end = playback.clock.end
        measures = playback.clock.lead, playback.duration, playback.frame_count, playback.pace.is_uneven()
        scenes = grouper.finish()
        picks = ration(picker.finish(), scenes, draft.options.max_keyframes)
        return Scan(shots, scenes, picks, *measures, playback.paired_fps, playback.damage)


def _marked(playback: Playback, retriever: Retriever, detector: str, subtitles: SubtitleTracks) -> Marked:
    frames, sampler = playback.frames(subtitles), Sampler()

    def fetch(skipped: list[Skipped]) -> Iterator[Sample]:
        by_packet = {each.packet: each for each in skipped}
        for number, frame in retriever.frames(by_packet):
            yield replace(sampler.sample(by_packet[number].time, frame), pts=by_packet[number].pts, fine=None)

    if detector == "coefficient":
        return mark_changes((sampler.sample(time, frame, playback.skipped) for time, frame in frames), fetch)
    from mediacrawl_extractors.formats.video.shots.peers import mark_cuts

    return mark_cuts(frames, detector, playback.fps)
