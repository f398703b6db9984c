"""Slides: words that change on a picture which is otherwise still, or still but for a speaker and a pointer.

Such a change is too small for the other tests. Here the picture is divided into cells, and a cell is compared with
its earlier self only once it has come to rest. Whatever keeps moving is thereby left out.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import cv2
import numpy as np

from mediacrawl_extractors.formats.video.shots.patches import CELL, INK, History, Patch, patches
from mediacrawl_extractors.formats.video.shots.samples import Boundary, Pixels, Rewrite, Sample, distance

# A point that strays this far from its last level has moved.
MOVE = 16
# Seconds without movement. When one cell has rested for the first, those that have for the second are judged with it.
REST, SHORTEST_REST = 0.29, 0.14
# With more than this share of its cells in motion, the picture is not still.
MOST_MOTION = 0.4
# Seconds. A cell that moves for longer shows something alive, which is then remembered for a while.
LIVELY, MEMORY = 1.0, 10.0
# Below this part of the height, words over a living picture are subtitles or a speaker's name.
SUBTITLE_LINE = 0.72
# Seconds. Changes closer than this are parts of one transition.
SAME_TRANSITION = 0.2
# The share of the picture that stays as it was. The other tests see to larger changes.
LEAST_KEPT = 0.6
# So many changed points give a coefficient halfway between the threshold and 0.9.
MIDDLING_SIZE = 250


def watch_slides(samples: Iterable[Sample]) -> Iterator[Sample]:
    """Marks each sample on which a rewrite has come to rest, and drops the samples' fine detail."""
    stream = iter(samples)
    if (previous := next(stream, None)) is None:
        return
    board, interval = RestingPicture(previous), 0.0
    for sample in stream:
        yield replace(previous, fine=None, rewrite=board.settle(sample.time))
        board.see(sample)
        previous, interval = sample, sample.time - previous.time
    yield replace(previous, fine=None, rewrite=board.settle(previous.time + interval))


def find_rewrites(samples: list[Sample]) -> Iterator[tuple[Boundary, Rewrite]]:
    times = np.array([sample.time for sample in samples])
    for rewrite in filter(None, (sample.rewrite for sample in samples)):
        first, last = np.searchsorted(times, (rewrite.start, rewrite.end)).tolist()
        if first and first == last and samples[first].skipped:
            # It happened in one of the skipped frames, which may have been fetched since.
            run = range(max(1, int(np.searchsorted(times, samples[first].skipped[0].time))), first + 1)
            steps = {at: distance(*(each.pixels[rewrite.place] for each in samples[at - 1 : at + 1])) for at in run}
            first = last = max(steps, key=steps.__getitem__)
        if first:
            yield Boundary(first, last, rewrite.coefficient), rewrite


class RestingPicture:
    """What the picture showed when each of its cells was last at rest."""

    def __init__(self, first: Sample) -> None:
        assert first.fine is not None
        self._latest, self._time = first.fine, first.time
        self._anchor, self._settled = first.fine.copy(), first.fine.copy()
        shape = first.fine.shape[0] // CELL, first.fine.shape[1] // CELL
        # For each cell: whether it has moved since it was judged, from when to when, and when it last proved changed.
        self._stirred = np.zeros(shape, bool)
        self._began, self._moved, self._changed = (np.full(shape, first.time) for _ in range(3))
        # When something was last seen alive, when the slide was last turned, and when it was last written on.
        self._alive, self._turned, self._written = -np.inf, -np.inf, first.time

    def see(self, sample: Sample) -> None:
        assert sample.fine is not None
        self._latest, self._time = sample.fine, sample.time
        _, strayed = cv2.threshold(cv2.absdiff(sample.fine, self._anchor), MOVE, 255, cv2.THRESH_BINARY)
        if cv2.hasNonZero(strayed):
            cv2.copyTo(sample.fine, strayed, self._anchor)
            moving = _cells(strayed)
            self._began[moving & ~self._stirred] = sample.time
            self._moved[moving] = sample.time
            self._stirred |= moving
            if self._began[moving].min() < sample.time - LIVELY:
                self._alive = sample.time

    def settle(self, now: float) -> Rewrite | None:
        """Judges the cells that have come to rest, the latest sample having been shown until `now`."""
        if not (self._stirred & (self._moved <= now - REST)).any():
            return None
        has_paused = (self._moved <= now - SHORTEST_REST) & (self._moved < self._time)
        resting = self._stirred & (has_paused | (self._moved <= now - REST))
        self._stirred &= ~resting
        old, new = self._settled, self._settled.copy()
        points = cv2.resize(resting.astype(np.uint8), None, fx=CELL, fy=CELL, interpolation=cv2.INTER_NEAREST)
        for picture in (new, self._anchor):
            cv2.copyTo(self._latest, points, picture)
        self._settled = new
        if self._stirred.mean() > MOST_MOTION:
            self._changed[resting] = now
            return None
        found = list(patches(old, new, History(self._began, self._moved, self._changed, self._written)))
        np.copyto(self._changed, self._moved, where=_cells(cv2.inRange(cv2.absdiff(old, new), (INK,), (255,))))
        lowest = SUBTITLE_LINE * len(new) if now - self._alive < MEMORY else len(new)
        telling = [patch for patch in found if patch.top < lowest and patch.is_telling()]
        return self._rewrite(telling, old, new) if telling else None

    def _rewrite(self, telling: list[Patch], old: Pixels, new: Pixels) -> Rewrite | None:
        same = cv2.absdiff(old, new) <= MOVE
        if same.mean() < LEAST_KEPT:
            return None
        replaced = [patch for patch in telling if not patch.is_added()]
        main = max(replaced or telling, key=lambda patch: patch.size)
        self._written = max(patch.end for patch in telling)
        if not replaced:
            return Rewrite(main.start, main.end, 0, True, main.place) if _keeps_content(old, same) else None
        goes_on, self._turned = main.start < self._turned + SAME_TRANSITION, main.end
        size = sum(patch.size for patch in replaced)
        coefficient = 0 if goes_on else 0.5 + 0.4 * size / (size + MIDDLING_SIZE)
        return Rewrite(main.start, main.end, coefficient, False, main.place)


def _cells(points: Pixels) -> Pixels:
    """Which cells hold any of the points."""
    shape = points.shape[1] // CELL, points.shape[0] // CELL
    return cv2.resize(points, shape, interpolation=cv2.INTER_AREA) > 0


def _keeps_content(old: Pixels, same: Pixels) -> bool:
    """Whether the picture showed something, and still shows it."""
    edges = cv2.morphologyEx(old, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 2 * MOVE
    return bool(np.count_nonzero(edges & same) > max(20, 0.8 * np.count_nonzero(edges)))
