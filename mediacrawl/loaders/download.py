"""Downloads one resource."""

from typing import NamedTuple

import aiohttp
from multidict import CIMultiDictProxy

from mediacrawl import urls
from mediacrawl.hooks import Request
from mediacrawl.jobs import Failed, Halt, Redirected
from mediacrawl.loaders.client import Client, redirect_target
from mediacrawl.loaders.faults import status_fault
from mediacrawl_extractors.errors import TooLarge
from mediacrawl_extractors.normalize import clean_line
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.spool import Spool


class Downloaded(NamedTuple):
    source: Source
    # 304 comes with an empty source.
    http_status: int
    headers: CIMultiDictProxy[str]
    # Seconds from sending the request to the answer's headers.
    wait: float = 0


async def download(client: Client, url: str, request: Request, spool: Spool) -> Downloaded:
    """A redirect ends the job: its target goes through the frontier, where scope, pace and robots.txt are judged."""
    async with client.request(request.url, request.headers) as response:
        if location := redirect_target(response):
            raise Halt(Redirected(location, permanent=response.status in (301, 308)))
        if response.status >= 300 and not (response.status == 304 and request.headers):
            raise Halt(status_fault(response))
        await read_body(response, spool)
    disposition = response.content_disposition
    filename = clean_line(disposition.filename if disposition else None) or urls.split(url).filename
    source = spool.source(url, filename, clean_line(response.headers.get("Content-Type")), url)
    return Downloaded(source, response.status, response.headers)


async def read_body(response: aiohttp.ClientResponse, spool: Spool) -> None:
    try:
        if (response.content_length or 0) > spool.limit:
            raise TooLarge.over(spool.limit)
        async for chunk in response.content.iter_any():
            spool.write(chunk)
    except TooLarge as error:
        raise Halt(Failed(error.code, str(error), response.status)) from error
