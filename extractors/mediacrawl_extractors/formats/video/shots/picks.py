"""Chooses the frames that stand for the shots."""

import heapq
from typing import NamedTuple

from mediacrawl_extractors.formats.video.shots.coefficient import Change
from mediacrawl_extractors.formats.video.shots.samples import Sample, changed_share

# Seconds of a shot's opening among which its keyframe is sought, and the most frames that this may be.
OPENING, OPENING_FRAMES = 1.0, 120
# A frame with less than this part of the opening's best sharpness is blurred.
SHARP_ENOUGH = 0.6
# A gradual transition with this score ends where it was measured to.
SURE = 0.9
# A long shot gets another keyframe after so many seconds, if this share of the picture has changed.
DRIFT_AT_REST = (10.0, 0.03)
DRIFT_IN_MOTION = (30.0, 0.5)
GLANCE_SECONDS = 0.5
# Who keeps a place when there are too many, the last first.
DRIFT, BOUNDARY, FIRST = range(3)


class Pick(NamedTuple):
    time: float
    # The frame's own timestamp, in the stream's time base.
    pts: int | None
    shot: int
    score: float


class Picker:
    """Is shown every sample in order, and keeps at most `limit` picks."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        # A heap, the weakest first.
        self._kept: list[tuple[int, float, float, Pick]] = []
        self._black: Pick | None = None
        self._shot = -1
        self._begin(1.0, 0.0)

    def _begin(self, score: float, clear_at: float) -> None:
        self._shot += 1
        self._score = score
        self._clear_at = clear_at
        self._opening: list[Sample] = []
        # For a shot that is blank throughout.
        self._fallback: Sample | None = None
        self._latest: Sample | None = None
        self._glance: Sample | None = None

    def see(self, sample: Sample, change: Change | None) -> None:
        if change:
            self._close_opening()
            start, end = change.transition.start, change.transition.end
            # The less sure a gradual transition is, the further it may outlast its measured span.
            self._begin(change.score, end + 3 * max(0, SURE - change.score) * (end - start))
        if self._latest:
            self._watch_drift(sample, self._latest)
            return
        if self._fallback is None or self._fallback.time < self._clear_at:
            self._fallback = sample
        if sample.time >= self._clear_at and not sample.blank:
            self._opening.append(sample)
            if sample.time - self._opening[0].time >= OPENING or len(self._opening) >= OPENING_FRAMES:
                self._close_opening()

    def finish(self) -> list[Pick]:
        self._close_opening()
        picks = [kept[-1] for kept in self._kept] or ([self._black] if self._black and self._limit else [])
        return sorted(picks, key=lambda pick: pick.time)

    def _close_opening(self) -> None:
        if self._latest or self._fallback is None:
            return
        needed = SHARP_ENOUGH * max((sample.sharpness for sample in self._opening), default=0)
        chosen = next((sample for sample in self._opening if sample.sharpness >= needed), self._fallback)
        if chosen.black:
            self._black = self._black or Pick(chosen.time, chosen.pts, self._shot, self._score)
        else:
            self._keep(BOUNDARY if self._kept else FIRST, chosen, self._score)

    def _watch_drift(self, sample: Sample, latest: Sample) -> None:
        earlier = self._glance or latest
        if sample.time - earlier.time < GLANCE_SECONDS or sample.blank:
            return
        self._glance = sample
        share = changed_share(latest.pixels, sample.pixels)
        at_rest = changed_share(earlier.pixels, sample.pixels) < min(share / 4, 0.05)
        wait, needed = DRIFT_AT_REST if at_rest else DRIFT_IN_MOTION
        if sample.time - latest.time >= wait and share >= needed:
            self._keep(DRIFT, sample, round(share / 2, 3))

    def _keep(self, rank: int, sample: Sample, score: float) -> None:
        self._latest = sample
        heapq.heappush(self._kept, (rank, score, -sample.time, Pick(sample.time, sample.pts, self._shot, score)))
        if len(self._kept) > self._limit:
            heapq.heappop(self._kept)
