"""One pass over a video's frames, which finds its shots and chooses the times of its keyframes."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import av

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.errors import Corrupt
from mediacrawl_extractors.formats.video.container import open_container, picture_stream
from mediacrawl_extractors.formats.video.cuts import CutDetector
from mediacrawl_extractors.formats.video.playback import Playback
from mediacrawl_extractors.model import Shot, Transition
from mediacrawl_extractors.source import Source


class Pick(NamedTuple):
    time: float
    pts: int | None
    shot: int
    score: float


@dataclass
class Scan:
    shots: list[Shot]
    picks: list[Pick]
    duration: float
    frames: int
    variable_fps: bool
    damage: str | None


def scan(source: Source, draft: Draft, on_packet: Callable[["av.Packet[Any]"], None] | None = None) -> Scan:
    with source.open() as content, open_container(content) as container:
        stream = picture_stream(container)
        if stream is None:
            raise Corrupt("it holds no pictures")
        playback, detector = Playback(container, stream, draft.allow, on_packet), CutDetector()
        picks: list[Pick] = []
        frames = 0
        for time, frame in playback.frames():
            frames += 1
            if strength := detector.boundary(time, frame):
                picks.append(Pick(time, frame.pts, len(picks), min(1, strength / 255)))
    if not picks:
        raise Corrupt("none of its frames can be decoded")
    spans = pairwise([*(pick.time for pick in picks), playback.end])
    shots = [Shot(start, end, Transition("cut", start, start) if start else None) for start, end in spans]
    kept = sorted(sorted(picks, key=lambda pick: -pick.score)[: draft.options.max_keyframes])
    damage = "some of its frames are damaged or cut off" if playback.damaged else None
    if playback.ended_early:
        damage = f"it ends at {playback.end:.1f} s of {playback.duration:.1f} s"
    return Scan(shots, kept, playback.end, frames, False, damage)
