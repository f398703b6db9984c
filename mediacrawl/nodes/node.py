"""A runner that takes its jobs in batches, and gathers what comes of them."""

import asyncio
import time
from collections.abc import Callable
from functools import partial

from msgspec import Raw, msgpack

from mediacrawl import urls
from mediacrawl.jobs import AMPLE_BACKLOG, Download, Failed, Job, Returned
from mediacrawl.nodes.messages import News, Orders, Result, decode_orders
from mediacrawl.runner import Runner
from mediacrawl_extractors import Record, StorageError

# How long a node with ample jobs holds its news back: if a core is idle, if few downloads wait for one, and if many do.
IDLE_HOLD, BUSY_HOLD, FULL_HOLD = 0.01, 0.1, 0.5


class Node:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.news = News()
        self._running: dict[int, asyncio.Task[None]] = {}
        self._loaded: set[int] = set()
        self._twins: dict[str, asyncio.Future[list[Record]]] = {}
        # For each host that has sent a Retry-After, when that ends.
        self._pauses: dict[str, float] = {}
        self._is_due = asyncio.Event()
        self._alarm: asyncio.TimerHandle | None = None
        self._held_since: float | None = None
        self._is_urgent = False

    def take(self, packed_orders: bytes) -> None:
        self._obey(decode_orders(packed_orders))

    async def next_news(self) -> bytes:
        await self._is_due.wait()
        self._is_due.clear()
        if self._alarm:
            self._alarm.cancel()
        return msgpack.encode(self._take_news())

    async def ask_for_twin(self, sha256: str) -> list[Record]:
        if sha256 not in self._twins:
            self._twins[sha256] = asyncio.get_running_loop().create_future()
            self.news.twins_wanted.append(sha256)
            self.announce()
        return await self._twins[sha256]

    def announce(self) -> None:
        """There is news. The sooner the cores need the coordinator's answer, the sooner it goes."""
        cores, loop = self.runner.capacity(), asyncio.get_running_loop()
        if self._is_urgent or len(self._running) - len(self._twins) < AMPLE_BACKLOG * cores:
            self._is_due.set()
            return
        waiting = len(self._loaded) - len(self._twins)
        hold = IDLE_HOLD if waiting < cores else BUSY_HOLD if waiting < AMPLE_BACKLOG * cores else FULL_HOLD
        self._held_since = self._held_since or loop.time()
        if self._alarm:
            self._alarm.cancel()
        self._alarm = loop.call_at(self._held_since + hold, self._is_due.set)

    async def close(self) -> None:
        tasks = list(self._running.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self.runner.close()

    def _obey(self, orders: Orders) -> None:
        for sha256, records in orders.twins.items():
            self._twins.pop(sha256).set_result(records)
        for number, job in orders.jobs.items():
            self._running[number] = asyncio.create_task(self._serve(number, job))
        # News that was due for want of jobs can wait again.
        if orders.jobs and self._is_due.is_set():
            self._is_due.clear()
            self._held_since = None
            self.announce()

    def _take_news(self) -> News:
        news, self.news, self._held_since, self._is_urgent = self.news, News(), None, False
        return news

    async def _perform(self, job: Job, loaded: Callable[[], None]) -> Result:
        host = urls.split(job.url).host if isinstance(job, Download) else ""
        if self._pauses.get(host, 0) > time.monotonic():
            return Result(Returned())
        outcome = await self.runner.run(job, loaded)
        match outcome:
            case Failed("http", transient=True, retry_after=seconds) if host and seconds:
                self._pauses[host] = max(self._pauses.get(host, 0), time.monotonic() + seconds)
        return Result(outcome)

    async def _serve(self, number: int, job: Job) -> None:
        try:
            packed = msgpack.encode(result := await self._perform(job, partial(self._note_loaded, number)))
        except StorageError as error:
            packed = msgpack.encode(result := Result(failure=str(error).encode(errors="replace").decode()))
        except Exception as error:
            cause = f"a worker failed on it: {type(error).__name__}: {str(error)!r}"
            packed = msgpack.encode(result := Result(Failed("crash", cause, transient=True)))
        del self._running[number]
        self._loaded.discard(number)
        self.news.results[number] = Raw(packed)
        # The run must stop, or a host may be asking for a slower pace.
        self._is_urgent |= result.outcome is None or isinstance(result.outcome, Failed)
        self.announce()

    def _note_loaded(self, number: int) -> None:
        self._loaded.add(number)
        self.news.loaded.append(number)
        self.announce()
