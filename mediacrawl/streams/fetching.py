"""Fetches the parts of a stream, through the crawler's own client."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress

import aiohttp
from ada_url import join_url
from w3lib.url import parse_data_uri

from mediacrawl import urls
from mediacrawl.jobs import Failed, Halt, Skipped, explain_skip
from mediacrawl.loaders.bodies import chunks
from mediacrawl.loaders.client import Client
from mediacrawl.loaders.faults import status_fault
from mediacrawl_extractors import MB, OPEN_END, ExtractionError, Source, Spool, TooLarge

# Seconds before each further try.
PAUSES = (1.0, 2.0, 4.0)
LONGEST_PAUSE = 120
CONTENT_RANGE = re.compile(r"bytes[ =](\d{1,18})-", re.IGNORECASE)


class Unavailable(ExtractionError):
    """A part of the stream cannot be had."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Fetcher:
    """Holds one answer at a time, in `spool`, so that a try which breaks off leaves nothing in the stream."""

    def __init__(self, client: Client, spool: Spool) -> None:
        self.client, self.spool = client, spool
        # Where the last answer came from, after redirects.
        self.final_url = ""
        # A server that ignores Range sends the whole file, which then serves the next ranges too.
        self._whole_file: str | None = None
        self._offset = 0

    async def fetch(self, url: str, span: range | None = None) -> Iterator[bytes]:
        """The content in chunks, to be read before the next call."""
        if url.startswith("data:"):
            self._unpack(url)
        elif url != self._whole_file:
            await self._download(url, span)
        start, stop = (span.start - self._offset, span.stop - self._offset) if span else (0, self.spool.size)
        stop = self.spool.size if span and span.stop == OPEN_END else stop
        if not 0 <= start < stop <= self.spool.size:
            raise Unavailable("truncated", "the server sent only part of it" if self.spool.size else "it is empty")
        return chunks_of(self.spool.source(url, ""), start, stop)

    def _unpack(self, url: str) -> None:
        self.spool.clear()
        self._whole_file, self._offset = None, 0
        try:
            self.spool.write(parse_data_uri(url).data)
        except ValueError as error:
            raise Unavailable("corrupt", "its data: address cannot be decoded") from error

    async def _download(self, url: str, span: range | None) -> None:
        pauses = iter(PAUSES)
        while True:
            try:
                return await self._try(url, span)
            except Halt as halt:
                fault = halt.outcome
            if isinstance(fault, Skipped):
                raise Unavailable(fault.reason, explain_skip(fault.reason, fault.detail))
            assert isinstance(fault, Failed), "the client follows redirects"
            pause, asked = next(pauses, None), fault.retry_after or 0
            if not fault.transient or pause is None or asked > LONGEST_PAUSE:
                raise Unavailable(fault.code, fault.message)
            await asyncio.sleep(max(pause, asked))

    async def _try(self, url: str, span: range | None) -> None:
        self.spool.clear()
        self._whole_file = None
        last = span.stop - 1 if span and span.stop != OPEN_END else ""
        headers = {"Range": f"bytes={span.start}-{last}", "Accept-Encoding": "identity"} if span else None
        async with self.client.follow(url, headers, decode=False) as response:
            if response.status >= 300:
                raise Halt(status_fault(response))
            if (response.content_length or 0) > self.spool.limit:
                raise TooLarge.over(self.spool.limit)
            async for chunk in chunks(response):
                self.spool.write(chunk)
        self.final_url, self._offset = str(response.url), _offset_of(response, span)
        self._whole_file = None if response.status == 206 else url


def _offset_of(response: aiohttp.ClientResponse, asked: range | None) -> int:
    if response.status != 206 or not asked:
        return 0
    stated = CONTENT_RANGE.match(response.headers.get("Content-Range", ""))
    return int(stated[1]) if stated else asked.start


def chunks_of(source: Source, start: int, stop: int) -> Iterator[bytes]:
    with source.open() as content:
        content.seek(start)
        for position in range(start, stop, MB):
            yield content.read(min(MB, stop - position))


def resolve(base: str, uri: str) -> str:
    if uri.startswith("data:"):
        return uri
    with suppress(ValueError):
        if uri and urls.canonical(url := join_url(base, uri)):
            return urls.exact(url)
    raise Unavailable("corrupt", f"{uri[:100]!r} is no web address")
