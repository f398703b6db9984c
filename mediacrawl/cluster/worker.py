"""The worker's side: a node for each run, in a thread of its own so that Dask's loop stays free."""

import asyncio
import os
import pickle
import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path

import distributed

from mediacrawl.cluster.setup import Setup
from mediacrawl.cluster.warcs import WarcSender, join_all
from mediacrawl.jobs import Extracted, Job, JoinWarcs, ReadLocal, Unchanged
from mediacrawl.nodes.messages import News, Orders, Result
from mediacrawl.nodes.node import Node
from mediacrawl.pool.staging import staging
from mediacrawl.runner import Runner
from mediacrawl.store.folder import WARCS
from mediacrawl_extractors import Fetch, StorageError, asset_holders, pending_folder

# A coordinator that was killed says no goodbye.
IDLE_SECONDS = 300
MOST_COOKIES_REMEMBERED = 100_000

_threads: dict[str, "NodeThread"] = {}


async def start(run: str, node: str, pickled_setup: bytes, dask_worker: distributed.Worker) -> None:
    """The new node takes the place of any that the run had here, whose jobs have gone to others."""
    dismiss(run)
    dask_worker.handlers["mediacrawl_call"] = _call
    thread = _threads[node] = NodeThread(run, node, pickled_setup, dask_worker)
    thread.start()
    await asyncio.wrap_future(thread.node)


def stay(node: str) -> None:
    """A task that lasts as long as the node, and takes up none of Dask's threads."""
    distributed.secede()
    if thread := _threads.get(node):
        thread.join()


def dismiss(run: str) -> None:
    for thread in list(_threads.values()):
        thread.is_dismissed |= thread.run_id == run


async def _call(node: str, orders: bytes, wants_news: bool) -> bytes | None:
    """None if the node is no more."""
    if (thread := _threads.get(node)) is None or thread.is_dismissed:
        return None
    answer = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(thread.answer(orders, wants_news), thread.loop))
    await asyncio.wait([answer])
    return None if answer.cancelled() else answer.result()


class NodeThread(threading.Thread):
    loop: asyncio.AbstractEventLoop

    def __init__(self, run: str, name: str, pickled_setup: bytes, worker: distributed.Worker) -> None:
        super().__init__(name=name, daemon=True)
        self.run_id, self._pickled_setup, self._worker = run, pickled_setup, worker
        self.node: Future[Node] = Future()
        self.is_dismissed, self._last_used = False, time.monotonic()

    def run(self) -> None:
        scratch = Path(tempfile.mkdtemp(prefix="mediacrawl-", dir=self._worker.local_directory))
        try:
            asyncio.run(self._stay_open(scratch))
        finally:
            del _threads[self.name]
            shutil.rmtree(scratch, ignore_errors=True)

    async def answer(self, orders: bytes, wants_news: bool) -> bytes:
        self._last_used = time.monotonic()
        (node := self.node.result()).take(orders)
        return await node.next_news() if wants_news else b""

    async def _stay_open(self, scratch: Path) -> None:
        self.loop = asyncio.get_running_loop()
        try:
            node = WorkerNode(pickle.loads(self._pickled_setup), self._worker, scratch)
        except Exception as error:
            self.node.set_exception(error)
            return
        self.node.set_result(node)
        while not self.is_dismissed:
            await asyncio.sleep(0.1)
            self.is_dismissed |= time.monotonic() - self._last_used > max(IDLE_SECONDS, node.runner.settings.timeout)
        await node.close()


class WorkerNode(Node):
    """It shares cookies with the other nodes, and no disk with the coordinator."""

    def __init__(self, setup: Setup, worker: distributed.Worker, scratch: Path) -> None:
        settings = setup.unpack(scratch, worker.state.nthreads)
        warcs = scratch / WARCS if settings.warc else None
        super().__init__(runner := Runner(settings, setup.seeds, None, str(scratch), warcs=warcs))
        self.name, self.scratch = str(worker.name), scratch
        self._sends_assets = setup.has_folder and not settings.assets
        self._cookies_seen: set[int] = set()
        self._warcs: WarcSender | None = None
        # Loading the client later would push a first request up against the next.
        if setup.seeds:
            runner.client.cookies.start_journal()
            if runner.bucket and runner.client.recorder:
                self._warcs = WarcSender(runner.client.recorder.writer, runner.bucket)

    def _obey(self, orders: Orders) -> None:
        if len(self._cookies_seen) > MOST_COOKIES_REMEMBERED:
            self._cookies_seen.clear()
        for number in sorted(orders.cookies.keys() - self._cookies_seen):
            self._cookies_seen.add(number)
            self.runner.client.cookies.add(orders.cookies[number], is_news=False)
        super()._obey(orders)

    def _take_news(self) -> News:
        self.news.cookies = self.runner.client.cookies.take_changes() if self.runner.seeds else []
        return super()._take_news()

    async def _perform(self, job: Job, loaded: Callable[[], None]) -> Result:
        if isinstance(job, ReadLocal) and (path := job.path) and not os.path.lexists(path):
            advice = "with --cluster, every worker needs the files at the same path"
            return Result(failure=f"the worker {self.name} cannot see {os.fsdecode(path)!r}; {advice}")
        try:
            if isinstance(job, JoinWarcs):
                assert self.runner.bucket
                await join_all(self.runner.bucket, self.scratch)
                return Result(Unchanged())
            result = await self._with_files(job, loaded)
            if self._warcs:
                await self._warcs.send()
        except StorageError as error:
            raise StorageError(f"on the worker {self.name}: {error}") from error
        return result

    async def _with_files(self, job: Job, loaded: Callable[[], None]) -> Result:
        with ExitStack() as stack:
            folder = stack.enter_context(staging(str(self.scratch))) if self._sends_assets else None
            result = await super()._perform(job, loaded)
            if isinstance(result.outcome, Extracted):
                own = result.outcome.records[0]
                own.fetch = own.fetch or Fetch()
                own.fetch.worker = self.name
                result.stage_inputs = self._take_stage_inputs(result.outcome)
                paths = (holder.path for holder in asset_holders(result.outcome.records))
                result.assets = {path: Path(folder, path).read_bytes() for path in paths if path} if folder else {}
        return result

    def _take_stage_inputs(self, outcome: Extracted) -> dict[str, bytes]:
        contents, taken = {record.sha256 for record in outcome.records}, {}
        for path in pending_folder(self.scratch).glob("*"):
            if path.name.partition(".")[0] in contents:
                taken[path.name] = path.read_bytes()
                path.unlink()
        return taken
