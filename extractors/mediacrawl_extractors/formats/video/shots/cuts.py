"""Hard cuts: one step far larger than those around it, which neither movement nor light explains."""

from collections.abc import Iterator
from itertools import pairwise

import cv2

from mediacrawl_extractors.formats.video.shots.samples import (
    Boundary,
    Sample,
    distance,
    follows_gap,
    likeness,
    ramp,
    unexplained,
)

LEAST_STEP = 2.5
# Steps on each side that show how much the picture usually changes.
NEIGHBOURS = 5
# Added to the usual step, so that noise in a still picture does not stand out.
NOISE = 0.6
# How many times the usual step a cut is at least. Among skipped frames every step is longer, so a cut stands out less.
LEAST_RATIO, LEAST_SKIMMED_RATIO = 1.3, 1.15
# Seconds.
NEARBY, LONGEST_FLASH = 0.65, 0.3
# Levels of brightness that a flash adds.
LEAST_FLASH = 8


def find_cuts(samples: list[Sample]) -> Iterator[Boundary]:
    """They are sought without the frames that a flash lights, which would both feign cuts and hide them."""
    lit = {
        at for base in range(len(samples)) for direction in (1, -1) for at in _flash_beside(samples, base, direction)
    }
    unlit = [at for at in range(len(samples)) if at not in lit]
    for at, coefficient in _cuts([samples[at] for at in unlit]):
        steps = range(unlit[at - 1] + 1, unlit[at] + 1)
        cut = min(steps, key=lambda step: likeness(samples[step - 1].pixels, samples[step].pixels))
        yield Boundary(cut, cut, coefficient)


def _flash_beside(samples: list[Sample], base: int, direction: int) -> range:
    """The frames that show this one's picture in a brighter light, if that lasts only a moment."""
    plain, at = samples[base], base + direction
    while 0 <= at < len(samples) and abs(samples[at].time - plain.time) <= LONGEST_FLASH:
        frame = samples[at]
        if frame.brightness < plain.brightness + LEAST_FLASH or not _is_lit(frame, plain):
            return range(base + direction, at, direction)
        at += direction
    return range(0)


def _is_lit(frame: Sample, plain: Sample) -> bool:
    gain, loss = (
        cv2.mean(cv2.subtract(one.pixels, other.pixels))[0] for one, other in ((frame, plain), (plain, frame))
    )
    return gain > 4 * loss and likeness(frame.pixels, plain.pixels) > 0.25


def _cuts(samples: list[Sample]) -> Iterator[tuple[int, float]]:
    steps = [0.0, *(distance(one.pixels, other.pixels) for one, other in pairwise(samples))]
    for at, step in enumerate(steps):
        if step < LEAST_STEP:
            continue
        usual = _usual_step(samples, steps, at)
        if step < (LEAST_SKIMMED_RATIO if follows_gap(samples, usual) else LEAST_RATIO) * (steps[usual] + NOISE):
            continue
        before, after = samples[at - 1].pixels, samples[at].pixels
        left = unexplained(before, after)
        usually_left = unexplained(samples[usual - 1].pixels, samples[usual].pixels) if usual else 0
        # More moves in a longer interval, as where a frame was dropped.
        usually_left *= min(max(_interval(samples, at) / _interval(samples, usual), 1), 4) if usual else 1
        # A small change must stand out more than a change of the whole picture.
        needed = 1.6 + 3 * ramp(left, 16, 2) + 3 * ramp(likeness(before, after), 0.3, 0.9)
        prominence = left / (usually_left + NOISE) / needed
        if prominence > 0.5 and not _is_flash(samples, at, left) and not _is_whip_pan(samples, steps, at):
            yield at, prominence / (1 + prominence)


def _is_whip_pan(samples: list[Sample], steps: list[float], at: int) -> bool:
    """Too fast to be followed, and too brief to be usual. The steps on both sides also keep nothing of the picture."""
    return 1 < at < len(steps) - 1 and all(
        steps[side] > steps[at] / 3 and likeness(samples[side - 1].pixels, samples[side].pixels) < 0.3
        for side in (at - 1, at + 1)
    )


def _interval(samples: list[Sample], at: int) -> float:
    return samples[at].time - samples[at - 1].time


def _usual_step(samples: list[Sample], steps: list[float], at: int) -> int:
    """The index of a busy step near this one, or 0. The two largest are passed over: they may be a flash."""

    def ranked(reach: int) -> int:
        near = range(max(1, at - reach), min(len(steps), at + reach + 1))
        others = [each for each in near if each != at and abs(samples[each].time - samples[at].time) < NEARBY]
        return [*sorted(others, key=steps.__getitem__, reverse=True), 0, 0, 0][2]

    usual = ranked(NEIGHBOURS)
    # Where each picture is repeated many times, the steps that count lie further off.
    if steps[usual] < steps[at] / 10:
        return max(usual, ranked(8 * NEIGHBOURS), key=steps.__getitem__)
    return usual


def _is_flash(samples: list[Sample], at: int, change: float) -> bool:
    """Whether the same picture is seen on both sides, in other light or after a moment."""
    before, after = samples[at - 1], samples[at]
    lit = abs(before.brightness - after.brightness)
    if lit > 0.6 * distance(before.pixels, after.pixels) and likeness(before.pixels, after.pixels) > 0.7:
        return True
    pairs = [(before, later) for later in samples[at + 1 : at + 20] if later.time - after.time <= LONGEST_FLASH]
    pairs += [
        (early, after) for early in samples[max(0, at - 20) : at - 1] if before.time - early.time <= LONGEST_FLASH
    ]
    if not pairs:
        return False
    one, other = min(pairs, key=lambda pair: distance(pair[0].pixels, pair[1].pixels))
    return unexplained(one.pixels, other.pixels) < 0.45 * change
