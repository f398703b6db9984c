"""The worker's side: one runner for each run, in a thread of its own so that Dask's loop stays free."""

import asyncio
import os
import pickle
import shutil
import tempfile
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

import distributed
from msgspec import msgpack

from mediacrawl.cluster.messages import JobMessage, ResultMessage, Setup
from mediacrawl.jobs import Extracted, Job, ReadLocal
from mediacrawl.loaders.jar import Cookie
from mediacrawl.pool.staging import staging
from mediacrawl.runner import Runner
from mediacrawl.store.folder import WARCS
from mediacrawl_extractors import Fetch, StorageError, asset_holders, pending_folder

# A coordinator that was killed says no goodbye.
IDLE_SECONDS = 300
# A job that ends this soon after its download needs no separate word that its host is free.
ANNOUNCE_SECONDS = 0.05
MOST_COOKIES_REMEMBERED = 100_000

_runs: dict[str, "WorkerRun"] = {}
_lock = threading.Lock()


def perform(run: str, pickled_setup: bytes, packed_message: bytes) -> bytes:
    """The Dask task."""
    worker, message = distributed.get_worker(), msgpack.decode(packed_message, type=JobMessage)
    # The pool bounds the work on the cores. A download must not wait for a thread, or its host's pace would slip.
    distributed.secede()
    with _lock:
        if run not in _runs:
            _runs[run] = WorkerRun(run, pickle.loads(pickled_setup), worker)
        served = _runs[run]
        served.last_used = time.monotonic()

    def announce(cookies: list[Cookie]) -> None:
        worker.loop.add_callback(worker.log_event, run, [message.number, msgpack.encode(cookies)])

    return msgpack.encode(asyncio.run_coroutine_threadsafe(served.serve(message, announce), served.loop).result())


def dismiss(run: str) -> None:
    with _lock:
        if served := _runs.pop(run, None):
            served.dismissed = True


class WorkerRun:
    def __init__(self, run: str, setup: Setup, worker: distributed.Worker) -> None:
        self.run, self.name, self.has_folder = run, str(worker.name), setup.has_folder
        self.scratch = Path(tempfile.mkdtemp(prefix="mediacrawl-", dir=worker.local_directory))
        settings = setup.unpack(self.scratch, worker.state.nthreads)
        warcs = self.scratch / WARCS if settings.warc else None
        self.runner = Runner(settings, setup.seeds, None, str(self.scratch), warcs=warcs)
        self._sending_warcs = asyncio.Lock()
        self.loop = asyncio.new_event_loop()
        self.last_used, self.dismissed = time.monotonic(), False
        self._serving: set[asyncio.Task[object]] = set()
        self._cookies_seen: set[int] = set()
        threading.Thread(target=self.loop.run_until_complete, args=(self._stay_open(),), daemon=True).start()

    async def serve(self, message: JobMessage, announce: Callable[[list[Cookie]], None]) -> ResultMessage:
        task = asyncio.current_task()
        assert task
        self._serving.add(task)
        try:
            if message.job is None:
                self._get_ready()
                return ResultMessage(self.name)
            if isinstance(message.job, ReadLocal) and (path := message.job.path) and not os.path.lexists(path):
                advice = "with --cluster, every worker needs the files at the same path"
                return ResultMessage(
                    self.name, failure=f"the worker {self.name} cannot see {os.fsdecode(path)!r}; {advice}"
                )
            self._take_cookies(message)
            return await self._do(message.job, announce)
        except StorageError as error:
            return ResultMessage(self.name, failure=f"on the worker {self.name}: {error}")
        finally:
            self._serving.remove(task)
            self.last_used = time.monotonic()

    async def _do(self, job: Job, announce: Callable[[list[Cookie]], None]) -> ResultMessage:
        timers: list[asyncio.TimerHandle] = []

        def loaded() -> None:
            timers.append(self.loop.call_later(ANNOUNCE_SECONDS, lambda: announce(self._new_cookies())))

        result = ResultMessage(self.name)
        comes_back = self.has_folder and not self.runner.settings.assets
        with staging(str(self.scratch)) if comes_back else nullcontext() as folder:
            result.outcome = await self.runner.run(job, loaded)
            for timer in timers:
                timer.cancel()
            if isinstance(result.outcome, Extracted):
                own = result.outcome.records[0]
                own.fetch = own.fetch or Fetch()
                own.fetch.worker = self.name
                result.stage_inputs = self._take_stage_inputs(result.outcome)
                paths = (holder.path for holder in asset_holders(result.outcome.records))
                result.assets = {path: Path(folder, path).read_bytes() for path in paths if path} if folder else {}
        await self._send_warcs()
        result.cookies = self._new_cookies()
        return result

    async def _send_warcs(self) -> None:
        """A worker may be lost at any time, so what a job wrote is in the bucket before its record is committed."""
        if not (self.runner.seeds and self.runner.bucket and (recorder := self.runner.client.recorder)):
            return
        async with self._sending_warcs:
            for path in await recorder.writer.take_files():
                # Two workers may begin a file in the same instant.
                name = path.name.replace(".", f"-{uuid.uuid4().hex[:8]}.", 1)
                await self.runner.bucket.put(f"{WARCS}/{name}", path, "application/warc")
                path.unlink()

    def _take_stage_inputs(self, outcome: Extracted) -> dict[str, bytes]:
        contents, taken = {record.sha256 for record in outcome.records}, {}
        for path in pending_folder(self.scratch).glob("*"):
            if path.name.partition(".")[0] in contents:
                taken[path.name] = path.read_bytes()
                path.unlink()
        return taken

    def _get_ready(self) -> None:
        """Loading the client takes long enough to push a first request up against the next."""
        if self.runner.seeds:
            self.runner.client.cookies.start_journal()

    def _take_cookies(self, message: JobMessage) -> None:
        self._get_ready()
        if len(self._cookies_seen) > MOST_COOKIES_REMEMBERED:
            self._cookies_seen.clear()
        for number, cookie in message.cookies:
            if number not in self._cookies_seen:
                self._cookies_seen.add(number)
                self.runner.client.cookies.add(cookie, is_news=False)

    def _new_cookies(self) -> list[Cookie]:
        return self.runner.client.cookies.take_changes() if self.runner.seeds else []

    async def _stay_open(self) -> None:
        while not self.dismissed:
            await asyncio.sleep(0.2)
            with _lock:
                if not self._serving and time.monotonic() - self.last_used > IDLE_SECONDS:
                    self.dismissed = True
                    _runs.pop(self.run, None)
        for task in self._serving:
            task.cancel()
        await asyncio.gather(*self._serving, return_exceptions=True)
        await self.runner.close()
        shutil.rmtree(self.scratch, ignore_errors=True)
