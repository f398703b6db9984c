"""Keeps in touch with Dask's scheduler, and puts each worker that can be used to work."""

import asyncio
import logging
import pkgutil
import time
import uuid
from concurrent.futures import CancelledError
from contextlib import suppress

import cloudpickle
import distributed

from mediacrawl import __version__
from mediacrawl.cluster import worker as nodes
from mediacrawl.cluster.channel import DaskChannel, Frozen, relay_installer
from mediacrawl.cluster.setup import Setup
from mediacrawl.errors import Error, UsageError
from mediacrawl.nodes.dispatcher import Dispatcher, NodeLost

log = logging.getLogger(__name__)

GRACE_SECONDS = 60
POLL_SECONDS = 0.5
# Each worker keeps two or three connections to the scheduler busy.
MOST_CONNECTIONS = 20_000
CONNECT_SECONDS, ANSWER_SECONDS, GOODBYE_SECONDS = 2, 30, 1.5
# What Dask raises when the scheduler is gone.
CONNECTION_LOST = (OSError, CancelledError, distributed.client.ClosedClientError)


class Connection:
    def __init__(self, address: str, setup: Setup, dispatcher: Dispatcher) -> None:
        self.address, self.run, self._dispatcher = address, uuid.uuid4().hex, dispatcher
        self._setup, self._timeout = cloudpickle.dumps(setup), setup.settings.timeout
        self._client: distributed.Client | None = None
        self._employed: dict[str, asyncio.Task[None]] = {}
        self._frozen: set[str] = set()
        self._refusals: dict[str, str] = {}
        self._lack: tuple[str, float] | None = None
        self._is_closed = False
        self._watching = asyncio.create_task(self._watch())

    def check(self) -> None:
        """Raises Error once there is no use in waiting."""
        if self._watching.done():
            self._watching.result()
        if self._lack and time.monotonic() - self._lack[1] > GRACE_SECONDS:
            raise Error(f"{self._lack[0]}; the same command resumes the run")

    async def close(self) -> None:
        self._is_closed = True
        workers = list(self._dispatcher.posts)
        for task in (self._watching, *self._employed.values()):
            task.cancel()
        if self._client and workers:
            with suppress(Exception):
                goodbye = self._client.run(nodes.dismiss, self.run, workers=workers, on_error="ignore")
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
            client = distributed.Client(
                self.address,
                asynchronous=True,
                timeout=CONNECT_SECONDS,
                set_as_default=False,
                connection_limit=MOST_CONNECTIONS,
            )
            self._client = client  # So that it is closed even if it never connects.
            await client
        except (ValueError, TypeError) as error:
            raise UsageError(f"cannot use --cluster {self.address}: {error}") from error
        return client

    async def _disconnect(self) -> None:
        client, self._client = self._client, None
        for task in self._employed.values():
            task.cancel()
        self._employed.clear()
        if client:
            with suppress(Exception):
                await asyncio.wait_for(client.close(), GOODBYE_SECONDS)

    def _review(self, client: distributed.Client, present: dict[str, int]) -> None:
        for worker, task in list(self._employed.items()):
            if task.done() and worker not in self._refusals:
                self._employed.pop(worker).result()  # If it is still there, it is greeted again.
        for worker in present.keys() - self._employed.keys():
            self._employed[worker] = asyncio.create_task(self._employ(client, worker, present[worker]))
        if present and present.keys() <= self._refusals.keys():
            raise Error("no worker can be used: " + "; ".join(self._refusals[worker] for worker in list(present)[:3]))
        if self._dispatcher.posts:
            self._lack = None
        elif present.keys() <= self._frozen | self._refusals.keys():
            self._note_lack(f"the cluster at {self.address} has no worker" + " that answers" * bool(present))

    async def _employ(self, client: distributed.Client, worker: str, cores: int) -> None:
        channel = DaskChannel(client, worker)
        with suppress(*CONNECTION_LOST, NodeLost):
            if not await self._greet(client, channel):
                return
            self._frozen.discard(worker)
            # A cluster that sees no task may retire its workers, or shut down.
            presence = client.submit(nodes.stay, channel.node, workers=[worker], pure=False)
            try:
                await self._dispatcher.use(worker, cores, channel, channel.watch(self._timeout))
            except Frozen as silence:
                self._frozen.add(worker)
                log.warning("the worker %s %s; its jobs are taken back", worker, silence)
            finally:
                presence.release()

    async def _greet(self, client: distributed.Client, channel: DaskChannel) -> bool:
        """Returns whether the worker now has a node. A frozen one answers when it thaws, and drops its old jobs."""
        worker = channel.worker
        overdue = asyncio.get_running_loop().call_later(ANSWER_SECONDS, self._frozen.add, worker)
        try:
            # A function of the standard library, so that a worker with any version, or none, can answer.
            version = (await client.run(pkgutil.resolve_name, "mediacrawl:__version__", workers=[worker]))[worker]
            if version == __version__:
                await client.run(nodes.start, self.run, channel.node, self._setup, workers=[worker])
                # Each time, since the scheduler may have been restarted.
                self._dispatcher.allowed_failures = await client.run_on_scheduler(relay_installer())
                return True
            self._refuse(worker, f"has mediacrawl {version}, and this is {__version__}")
        except CONNECTION_LOST:
            raise
        except Exception as error:
            self._refuse(worker, f"cannot run mediacrawl {__version__}: {error}")
        finally:
            overdue.cancel()
        return False

    def _refuse(self, worker: str, reason: str) -> None:
        self._refusals[worker] = f"the worker {worker} {reason}"
        log.warning("%s; it is not used", self._refusals[worker])

    def _note_lack(self, what: str) -> None:
        if self._lack is None or self._lack[0] != what:
            log.warning("%s; waiting up to %d s", what, GRACE_SECONDS)
            self._lack = what, self._lack[1] if self._lack else time.monotonic()
