"""What one page waits for, and what it got and failed to get."""

import math
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from mediacrawl.rendering.purposes import is_incidental, is_same_site
from mediacrawl.rendering.transfers import DATA_TYPES, Reply, Request, Transfer
from mediacrawl_extractors import MB

# After this many answers, a request that comes again is a poll: the very same, or the same but for its query.
SAME_REQUEST, SAME_PATH = 2, 12
CACHE_BUSTER = re.compile(r"\d{10,}")
SLOW_SECONDS = 1
# The parts of a page may each ask for the same data at once.
MOST_ALIKE = 20
MOST_DATA = 16 * MB


class Fault(NamedTuple):
    """A script or a piece of data that could not be had."""

    request: Request
    reason: str
    # Whether the server is at fault or never answered, so that the thing exists and another try may bring it.
    is_outage: bool = False
    status: int = 0
    # Whether the page asked for it again and again.
    is_poll: bool = False


class Traffic:
    def __init__(self, page_url: str) -> None:
        self.page_url = page_url
        self.pending: dict[Transfer, Request] = {}
        # Requests for data, with polls and those that were given up.
        self._open: Counter[object] = Counter()
        # WebSockets that have yet to bring a message.
        self.silent_sockets: set[object] = set()
        self.last_answer, self._last_content = 0.0, -math.inf
        # Both by URL.
        self.faults: dict[str, Fault] = {}
        self.data: dict[str, list[bytes]] = {}
        self._data_size = 0
        self._recovered: set[str] = set()
        # The answers to each request since the page last grew, scrolled or was pressed; and since it opened.
        self._answered: Counter[object] = Counter()
        self._ever_answered: Counter[object] = Counter()

    @property
    def open_requests(self) -> int:
        return self._open.total()

    @property
    def awaits_code(self) -> bool:
        return any(request.type in ("Script", "Stylesheet") for request in self.pending.values())

    def awaits_content(self, grace: float) -> bool:
        """Whether content is on its way, or came in the last `grace` seconds and may not be shown yet."""
        return time.monotonic() - self._last_content < grace or any(map(self._is_content, self.pending.values()))

    def _is_content(self, request: Request) -> bool:
        return (
            request.type in DATA_TYPES and is_same_site(request.url, self.page_url) and not is_incidental(request.url)
        )

    @property
    def is_paced(self) -> bool:
        """Whether the page waits for our own delay between requests, and not for a slow server."""
        starts = [transfer.started for transfer in self.pending]
        return None in starts and all(time.monotonic() - start < SLOW_SECONDS for start in starts if start)

    def is_piling_up(self, request: Request) -> bool:
        """Whether it is a poll that comes faster than the host's pace lets it be answered."""
        same = _identity(request)
        return self._open[same] >= (SAME_REQUEST if self._ever_answered[same] else MOST_ALIKE)

    @contextmanager
    def awaiting(self, transfer: Transfer, request: Request) -> Iterator[None]:
        same, path = _identity(request), request.url.partition("?")[0]
        is_data = request.type in DATA_TYPES
        is_poll = is_data and (self._answered[same] >= SAME_REQUEST or self._answered[path] >= SAME_PATH)
        if not is_poll:
            self.pending[transfer] = request
        self._open[same] += is_data
        try:
            yield
        finally:
            self._open[same] -= is_data
            self.pending.pop(transfer, None)
            if not is_poll:
                self.last_answer = time.monotonic()
                if self._is_content(request):
                    self._last_content = self.last_answer
                if request.method != "OPTIONS":
                    self._answered.update((same, path))
                    self._ever_answered[same] += 1

    def forget_repeats(self) -> None:
        """Resets the count of repeats: a request that brings content, or follows a scroll or a press, is no poll."""
        self._answered.clear()

    def note_reply(self, request: Request, reply: Reply) -> None:
        if reply.fault or reply.status >= 400:
            is_outage = reply.status >= 500 or reply.status == 429 or bool(reply.fault and not reply.is_forbidden)
            self.note_fault(Fault(request, reply.fault or f"HTTP {reply.status}", is_outage, reply.status))
            return
        if request.method != "OPTIONS":
            self._recovered.add(request.url)
        if request.type in DATA_TYPES and reply.body and self._data_size < MOST_DATA and not is_incidental(request.url):
            self._data_size += len(reply.body)
            self.data.setdefault(request.url, []).append(reply.body)

    def note_fault(self, fault: Fault) -> None:
        if fault.request.type in ("Script", "EventSource", *DATA_TYPES):
            self.faults[fault.request.url] = fault
            self._recovered.discard(fault.request.url)

    def end_wait(self) -> None:
        """Marks pending requests as failed, and clears the faults of those whose answer the page has had since."""
        while self._recovered:
            self.faults.pop(self._recovered.pop(), None)
        for request in self.pending.values():
            if not self._ever_answered[_identity(request)]:
                self.note_fault(Fault(request, "no answer came in time", is_outage=True))
        self.pending.clear()

    def failures(self) -> list[Fault]:
        """The faults, with `is_poll` brought up to date."""
        return [
            fault._replace(is_poll=self._ever_answered[_identity(fault.request)] >= SAME_REQUEST)
            for fault in self.faults.values()
        ]


def _identity(request: Request) -> object:
    return CACHE_BUSTER.sub("", request.url), request.body
