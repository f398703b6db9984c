"""Waits until a page has what it is going to have."""

import asyncio
import time
from typing import Any

import msgspec
from playwright import async_api as playwright

from mediacrawl.rendering.traffic import Traffic

LOOK_SECONDS = 0.07
QUIET_SECONDS = 0.2
# How long a page that scripts have filled may go on changing, or waiting for data.
FILLED_SECONDS = 3
# The longest timer that is waited for, on a page with content and on one without.
TIMER_SECONDS, EMPTY_TIMER_SECONDS = 2.5, 10
# Waiting for the host's pace is free for this long.
MOST_PACED_SECONDS = 120
# What each reading of the page is given, even when time has run out.
GRACE_SECONDS = 3
ENOUGH_TEXT = 200
SCROLLS, SCREENS_PER_SCROLL = 5, 20


class State(msgspec.Struct):
    """What watch.js sees, outside the page's header, menus and footer."""

    text: int = 0
    elements: int = 0
    # Whether it shows words such as "Loading".
    placeholder: bool = False
    # The delay of its shortest pending timer.
    timer: float | None = None
    parsing: bool = True


class Settling:
    """Raises TimeoutError if the page stops answering."""

    def __init__(self, page: playwright.Page, traffic: Traffic, timeout: float, static_text: int) -> None:
        self.page, self.traffic, self.timeout, self.static_text = page, traffic, timeout, static_text
        self.state = State()
        self._spent = self._paced = 0.0
        self._looked = time.monotonic()

    async def run(self, wait_for: str | None = None) -> bool:
        """Whether the selector, if there is one, appeared in time."""
        await self._load()
        appeared = wait_for is None or await self._has(wait_for)
        while wait_for and not appeared and self._spent < self.timeout:
            await asyncio.sleep(LOOK_SECONDS)
            self._count_time()
            if appeared := await self._has(wait_for):
                await self._load()
        self.traffic.give_up()
        return appeared

    async def ask(self, call: str) -> Any:
        seconds = max(self.timeout - self._spent, GRACE_SECONDS)
        return await asyncio.wait_for(self.page.evaluate(f"__mediacrawl.{call}"), seconds)

    async def _has(self, selector: str) -> bool:
        seconds = max(self.timeout - self._spent, GRACE_SECONDS)
        return await asyncio.wait_for(self.page.locator(f"css={selector}").count(), seconds) > 0

    async def _load(self) -> None:
        await self._settle()
        for _ in range(SCROLLS):
            if self._spent >= self.timeout or not await self.ask(f"scroll({SCREENS_PER_SCROLL})"):
                break
            await self._settle()

    async def _settle(self) -> None:
        changed, waited, patience = time.monotonic(), 0.0, self.timeout
        while self._spent < self.timeout:
            await asyncio.sleep(LOOK_SECONDS)
            before, self.state = self.state, msgspec.convert(await self.ask("state()"), State)
            waited += self._count_time()
            if (before.text, before.elements) != (self.state.text, self.state.elements):
                changed = time.monotonic()
            if self.state.parsing or self.traffic.awaits_code:
                continue
            if patience != (patience := self._patience()):
                waited = 0
            quiet = time.monotonic() - max(changed, self.traffic.last_answer) >= QUIET_SECONDS
            if waited >= patience or (quiet and not self._expects_more(waited)):
                return

    def _count_time(self) -> float:
        """The seconds since the last look that count against the page."""
        before, self._looked = self._looked, time.monotonic()
        seconds = self._looked - before
        if self.traffic.is_paced and self._paced < MOST_PACED_SECONDS:
            self._paced += seconds
            return 0
        self._spent += seconds
        return seconds

    @property
    def _is_empty(self) -> bool:
        return self.state.placeholder or self.state.text <= self.static_text < ENOUGH_TEXT

    def _patience(self) -> float:
        """A slow answer looks just like a long poll, so the less a page has, the longer it is given."""
        if self._is_empty:
            return self.timeout
        if self.state.text >= self.static_text + ENOUGH_TEXT:
            return FILLED_SECONDS
        return max(self.timeout / 3, FILLED_SECONDS)

    def _expects_more(self, waited: float) -> bool:
        longest = EMPTY_TIMER_SECONDS if self._is_empty else TIMER_SECONDS
        awaits_timer = self.state.timer is not None and self.state.timer <= longest
        return bool(self.traffic.pending or awaits_timer or (self.traffic.silent_sockets and waited < longest))
