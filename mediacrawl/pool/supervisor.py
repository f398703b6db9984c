"""Starts workers, hands them tasks, and ends those that pass their limits."""

import asyncio
import logging
import os
import signal
import sys
import time
from contextlib import suppress
from typing import Any, Self

from msgspec.structs import replace

from mediacrawl.jobs import Failed, Listed
from mediacrawl.pool.launch import launch
from mediacrawl.pool.messages import (
    LENGTH_BYTES,
    CannotStore,
    Finished,
    Logged,
    PluginWarning,
    Reply,
    Task,
    Working,
    decode_reply,
    frame,
)
from mediacrawl.pool.staging import staged_folder
from mediacrawl.settings import Settings
from mediacrawl.stages import StageRequest, StageResult
from mediacrawl_extractors import (
    Problem,
    ReadOptions,
    Record,
    Source,
    StorageError,
    format_size,
    new_record,
    warn_of_plugin,
)

log = logging.getLogger(__name__)

CHECK_SECONDS = 0.1
# After a member ends its worker, the whole file is read again without it.
MAX_FATAL_MEMBERS = 10
# A new worker imports its libraries first, which is slow on a cold disk.
START_SECONDS = 30


class WorkerLost(Exception):
    """The worker is dead. `record` is its source's failed record, and `member` the child that it was reading."""

    def __init__(self, record: Record, member: str | None, problem: Problem) -> None:
        record.status, record.error = "error", problem
        self.record, self.member, self.problem = record, member, problem


class WarmWorkers:
    """Idle workers that pass from one run's pools to the next's, on one event loop."""

    def __init__(self) -> None:
        self.for_readers: list[Worker] = []
        self.for_stages: list[Worker] = []
        # What the renderer leaves here, by the settings that it was made with.
        self.browsers: dict[object, Any] = {}

    async def close(self) -> None:
        await asyncio.gather(*(worker.stop() for worker in self.for_readers + self.for_stages))
        await asyncio.gather(*(browser.close() for browser in self.browsers.values()))


class Pool:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._slots = asyncio.Semaphore(settings.worker_count)
        self._idle: list[Worker] = []
        self._is_sharing = False

    def share(self, idle: "list[Worker]") -> None:
        """Takes its workers from this list, and leaves them there, alive, when it closes."""
        self._idle, self._is_sharing = idle, True

    async def extract(self, source: Source, options: ReadOptions) -> list[Record]:
        return (await self._perform(Task(source, replace(options, folder=staged_folder() or options.folder)))).records

    async def list_slots(self, source: Source, after: list[int]) -> Listed | Failed:
        finished = await self._perform(Task(source, ReadOptions(), slots_after=after))
        problem = finished.records[0].error if finished.records else None
        return Failed(problem.code, problem.message) if problem else Listed(finished.slots)

    async def run_stage(self, source: Source, request: StageRequest) -> StageResult:
        finished = await self._perform(Task(source, ReadOptions(), stage=request))
        return finished.stage or StageResult(problem=finished.records[0].error)

    async def _perform(self, task: Task) -> Finished:
        async with self._slots:
            worker = self._idle.pop() if self._idle else await Worker.start()
            while True:
                try:
                    finished = await worker.perform(task, self._settings)
                except WorkerLost as lost:
                    # An earlier file may have left a used worker damaged or bloated, so this one gets a clean try.
                    if not worker.used or lost.problem.code == "timeout":
                        if lost.member is None or lost.member in task.fatal or len(task.fatal) == MAX_FATAL_MEMBERS:
                            return Finished([lost.record])
                        task.fatal[lost.member] = lost.problem
                    worker = await Worker.start()
                else:
                    self._idle.append(worker)
                    return finished

    async def close(self) -> None:
        if not self._is_sharing:
            await asyncio.gather(*(worker.stop() for worker in self._idle))
            self._idle.clear()


class Worker:
    _tasks: asyncio.WriteTransport
    # Those of the present task.
    _settings: Settings

    def __init__(self) -> None:
        self.used = False
        self._process = launch()
        self._replies = asyncio.StreamReader(limit=1 << 20)
        self._deadline = 0.0
        self._breach: Problem | None = None
        self._next_check: asyncio.TimerHandle | None = None

    @classmethod
    async def start(cls) -> Self:
        worker, loop = cls(), asyncio.get_running_loop()
        try:
            worker._tasks, _ = await loop.connect_write_pipe(asyncio.Protocol, worker._process.stdin)
            await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(worker._replies), worker._process.stdout)
        except BaseException:
            with worker._process:
                worker._kill()
            raise
        return worker

    async def perform(self, task: Task, settings: Settings) -> Finished:
        """The worker survives only if this returns."""
        self._settings = settings
        own, member = new_record(task.source.name), None
        self._allow(0 if self.used else START_SECONDS)
        self._schedule_check()
        try:
            self._tasks.write(frame(task))
            while True:
                match await self._receive():
                    case Working(current, extra_seconds):
                        own, member = (current, None) if current.id == own.id else (own, current.source)
                        self._allow(extra_seconds)
                    case Logged(text):
                        for line in text.splitlines():
                            log.debug("%s", line)
                    case PluginWarning(text):
                        warn_of_plugin(text)
                    case CannotStore(message):
                        raise StorageError(message)
                    case Finished() as finished:
                        self.used = True
                        return finished
        except asyncio.IncompleteReadError:
            status = await self.stop()
            raise WorkerLost(own, member, self._breach or _crash(status)) from None
        except BaseException:
            await self.stop()
            raise
        finally:
            if self._next_check:
                self._next_check.cancel()

    async def stop(self) -> int:
        self._kill()
        # Reading to the end lets the pipes close.
        await self._replies.read()
        self._tasks.close()
        return self._process.wait()

    async def _receive(self) -> Reply:
        length = int.from_bytes(await self._replies.readexactly(LENGTH_BYTES))
        reply: Reply = decode_reply(await self._replies.readexactly(length))
        return reply

    def _allow(self, extra_seconds: float) -> None:
        self._deadline = time.monotonic() + self._settings.extract_timeout + extra_seconds

    def _schedule_check(self) -> None:
        self._next_check = asyncio.get_running_loop().call_later(CHECK_SECONDS, self._check)

    def _check(self) -> None:
        seconds, memory = self._settings.extract_timeout, self._settings.max_memory
        if time.monotonic() > self._deadline:
            self._breach = Problem(
                "timeout", f"its extractor made no progress for {seconds:g} s; see --extract-timeout"
            )
        elif self._memory() > memory:
            self._breach = Problem("memory", f"its extractor took over {format_size(memory)}; see --max-memory")
        if self._breach:
            self._kill()
        else:
            self._schedule_check()

    def _memory(self) -> int:
        import psutil

        try:
            process = psutil.Process(self._process.pid)
            # There, a virtual environment's python.exe only launches the real one.
            family = [process, *process.children()] if sys.platform == "win32" else [process]
            return sum(member.memory_info().rss for member in family)
        except psutil.Error:
            return 0

    def _kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)  # The group holds any program that it started.


def _crash(status: int) -> Problem:
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return Problem("crash", f"its extractor crashed ({cause})")
