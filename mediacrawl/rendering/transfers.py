"""Downloads what the browser asks for, and keeps what pages share."""

import asyncio
import time
from collections import OrderedDict
from dataclasses import dataclass, field

from mediacrawl.jobs import Halt, Skipped, explain_skip
from mediacrawl.loaders.client import Client, redirect_target
from mediacrawl.loaders.download import read_body
from mediacrawl.rendering import media
from mediacrawl_extractors import MB, Spool

MAX_BODY = 30 * MB
CACHE_BYTES = 64 * MB
# What an entry costs beside its body, so that empty answers cannot pile up.
ENTRY_BYTES = 4000
# A script of this size is code, whatever its server says.
LIBRARY_BYTES = 20_000
FRAMING_HEADERS = ("content-encoding", "content-length", "transfer-encoding", "location")
DATA_TYPES = ("XHR", "Fetch")
SHARED_TYPES = ("Script", "Stylesheet", "Font", "Image")


@dataclass(frozen=True)
class Request:
    url: str
    # Chromium's name for what the answer is to be used as.
    type: str
    method: str = "GET"
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes | None = None


@dataclass(frozen=True)
class Reply:
    status: int = 0
    headers: list[tuple[str, str]] = field(default_factory=list)
    body: bytes = b""
    # Why no answer came.
    fault: str | None = None
    # The type of a media file or document, whose body was left unread.
    media_type: str | None = None
    # Whether the fault is that robots.txt or the address policy forbids it.
    is_forbidden: bool = False

    def is_reusable(self, request: Request) -> bool:
        """Whether other pages may get this reply too. Not for a small no-store script, which may hold data."""
        is_unstorable = any(name.lower() == "cache-control" and "no-store" in value for name, value in self.headers)
        is_data = is_unstorable and request.type == "Script" and len(self.body) < LIBRARY_BYTES
        return self.status in (200, 301, 302, 307, 308, 404, 410) and not is_data


class Transfer:
    """One hop, under way from the moment it is made."""

    def __init__(self, client: Client, request: Request, scratch: str | None) -> None:
        # None while it waits for the host's pace.
        self.started: float | None = None
        self.reply = asyncio.create_task(self._download(client, request, scratch))

    def _start(self) -> None:
        self.started = time.monotonic()

    async def _download(self, client: Client, request: Request, scratch: str | None) -> Reply:
        try:
            async with client.relay(request.url, request.headers, request.method, request.body, self._start) as answer:
                if request.type in DATA_TYPES and answer.status in (200, 206) and media.role_of(answer.content_type):
                    return Reply(media_type=answer.content_type)
                headers = [pair for pair in answer.headers.items() if pair[0].lower() not in FRAMING_HEADERS]
                if location := redirect_target(answer):
                    return Reply(answer.status, [*headers, ("Location", location)])
                with Spool(scratch, MAX_BODY) as spool:
                    await read_body(answer, spool)
                    return Reply(answer.status, headers, spool.source(request.url, "").read())
        except Halt as halt:
            outcome = halt.outcome
            skipped = isinstance(outcome, Skipped) and explain_skip(outcome.reason)
            return Reply(fault=skipped or getattr(outcome, "message", "it failed"), is_forbidden=bool(skipped))


class Transfers:
    """Scripts, styles, fonts and pictures are downloaded once for all who ask. The least lately used are forgotten."""

    def __init__(self, client: Client, scratch: str | None, capacity: int = CACHE_BYTES) -> None:
        self.client, self.scratch, self.capacity = client, scratch, capacity
        # By origin: what a page that signed in has kept in the browser, for the pages that follow.
        self.storage: dict[str, object] = {}
        self._shared: dict[tuple[str, str], Transfer] = {}
        self._sizes: OrderedDict[tuple[str, str], int] = OrderedDict()
        self._size = 0

    def begin(self, request: Request) -> Transfer:
        if not is_shared(request):
            return Transfer(self.client, request, self.scratch)
        # A server's CORS headers may depend on who asks.
        key = request.url, request.headers.get("Origin", "")
        if key in self._sizes:
            self._sizes.move_to_end(key)
        elif key not in self._shared:
            self._shared[key] = Transfer(self.client, request, self.scratch)
            self._shared[key].reply.add_done_callback(lambda reply: self._keep(key, request, reply))
        return self._shared[key]

    async def close(self) -> None:
        replies = [transfer.reply for transfer in self._shared.values()]
        for reply in replies:
            reply.cancel()
        await asyncio.gather(*replies, return_exceptions=True)

    def _keep(self, key: tuple[str, str], request: Request, reply: asyncio.Task[Reply]) -> None:
        if reply.cancelled() or reply.exception() or not reply.result().is_reusable(request):
            del self._shared[key]
            return
        self._sizes[key] = len(reply.result().body) + ENTRY_BYTES
        self._size += self._sizes[key]
        while self._size > self.capacity:
            oldest, size = self._sizes.popitem(last=False)
            self._size -= size
            del self._shared[oldest]


def is_shared(request: Request) -> bool:
    return request.method == "GET" and request.type in SHARED_TYPES
