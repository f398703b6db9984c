"""Threads that outlive a run, to keep its worker processes for the next.

A worker's pipes belong to one event loop, and on Linux the worker dies with the thread that started it.
"""

import asyncio
import queue
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor

from mediacrawl.errors import UsageError
from mediacrawl.pool.supervisor import WarmWorkers


class EngineThread:
    def __init__(self) -> None:
        self.workers = WarmWorkers()
        self._loop = asyncio.Runner()
        # None ends the thread.
        self._calls: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="mediacrawl", daemon=True)
        self._thread.start()

    def submit(self, call: Callable[[], None]) -> None:
        self._calls.put(call)

    def run(self, work: Coroutine[None, None, None]) -> None:
        """For a submitted call. As after `asyncio.run`, nothing of the run goes on; but the loop stays open."""
        with ThreadPoolExecutor(thread_name_prefix="mediacrawl") as executor:
            self._loop.get_loop().set_default_executor(executor)
            try:
                self._loop.run(work)
            finally:
                self._loop.run(_cancel_other_tasks())

    def close(self) -> None:
        self._calls.put(None)
        self._thread.join()

    def _serve(self) -> None:
        with self._loop:
            while call := self._calls.get():
                call()
                del call  # It holds its run, and with that any bytes that were given to it.
            self._loop.run(self.workers.close())


class EngineThreads:
    """Lends each run a thread to itself, so that runs may overlap."""

    def __init__(self) -> None:
        self._idle: list[EngineThread] = []
        # For each thread that is lent, what stops its run.
        self._lent: dict[EngineThread, Callable[[], None]] = {}
        self._lock, self._is_closed = threading.Lock(), False

    def borrow(self, stop: Callable[[], None]) -> EngineThread:
        with self._lock:
            if self._is_closed:
                raise UsageError("this run's session is closed; iterate over the run inside the `with` block")
            thread = self._idle.pop() if self._idle else EngineThread()
            self._lent[thread] = stop
            return thread

    def give_back(self, thread: EngineThread) -> None:
        with self._lock:
            del self._lent[thread]
            self._idle.append(thread)

    def close(self) -> None:
        with self._lock:
            self._is_closed, stops = True, list(self._lent.values())
        for stop in stops:
            stop()
        while self._idle:
            self._idle.pop().close()


def _serves_browser(task: asyncio.Task[object]) -> bool:
    """Playwright's own tasks keep the connection to a warm browser."""
    return any(frame.f_globals["__name__"].startswith("playwright.") for frame in task.get_stack(limit=1))


async def _cancel_other_tasks() -> None:
    tasks = [task for task in asyncio.all_tasks() - {asyncio.current_task()} if not _serves_browser(task)]
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
