"""The places where two still pictures differ, and whether each is writing, a pointer or something else.

Lengths are in points, of which a picture has 256 by 144.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from mediacrawl_extractors.formats.video.shots.samples import POINTS, Pixels

# The side of a cell.
CELL = 8
# Levels: by which ink differs from its ground, by which faint ink does, and within which a ground is even.
INK, FAINT_INK, EVEN = 40, 20, 10
# Joins letters into lines.
LINE = np.ones((3, 9), np.uint8)
# A median of this width sees through the strokes of letters.
GROUND = 9
FEWEST_POINTS = 5
POINTER_SIDE = 14
# A change no wider than this may be a clock's.
CLOCK_WIDTH = 32
# Seconds: an abrupt change, the longest transition, and for how long a place that is no clock stays as it is.
ABRUPT, LONGEST_TRANSITION, STEADY = 0.15, 2.0, 1.2
# The share of the picture that a figure covers at least.
FIGURE = 0.015


class History(NamedTuple):
    # For each cell: when its latest movement began and ended, and when it changed before that.
    began: Pixels
    ended: Pixels
    changed_before: Pixels
    # When the slide was last written on.
    written: float


def patches(old: Pixels, new: Pixels, history: History) -> Iterator["Patch"]:
    _, changed = cv2.threshold(cv2.absdiff(old, new), INK, 1, cv2.THRESH_BINARY)
    if cv2.countNonZero(changed) < FEWEST_POINTS:
        return
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(changed, LINE))
    for label, (left, top, width, height, _) in enumerate(boxes.tolist()[1:], 1):
        box = np.s_[top : top + height, left : left + width]
        rows, columns = np.nonzero((labels[box] == label) & changed[box])
        if len(rows) >= FEWEST_POINTS:
            yield Patch(old, new, rows + top, columns + left, history)


class Patch:
    """Changed points that lie together."""

    def __init__(self, old: Pixels, new: Pixels, rows: Pixels, columns: Pixels, history: History) -> None:
        self.size, self.top, left = len(rows), int(rows[0]), int(columns.min())
        self._height, self._width = int(rows[-1]) - self.top + 1, int(columns.max()) - left + 1
        self.place = np.s_[_pixels_of(self.top, self._height), _pixels_of(left, self._width)]
        self._share = self.size / old.size
        self._is_in_margin = not 0.05 * len(old) < self.top < 0.88 * len(old)
        cells = rows // CELL, columns // CELL
        # A pointer may have crossed a few of the cells just before or after.
        began, ended, changed_before = (np.sort(each[cells]) for each in history[:3])
        self.start, self.end = float(began[self.size // 4]), float(ended[-1 - self.size // 4])
        latest_change = changed_before[-1 if self._width <= CLOCK_WIDTH else -1 - self.size // 4]
        self._was_steady = self.start - latest_change >= STEADY
        # A pointer, a wipe or a hand comes through the cells around, or goes on through them.
        near = np.s_[_cells_around(self.top, self._height), _cells_around(left, self._width)]
        self._disturbed = np.mean(
            (history.ended[near] > self.end + ABRUPT / 2) | (history.changed_before[near] > self.start - STEADY)
        )
        self._may_be_pointer = history.ended[near].max() > self.end or latest_change > history.written
        top_edge, left_edge = max(self.top - GROUND // 2, 0), max(left - GROUND, 0)
        around = np.s_[top_edge : self.top + self._height + GROUND // 2, left_edge : left + self._width + GROUND]
        self._old, self._new = old[around], new[around]
        self._points = rows - top_edge, columns - left_edge

    def is_telling(self) -> bool:
        """Whether the slide's author made this change, and not a pointer, a clock or a person who shifted."""
        duration = self.end - self.start
        if max(self._width, self._height) <= POINTER_SIDE:
            return duration == 0 and self._was_steady and not self._may_be_pointer and self._is_character()
        if self._width <= CLOCK_WIDTH and not self._was_steady:
            return self._is_print() and self.is_added()
        if duration <= ABRUPT and self._was_steady and self._disturbed < 0.1:
            return self._share >= FIGURE or (self._is_writing() and self._strokes_a_row() >= 2)
        if duration == 0:
            return self._is_writing() and self._strokes_a_row() >= 3
        return self._is_print() and (duration <= LONGEST_TRANSITION or self.is_added())

    def _is_writing(self) -> bool:
        """Whether only thin strokes have changed, and the ground behind them has not."""
        return self._height > 1 and bool(np.mean(cv2.absdiff(*self._grounds)[self._points] < INK) >= 0.6)

    def is_added(self) -> bool:
        """Whether no ink was erased, and a figure has come only to a place that was empty."""
        if self._erased >= max(2, 0.12 * self.size):
            return False
        darkest, lightest = np.percentile(self._old[self._points], (10, 90))
        return self._is_writing() or bool(lightest - darkest <= FAINT_INK)

    @cached_property
    def _erased(self) -> int:
        old, new = self._inks
        return int(np.count_nonzero((old[self._points] > INK) & (new[self._points] < FAINT_INK)))

    def _is_print(self) -> bool:
        """Writing of several letters, on an even ground."""
        is_wide = self._width > POINTER_SIDE and self._strokes_a_row() >= 3
        return is_wide and self._is_writing() and all(np.mean(ink < EVEN) > 0.55 for ink in self._inks)

    def _is_character(self) -> bool:
        """One letter or digit in place of another, in a line of writing. A pointer leaves or comes, but not both."""
        old, new = self._inks
        written = np.count_nonzero((new[self._points] > INK) & (old[self._points] < FAINT_INK))
        rows = np.s_[self._points[0][0] : self._points[0][-1] + 1]
        beside = np.count_nonzero(np.minimum(old, new)[rows] > INK)
        return (
            not self._is_in_margin
            and self._height >= 4
            and min(self._erased, int(written)) >= 2
            and bool(beside >= 0.6 * self.size)
        )

    def _strokes_a_row(self) -> float:
        rows, columns = self._points
        return (1 + np.count_nonzero(np.diff(columns) != 1)) / (1 + np.count_nonzero(np.diff(rows)))

    @cached_property
    def _grounds(self) -> tuple[Pixels, Pixels]:
        return cv2.medianBlur(self._old, GROUND), cv2.medianBlur(self._new, GROUND)

    @cached_property
    def _inks(self) -> tuple[Pixels, Pixels]:
        """How far each point is from its ground."""
        return cv2.absdiff(self._old, self._grounds[0]), cv2.absdiff(self._new, self._grounds[1])


def _pixels_of(first: int, length: int) -> slice:
    return slice(first // POINTS, (first + length - 1) // POINTS + 1)


def _cells_around(first: int, length: int) -> slice:
    return slice(max(first // CELL - 2, 0), (first + length) // CELL + 3)
