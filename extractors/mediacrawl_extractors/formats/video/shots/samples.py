"""Small copies of frames, and the ways to compare them. Levels run from 0 to 255."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from av import VideoFrame
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, VideoReformatter
from numpy.typing import NDArray

from mediacrawl_extractors.formats.video.colour_matrices import relabelled

WIDTH, HEIGHT = 64, 36
# Each pixel of a sample is the mean of a square of this many points a side.
POINTS = 4
BLANK_CONTRAST = 2.5
BLACK_LEVEL = 28
# Rows, columns and the channels Y, U and V.
Pixels = NDArray[Any]
GRID = np.dstack(np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT))).astype(np.float32)


class Rewrite(NamedTuple):
    """A change of words on a still picture, from one time to another."""

    start: float
    end: float
    # 0 if it starts no new slide.
    coefficient: float
    is_addition: bool = False
    # The rows and columns of a sample in which it happened.
    place: tuple[slice, slice] = (slice(None), slice(None))


class Skipped(NamedTuple):
    """A frame that skimming did not decode."""

    packet: int
    time: float
    pts: int


@dataclass(frozen=True, slots=True)
class Sample:
    time: float
    pts: int | None
    pixels: Pixels
    brightness: float
    contrast: float
    sharpness: float
    # The frames just before it that were not decoded in the first pass.
    skipped: tuple[Skipped, ...] = ()
    # The brightness of every point. It is dropped before samples are held in numbers.
    fine: Pixels | None = None
    # One that has come to rest by this frame.
    rewrite: Rewrite | None = None

    @property
    def blank(self) -> bool:
        return self.contrast < BLANK_CONTRAST

    @property
    def black(self) -> bool:
        return self.blank and self.brightness < BLACK_LEVEL


class Boundary(NamedTuple):
    """Indices into a run of samples: where the change starts, and the first that shows only the new shot."""

    first: int
    last: int
    coefficient: float


class Sampler:
    def __init__(self) -> None:
        self._reformatter = VideoReformatter()

    def sample(self, time: float, frame: VideoFrame, skipped: tuple[Skipped, ...] = ()) -> Sample:
        planes = self._planes(frame)
        small = [cv2.resize(cv2.pyrDown(plane), (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA) for plane in planes]
        # The middle only, since black bars would give contrast to an empty picture.
        mean, deviation = cv2.meanStdDev(small[0][HEIGHT // 7 : -HEIGHT // 7, WIDTH // 7 : -WIDTH // 7])
        sharpness = cv2.norm(cv2.Laplacian(planes[0], cv2.CV_16S), cv2.NORM_L1) / planes[0].size
        return Sample(time, frame.pts, cv2.merge(small), mean.item(), deviation.item(), sharpness, skipped, planes[0])

    def _planes(self, frame: VideoFrame) -> list[Pixels]:
        """Y, U and V at the points. Picking them straight from the usual format is the quickest."""
        size = WIDTH * POINTS, HEIGHT * POINTS
        if frame.format.name == "yuv420p" and frame.color_range != ColorRange.JPEG and frame.planes[0].line_size > 0:
            return [cv2.resize(_rows(plane), size, interpolation=cv2.INTER_NEAREST_EXACT) for plane in frame.planes]
        scaled = self._reformatter.reformat(relabelled(frame), *size, "yuv444p", interpolation="POINT", threads=1)
        return list(scaled.to_ndarray())


def _rows(plane: VideoPlane) -> Pixels:
    return np.ndarray((plane.height, plane.width), np.uint8, memoryview(plane), strides=(plane.line_size, 1))


def follows_gap(samples: list[Sample], at: int) -> bool:
    """Whether the frames that were skipped before this sample are still unseen."""
    return at > 0 and bool(skipped := samples[at].skipped) and samples[at - 1].time < skipped[0].time


def distance(one: Pixels, other: Pixels) -> float:
    """The mean change of a pixel, summed over its channels."""
    return cv2.norm(one, other, cv2.NORM_L1) / (WIDTH * HEIGHT)


def changed_pixels(one: Pixels, other: Pixels, level: int = 12) -> Pixels:
    return np.logical_not(cv2.inRange(cv2.absdiff(one, other), np.zeros(3), np.full(3, float(level))))


def unexplained(one: Pixels, other: Pixels) -> float:
    """The distance that is left once movement is undone, by optical flow."""
    flow = _optical_flow().calc(_evened(other), _evened(one), None)
    columns, rows = cv2.split(GRID + flow)
    moved = cv2.remap(one, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return min(distance(moved, other), distance(one, other))


def likeness(one: Pixels, other: Pixels) -> float:
    """The correlation of two pictures' detail, which a change of light leaves near 1."""
    first, second = _detail(one), _detail(other)
    return float(np.vdot(first, second) / (np.linalg.norm(first) * np.linalg.norm(second) + 1))


def ramp(value: float, low: float, high: float) -> float:
    """0 at `low` and 1 at `high`, and level beyond them."""
    return min(1.0, max(0.0, (value - low) / (high - low)))


def _detail(pixels: Pixels) -> Pixels:
    luma = pixels[..., 0].astype(np.float32)
    detail: Pixels = luma - cv2.blur(luma, (7, 7))
    return detail


def _evened(pixels: Pixels) -> Pixels:
    return cv2.equalizeHist(np.ascontiguousarray(pixels[..., 0]))


@cache
def _optical_flow() -> Any:
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    flow.setFinestScale(0)
    return flow
