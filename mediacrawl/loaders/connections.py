"""aiohttp's connections, made as tolerant as a browser's and kept within the limit on open files.

aiohttp has no public way to do either, so this module overrides a few of its private names.
"""

import sys
from functools import partial
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from aiohttp.client_reqrep import ConnectionKey

from mediacrawl.loaders.lenient_http import Normalizer

MOST_REQUESTS, MOST_IDLE = 1000, 400
# Files that the store, the browser and the interpreter keep open, and the pipes of each extraction process.
RESERVED_FILES, FILES_PER_WORKER = 64, 4


def most_requests(workers: int) -> int:
    """Each may hold a socket and a file for its body. As many connections again may be idle, or closing."""
    if sys.platform == "win32":
        return MOST_REQUESTS
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limit == resource.RLIM_INFINITY:
        return MOST_REQUESTS
    return max(4, min(MOST_REQUESTS, (limit - RESERVED_FILES - FILES_PER_WORKER * workers) // 4))


class Connector(aiohttp.TCPConnector):
    """Closes the connection that has been idle the longest, when there are too many."""

    def __init__(self, most_idle: int, **arguments: Any) -> None:
        super().__init__(limit=0, **arguments)
        self._most_idle = min(most_idle, MOST_IDLE)
        self._factory = partial(TolerantHandler, loop=self._loop)  # type: ignore[assignment]

    def _release(self, key: ConnectionKey, protocol: ResponseHandler, *, should_close: bool = False) -> None:
        super()._release(key, protocol, should_close=should_close)
        if sum(map(len, self._conns.values())) > self._most_idle:
            oldest, idle = next(iter(self._conns.items()))
            # Closing TLS politely would hold the file until the other side answers.
            idle.popleft()[0].abort()
            if not idle:
                del self._conns[oldest]


class TolerantHandler(ResponseHandler):
    _normalizer: Normalizer | None = None

    def set_response_params(self, **arguments: Any) -> None:
        self._normalizer = Normalizer(has_body=not arguments.get("skip_payload"))
        super().set_response_params(**arguments)

    def data_received(self, data: bytes) -> None:
        if self._normalizer is None or not data:
            super().data_received(data)
            return
        normalized = self._normalizer.feed(data)
        if self._normalizer.has_excess:
            self.force_close()
        if normalized:
            super().data_received(normalized)
        elif not self._normalizer.has_excess:
            self.start_timeout()
        elif self.transport:
            self.transport.close()  # Stray bytes on an idle connection would open the next answer.

    def eof_received(self) -> None:
        if self._normalizer and (normalized := self._normalizer.finish()):
            super().data_received(normalized)
        super().eof_received()
