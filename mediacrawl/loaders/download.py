"""Downloads one resource."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import aiohttp
from msgspec.structs import replace
from multidict import CIMultiDict, CIMultiDictProxy

from mediacrawl.hooks import Request
from mediacrawl.jobs import Failed, Halt, Redirected, Skipped
from mediacrawl.loaders import ranges, sniffing
from mediacrawl.loaders.bodies import chunks, encodings, stated_size
from mediacrawl.loaders.client import Client
from mediacrawl.loaders.faults import status_fault
from mediacrawl.urls.headers import given_name
from mediacrawl_extractors import HEAD_SIZE, MB, Source, Spool, TooLarge, clean_line

CONDITIONS = ("If-None-Match", "If-Modified-Since")
# A connection that brings fewer new bytes than this has made no progress.
LEAST_PROGRESS = 16_000
# Seconds before each further try that follows one without progress.
PAUSES = (0.5, 2.0)
# Past this size, a body may be only so many times what was sent.
INFLATED_SIZE, MOST_INFLATION = 100 * MB, 200


class Downloaded(NamedTuple):
    source: Source
    # 304 comes with an empty source.
    http_status: int
    headers: CIMultiDictProxy[str]
    # The answer with which the content began.
    response: aiohttp.ClientResponse
    # Seconds from sending the request to the answer's headers.
    wait: float = 0
    # Where its Refresh header leads.
    refresh: str | None = None


async def download(client: Client, url: str, request: Request, spool: Spool) -> Downloaded:
    """A redirect ends the job: its target goes through the frontier, where scope, pace and robots.txt are judged."""
    return await _Download(client, url, request, spool).run()


async def read_body(response: aiohttp.ClientResponse, spool: Spool) -> None:
    with _halting_if_too_large(response):
        _check_size(stated_size(response), spool)
        async for chunk in chunks(response):
            spool.write(chunk)


class _Download:
    # The answer with which the spool's content began.
    first: aiohttp.ClientResponse

    def __init__(self, client: Client, url: str, request: Request, spool: Spool) -> None:
        self.client, self.url, self.request, self.spool = client, url, request, spool
        self.settings, self.limit = client.settings, spool.limit
        self.wait = 0.0
        self.total: int | None = None
        self.validator: str | None = None
        self.sniffed = False

    async def run(self) -> Downloaded:
        """What cannot be continued is left to the coordinator, which starts it over."""
        furthest, pauses = 0, iter(PAUSES)
        while True:
            try:
                await self._fetch()
                break
            except Halt as halt:
                is_transient = isinstance(halt.outcome, Failed) and halt.outcome.transient
                if is_transient and self.validator and self.spool.size >= furthest + LEAST_PROGRESS:
                    furthest, pauses = self.spool.size, iter(PAUSES)
                elif is_transient and furthest and (pause := next(pauses, None)) is not None:
                    await asyncio.sleep(pause)
                else:
                    raise
        first, refresh = self.first, self.client.refresh_target(self.first)
        if refresh and not self.spool.size and first.status != 304:
            if self.client.recorder:
                await self.client.recorder.keep_refusal(self.url, first)
            raise Halt(Redirected(refresh))
        return Downloaded(self._source(), first.status, first.headers, first, self.wait, refresh)

    async def _fetch(self) -> None:
        headers = CIMultiDict(self.request.headers)
        resuming = bool(self.validator and self.spool.size)
        if resuming:
            for name in CONDITIONS:
                headers.popall(name, None)
            rest = {"Range": f"bytes={self.spool.size}-", "If-Range": self.validator or ""}
            headers.update(rest | {"Accept-Encoding": "identity"})
        async with self.client.request(self.request.url, headers, answered=self._note_wait) as response:
            if location := self.client.redirect_target(response):
                await self._keep_refusal(response, location)
                raise Halt(Redirected(location, permanent=response.status in (301, 308)))
            if resuming and response.status in (206, 416):
                self._continue_with(response)
            elif response.status < 300 or (response.status == 304 and any(name in headers for name in CONDITIONS)):
                self._begin_with(response)
            else:
                await self._keep_refusal(response)
                raise Halt(status_fault(response))
            if response.status != 304:
                await self._read(response)

    async def _keep_refusal(self, response: aiohttp.ClientResponse, location: str | None = None) -> None:
        if self.client.recorder:
            await self.client.recorder.keep_refusal(self.url, response, location)

    def _note_wait(self, seconds: float) -> None:
        self.wait = seconds

    def _begin_with(self, response: aiohttp.ClientResponse) -> None:
        self.spool.clear()
        self.spool.limit, self.sniffed = self.limit, False
        self.first, self.validator = response, ranges.strong_validator(response)
        self.total = None if response.status == 204 else stated_size(response)
        if response.status == 206:
            span = ranges.span_of(response)
            if not span or span.first or span.last + 1 != span.total:
                raise Halt(Failed("network", "the server sent only a part of it", response.status, transient=True))
            self.total = None if encodings(response) else span.total
        if sniffing.is_live(response):
            raise Halt(Failed("too_large", "it is a live stream, which has no end", response.status))

    def _continue_with(self, response: aiohttp.ClientResponse) -> None:
        span = ranges.span_of(response)
        if not (
            span and response.status == 206 and ranges.continues(self.first, response, self.spool.size, self.total)
        ):
            self.validator = None
            raise Halt(Failed("network", "it was cut off, and the rest did not match what had come", transient=True))
        self.total = span.total

    async def _read(self, response: aiohttp.ClientResponse) -> None:
        # No format's limit is near a small body's size, so most pages are spared the look.
        sniff_at = HEAD_SIZE if self.settings.kinds or (self.total or 0) > MB else MB
        with _halting_if_too_large(response):
            _check_size(self.total, self.spool)
            async for chunk in chunks(response):
                self.spool.write(chunk)
                if not self.sniffed and self.spool.size >= sniff_at:
                    self._sniff()
                if self.spool.size > INFLATED_SIZE and response is self.first and not self.settings.max_size:
                    self._check_inflation(response.content.total_raw_bytes)
        if self.total not in (None, self.spool.size):
            raise Halt(Failed("network", "the body was cut off or garbled on the way", transient=True))

    def _sniff(self) -> None:
        self.sniffed = True
        source = self._source()
        head = replace(source, data=source.read(HEAD_SIZE), path=None, sha256=None)
        if self.settings.kinds and (kinds := sniffing.possible_kinds(head)) and kinds.isdisjoint(self.settings.kinds):
            raise Halt(Skipped("kind"))
        if self.total is None or self.total > MB:
            self.spool.limit = min(self.limit, self.settings.max_size or sniffing.limit_for(head))
            _check_size(self.total, self.spool)

    def _check_inflation(self, received: int) -> None:
        if self.spool.size > received * MOST_INFLATION:
            raise TooLarge(f"it unpacks to over {MOST_INFLATION} times what was sent; --max-size allows that")

    def _source(self) -> Source:
        filename = given_name(self.url, self.first.headers.get("Content-Disposition"))
        return self.spool.source(self.url, filename, clean_line(self.first.headers.get("Content-Type")), self.url)


def _check_size(size: int | None, spool: Spool) -> None:
    if (size or 0) > spool.limit:
        raise TooLarge.over(spool.limit)


@contextmanager
def _halting_if_too_large(response: aiohttp.ClientResponse) -> Iterator[None]:
    try:
        yield
    except TooLarge as error:
        raise Halt(Failed(error.code, str(error), response.status)) from error
