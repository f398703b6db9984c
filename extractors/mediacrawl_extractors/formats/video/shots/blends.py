"""Dissolves and wipes: every pixel goes straight from one picture to another, and movement does not explain it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mediacrawl_extractors.formats.video.shots.samples import (
    Boundary,
    Sample,
    changed_share,
    distance,
    likeness,
    ramp,
    unexplained,
)

# Seconds. A window of each of these lengths slides along the shot.
WINDOWS = (0.3, 0.6, 1.1, 2.0)
LEAST_CHANGE = 12
MOST_DETOUR = 0.55


def find_blends(samples: list[Sample]) -> Iterator[Boundary]:
    """The samples hold no cut."""
    times = np.array([sample.time for sample in samples])
    spans = {_fit_span(samples, times, *window) for length in WINDOWS for window in _suspects(samples, times, length)}
    for first, last in sorted(spans):
        if last - first >= 2 and (coefficient := _coefficient(samples, times, first, last)):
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
    for _ in range(2):
        margin = min(max(0.25, 0.4 * (times[last] - times[first])), 0.6)
        low = int(np.searchsorted(times, times[first] - margin))
        high = int(np.searchsorted(times, times[last] + margin, "right"))
        chosen = np.unique(np.linspace(low, high - 1, 40).round().astype(int))
        pixels = np.array([samples[at].pixels[::2, ::2].ravel() for at in chosen], np.float32)
        progress = pixels @ (pixels[-2:].mean(axis=0) - pixels[:2].mean(axis=0))
        starts, ends = np.triu_indices(len(chosen), 1)
        if not starts.size:
            break
        moments = times[chosen]
        slopes = ((moments - moments[starts, None]) / (moments[ends] - moments[starts] + 1e-6)[:, None]).clip(0, 1)
        slopes -= slopes.mean(axis=1, keepdims=True)
        best = np.argmax(slopes @ (progress - progress.mean()) / (np.linalg.norm(slopes, axis=1) + 1e-6))
        first, last = int(chosen[starts[best]]), int(chosen[ends[best]])
    return first, last


def measures(samples: list[Sample], times: NDArray[Any], first: int, last: int) -> dict[str, float]:
    old, new = samples[first], samples[last]
    change, detour = _change_and_detour(old, samples[(first + last) // 2], new)
    stops = [samples[at].pixels for at in np.unique(np.linspace(first, last, 7).round().astype(int))]
    steps = [distance(*pair) for pair in pairwise(stops)]
    lefts = [unexplained(*pair) for pair in pairwise(stops)]
    reach = max(1, round((last - first) / len(steps)))
    sides = [
        (max(0, first - 1 - reach), max(0, first - 1)),
        (min(last + 1, len(samples) - 1), min(last + 1 + reach, len(samples) - 1)),
    ]
    outside = [unexplained(samples[a].pixels, samples[b].pixels) for a, b in sides if b - a == reach]
    return dict(
        change=change,
        detour=detour,
        left=unexplained(old.pixels, new.pixels),
        still=sum(lefts) / (sum(steps) + 0.01),
        like=likeness(old.pixels, new.pixels),
        share=changed_share(old.pixels, new.pixels, 8),
        stand=float(np.median(lefts)) / (np.mean(outside) + 0.3) if outside else 0,
        peak=max(steps) / (sum(steps) + 0.01),
        length=new.time - old.time,
        low=min(old.contrast, new.contrast),
    )


def _coefficient(samples: list[Sample], times: NDArray[Any], first: int, last: int) -> float:
    m = measures(samples, times, first, last)
    return (
        ramp(m["still"], 0.5, 0.8)
        * ramp(m["like"], 0.8, 0.5)
        * ramp(m["share"], 0.4, 0.7)
        * ramp(m["detour"], 0.7, 0.3)
        * ramp(m["stand"], 0.9, 1.6)
        * ramp(m["left"], 6, 14)
        * ramp(m["peak"], 0.6, 0.4)
        * 0.9
        + 1e-6
    )
