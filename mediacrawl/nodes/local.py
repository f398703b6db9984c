"""A node on this machine, which fetches for a crawl that is too fast for the coordinator to do so too.

There is only one, so that all requests pass the same gates, and share one jar, one login and one browser.
"""

import asyncio
import logging
import pickle
import socket
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from mediacrawl.errors import Error
from mediacrawl.hooks import Hooks, load_hooks, steers_requests
from mediacrawl.nodes.dispatcher import Dispatcher
from mediacrawl.nodes.sockets import SocketChannel
from mediacrawl.pool.launch import start_module
from mediacrawl.runner.s3 import Bucket
from mediacrawl.settings import Settings
from mediacrawl_extractors import Record

# A crawl is worth another process if it may make so many requests in a second, and so many in all.
FAST, LARGE = 100, 500
GOODBYE_SECONDS = 30


def is_worth_a_node(settings: Settings, seeds: Sequence[str]) -> bool:
    """Hooks for requests stay in the caller's process, where one object can keep state."""
    is_fast = len(seeds) >= FAST * settings.delay and (settings.limit or LARGE) >= LARGE
    can_part = sys.platform != "win32" and not steers_requests(load_hooks(settings.hooks))
    return is_fast and can_part and settings.worker_count > 1 and _can_travel([_for_node(settings), *seeds])


def _for_node(settings: Settings) -> Settings:
    """It runs none of the user's hooks, but must read whole records for them."""
    return replace(settings, hooks=Hooks() if settings.hooks else None)


def _can_travel(value: object) -> bool:
    """The node does not import the user's script, so it lacks any class of that, such as an enum for a setting."""
    try:
        return b"__main__" not in pickle.dumps(value)
    except (pickle.PicklingError, AttributeError, TypeError):
        return False


class LocalRunner(Dispatcher):
    def __init__(
        self,
        settings: Settings,
        seeds: Sequence[str],
        folder: str | None,
        scratch: str,
        twin: Callable[[str], list[Record]],
        warcs: Path | None,
    ) -> None:
        super().__init__(twin)
        if settings.assets:
            Bucket(settings.assets, settings.patience)  # It refuses a wrong place here, where the user hears why.
        self._cores = settings.worker_count
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = start_module("mediacrawl.nodes.process", stdin=theirs.fileno())
        level = logging.getLogger("mediacrawl").getEffectiveLevel()
        setup = _for_node(settings), list(seeds), folder, scratch, warcs, level
        self._using = asyncio.create_task(self._use(pickle.dumps(setup)))

    def capacity(self) -> int:
        if self._using.done():
            self._using.result()
        return self._cores

    async def close(self) -> None:
        """The node ends when its socket closes, once it has finished its WARC and closed its browser."""
        self._using.cancel()
        await asyncio.gather(self._using, return_exceptions=True)
        self._socket.close()
        try:
            await asyncio.wait_for(asyncio.to_thread(self._process.wait), GOODBYE_SECONDS)
        except TimeoutError:
            self._process.kill()

    async def _use(self, setup: bytes) -> None:
        try:
            async with SocketChannel.opened(self._socket) as channel:
                await channel.send(setup)
                await self.use("local", self._cores, channel)
        except (ConnectionError, EOFError) as error:
            raise Error("the process that fetches has ended unexpectedly; the same command resumes the run") from error
