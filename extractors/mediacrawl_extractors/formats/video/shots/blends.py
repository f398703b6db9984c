"""Dissolves and wipes: every pixel goes straight from one picture to another, and movement does not explain it."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from mediacrawl_extractors.formats.video.shots.samples import (
    Boundary,
    Sample,
    changed_pixels,
    distance,
    likeness,
    ramp,
    unexplained,
)

# Seconds. A window of each of these lengths slides along the shot.
WINDOWS = (0.3, 0.6, 1.1, 2.0)
LEAST_CHANGE = 12
MOST_DETOUR = 0.55
# A suspected transition is examined in this many steps.
STEPS = 6
# Seconds. Optical flow cannot follow a quick pan for longer.
LONGEST_STEP = 0.12


def find_blends(samples: list[Sample]) -> Iterator[Boundary]:
    """The samples hold no cut."""
    times = np.array([sample.time for sample in samples])
    spans = {_fit_span(samples, times, *window) for length in WINDOWS for window in _suspects(samples, times, length)}
    for first, last in sorted(spans):
        if last - first >= 2 and (coefficient := _coefficient(samples, first, last)):
            yield Boundary(first + 1, last, coefficient)


def _suspects(samples: list[Sample], times: NDArray[Any], length: float) -> Iterator[tuple[int, int]]:
    """Windows whose middle lies between their ends, and which change more directly than those that overlap them."""
    firsts = np.unique(np.searchsorted(times, np.arange(times[0], times[-1] - length, length / 6))).tolist()
    windows = [(first, min(int(np.searchsorted(times, times[first] + length)), len(times) - 1)) for first in firsts]
    merits = []
    for first, last in windows:
        change, detour = _change_and_detour(samples[first], samples[(first + last) // 2], samples[last])
        merits.append(change * (MOST_DETOUR - detour) if change > LEAST_CHANGE else 0)
    for at, merit in enumerate(merits):
        if merit > 0 and merit == max(merits[max(0, at - 3) : at + 4]):
            yield windows[at]


def _change_and_detour(first: Sample, middle: Sample, last: Sample) -> tuple[float, float]:
    """The detour is 0 if each pixel of the middle lies between the ends, and about 1 for three unrelated pictures."""
    change = distance(first.pixels, last.pixels)
    way = distance(first.pixels, middle.pixels) + distance(middle.pixels, last.pixels)
    return change, way / (change + 0.01) - 1 if change else 1


def _fit_span(samples: list[Sample], times: NDArray[Any], first: int, last: int) -> tuple[int, int]:
    """Fits level, slope, level to each frame's progress from the old picture to the new."""
    fitted = None
    for _ in range(2):
        if fitted == (first, last):
            break
        fitted = first, last
        margin = min(max(0.25, 0.4 * (times[last] - times[first])), 0.6)
        low = int(np.searchsorted(times, times[first] - margin))
        high = int(np.searchsorted(times, times[last] + margin, "right"))
        chosen = np.arange(low, high) if high - low <= 40 else np.linspace(low, high - 1, 40).round().astype(int)
        pixels = np.array(
            [
                cv2.resize(samples[at].pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_NEAREST).ravel()
                for at in chosen
            ],
            np.float32,
        )
        old, way = pixels[0], pixels[-1] - pixels[0]
        # Each pixel that clearly changes has an equal say, or a wipe would seem to rest where the pictures are alike.
        progress = ((pixels - old) * (way / (way**2 + 100))).clip(-0.5, 1.5).mean(axis=1)
        starts, ends = np.triu_indices(len(chosen), 1)
        if not starts.size:
            break
        moments = times[chosen]
        slopes = ((moments - moments[starts, None]) / (moments[ends] - moments[starts] + 1e-6)[:, None]).clip(0, 1)
        slopes -= slopes.mean(axis=1, keepdims=True)
        best = np.argmax(slopes @ (progress - progress.mean()) / (np.linalg.norm(slopes, axis=1) + 1e-6))
        first, last = int(chosen[starts[best]]), int(chosen[ends[best]])
    return first, last


def _coefficient(samples: list[Sample], first: int, last: int) -> float:
    """Weighs the signs of a dissolve and of a wipe, as log odds. The weights were fitted to labelled spans."""
    old, new = samples[first], samples[last]
    breadth = ramp(changed_pixels(old.pixels, new.pixels, 8).mean(), 0.3, 0.5)
    if not breadth or old.blank or new.blank:
        return 0
    stops = [samples[at].pixels for at in np.unique(np.linspace(first, last, STEPS + 1).round().astype(int))]
    moves = np.array([cv2.absdiff(*pair) for pair in pairwise(stops)], np.float32) @ np.ones(3, np.float32)
    steps = moves.mean(axis=(1, 2))
    change, detour = _change_and_detour(old, samples[(first + last) // 2], new)

    # How much of its change a pixel makes in one step: nearly all in a wipe, an even part in a dissolve.
    suddenness = moves.max(axis=0).sum() / moves.sum()
    unevenness = steps.max() / steps.sum()
    lighting = abs(old.brightness - new.brightness) / change
    resemblance = max(0.2, likeness(old.pixels, new.pixels))
    dissolve = -25 * suddenness - 7.6 * lighting - 2.7 * detour - 7.7 * resemblance - 4.8
    wipe = 24.5 * suddenness - 23.3 * unevenness - 3.5 * detour - 13.8

    def with_novelty(left_by_movement: float) -> tuple[float, float]:
        return dissolve + 5.8 * math.log1p(left_by_movement), wipe + 2.3 * math.log1p(left_by_movement)

    # The remaining signs are costly, and can only count against it.
    if max(with_novelty(change)) < 0:
        return 0
    dissolve, wipe = with_novelty(unexplained(old.pixels, new.pixels))
    if max(dissolve, wipe) < 0:
        return 0

    reach = max(1, round((last - first) * min(1 / len(steps), LONGEST_STEP / (new.time - old.time))))
    starts = np.linspace(first, last - reach, len(steps)).round().astype(int)
    pairs = [(samples[start].pixels, samples[start + reach].pixels) for start in starts]
    residues = [unexplained(*pair) for pair in pairs]
    dissolve -= 12.7 * (1 - sum(residues) / (sum(distance(*pair) for pair in pairs) + 0.01))
    if wipe > dissolve:
        usual = _residue_beside(samples, first, last, reach)
        prominence = 1 if usual is None else np.median(residues) / (usual + 0.3)
        wipe -= 2.2 * math.log(4 / np.clip(prominence, 0.5, 4))
    odds = max(dissolve, wipe)
    return float(breadth * ramp(detour, 1, MOST_DETOUR) * (0.5 + 0.45 * odds / (abs(odds) + 3)))


def _residue_beside(samples: list[Sample], first: int, last: int, reach: int) -> float | None:
    """What movement leaves unexplained in a step of `reach` frames, just before and after the span."""
    starts = [start for start in (first - 1 - reach, last + 1) if 0 <= start < len(samples) - reach]
    residues = [unexplained(samples[start].pixels, samples[start + reach].pixels) for start in starts]
    return sum(residues) / len(residues) if residues else None
