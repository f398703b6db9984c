"""Cuts off a body that keeps coming, and so never times out, but would not end in any reasonable time."""

import asyncio
import time

import aiohttp

from mediacrawl.jobs import Failed, Halt
from mediacrawl_extractors import format_size

# Times are multiples of --timeout, and rates are in bytes a second.
CHECK_INTERVAL = 2
TRICKLE_RATE = 100
# A body of no stated length has this long, plus the time that its bytes would take at a rate above any radio's.
OPEN_ENDED_TIME = 60
OPEN_ENDED_RATE = 100_000
LONGEST_TIME = 2880


class Watchdog:
    """While it is entered, whoever reads such a body gets a Halt."""

    def __init__(self, response: aiohttp.ClientResponse, timeout: float) -> None:
        self.response, self.timeout = response, timeout
        self._started = time.monotonic()
        self._received = 0
        self._timer: asyncio.TimerHandle | None = None

    def __enter__(self) -> None:
        self._schedule()

    def __exit__(self, *_: object) -> None:
        if self._timer:
            self._timer.cancel()

    def _schedule(self) -> None:
        if not self.response.content.is_eof():
            self._timer = asyncio.get_running_loop().call_later(CHECK_INTERVAL * self.timeout, self._check)

    def _check(self) -> None:
        content = self.response.content
        if not content.is_eof() and (fault := self._fault(content.total_raw_bytes)):
            content.set_exception(Halt(fault))
        else:
            self._received = content.total_raw_bytes
            self._schedule()

    def _fault(self, received: int) -> Failed | None:
        if received - self._received < TRICKLE_RATE * CHECK_INTERVAL * self.timeout:
            return Failed("timeout", f"it trickles in at under {TRICKLE_RATE} bytes a second", transient=True)
        allowed = LONGEST_TIME * self.timeout
        if self.response.content_length is None:
            allowed = min(allowed, OPEN_ENDED_TIME * self.timeout + received / OPEN_ENDED_RATE)
        if (elapsed := time.monotonic() - self._started) > allowed:
            progress = f"{format_size(received)} in {elapsed:.0f} s"
            return Failed("timeout", f"it seems endless ({progress}); a longer --timeout allows more")
        return None
