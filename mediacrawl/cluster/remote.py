"""The coordinator's side: stands in for the runner, and sends each job to a worker."""

import asyncio
import io
import itertools
import logging
import os
import re
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

import distributed
from msgspec import msgpack
from msgspec.structs import replace

from mediacrawl import urls
from mediacrawl.cluster.connection import CONNECTION_LOST, POLL_SECONDS, Connection
from mediacrawl.cluster.cookies import CookieJournal
from mediacrawl.cluster.messages import JobMessage, ResultMessage, Setup
from mediacrawl.cluster.placement import choose
from mediacrawl.errors import Error
from mediacrawl.jobs import Failed, Job, Outcome, ReadLocal, RunStage
from mediacrawl.loaders.jar import Cookie
from mediacrawl.settings import Settings
from mediacrawl_extractors import save_asset

STAGE_INPUT = re.compile(r"[0-9a-f]{64}(\.\w+){1,2}")

decode_result = msgpack.Decoder(ResultMessage).decode


class RemoteRunner:
    def __init__(self, settings: Settings, seeds: Sequence[str], folder: str | None, pending: Path) -> None:
        assert settings.cluster
        if not logging.getLogger("mediacrawl").isEnabledFor(logging.DEBUG):
            # What matters is said here, in our own words and without tracebacks.
            logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self.folder, self.pending = folder, pending
        setup = Setup.pack(settings, list(seeds), folder is not None)
        self.connection = Connection(settings.cluster, f"mediacrawl-{uuid.uuid4().hex}", setup, self._on_loaded)
        self._cookies = CookieJournal()
        self._numbers = itertools.count(1)
        self._jobs: Counter[str] = Counter()
        self._loaded: dict[int, Callable[[], None]] = {}
        self._job_ended = asyncio.Event()

    def capacity(self) -> int:
        self.connection.check()
        return sum(self.connection.workers.values())

    async def close(self) -> None:
        await self.connection.close()

    async def run(self, job: Job, loaded: Callable[[], None]) -> Outcome:
        number = next(self._numbers)
        if isinstance(job, RunStage) and job.is_ours:
            job = replace(job, source=replace(job.source, data=await asyncio.to_thread(job.source.read), path=None))
        self._loaded[number] = loaded
        try:
            result = await self._send(number, job)
        except distributed.KilledWorker as error:
            return Failed("crash", f"it was given up after {error.allowed_failures + 1} workers died while they had it")
        except Exception as error:
            # Dask may have passed it from a lost worker to one that cannot run it.
            return Failed("crash", f"a worker failed on it: {error!r}", transient=True)
        finally:
            del self._loaded[number]
        return self._unpack(job, result)

    async def _send(self, number: int, job: Job) -> ResultMessage:
        """An outage of the scheduler is no fault of the job, which waits."""
        host = "" if isinstance(job, ReadLocal | RunStage) else urls.split(job.url).host
        while True:
            worker = await self._place(host)
            self._jobs[worker] += 1
            try:
                return decode_result(
                    await self.connection.submit(JobMessage(number, job, self._cookies.for_host(host)), worker)
                )
            except CONNECTION_LOST:
                await asyncio.sleep(POLL_SECONDS)
            finally:
                self._jobs[worker] -= 1
                self._job_ended.set()

    async def _place(self, host: str) -> str:
        while True:
            # A file can wait here for whichever worker is free first. A download must go when its host's turn comes.
            workers = self.connection.workers
            if ready := {worker: cores for worker, cores in workers.items() if host or self._jobs[worker] <= cores}:
                return choose(host, ready, self._jobs)
            self._job_ended.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._job_ended.wait(), POLL_SECONDS)

    def _on_loaded(self, event: Any) -> None:
        number, cookies = event
        self._cookies.note(msgpack.decode(cookies, type=list[Cookie]))
        if loaded := self._loaded.get(number):
            loaded()

    def _unpack(self, job: Job, result: ResultMessage) -> Outcome:
        if result.outcome is None:
            if isinstance(job, ReadLocal) and job.path and not os.path.lexists(job.path):
                return Failed("unreadable", "it was removed during the run")
            raise Error(result.failure)
        self._cookies.note(result.cookies)
        for path, content in result.assets.items():
            assert self.folder
            # Its name follows from its content, so a worker cannot choose where it goes.
            save_asset(self.folder, io.BytesIO(content), PurePosixPath(path).suffix)
        for name, content in result.stage_inputs.items():
            if STAGE_INPUT.fullmatch(name):
                self.pending.mkdir(exist_ok=True)
                (self.pending / "unfinished").write_bytes(content)
                (self.pending / "unfinished").replace(self.pending / name)
        return result.outcome
