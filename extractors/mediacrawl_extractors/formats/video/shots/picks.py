"""Chooses the frames that stand for the shots."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from mediacrawl_extractors.formats.video.shots.coefficient import Change
from mediacrawl_extractors.formats.video.shots.samples import HEIGHT, WIDTH, Sample, changed_pixels
from mediacrawl_extractors.model.media import Scene

# Seconds of a shot's opening among which its keyframe is sought, and the most frames that are held for that.
OPENING, OPENING_FRAMES = 1.0, 480
# A frame with less than this part of the opening's best sharpness is blurred.
SHARP_ENOUGH = 0.6
# A gradual transition fades out of sight before it ends, so the keyframe waits for some seconds and a part of its span.
MARGIN, MARGIN_SHARE = 0.2, 0.5
# With a score below this, its span is uncertain too.
SURE = 0.9
# A long shot gets another keyframe after so many seconds, if this share of the picture has changed.
DRIFT_AT_REST = (10.0, 0.03)
DRIFT_IN_MOTION = (30.0, 0.5)
GLANCE_SECONDS = 0.5
# Around a place that has changed and changed back, someone is shifting about. That is no news.
AROUND = np.ones((5, 5), np.uint8)


class Pick(NamedTuple):
    time: float
    # The frame's own timestamp, in the stream's time base.
    pts: int | None
    shot: int
    score: float


class Picker:
    """Is shown every sample in order."""

    def __init__(self) -> None:
        self._picks: list[Pick] = []
        self._black: Pick | None = None
        self._shot = -1
        self._begin(1.0, 0.0, 0.0)

    def _begin(self, score: float, transition_end: float, margin: float) -> None:
        self._shot += 1
        self._score = score
        self._transition_end, self._clear_at = transition_end, transition_end + margin
        self._opening: list[Sample] = []
        # For a shot that is blank throughout.
        self._fallback: Sample | None = None
        self._latest: Sample | None = None
        self._glance: Sample | None = None

    def see(self, sample: Sample, change: Change | None) -> None:
        if change:
            self._close_opening(sample.time)
            span = change.transition.end - change.transition.start
            margin = span and MARGIN + span * (MARGIN_SHARE + 2 * max(0, SURE - change.score))
            self._begin(change.score, change.transition.end, margin)
        if sample.rewrite and sample.time >= self._clear_at:
            # The slide is more complete than it was, and the encoder has had time to make it sharp.
            self._keep(sample, self._picks.pop().score if self._latest else self._score)
        elif self._latest:
            self._watch_drift(sample, self._latest)
        else:
            self._watch_opening(sample)

    def finish(self) -> list[Pick]:
        self._close_opening(self._opening[-1].time if self._opening else 0)
        return self._picks or ([self._black] if self._black else [])

    def _watch_opening(self, sample: Sample) -> None:
        if self._fallback is None or self._fallback.time < self._clear_at:
            self._fallback = sample
        if sample.time >= self._transition_end and not sample.blank:
            self._opening.append(sample)
            waited = sample.time - max(self._clear_at, self._opening[0].time)
            if waited >= OPENING or len(self._opening) >= OPENING_FRAMES:
                self._close_opening(np.inf)

    def _close_opening(self, shot_end: float) -> None:
        if self._latest or self._fallback is None:
            return
        # In a short shot, the middle is furthest from both transitions.
        clear_at = min(self._clear_at, (self._transition_end + shot_end) / 2)
        clear = [sample for sample in self._opening if sample.time >= clear_at] or self._opening[-1:]
        needed = SHARP_ENOUGH * max((sample.sharpness for sample in clear), default=0)
        chosen = next((sample for sample in clear if sample.sharpness >= needed), self._fallback)
        if chosen.black:
            self._black = self._black or Pick(chosen.time, chosen.pts, self._shot, self._score)
        else:
            self._keep(chosen, self._score)

    def _watch_drift(self, sample: Sample, latest: Sample) -> None:
        earlier = self._glance or latest
        if sample.time - earlier.time < GLANCE_SECONDS or sample.blank:
            return
        self._glance = sample
        changed, moving = changed_pixels(latest.pixels, sample.pixels), changed_pixels(earlier.pixels, sample.pixels)
        self._restless |= moving & ~changed
        lasting = np.mean(changed & (cv2.dilate(self._restless.astype(np.uint8), AROUND) == 0))
        at_rest = moving.mean() < min(changed.mean() / 4, 0.05)
        share = lasting if at_rest and changed.mean() < DRIFT_IN_MOTION[1] else changed.mean()
        wait, needed = DRIFT_AT_REST if at_rest else DRIFT_IN_MOTION
        if sample.time - latest.time >= wait and share >= needed:
            self._keep(sample, round(float(share) / 2, 3))

    def _keep(self, sample: Sample, score: float) -> None:
        self._latest, self._restless = sample, np.zeros((HEIGHT, WIDTH), bool)
        self._picks.append(Pick(sample.time, sample.pts, self._shot, score))


def ration(picks: Sequence[Pick], scenes: Sequence[Scene], limit: int) -> list[Pick]:
    """At most `limit`, in time order. Each scene gets one before any gets a second, and then each shot does."""
    scene_of = {shot: number for number, scene in enumerate(scenes) for shot in scene.shots}

    def merit(at: int) -> tuple[bool, bool, bool, float]:
        pick, before = picks[at], picks[at - 1]
        return at == 0, scene_of[pick.shot] != scene_of[before.shot], pick.shot != before.shot, pick.score

    return [picks[at] for at in sorted(sorted(range(len(picks)), key=merit, reverse=True)[:limit])]
