"""Turns timestamps, which may jump, restart or be absent, into the times that a viewer sees."""

import heapq
from collections import Counter

# Seconds. Where recordings may be joined end to end, a longer gap is a joint and not a pause.
LONGEST_PAUSE = 5.0
# Packets come at most this far out of the order in which they are shown.
REORDERING = 16


class Clock:
    """Seconds from the start of the file, always rising. The first frame comes `lead` seconds after that."""

    def __init__(self, interval: float, joinable: bool, lead: float = 0) -> None:
        self._interval = interval
        self._joinable = joinable
        self._origin: float | None = None
        self._time = -1.0
        # When the last frame so far leaves the screen.
        self.lead = self.end = lead

    def tell(self, stamp: float | None, shown_for: float) -> float:
        time = self.end
        if stamp is not None:
            if self._origin is None or self._jumps(stamp - self._origin - self._time):
                self._origin = stamp - self.end
            time = stamp - self._origin
        self._time = round(max(time, self._time + 0.001), 3)
        self.end = round(self._time + (shown_for if shown_for > 0 else self._interval), 3)
        return self._time

    def _jumps(self, step: float) -> bool:
        return not 0 < step < LONGEST_PAUSE if self._joinable else step < -0.5


class Pace:
    """Counts a stream's packets, and notes whether they are shown at even intervals."""

    def __init__(self) -> None:
        self.packets = 0
        self._pending: list[float] = []
        self._previous: float | None = None
        self._milliseconds: Counter[int] = Counter()

    def note(self, stamp: float | None) -> None:
        self.packets += 1
        if stamp is not None:
            heapq.heappush(self._pending, stamp)
        if len(self._pending) > REORDERING:
            self._count_earliest()

    def is_uneven(self) -> bool:
        """Ask only after the last packet. A few dropped frames or joints do not count."""
        while self._pending:
            self._count_earliest()
        usual = max(self._milliseconds, key=self._milliseconds.__getitem__, default=0)
        odd = sum(count for gap, count in self._milliseconds.items() if abs(gap - usual) > 1 + usual / 5)
        return odd > max(0.02 * self._milliseconds.total(), min(2, self._milliseconds.total() / 10))

    def _count_earliest(self) -> None:
        stamp = heapq.heappop(self._pending)
        if self._previous is not None and stamp > self._previous:
            self._milliseconds[min(round(1000 * (stamp - self._previous)), 10_000)] += 1
        self._previous = stamp
