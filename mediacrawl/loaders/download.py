"""Downloads one resource."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import NamedTuple

import aiohttp
from msgspec.structs import replace
from multidict import CIMultiDict, CIMultiDictProxy

from mediacrawl import urls
from mediacrawl.hooks import Request
from mediacrawl.jobs import Failed, Halt, Redirected, Skipped
from mediacrawl.loaders import ranges, sniffing, walls
from mediacrawl.loaders.bodies import chunks, encodings, read_refusal, stated_size
from mediacrawl.loaders.client import Client
from mediacrawl.loaders.faults import status_fault
from mediacrawl.urls.headers import given_name
from mediacrawl.urls.signed import is_signed, signatures, unsigned
from mediacrawl_extractors import HEAD_SIZE, MB, Source, Spool, TooLarge, clean_line, is_textual

CONDITIONS = ("If-None-Match", "If-Modified-Since")
# The others come from a hook, and may be secrets.
HEADERS_FOR_ANY_ORIGIN = ("If-None-Match", "Range", "If-Range", "Accept-Encoding")
# A connection that brings fewer new bytes than this has made no progress.
LEAST_PROGRESS = 16_000
# Seconds before each further try that follows one without progress.
PAUSES = (0.5, 2.0)
# Past this size, a body may be only so many times what was sent.
INFLATED_SIZE, MOST_INFLATION = 100 * MB, 200
# A smaller page that refreshes to a signed address says only that the download will begin.
SIGNPOST_SIZE = 2000
# A larger text is not searched for secrets here, but its record is.
LARGEST_SEARCHED = 50 * MB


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
    """A redirect ends the job: its target goes through the frontier, where scope, pace and robots.txt are judged.

    A signed address is followed here instead. It is another one each time, so the resource keeps the lasting `url`.
    """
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
        # What relative links resolve against.
        self.base = url
        # The signed address to which a Refresh header has sent us.
        self.onward: str | None = None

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
        if refresh and is_signed(refresh) and self.spool.size < SIGNPOST_SIZE and not self.onward:
            self.onward, self.validator = refresh, None
            return await self.run()
        if refresh and not self.spool.size and first.status != 304:
            await self._keep_refusal(first)
            raise Halt(Redirected(refresh))
        if self.client.secrets:
            await asyncio.to_thread(self._conceal_secrets)
        return Downloaded(self._source(), first.status, first.headers, first, self.wait, refresh)

    async def _fetch(self) -> None:
        headers = CIMultiDict(self.request.headers)
        resuming = bool(self.validator and self.spool.size)
        if resuming:
            for name in CONDITIONS:
                headers.popall(name, None)
            rest = {"Range": f"bytes={self.spool.size}-", "If-Range": self.validator or ""}
            headers.update(rest | {"Accept-Encoding": "identity"})
        async with self._answer(headers) as response:
            if walls.is_challenge(response.headers):
                raise Halt(await self._failure(response))
            if resuming and response.status in (206, 416):
                self._continue_with(response)
            elif response.status < 300 or (response.status == 304 and any(name in headers for name in CONDITIONS)):
                self._begin_with(response)
            else:
                raise Halt(await self._failure(response))
            if response.status != 304:
                await self._read(response)

    @asynccontextmanager
    async def _answer(self, headers: CIMultiDict[str]) -> AsyncIterator[aiohttp.ClientResponse]:
        """The answer at the resource's address, or at the end of the redirects that a signed one begins."""
        url = self.request.url
        if self.onward:
            url, headers = await self._go_on(url, self.onward, headers)
        for hops in range(bool(self.onward), urls.MAX_REDIRECTS + 1):
            async with self.client.request(url, headers, answered=self._note_wait) as response:
                location = self.client.redirect_target(response)
                if location is None and hops and response.content_type == "text/html" and not signatures(url, 0):
                    # No download, but a page such as one for signing in, which the coordinator must judge.
                    raise Halt(Redirected(unsigned(url)))
                if location is None:
                    self.base = unsigned(url) if hops else self.url
                    yield response
                    return
                if not (hops or is_signed(location)):
                    await self._keep_refusal(response, location)
                    location += self._route_in(response.headers["Location"])
                    raise Halt(Redirected(location, permanent=response.status in (301, 308)))
            url, headers = await self._go_on(url, location, headers)
        raise Halt(Failed("redirect_loop", f"more than {urls.MAX_REDIRECTS} redirects"))

    def _route_in(self, location: str) -> str:
        """A short link may lead to one page of an app."""
        route = urls.ROUTE.match(urls.route_of(location))
        return self.client.secrets.conceal(route[0], "") if route and route[0].isascii() else ""

    async def _go_on(self, url: str, location: str, headers: CIMultiDict[str]) -> tuple[str, CIMultiDict[str]]:
        """The next hop, if robots.txt allows it."""
        await self.client.obey_robots(location)
        # The link may now lead to another, older file, so a date does not show that nothing changed.
        headers.popall("If-Modified-Since", None)
        if urls.split(location).origin != urls.split(url).origin:
            headers = CIMultiDict((name, headers[name]) for name in HEADERS_FOR_ANY_ORIGIN if name in headers)
        return location, headers

    async def _keep_refusal(self, response: aiohttp.ClientResponse, location: str | None = None) -> None:
        if self.client.recorder:
            await self.client.recorder.keep_refusal(self.url, response, *await read_refusal(response), location)

    async def _failure(self, response: aiohttp.ClientResponse) -> Failed:
        may_be_wall = response.status in walls.WALL_STATUSES and "html" in response.content_type
        content, truncated = await read_refusal(response) if may_be_wall or self.client.recorder else (b"", None)
        if self.client.recorder:
            await self.client.recorder.keep_refusal(self.url, response, content, truncated)
        if walls.is_challenge(response.headers):
            return Failed("login", walls.CHALLENGE_ADVICE, response.status)
        page = Source(self.url, content, declared_type=response.headers.get("Content-Type"))
        # An outage's page may have the site's login box.
        wall = walls.wall_in(page, response.status, with_logins=response.status in (401, 403)) if may_be_wall else None
        return wall or status_fault(response)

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

    def _conceal_secrets(self) -> None:
        """Before anything reads a text, so that its record, its kept original and the WARC agree."""
        if is_textual(self.first.content_type) and self.spool.size <= LARGEST_SEARCHED:
            text = self._source().read().decode(errors="surrogateescape")
            if (concealed := self.client.secrets.conceal(text, urls.split(self.base).host)) != text:
                self.spool.clear()
                self.spool.write(concealed.encode(errors="surrogateescape"))

    def _source(self) -> Source:
        # A link such as /download/7 names no file, while the signed address often does.
        named = self.base if urls.split(self.base).suffix else self.url
        filename = self.client.secrets.scrub(given_name(named, self.first.headers.get("Content-Disposition")))
        return self.spool.source(self.url, filename, clean_line(self.first.headers.get("Content-Type")), self.base)


def _check_size(size: int | None, spool: Spool) -> None:
    if (size or 0) > spool.limit:
        raise TooLarge.over(spool.limit)


@contextmanager
def _halting_if_too_large(response: aiohttp.ClientResponse) -> Iterator[None]:
    try:
        yield
    except TooLarge as error:
        raise Halt(Failed(error.code, str(error), response.status)) from error
