"""Whip pans, which change the whole picture within one shot. They smear it for a moment, in one direction."""

from bisect import bisect_left

import cv2

from mediacrawl_extractors.formats.video.shots.samples import Boundary, Sample, distance

# Seconds before and after, by which the camera is at rest.
REST = 0.4
# A smeared frame has at most this share of the detail along the movement, and of that detail's ratio to the rest.
MOST_DETAIL, MOST_RATIO = 0.7, 0.7
# Levels by which it differs from both its neighbours, unlike a frame of a brief still shot.
LEAST_MOVEMENT = 5


def is_smeared(samples: list[Sample], boundary: Boundary) -> bool:
    first, last, _ = boundary
    moving = [
        samples[at]
        for at in range(max(first - 1, 1), min(last + 2, len(samples) - 1))
        if all(distance(samples[at].pixels, samples[side].pixels) > LEAST_MOVEMENT for side in (at - 1, at + 1))
    ]
    if not moving:
        return False
    times = samples[first].time - REST, samples[last].time + REST
    places = (min(bisect_left(samples, time, key=lambda sample: sample.time), len(samples) - 1) for time in times)
    at_rest = [_detail(samples[at]) for at in places]
    return any(
        all(
            seen[along] < MOST_DETAIL * usual[along]
            and seen[along] / seen[1 - along] < MOST_RATIO * usual[along] / usual[1 - along]
            for usual in at_rest
        )
        for seen in map(_detail, moving)
        for along in (0, 1)
    )


def _detail(sample: Sample) -> list[float]:
    """How much the brightness bends from pixel to pixel, across and down. A blank picture has a little too."""
    luma = cv2.extractChannel(sample.pixels, 0)
    bends = (cv2.Sobel(luma, cv2.CV_16S, *order, ksize=1) for order in ((2, 0), (0, 2)))
    return [cv2.norm(each, cv2.NORM_L1) / luma.size + 0.5 for each in bends]
