"""Waits until a page has finished loading and changing."""

import asyncio
import json
import time
from typing import Any, Literal

import msgspec
from playwright import async_api as playwright

from mediacrawl.rendering.traffic import Traffic
from mediacrawl_extractors import ENOUGH_TEXT

LOOK_SECONDS = 0.05
# How long a page must have done nothing: after loading, after a scroll or a press, and while it has nothing to show.
QUIET_SECONDS, STEP_QUIET_SECONDS, BARE_QUIET_SECONDS = 0.2, 0.1, 1
# On a busy machine, quiet times grow by the ratio of a look's real time to this one, up to a limit.
USUAL_LAG, MOST_SLOWDOWN = 0.02, 10
# How long a page that scripts have filled may go on working without growing, and the longest that it waits for data.
FILLED_SECONDS, DATA_SECONDS = 3, 15
# The longest timer or task that is waited for, on a page with content and on one without.
TIMER_SECONDS, EMPTY_TIMER_SECONDS = 2.5, 10
# Once a page is at rest, its timers of up to EMPTY_TIMER_SECONDS are fired early, at most this many times.
MOST_SKIPS = 3
# More of a framework's steps than this between two looks are work, and no animation.
ANIMATION_STEPS = 10
# Time spent waiting for the host's pace does not count against the timeout, up to this much.
MOST_PACED_SECONDS = 120
# What each reading of the page is given, even when time has run out.
GRACE_SECONDS = 3


class State(msgspec.Struct):
    """What page/watch.js sees."""

    # Outside the page's header, menus and footer.
    text: int = 0
    elements: int = 0
    media: int = 0
    # Whether it shows words such as "Loading", or a picture that says the same.
    placeholder: bool = False
    spinner: bool = False
    # Whether its main element stands empty.
    hollow: bool = False
    # Whether it has only headings behind a notice that asks for consent.
    walled: bool = False
    # Whether it has more content than at any earlier look.
    grew: bool = False
    steps: int = 0
    open_requests: int = 0
    # The delay of its shortest pending timer, and the age of the latest task that the browser still does for it.
    timer: float | None = None
    task: float | None = None
    parsing: bool = True
    loading: bool = False


class Settling:
    """Raises TimeoutError if the page stops answering."""

    def __init__(
        self, page: playwright.Page, session: playwright.CDPSession, traffic: Traffic, timeout: float, static_text: int
    ) -> None:
        self.page, self.traffic, self.timeout, self.static_text = page, traffic, timeout, static_text
        self.session, self.state = session, State()
        # Lists and parts each have the whole timeout. `_spent` is what the current one of them has used.
        self._account, self._other_accounts = "lists", {"parts": 0.0}
        self._spent = self._paced = self._lag = 0.0
        self._looked = time.monotonic()
        # Whether time ran out while it was loading or growing.
        self.was_cut_short = False
        self._has_loaded = False

    @property
    def has_time(self) -> bool:
        return self._spent < self.timeout

    def charge(self, account: Literal["lists", "parts"]) -> None:
        """Counts time against this account from now on. Paging lists and pressing parts each get the whole timeout."""
        self._count_time()
        self._other_accounts[self._account] = self._spent
        self._account, self._spent = account, self._other_accounts[account]

    async def load(self, wait_for: str | None = None) -> bool:
        """Waits for the page to load, and then restarts the timeout. False if `wait_for` did not appear in time."""
        await self.settle()
        for _ in range(MOST_SKIPS):
            if not (self.has_time and self.state.timer and await self.ask("skipDelays", EMPTY_TIMER_SECONDS)):
                break
            await self.settle()
        appeared = wait_for is None or await self._has(wait_for)
        while wait_for and not appeared and self.has_time:
            await asyncio.sleep(LOOK_SECONDS)
            self._count_time()
            if appeared := await self._has(wait_for):
                await self.settle()
        self._has_loaded, self._spent = True, self._spent if self.was_cut_short else 0
        return appeared

    async def ask(self, function: str, argument: object = None) -> Any:
        """Calls a function of page/explore.js. Playwright's own way fails on a page that redefines `Map`."""
        call = {
            "expression": f"__mediacrawl.{function}({json.dumps(argument)})",
            "returnByValue": True,
            "awaitPromise": True,
            "userGesture": True,
        }
        seconds = max(self.timeout - self._spent, GRACE_SECONDS * self._slowdown)
        answer = await asyncio.wait_for(self.session.send("Runtime.evaluate", call), seconds)
        if failure := answer.get("exceptionDetails"):
            raise RuntimeError(failure.get("exception", {}).get("description") or failure["text"])
        return answer["result"].get("value")

    async def settle(self) -> None:
        active = grew = time.monotonic()
        waited, has_grown = 0.0, False
        while self.has_time:
            before = self.state
            # A slow look counts only as two normal ones, so that a busy machine does not use up the page's time.
            waited += min(await self._look(), 2 * LOOK_SECONDS)
            state, now = self.state, time.monotonic()
            if state.grew:
                grew, waited, has_grown = now, 0, before.text > 0
                self.traffic.forget_repeats()
            if self._is_at_work(before):
                active = now
            if state.parsing or self.traffic.awaits_code:
                waited = 0
                continue
            is_quiet = now - max(active, self.traffic.last_answer) >= self._quiet_seconds()
            if waited >= self._patience(before) or (is_quiet and not self._expects_more(waited)):
                break
        else:
            self.was_cut_short |= has_grown and time.monotonic() - grew < FILLED_SECONDS
        self.traffic.end_wait()

    async def _look(self) -> float:
        await asyncio.sleep(LOOK_SECONDS)
        began = time.monotonic()
        self.state = msgspec.convert(await self.ask("state"), State)
        self._lag = max(time.monotonic() - began, 0.6 * self._lag)
        return self._count_time()

    async def _has(self, selector: str) -> bool:
        seconds = max(self.timeout - self._spent, GRACE_SECONDS)
        return await asyncio.wait_for(self.page.locator(f"css={selector}").count(), seconds) > 0

    def _count_time(self) -> float:
        """The seconds since the last look that count against the page."""
        before, self._looked = self._looked, time.monotonic()
        seconds = self._looked - before
        if self.traffic.is_paced and self._paced < MOST_PACED_SECONDS:
            self._paced += seconds
            return 0
        self._spent += seconds
        return seconds

    def _is_at_work(self, before: State) -> bool:
        state = self.state
        # Such a request is on its way to us, or its answer on the way back.
        has_request_in_transit = state.open_requests > self.traffic.open_requests
        has_changed = (before.text, before.elements, before.steps) != (state.text, state.elements, state.steps)
        return has_changed or has_request_in_transit or (state.loading and not self._has_loaded)

    @property
    def _slowdown(self) -> float:
        return min(max(1, self._lag / USUAL_LAG), MOST_SLOWDOWN)

    @property
    def _is_empty(self) -> bool:
        is_short = self.state.text <= self.static_text < ENOUGH_TEXT and not self.state.media
        return not self._has_loaded and (self.state.placeholder or self.state.hollow or is_short)

    def _quiet_seconds(self) -> float:
        """Some work cannot be seen, such as the compiling of an imported module."""
        state = self.state
        if self._has_loaded:
            return STEP_QUIET_SECONDS * self._slowdown
        is_bare = state.placeholder or state.spinner or state.hollow or not (state.text or state.media)
        return (BARE_QUIET_SECONDS if is_bare else QUIET_SECONDS) * self._slowdown

    def _patience(self, before: State) -> float:
        """A slow answer looks just like a long poll, so the less a page has, the longer it is given."""
        if self._is_empty:
            return self.timeout
        is_starting = not self._has_loaded and (
            self.state.text < ENOUGH_TEXT or self.state.steps - before.steps > ANIMATION_STEPS
        )
        if is_starting or self.traffic.awaits_content(BARE_QUIET_SECONDS * self._slowdown):
            return min(max(self.timeout / 2, FILLED_SECONDS), DATA_SECONDS)
        return FILLED_SECONDS

    def _expects_more(self, waited: float) -> bool:
        state, longest = self.state, EMPTY_TIMER_SECONDS if self._is_empty else TIMER_SECONDS
        is_due = any(seconds is not None and seconds <= longest for seconds in (state.timer, state.task))
        return bool(is_due or self.traffic.pending or (self.traffic.silent_sockets and waited < longest))
