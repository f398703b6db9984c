"""What one page waits for, and what it failed to get."""

import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from mediacrawl.rendering.transfers import DATA_TYPES, Request, Transfer

# After this many answers, a request that comes again is a poll: the very same, or the same but for its query.
SAME_REQUEST, SAME_PATH = 2, 12
CACHE_BUSTER = re.compile(r"\d{10,}")
SLOW_SECONDS = 1


class Traffic:
    def __init__(self) -> None:
        self.pending: dict[Transfer, Request] = {}
        # WebSockets that have yet to bring a message.
        self.silent_sockets: set[object] = set()
        self.last_answer = 0.0
        # The reason for each script or piece of data that could not be had, by its URL.
        self.faults: dict[str, str] = {}
        self._answered: Counter[object] = Counter()

    @property
    def awaits_code(self) -> bool:
        return any(request.type in ("Script", "Stylesheet") for request in self.pending.values())

    @property
    def is_paced(self) -> bool:
        """Whether our own politeness hold the page up, and not a slow answer."""
        starts = [transfer.started for transfer in self.pending]
        return None in starts and all(time.monotonic() - start < SLOW_SECONDS for start in starts if start)

    @contextmanager
    def awaiting(self, transfer: Transfer, request: Request) -> Iterator[None]:
        same, path = (CACHE_BUSTER.sub("", request.url), request.body), request.url.partition("?")[0]
        if request.type in DATA_TYPES and (self._answered[same] >= SAME_REQUEST or self._answered[path] >= SAME_PATH):
            yield
            return
        self.pending[transfer] = request
        try:
            yield
        finally:
            self.pending.pop(transfer, None)
            self.last_answer = time.monotonic()
            if request.method != "OPTIONS":
                self._answered.update((same, path))

    def note_fault(self, request: Request, reason: str) -> None:
        if request.type in ("Script", *DATA_TYPES):
            self.faults.setdefault(request.url, reason)

    def give_up(self) -> None:
        for request in self.pending.values():
            self.note_fault(request, "no answer came in time")
