"""Turns answers into what a WARC may hold: no secrets, and headers that are true to the stored body."""

import asyncio
from contextlib import suppress
from pathlib import Path

import aiohttp

from mediacrawl import urls
from mediacrawl.jobs import Halt, Version
from mediacrawl.loaders.bodies import chunks, encodings
from mediacrawl.loaders.credentials import Credentials
from mediacrawl.warc.writer import Exchange, Head, Writer
from mediacrawl_extractors import MB, Source

# Any other request header came from the user or a hook, and may be a secret.
PLAIN_REQUEST_HEADERS = ("host", "user-agent", "accept", "accept-encoding", "if-none-match", "if-modified-since")
SECRET_HEADERS = ("set-cookie", "set-cookie2", "cookie", "authorization", "proxy-authorization", "authentication-info")
TRANSFER_HEADERS = ("content-length", "transfer-encoding", "trailer")
ENCODED_BODY_HEADERS = ("content-encoding", "content-md5", "content-digest", "repr-digest", "digest", "content-range")
# How much of a redirect's or an error's body is kept, and for how many seconds it is awaited.
REFUSAL_SIZE, REFUSAL_TIME = MB, 2


class Recorder:
    def __init__(self, folder: Path, credentials: Credentials) -> None:
        self.writer, self.credentials = Writer(folder), credentials
        self._renderings: dict[str, Source] = {}

    async def keep_content(self, response: aiohttp.ClientResponse, body: Source, known: Version | None = None) -> str:
        """`body` is decoded, and joined if it came in ranges. A 304 refers to `known`. Returns the record's id."""
        if response.status == 304:
            request, _ = self._heads(response, body)
            return await self.writer.add_revisit(body.name, request, known.sha256 if known else None)
        return await self.writer.add_exchange(Exchange(*self._heads(response, body), body))

    async def keep_refusal(self, url: str, response: aiohttp.ClientResponse, location: str | None = None) -> None:
        """A redirect or an error, whose body is still unread."""
        content, truncated = await _read_briefly(response)
        if self.credentials.shows_secret(content.decode(errors="replace")):
            content, truncated = b"", "unspecified"
        body = Source(url, content)
        await self.writer.add_exchange(Exchange(*self._heads(response, body, location), body, truncated))

    def note_rendering(self, page: Source) -> None:
        """The page as the browser left it, if its record is made from that."""
        self._renderings[page.name] = page

    async def keep_rendering(self, url: str, response_id: str) -> None:
        if page := self._renderings.pop(url, None):
            await self.writer.add_rendering(page, response_id)

    def _heads(self, response: aiohttp.ClientResponse, body: Source, location: str | None = None) -> tuple[Head, Head]:
        sent = [
            (name, _text(value))
            for name, value in response.request_info.headers.items()
            if name.lower() in PLAIN_REQUEST_HEADERS and not self.credentials.is_given(name)
        ]
        dropped = SECRET_HEADERS + TRANSFER_HEADERS + (ENCODED_BODY_HEADERS if encodings(response) else ())
        received = [
            (name, _text(value))
            for name, value in response.headers.items()
            if name.isascii()
            and name.lower() not in dropped
            and not (location and name.lower() == "location")
            and (name.lower() == "content-type" or not self._is_secret(name, value))
        ]
        if location:
            received.append(("Location", location))
        if response.status not in (204, 304):
            received.append(("Content-Length", str(body.size)))
        version = "HTTP/1.0" if response.version == aiohttp.HttpVersion10 else "HTTP/1.1"
        reason = (response.reason or "").encode("ascii", "replace").decode()
        status_line = f"{version} {response.status} {'' if self.credentials.shows_secret(reason) else reason}"
        return Head(f"GET {urls.split(body.name).target} HTTP/1.1", sent), Head(status_line, received)

    def _is_secret(self, name: str, value: str) -> bool:
        return self.credentials.is_given(name) or self.credentials.shows_secret(value)


async def _read_briefly(response: aiohttp.ClientResponse) -> tuple[bytes, str | None]:
    content = bytearray()
    with suppress(Halt, aiohttp.ClientError, OSError):
        async with asyncio.timeout(REFUSAL_TIME):
            async for chunk in chunks(response):
                content += chunk
                if len(content) > REFUSAL_SIZE:
                    return bytes(content[:REFUSAL_SIZE]), "length"
        return bytes(content), None
    return bytes(content), "unspecified"


def _text(value: str) -> str:
    """Bytes that are not UTF-8 reach us as surrogates."""
    return value.encode(errors="surrogateescape").decode(errors="replace")
