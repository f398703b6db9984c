"""Reaches the node on one worker, by way of the scheduler: the coordinator may have no other route to it.

A batch is a call to a handler, as in Dask's own extensions. A task for each would cost the scheduler far more.
"""

import asyncio
import uuid
from collections.abc import Callable
from typing import Any

import distributed
from msgspec import msgpack

from mediacrawl.nodes.dispatcher import NodeLost
from mediacrawl.nodes.messages import Orders

# Multiples of --timeout: the pause between two questions whether a node is there, and the time that it has to answer.
PING_INTERVAL, PING_PATIENCE = 0.25, 1.5
# However short --timeout is, a busy machine needs a few seconds.
SHORTEST_TIMEOUT = 2
TICKS = 10


class Frozen(NodeLost):
    pass


class DaskChannel:
    def __init__(self, client: distributed.Client, worker: str) -> None:
        self._scheduler: Any = client.scheduler
        self.worker, self.node = worker, uuid.uuid4().hex

    async def send(self, orders: bytes) -> None:
        await self._call(orders, wants_news=False)

    async def exchange(self, orders: bytes) -> bytes:
        return await self._call(orders, wants_news=True)

    async def watch(self, timeout: float) -> None:
        """Raises Frozen within twice the timeout of the node's falling silent."""
        timeout = max(timeout, SHORTEST_TIMEOUT)
        while True:
            await asyncio.sleep(PING_INTERVAL * timeout)
            ping = asyncio.create_task(self.send(msgpack.encode(Orders())))
            try:
                # In ticks, so that a stall of the coordinator itself uses up only one.
                for _ in range(TICKS):
                    await asyncio.wait([ping], timeout=PING_PATIENCE * timeout / TICKS)
                if not ping.done():
                    raise Frozen(f"has not answered for {PING_PATIENCE * timeout:g} s")
                ping.result()
            finally:
                ping.cancel()

    async def _call(self, orders: bytes, wants_news: bool) -> bytes:
        call = {"node": self.node, "orders": orders, "wants_news": wants_news}
        answer: bytes | None = await self._scheduler.mediacrawl_relay(worker=self.worker, **call)
        if answer is None:
            raise NodeLost("has left")
        return answer


def relay_installer() -> Callable[[Any], int]:
    """For `run_on_scheduler`. A closure travels as its code, so the scheduler needs no mediacrawl."""

    def install(dask_scheduler: Any) -> int:
        """Returns how often a job may be tried again after losing its worker."""

        async def relay(worker: str, node: str, orders: bytes, wants_news: bool) -> Any:
            try:
                if worker in dask_scheduler.workers:
                    return await dask_scheduler.rpc(worker).mediacrawl_call(
                        node=node, orders=orders, wants_news=wants_news
                    )
            except OSError:
                return None

        dask_scheduler.handlers["mediacrawl_relay"] = relay
        return int(dask_scheduler.allowed_failures)

    return install
