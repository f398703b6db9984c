"""A run as its caller sees it. The engine has a thread of its own, so scripts, notebooks and async code are alike."""

import asyncio
import atexit
import queue
import threading
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from mediacrawl.engine.loop import Engine, Executor
from mediacrawl.engine.plan import Plan
from mediacrawl.engine.progress import Progress
from mediacrawl.engine.threads import EngineThread, EngineThreads
from mediacrawl.errors import Error, NoSeedFetched, Unfinished, UsageError
from mediacrawl.programs import install_advice
from mediacrawl.runner import Runner
from mediacrawl.store.folder import WARCS, Store, open_temporary, open_to_write
from mediacrawl.warc.packing import repair
from mediacrawl_extractors import Record, StorageError, pending_folder

MOST_BATCHES_WAITING = 4
# On Windows, Ctrl-C does not end a wait that has no time limit.
WAKE_SECONDS = 0.2


class Mailbox:
    """Carries records from the engine's thread to the caller's."""

    def __init__(self) -> None:
        self.progress = Progress()
        self.has_left = False
        # None follows the last batch.
        self.batches: queue.SimpleQueue[list[Record] | None] = queue.SimpleQueue()
        self.failure: BaseException | None = None

    @property
    def wants_more(self) -> bool:
        return self.batches.qsize() < MOST_BATCHES_WAITING

    def deliver(self, records: list[Record]) -> None:
        self.batches.put(records)


class Run:
    """Iterate over it, with `for` or `async for`, to do the work and get each new record as it comes.

    Leaving the loop early stops the run and leaves its output folder ready to resume.
    """

    def __init__(self, make_plans: Callable[[Store], Iterable[Plan]], output: Path | None) -> None:
        """Sources with other options have other plans. Each is made when the last has ended."""
        self._make_plans, self._output = make_plans, output
        self._mailbox = Mailbox()
        self._ended = threading.Event()
        self._started = False
        self._threads: EngineThreads | None = None
        self._borrowed: EngineThread | None = None

    def on_threads(self, threads: EngineThreads) -> Self:
        """Makes it a session's run, which borrows a thread with warm workers."""
        self._threads = threads
        return self

    @property
    def progress(self) -> Progress:
        return self._mailbox.progress

    def __iter__(self) -> Iterator[Record]:
        self._start()
        try:
            while (batch := self._next_batch()) is not None:
                yield from batch
        finally:
            self.close()

    async def __aiter__(self) -> AsyncIterator[Record]:
        self._start()
        try:
            while (batch := await asyncio.to_thread(self._next_batch)) is not None:
                for record in batch:
                    yield record
        finally:
            self._mailbox.has_left = True
            await asyncio.to_thread(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait(self) -> Progress:
        """Does the whole run without looking at the records."""
        for _ in self:
            pass
        return self.progress

    def close(self) -> None:
        """Stops the run, and waits until its output folder is up to date."""
        self._mailbox.has_left = True
        if self._started:
            while not self._ended.wait(WAKE_SECONDS):
                pass
            atexit.unregister(self.close)

    def _start(self) -> None:
        if self._started:
            raise UsageError("a run can be iterated once; mediacrawl.read() gives an output folder's records")
        self._borrowed = self._threads.borrow(stop=self.close) if self._threads else None
        self._started = True
        atexit.register(self.close)
        if self._borrowed:
            self._borrowed.submit(self._coordinate)
        else:
            threading.Thread(target=self._coordinate, name="mediacrawl", daemon=True).start()

    def _next_batch(self) -> list[Record] | None:
        while True:
            with suppress(queue.Empty):
                batch = self._mailbox.batches.get(timeout=WAKE_SECONDS)
                break
        if batch is None and self._mailbox.failure:
            raise self._mailbox.failure
        return batch

    def _coordinate(self) -> None:
        try:
            with ExitStack() as stack:
                store = stack.enter_context(open_to_write(self._output) if self._output else open_temporary())
                if self._output:
                    stack.enter_context(store.ending_in_snapshot())
                run = self._borrowed.run if self._borrowed else asyncio.run
                run(self._run_engine(store))
        except StorageError as error:
            self._mailbox.failure = Error(str(error))
        except BaseException as error:
            self._mailbox.failure = error
        finally:
            # First, so that the caller's next run finds the thread free.
            if self._threads and self._borrowed:
                self._threads.give_back(self._borrowed)
            self._ended.set()
            self._mailbox.batches.put(None)

    async def _run_engine(self, store: Store) -> None:
        repair(store.folder / WARCS)
        self.progress.earlier = store.records.roots
        failures: list[Error] = []
        for plan in self._make_plans(store):
            if store.history.run is None:
                store.history.begin(plan.follows_up)
            try:
                if not await Engine(plan, self._executor(plan, store), store, self._mailbox).run():
                    break
            except (Unfinished, NoSeedFetched) as error:
                failures.append(error)
        else:
            store.sources.end_refresh()
            store.history.end("\n".join(map(str, failures)) or None)
            store.commit()
        self.progress.sum_up(store)
        if failures:
            raise type(failures[0])("\n".join(error.args[0] for error in failures))

    def _executor(self, plan: Plan, store: Store) -> Executor:
        settings, folder = plan.settings, str(store.folder) if self._output else None
        if not settings.cluster:
            warcs = store.folder / WARCS if settings.warc else None
            warm = self._borrowed.workers if self._borrowed else None
            if plan.seeds and not warm:
                from mediacrawl.nodes import local

                if local.is_worth_a_node(settings, plan.seeds):
                    return local.LocalRunner(settings, plan.seeds, folder, str(store.scratch), plan.twin, warcs)

            async def twin(sha256: str) -> list[Record]:
                return plan.twin(sha256)

            return Runner(settings, plan.seeds, folder, str(store.scratch), twin, warcs, warm)
        try:
            from mediacrawl.cluster.remote import RemoteRunner
        except ImportError as error:
            raise Error(f"--cluster needs the cluster extra: {install_advice('distributed', 'obstore')}") from error
        return RemoteRunner(settings, plan.seeds, folder, pending_folder(store.scratch))
