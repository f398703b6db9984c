"""Keeps in touch with Dask's scheduler, and knows which of its workers can be used."""

import asyncio
import logging
import pkgutil
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

import cloudpickle
import distributed
from msgspec import msgpack

from mediacrawl import __version__
from mediacrawl.cluster.messages import JobMessage, Setup
from mediacrawl.cluster.worker import dismiss
from mediacrawl.errors import Error, UsageError

log = logging.getLogger(__name__)

GRACE_SECONDS = 60
POLL_SECONDS = 0.25
CONNECT_SECONDS, ANSWER_SECONDS, GOODBYE_SECONDS = 2, 30, 1.5
# What Dask raises when the scheduler is gone.
CONNECTION_LOST = (OSError, CancelledError, distributed.client.ClosedClientError)


class Connection:
    def __init__(self, address: str, run: str, setup: Setup, on_event: Callable[[Any], None]) -> None:
        self.address, self.run, self._setup, self._on_event = address, run, setup, on_event
        # The cores of each worker that is ready.
        self.workers: dict[str, int] = {}
        self._client: distributed.Client | None = None
        self._shared_setup: distributed.Future[bytes] | None = None
        self._greetings: dict[str, asyncio.Task[None]] = {}
        self._refusals: dict[str, str] = {}
        self._lack: tuple[str, float] | None = None
        self._is_closed = False
        self._task = _portable_task(__version__)
        self._watching = asyncio.create_task(self._watch())

    def check(self) -> None:
        """Raises Error once there is no use in waiting."""
        if self._watching.done():
            self._watching.result()
        if self._lack and time.monotonic() - self._lack[1] > GRACE_SECONDS:
            raise Error(f"{self._lack[0]}; the same command resumes the run")

    async def submit(self, message: JobMessage, worker: str) -> bytes:
        """If that worker is lost, Dask gives the task to another."""
        if self._client is None:
            raise ConnectionError
        arguments = (self._task, self.run, self._shared_setup, msgpack.encode(message))
        result: bytes = await self._client.submit(*arguments, workers=[worker], allow_other_workers=True, pure=False)
        return result

    async def close(self) -> None:
        self._is_closed = True
        for task in (self._watching, *self._greetings.values()):
            task.cancel()
        if self._client and self.workers:
            with suppress(Exception):
                goodbye = self._client.run(dismiss, self.run, workers=list(self.workers), on_error="ignore")
                await asyncio.wait_for(goodbye, GOODBYE_SECONDS)
        await self._disconnect()

    async def _watch(self) -> None:
        # Cancelling is not enough: `wait_for` swallows that if the answer comes at the same moment.
        while not self._is_closed:
            try:
                client = self._client or await self._connect()
                if client.status != "running":
                    raise ConnectionError
                self._review(client, await asyncio.wait_for(client.nthreads(), ANSWER_SECONDS))
            except CONNECTION_LOST:
                self._note_lack(f"no Dask scheduler answers at {self.address}")
                await self._disconnect()
            await asyncio.sleep(POLL_SECONDS)

    async def _connect(self) -> distributed.Client:
        try:
            client = distributed.Client(self.address, asynchronous=True, timeout=CONNECT_SECONDS, set_as_default=False)
            self._client = client  # So that it is closed even if it never connects.
            await client
        except (ValueError, TypeError) as error:
            raise UsageError(f"cannot use --cluster {self.address}: {error}") from error
        client.subscribe_topic(self.run, lambda event: self._on_event(event[1]))
        # As a task's result it is sent to each worker once, and made again if they are all lost.
        self._shared_setup = client.submit(bytes, cloudpickle.dumps(self._setup), pure=False)
        return client

    async def _disconnect(self) -> None:
        client, self._client = self._client, None
        self.workers.clear()
        for greeting in self._greetings.values():
            greeting.cancel()
        self._greetings.clear()
        if client:
            with suppress(Exception):
                await asyncio.wait_for(client.close(), GOODBYE_SECONDS)

    def _review(self, client: distributed.Client, present: dict[str, int]) -> None:
        for worker in self._greetings.keys() - present.keys():
            self._greetings.pop(worker).cancel()
            self.workers.pop(worker, None)
        for worker in present.keys() - self._greetings.keys():
            self._greetings[worker] = asyncio.create_task(self._greet(client, worker, present[worker]))
        if present and present.keys() <= self._refusals.keys():
            raise Error("no worker can be used: " + "; ".join(self._refusals[worker] for worker in list(present)[:3]))
        if self.workers:
            self._lack = None
        elif not present:
            self._note_lack(f"the cluster at {self.address} has no worker")

    async def _greet(self, client: distributed.Client, worker: str, cores: int) -> None:
        try:
            # A function of the standard library, so that a worker with any version, or none, can answer.
            version = (await client.run(pkgutil.resolve_name, "mediacrawl:__version__", workers=[worker]))[worker]
            if version != __version__:
                return self._refuse(worker, f"has mediacrawl {version}, and this is {__version__}")
            await self.submit(JobMessage(0, None), worker)
            self.workers[worker] = cores
        except (*CONNECTION_LOST, KeyError, distributed.KilledWorker):
            self._greetings.pop(worker, None)  # If it is still there, it is greeted again.
        except Exception as error:
            self._refuse(worker, f"cannot run mediacrawl {__version__}: {error}")

    def _refuse(self, worker: str, reason: str) -> None:
        self._refusals[worker] = f"the worker {worker} {reason}"
        log.warning("%s; it is not used", self._refusals[worker])

    def _note_lack(self, what: str) -> None:
        if self._lack is None or self._lack[0] != what:
            log.warning("%s; waiting up to %d s", what, GRACE_SECONDS)
            self._lack = what, self._lack[1] if self._lack else time.monotonic()


def _portable_task(version: str) -> Callable[..., Any]:
    """A closure travels as its code. A task that named our modules would bring down a worker that lacks them."""

    def perform(*arguments: Any) -> Any:
        if pkgutil.resolve_name("mediacrawl:__version__") != version:
            raise RuntimeError("it has another version of mediacrawl")
        return pkgutil.resolve_name("mediacrawl.cluster.worker:perform")(*arguments)

    return perform
