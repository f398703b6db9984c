"""The one loop under `crawl` and `extract`: start jobs, settle their outcomes, commit."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from typing import Protocol

from mediacrawl.engine.plan import Claim, Plan
from mediacrawl.engine.progress import Progress
from mediacrawl.engine.stages import StageClaim, Stages
from mediacrawl.jobs import AMPLE_BACKLOG, Failed, Job, JoinWarcs, Outcome, ReadLocal
from mediacrawl.store import inbox
from mediacrawl.store.folder import Store
from mediacrawl_extractors import Record

log = logging.getLogger(__name__)

MAX_LOADING = 200
# Loaded resources that may wait for each extraction process.
BACKLOG_PER_WORKER = 8
# Also the longest that the loop takes to notice a request to stop.
COMMIT_SECONDS = 0.2


class Consumer(Protocol):
    """Whoever takes the records, in another thread."""

    progress: Progress

    @property
    def wants_more(self) -> bool: ...

    @property
    def has_left(self) -> bool: ...

    def deliver(self, records: list[Record]) -> None: ...


class Executor(Protocol):
    """The runner in this process, or its stand-in for those in others."""

    def capacity(self) -> int:
        """How many extractions can run at once. Raises Error if none ever will."""

    def run(self, job: Job, loaded: Callable[[], None]) -> Awaitable[Outcome]: ...

    async def close(self) -> None: ...


class Engine:
    def __init__(self, plan: Plan, runner: Executor, store: Store, consumer: Consumer) -> None:
        settings = plan.settings
        self.plan, self.runner, self.store, self.settings, self.consumer = plan, runner, store, settings, consumer
        self._running: dict[asyncio.Future[Outcome], Claim] = {}
        self.stages = Stages(store, settings, consumer.progress, is_crawl=bool(plan.seeds))
        self._in_stages: dict[asyncio.Future[Outcome], StageClaim] = {}
        self._loading: set[Claim] = set()
        self._ended: deque[asyncio.Future[Outcome]] = deque()
        self._wake = asyncio.Event()
        self._paused, self._capacity = False, 0
        self._uncommitted: list[Record] = []
        self._last_commit = time.monotonic()

    async def run(self) -> bool:
        """Returns False if it was stopped. Raises Error if the plan has ended without doing its job."""
        self.store.set_fact("paused", "no")
        self.store.set_fact("working_on", "crawl" if self.plan.seeds else "extract")
        try:
            self.stages.prepare()
            if not await self._go_through(self.plan.prepare()):
                return False
            finished = await self._work() and await self._go_through(self.plan.wind_up())
            self._commit()
            if finished and self.settings.cluster and self.settings.warc:
                finished = await self._join_warcs()
            if finished:
                self._conclude()
            return finished
        finally:
            tasks = [*self._running, *self._in_stages]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await self.runner.close()

    async def _go_through(self, steps: Iterable[list[Record] | None]) -> bool:
        """Returns False if it was stopped."""
        for records in steps:
            self._uncommitted += records or ()
            self._commit()
            while not (self.consumer.wants_more or self.consumer.has_left):
                await asyncio.sleep(COMMIT_SECONDS)
            if self.consumer.has_left:
                return False
        return True

    async def _join_warcs(self) -> bool:
        """Returns False if it was stopped."""
        joining = asyncio.ensure_future(self.runner.run(JoinWarcs(), loaded=lambda: None))
        while not (joining.done() or self.consumer.has_left):
            self.runner.capacity()  # It raises if the cluster is gone.
            await asyncio.wait([joining], timeout=COMMIT_SECONDS)
        if joining.done() and isinstance(failure := joining.result(), Failed):
            log.warning("the small WARCs stay as they are until the next run: %s", failure.message)
        return joining.done()

    def _conclude(self) -> None:
        self.stages.conclude()
        try:
            self.plan.conclude()
        finally:
            self.store.commit()

    async def _work(self) -> bool:
        """Returns whether the work ran out, rather than being stopped."""
        self._take_orders()
        while not self.consumer.has_left:
            self._wake.clear()
            self._capacity = self.runner.capacity()
            while self._ended:
                self._settle(self._ended.popleft())
            self._uncommitted += self.stages.withhold(self.plan.settle_held())
            while self._has_room() and (claim := self.plan.claim()):
                self._start(claim)
            pause = self.plan.pause()
            is_through = not self._running and (pause is None or self._at_limit())
            self._start_stages(is_through)
            if is_through and not self.stages.has_work:
                return True
            if time.monotonic() - self._last_commit >= COMMIT_SECONDS:
                self._commit()
                self._take_orders()
            await self._sleep(pause if pause is not None and self._has_room() else COMMIT_SECONDS)
        return False

    def _take_orders(self) -> None:
        for order in inbox.take(self.store.folder):
            if not isinstance(order, inbox.SetPaused):
                self.plan.obey(order)
            elif order.paused != self._paused:
                self._paused = order.paused
                self.store.set_fact("paused", "yes" if order.paused else "no")
                log.warning("%s from the web page", "paused" if order.paused else "resumed")
            self._commit()
            self._wake.set()

    async def _sleep(self, seconds: float) -> None:
        alarm = asyncio.get_running_loop().call_later(min(seconds, COMMIT_SECONDS), self._wake.set)
        await self._wake.wait()
        alarm.cancel()

    def _at_limit(self) -> bool:
        # Each job under way may yet become a record, so the limit is never passed.
        if self.settings.limit is None or (counted := self.plan.counted()) is None:
            return False
        return counted + len(self._running) >= self.settings.limit

    @property
    def _backlog(self) -> int:
        return len(self._running) - len(self._loading) - len(self._ended)

    def _wake_if_short(self) -> None:
        if self._backlog < AMPLE_BACKLOG * max(self._capacity, 1):
            self._wake.set()

    def _has_room(self) -> bool:
        return (
            self._backlog < BACKLOG_PER_WORKER * self._capacity
            and len(self._loading) < MAX_LOADING
            and not self._paused
            and self.consumer.wants_more
            and not self._at_limit()
        )

    def _start(self, claim: Claim) -> None:
        task = asyncio.ensure_future(self.runner.run(claim.job, loaded=lambda: self._release(claim)))
        task.add_done_callback(self._on_end)
        self._running[task] = claim
        if not isinstance(claim.job, ReadLocal):
            self._loading.add(claim)

    def _start_stages(self, is_last_work: bool) -> None:
        while self.stages.has_work and not self._paused and len(self._in_stages) < self.runner.capacity():
            if not self.consumer.wants_more or (claim := self.stages.claim(is_last_work)) is None:
                break
            task = asyncio.ensure_future(self.runner.run(claim.job, loaded=lambda: None))
            task.add_done_callback(self._on_end)
            self._in_stages[task] = claim

    def _on_end(self, task: asyncio.Future[Outcome]) -> None:
        self._ended.append(task)
        self._wake_if_short()

    def _release(self, claim: Claim) -> None:
        if claim in self._loading:
            self._loading.remove(claim)
            self.plan.release(claim)
            self._wake_if_short()

    def _settle(self, task: asyncio.Future[Outcome]) -> None:
        if task in self._in_stages:
            self.stages.settle(self._in_stages.pop(task), task.result())
            return
        claim = self._running.pop(task)
        self._uncommitted += self.stages.withhold(self.plan.settle(claim, task.result()))
        self._release(claim)

    def _commit(self) -> None:
        """A record is handed on only once it is safe."""
        self.store.commit()
        self._last_commit = time.monotonic()
        progress = self.consumer.progress
        progress.queued = self.store.frontier.queued
        records, self._uncommitted = self._uncommitted + self.stages.take_finished(), []
        for record in records:
            progress.count(record)
            log.info(
                "%s %s %s%s",
                record.status,
                record.kind,
                record.source,
                f": {record.error.message}" if record.error else "",
            )
        if records:
            self.consumer.deliver(records)
