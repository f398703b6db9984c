"""Holds one host's requests to its pace."""

import asyncio
import math
import time

from mediacrawl.jobs import Failed, Halt

# During a longer pause no job is held open: its request fails, and the coordinator tries again afterwards.
LONGEST_PAUSE = 120


class Gate:
    """Entered for the length of a request.

    The coordinator paces whole jobs. This also covers what a job requests on its own, such as a page's scripts.
    """

    def __init__(self, slots: int, delay: float, sockets: asyncio.Semaphore) -> None:
        """All hosts share `sockets`."""
        self.slots, self.delay, self._sockets = slots, delay, sockets
        self._in_flight = 0
        self._line = asyncio.Lock()
        self._room = asyncio.Event()
        self._last_start = self._paused_until = -math.inf

    def set_pace(self, delay: float, slots: int) -> None:
        self.slots, self.delay = max(slots, 1), delay
        self._room.set()

    def pause(self, seconds: float, is_refusal: bool) -> None:
        """Some servers ask for a pause with every answer, so a long one counts only if it comes with a refusal."""
        seconds = seconds if is_refusal else min(seconds, LONGEST_PAUSE)
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    async def __aenter__(self) -> None:
        async with self._line:
            while True:
                if (left := self._paused_until - time.monotonic()) > LONGEST_PAUSE:
                    raise Halt(Failed("http", "its host has asked for a pause", transient=True, retry_after=left))
                if self._in_flight >= self.slots:
                    self._room.clear()
                    await self._room.wait()
                elif (wait := max(self._last_start + self.delay, self._paused_until) - time.monotonic()) > 0:
                    await asyncio.sleep(wait)
                else:
                    break
            await self._sockets.acquire()
            self._in_flight += 1
            self._last_start = time.monotonic()

    async def __aexit__(self, *_: object) -> None:
        self._sockets.release()
        self._in_flight -= 1
        self._room.set()
