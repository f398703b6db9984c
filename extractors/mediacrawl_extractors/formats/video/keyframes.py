"""Chooses which shots get a keyframe."""

import heapq
from fractions import Fraction
from typing import NamedTuple

from av import VideoFrame

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.video.pictures import upright_jpeg
from mediacrawl_extractors.model import Keyframe


class Candidate(NamedTuple):
    strength: float
    shot: int
    time: float
    jpeg: bytes


class KeyframePicker:
    """Keeps the first frames of the shots with the strongest boundaries, and never more than `limit` pictures."""

    def __init__(self, limit: int, pixel_aspect: Fraction | None) -> None:
        self._limit = limit
        self._pixel_aspect = pixel_aspect
        # A heap, the weakest first.
        self._kept: list[Candidate] = []

    def offer(self, shot: int, time: float, strength: float, frame: VideoFrame) -> None:
        if self._kept and len(self._kept) == self._limit and strength > self._kept[0].strength:
            heapq.heappop(self._kept)
        if len(self._kept) < self._limit:
            heapq.heappush(self._kept, Candidate(strength, shot, time, upright_jpeg(frame, self._pixel_aspect)))

    def save(self, draft: Draft) -> list[Keyframe]:
        in_order = sorted(self._kept, key=lambda kept: kept.shot)
        return [Keyframe(kept.time, kept.shot, draft.save(kept.jpeg, "image/jpeg")) for kept in in_order]
