"""Groups shots into scenes. Two shots that show one view or one place are linked, with all that lies between them."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import cv2
import numpy as np

from mediacrawl_extractors.formats.video.shots.samples import Pixels, Sample, distance, likeness
from mediacrawl_extractors.model.media import Scene, Shot

GLANCE_SECONDS = 0.4
# A link spans at most so many shots, and so many seconds between its two.
REACH, LONGEST_GAP = 6, 90.0
# Bins of brightness and of each colour axis.
BINS, NEAR_GREY = (8, 24, 24), 4
# The overlap of two shots' colours that shows one place, and what is added for each shot or gradual change between.
SAME_PLACE, FOR_EACH_SHOT, FOR_EACH_GRADUAL = 0.73, 0.04, 0.05
# One view has this likeness, at no more than this distance.
SAME_VIEW, NEAR = 0.5, 40


@dataclass
class ShotAppearance:
    """What a shot shows."""

    number: int
    first: Sample
    last: Sample
    colours: Pixels = field(default_factory=lambda: np.zeros(BINS, np.float32))


class Grouper:
    """Is shown every sample in order, and remembers only the last few shots."""

    def __init__(self, shots: Sequence[Shot]) -> None:
        """`shots` grows while the samples come."""
        self._shots = shots
        self._recent: deque[ShotAppearance] = deque(maxlen=REACH)
        self._look: ShotAppearance | None = None
        # The number of each scene's first shot.
        self._openers: list[int] = []

    def see(self, sample: Sample) -> None:
        number, transition = len(self._shots) - 1, self._shots[-1].transition
        if self._look and self._look.number != number:
            self._close()
        if sample.black or (transition and sample.time < transition.end):
            return
        if self._look is None:
            self._look = ShotAppearance(number, sample, sample)
        elif sample.time - self._look.last.time < GLANCE_SECONDS:
            return
        self._look.last = sample
        self._look.colours += _colours(sample.pixels)

    def finish(self) -> list[Scene]:
        """A black shot belongs to the scene before it."""
        self._close()
        firsts = [0, *self._openers[1:]]
        stops = [*firsts[1:], len(self._shots)]
        return [
            Scene(self._shots[first].start, self._shots[stop - 1].end, list(range(first, stop)))
            for first, stop in zip(firsts, stops, strict=True)
        ]

    def _close(self) -> None:
        look, self._look = self._look, None
        if look is None:
            return
        look.colours = _spread(look.colours)
        self._openers.append(look.number)
        linked = next((earlier.number for earlier in self._recent if self._belong_together(earlier, look)), look.number)
        while self._openers[-1] > linked:
            self._openers.pop()
        self._recent.append(look)

    def _belong_together(self, earlier: ShotAppearance, later: ShotAppearance) -> bool:
        if later.first.time - earlier.last.time > LONGEST_GAP:
            return False
        one, other = earlier.last.pixels, later.first.pixels
        if distance(one, other) < NEAR and likeness(one, other) > SAME_VIEW:
            return True
        changes = [shot.transition for shot in self._shots[earlier.number + 1 : later.number + 1]]
        graduals = sum(change is not None and change.kind == "gradual" for change in changes)
        needed = SAME_PLACE + FOR_EACH_SHOT * (len(changes) - 1) + FOR_EACH_GRADUAL * graduals
        return float(np.vdot(earlier.colours, later.colours)) > needed


def _colours(pixels: Pixels) -> Pixels:
    """Of the middle only, since black bars are common to all shots."""
    middle = cv2.LUT(pixels[5:-5, 8:-8], _bin_numbers())
    return cv2.calcHist([middle], [0, 1, 2], None, BINS, [limit for count in BINS for limit in (0, count)])


@cache
def _bin_numbers() -> Pixels:
    """For each level of each channel. Most real colours are near grey, so the bins are finest there."""
    levels = np.arange(256)
    colour = 0.5 + 0.5 * np.arcsinh((levels - 128) / NEAR_GREY) / np.arcsinh(129 / NEAR_GREY)
    return (np.dstack([levels / 256, colour, colour]) * BINS).astype(np.uint8)


def _spread(counts: Pixels) -> Pixels:
    """Lets neighbouring bins count as partly alike. The product of two results is their Bhattacharyya coefficient."""
    for axis in range(counts.ndim):
        counts = 4 * counts + np.roll(counts, 1, axis) + np.roll(counts, -1, axis)
    spread: Pixels = np.sqrt(counts / counts.sum())
    return spread
