"""Turns answers into what a WARC may hold: no secrets, and headers that are true to the stored body."""

from collections import deque
from pathlib import Path

import aiohttp
from msgspec.structs import replace

from mediacrawl import urls
from mediacrawl.jobs import Version
from mediacrawl.loaders.bodies import encodings
from mediacrawl.loaders.credentials import Credentials, unescaped
from mediacrawl.loaders.jar import Jar
from mediacrawl.loaders.secrets import DISTINCTIVE_LENGTH, Secrets, looks_random
from mediacrawl.urls.signed import is_signed, signatures
from mediacrawl.warc.writer import Exchange, Head, Writer
from mediacrawl_extractors import Source

# Any other request header came from the user or a hook, and may be a secret.
PLAIN_REQUEST_HEADERS = ("host", "user-agent", "accept", "accept-encoding", "if-none-match", "if-modified-since")
SECRET_HEADERS = ("set-cookie", "set-cookie2", "cookie", "authorization", "proxy-authorization", "authentication-info")
TRANSFER_HEADERS = ("content-length", "transfer-encoding", "trailer")
ENCODED_BODY_HEADERS = ("content-encoding", "content-md5", "content-digest", "repr-digest", "digest", "content-range")
# How much of a redirect's or an error's body is kept, and for how many seconds it is awaited.
MOST_REMEMBERED = 1000


class Recorder:
    def __init__(self, folder: Path, credentials: Credentials, cookies: Jar) -> None:
        self.writer, self.credentials, self.cookies = Writer(folder), credentials, cookies
        self._renderings: dict[str, Source] = {}
        # The cookie values that an address has held. A redirect may take one to another host.
        self._in_addresses: deque[str] = deque(maxlen=MOST_REMEMBERED)

    async def keep_content(self, response: aiohttp.ClientResponse, body: Source, known: Version | None = None) -> str:
        """`body` is decoded, and joined if it came in ranges. A 304 refers to `known`. Returns the record's id."""
        private = self._private_values(response)
        body = replace(body, name=self._without_cookies(body.name, private))
        request, head = self._heads(response, body, private)
        if response.status == 304:
            return await self.writer.add_revisit(body.name, request, known.sha256 if known else None)
        return await self.writer.add_exchange(Exchange(request, head, body))

    async def keep_refusal(
        self,
        url: str,
        response: aiohttp.ClientResponse,
        content: bytes,
        truncated: str | None,
        location: str | None = None,
    ) -> None:
        """A redirect or an error, with what `read_refusal` gave."""
        private = self._private_values(response)
        if self._shows_secret(content.decode(errors="replace"), private):
            content, truncated = b"", "unspecified"
        body = Source(self._without_cookies(url, private), content)
        heads = self._heads(response, body, private, location and self._without_cookies(location, private))
        await self.writer.add_exchange(Exchange(*heads, body, truncated))

    def note_rendering(self, page: Source) -> None:
        """The page as the browser left it, if its record is made from that."""
        self._renderings[page.name] = page

    async def keep_rendering(self, url: str, response_id: str) -> None:
        if page := self._renderings.pop(url, None):
            await self.writer.add_rendering(replace(page, name=self._without_cookies(url, [])), response_id)

    def _private_values(self, response: aiohttp.ClientResponse) -> list[str]:
        """The values of the site's cookies, and the signatures of the address that answered."""
        url, lines = str(response.url), response.headers.getall("Set-Cookie", ())
        pairs = [*response.request_info.headers.get("Cookie", "").split(";"), *(line.split(";")[0] for line in lines)]
        values = [*(pair.split("=", 1)[-1] for pair in pairs), *(cookie.value for cookie in self.cookies.of_host(url))]
        plain = (unescaped(value.strip(' "')) for value in (*values, *signatures(url), *self._in_addresses))
        return [value for value in dict.fromkeys(plain) if len(value) >= DISTINCTIVE_LENGTH]

    def _without_cookies(self, url: str, private: list[str]) -> str:
        """A cookie that holds a word or a path says where the visitor is, and leaves the address as it is."""
        plain = unescaped(url)
        held = {value for value in (*private, *self._in_addresses) if value in plain and looks_random(value)}
        held.difference_update(signatures(url))  # A page has linked this address.
        self._in_addresses.extend(held.difference(self._in_addresses))
        return Secrets(held).conceal(url, "") if held else url

    def _heads(
        self, response: aiohttp.ClientResponse, body: Source, private: list[str], location: str | None = None
    ) -> tuple[Head, Head]:
        sent = [
            (name, urls.split(body.name).host if name.lower() == "host" else _text(value))
            for name, value in response.request_info.headers.items()
            if name.lower() in PLAIN_REQUEST_HEADERS and not self._is_secret(name, value, private)
        ]
        dropped = SECRET_HEADERS + TRANSFER_HEADERS + (ENCODED_BODY_HEADERS if encodings(response) else ())
        received = [
            (name, self.credentials.secrets.scrub(_text(value)))
            for name, value in response.headers.items()
            if name.isascii()
            and name.lower() not in dropped
            and not (location and name.lower() == "location")
            and (name.lower() == "content-type" or not self._is_secret(name, value, private))
        ]
        if location:
            received.append(("Location", location))
        if response.status not in (204, 304):
            received.append(("Content-Length", str(body.size)))
        version = "HTTP/1.0" if response.version == aiohttp.HttpVersion10 else "HTTP/1.1"
        reason = (response.reason or "").encode("ascii", "replace").decode()
        status_line = f"{version} {response.status} {'' if self._shows_secret(reason, private) else reason}"
        return Head(f"GET {urls.split(body.name).target} HTTP/1.1", sent), Head(status_line, received)

    def _is_secret(self, name: str, value: str, private: list[str]) -> bool:
        return self.credentials.is_given(name) or self._shows_secret(value, private) or is_signed(value)

    def _shows_secret(self, text: str, private: list[str]) -> bool:
        plain = unescaped(text)
        return self.credentials.shows_secret(text) or any(value in plain for value in private)


def _text(value: str) -> str:
    """Bytes that are not UTF-8 reach us as surrogates."""
    return value.encode(errors="surrogateescape").decode(errors="replace")
