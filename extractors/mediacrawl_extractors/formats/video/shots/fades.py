"""Fades: contrast drains away to a blank picture, or grows out of one, or both."""

from collections.abc import Iterator
from itertools import groupby

from mediacrawl_extractors.formats.video.shots.samples import Boundary, Sample, distance, likeness

# Seconds. A blank picture that stays for longer is a shot of its own.
LONGEST_PAUSE = 2.0
LONGEST_SLOPE = 2.0
SHORTEST_FADE = 0.3
COEFFICIENT = 0.95


def find_fades(samples: list[Sample]) -> Iterator[Boundary]:
    for pause in pauses(samples):
        first, last = _slope_end(samples, pause[0], -1), _slope_end(samples, pause[-1], 1)
        before, after = samples[first], samples[last]
        if before.blank or after.blank or samples[pause[-1]].time - samples[pause[0]].time > LONGEST_PAUSE:
            continue
        if last - first - len(pause) < 3:
            continue
        emptiest = min((samples[at] for at in pause), key=lambda sample: sample.contrast)
        if min(distance(emptiest.pixels, side.pixels) for side in (before, after)) < 10:
            continue
        same = likeness(before.pixels, after.pixels) > 0.6 and emptiest.brightness > before.brightness
        if after.time - before.time >= SHORTEST_FADE and not same:
            yield Boundary(first + 1, last, COEFFICIENT)


def pauses(samples: list[Sample]) -> Iterator[list[int]]:
    """The runs of samples that show nothing."""
    return (list(run) for empty, run in groupby(range(len(samples)), lambda at: _is_empty(samples, at)) if empty)


def _is_empty(samples: list[Sample], at: int) -> bool:
    """Blank, or the bottom of a dip so quick that its blank moment fell between two frames."""
    contrast = samples[at].contrast
    if samples[at].blank or not 3 <= at < len(samples) - 3:
        return samples[at].blank
    lowest = contrast <= min(samples[at - 1].contrast, samples[at + 1].contrast)
    return lowest and contrast < 0.3 * min(samples[at - 3].contrast, samples[at + 3].contrast)


def _slope_end(samples: list[Sample], bottom: int, direction: int) -> int:
    """Walks away from the blank picture while the frames keep leaving it at a fair part of their pace so far."""
    blank, at, height = samples[bottom], bottom, 0.0
    while 0 <= at + direction < len(samples):
        following = samples[at + direction]
        reached, elapsed = distance(blank.pixels, following.pixels), abs(following.time - blank.time)
        ahead = samples[min(max(at + 2 * direction, 0), len(samples) - 1)]
        gain = max(reached, distance(blank.pixels, ahead.pixels)) - height
        if elapsed > LONGEST_SLOPE or gain * elapsed < 0.3 * reached * abs(ahead.time - samples[at].time):
            break
        at, height = at + direction, reached
    return at
