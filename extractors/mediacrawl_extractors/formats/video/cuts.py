"""Finds hard cuts by how much hue, saturation and brightness change from one frame to the next."""

import math

import cv2
from av import VideoFrame
from av.video.reformatter import VideoReformatter
from cv2.typing import MatLike

# Frames are compared at this size, which is quick and evens out noise.
WIDTH, HEIGHT = 128, 72
# The mean change of a pixel's channels, out of 255, that makes a cut. The measure and this figure are PySceneDetect's.
THRESHOLD = 27.0
# Seconds. Changes that follow a cut sooner than this belong to it.
SHORTEST_SHOT = 0.5


class CutDetector:
    def __init__(self) -> None:
        self._reformatter = VideoReformatter()
        self._previous: MatLike | None = None
        self._shot_start = 0.0

    def boundary(self, time: float, frame: VideoFrame) -> float | None:
        """How strongly this frame begins a shot, or None if it continues one. The first frame's is infinite."""
        small = self._reformatter.reformat(frame, WIDTH, HEIGHT, "bgr24", interpolation="AREA", threads=1)
        colours = cv2.cvtColor(small.to_ndarray(), cv2.COLOR_BGR2HSV)
        previous, self._previous = self._previous, colours
        if previous is None:
            return math.inf
        change = cv2.norm(colours, previous, cv2.NORM_L1) / colours.size
        if change < THRESHOLD or time - self._shot_start < SHORTEST_SHOT:
            return None
        self._shot_start = time
        return change
