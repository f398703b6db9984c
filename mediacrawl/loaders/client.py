"""The one HTTP client. Every byte from the network passes its address policy and its pace."""

import asyncio
import string
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import aiohttp
from ada_url import join_url
from multidict import CIMultiDict

from mediacrawl import __version__, urls
from mediacrawl.jobs import Failed, Halt, Skipped
from mediacrawl.loaders.bodies import read_start
from mediacrawl.loaders.cookie_file import read_cookies
from mediacrawl.loaders.credentials import Credentials
from mediacrawl.loaders.faults import TRANSIENT_STATUSES, network_fault, parse_retry_after, status_fault
from mediacrawl.loaders.gate import Gate
from mediacrawl.loaders.jar import Jar
from mediacrawl.loaders.sessions import Sessions
from mediacrawl.loaders.watchdog import Watchdog
from mediacrawl.settings import Settings
from mediacrawl.urls import robots
from mediacrawl.urls.headers import refresh_target
from mediacrawl.urls.seeds import masked, split_seed

if TYPE_CHECKING:
    from mediacrawl.loaders.recording import Recorder

# Multiples of --timeout, for headers and for a robots.txt that trickle in. Connecting may take one.
HEADERS_TIME, ROBOTS_TIME = 2, 4


class Client:
    """Takes the seeds as they were typed. Its methods raise Halt for whatever keeps them from an answer."""

    def __init__(self, settings: Settings, seeds: Sequence[str], warcs: Path | None = None) -> None:
        self.settings = settings
        self.user_agent = (settings.user_agent or f"{robots.AGENT}/{__version__}").strip()
        parsed = [split_seed(seed) for seed in seeds]
        self._credentials = Credentials(parsed, settings.header, settings.login_password)
        self.secrets = self._credentials.secrets
        self._sessions = Sessions(settings, [seed.url for seed in parsed], self.user_agent)
        self.cookies = Jar()
        for cookie in read_cookies(settings.cookies) if settings.cookies else ():
            self.cookies.add(cookie)
        sockets = asyncio.Semaphore(self._sessions.most_requests)
        self._gates: dict[str, Gate] = defaultdict(lambda: Gate(settings.per_host, settings.delay, sockets))
        self._rules: dict[str, robots.Rules] = {}
        self._reading_rules: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.recorder: Recorder | None = None
        if warcs:
            from mediacrawl.loaders import recording

            self.recorder = recording.Recorder(warcs, self._credentials, self.cookies)

    def trust(self, seed: str) -> None:
        """Lets a seed that was added later be private. It gets none of the first seeds' headers."""
        self._sessions.addresses.trust(seed)

    def set_pace(self, host: str, delay: float, slots: int) -> None:
        self._gates[host].set_pace(delay, slots)

    async def close(self) -> None:
        await self._sessions.close()
        if self.recorder:
            await self.recorder.writer.close()

    @asynccontextmanager
    async def request(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        method: str = "GET",
        body: bytes | None = None,
        *,
        decode: bool = False,
        browser: bool = False,
        started: Callable[[], None] = lambda: None,
        answered: Callable[[float], None] = lambda _: None,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """One hop. The caller has asked robots.txt, and unless it says `decode` reads the body with `bodies.chunks`.

        Calls `started` when the host's pace lets it go, and `answered` with the seconds from then to the headers.
        """
        gate, timeout = self._gates[urls.split(url).host], self.settings.timeout
        sent, full_url = self._credentials.add_headers(url, headers or {}), self._credentials.restore(url)
        with self._naming_faults():
            session, arguments = await self._sessions.route(full_url, sent, browser)
            async with gate:
                started()
                # The browser decides for itself which cookies go with a request.
                if not browser and (cookies := self.cookies.header_for(full_url, sent.get("Cookie", ""))):
                    sent["Cookie"] = cookies
                start = time.monotonic()
                async with asyncio.timeout(HEADERS_TIME * timeout):
                    response = await session.request(
                        method, data=body, allow_redirects=False, auto_decompress=decode, **arguments
                    )
                async with response:
                    answered(time.monotonic() - start)
                    for line in () if browser else response.headers.getall("Set-Cookie", ()):
                        self.cookies.receive(full_url, line)
                    if pause := parse_retry_after(response.headers.get("Retry-After")):
                        gate.pause(pause, is_refusal=response.status in TRANSIENT_STATUSES)
                    with Watchdog(response, timeout):
                        yield response

    @asynccontextmanager
    async def relay(
        self, url: str, headers: Mapping[str, str], method: str, body: bytes | None, started: Callable[[], None]
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """One hop for the browser, if robots.txt allows it. Calls `started` when the host's pace lets it go."""
        await self.obey_robots(url)
        async with self.request(url, headers, method, body, browser=True, started=started) as response:
            yield response

    async def open_socket(
        self, url: str, headers: Mapping[str, str], protocols: Sequence[str]
    ) -> aiohttp.ClientWebSocketResponse:
        """A WebSocket for the browser, at its http(s) address. Only the handshake takes one of the host's slots."""
        await self.obey_robots(url)
        # CORS does not guard a socket, so a page from elsewhere goes without the user's headers.
        is_own = headers.get("Origin") in self._credentials.origins
        sent = self._credentials.add_headers(url, headers) if is_own else CIMultiDict(headers)
        with self._naming_faults():
            session, arguments = await self._sessions.route(url, sent, browser=True)
            async with self._gates[urls.split(url).host], asyncio.timeout(HEADERS_TIME * self.settings.timeout):
                socket: aiohttp.ClientWebSocketResponse = await session.ws_connect(protocols=protocols, **arguments)
                return socket

    def redirect_target(self, response: aiohttp.ClientResponse) -> str | None:
        """Where it redirects to, in a form that may be stored."""
        target = redirect_target(response)
        return target and self._credentials.conceal(target, str(response.url))

    def refresh_target(self, response: aiohttp.ClientResponse) -> str | None:
        """Where its Refresh header leads, in a form that may be stored."""
        if "Refresh" not in response.headers:
            return None
        target = refresh_target(str(response.url), response.headers["Refresh"])
        return target and self._credentials.conceal(urls.exact(target), str(response.url))

    @asynccontextmanager
    async def follow(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        method: str = "GET",
        body: bytes | None = None,
        *,
        ask_robots: bool = True,
        decode: bool = True,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """The last answer of a chain of redirects, for what a job needs beside its own resource."""
        for _ in range(urls.MAX_REDIRECTS + 1):
            if ask_robots:
                await self.obey_robots(url)
            async with self.request(url, headers, method, body, decode=decode) as response:
                if (location := self.redirect_target(response)) is None:
                    yield response
                    return
            if response.status not in (307, 308):
                method, body = "GET", None
            if urls.split(location).origin != urls.split(url).origin:
                headers = None  # They may hold credentials.
            url = location
        raise Halt(Failed("redirect_loop", f"more than {urls.MAX_REDIRECTS} redirects"))

    async def probe(self, url: str) -> None:
        """Raises Halt unless the host answers. The caller has asked robots.txt."""
        async with self.request(url) as response:
            if (fault := status_fault(response)).transient:
                raise Halt(fault)

    async def read_robots(self, origin: str) -> robots.Rules:
        content = b""
        try:
            async with self.follow(origin + "/robots.txt", ask_robots=False, decode=False) as response:
                if response.status >= 500 or response.status in (407, 429):
                    raise Halt(status_fault(response))
                if response.status < 300:
                    async with asyncio.timeout(ROBOTS_TIME * self.settings.timeout):
                        content = await read_start(response, robots.MAX_BYTES)
        except Halt as halt:
            # RFC 9309 counts redirects that lead nowhere as a missing file.
            if not (isinstance(halt.outcome, Failed) and halt.outcome.code in ("redirect_loop", "bad_redirect")):
                raise
        rules = self._rules[origin] = robots.Rules(robots.decode(content))
        self._gates[urls.split(origin).host].delay = max(self.settings.delay, rules.crawl_delay)
        return rules

    async def read_tdm_rules(self, url: str) -> str:
        """The caller has asked robots.txt. Many sites send whatever they lack to a page, which is not followed."""
        for _ in range(urls.MAX_REDIRECTS):
            async with self.request(url) as response, asyncio.timeout(ROBOTS_TIME * self.settings.timeout):
                # A page that says 404 is read too, so that the connection can be used again.
                content = await read_start(response, robots.MAX_BYTES)
            if response.status in (200, 404, 410):
                return content.decode("utf-8-sig", "replace") if response.status == 200 else ""
            if not (url := self.redirect_target(response) or "").partition("?")[0].endswith(".json"):
                break
            await self.obey_robots(url)
        raise Halt(status_fault(response))

    async def obey_robots(self, url: str) -> None:
        """Raises Halt unless robots.txt allows the URL."""
        if not (rules := await self._rules_of(urls.split(url).origin)).allow(url):
            raise Halt(Skipped("robots_unavailable" if rules.unavailable else "robots", rules.unavailable))

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except (aiohttp.ClientError, OSError) as error:
            # The cause is left off, since it may quote the request with its secrets.
            raise Halt(network_fault(error, self.settings.timeout)) from None

    async def _rules_of(self, origin: str) -> robots.Rules:
        async with self._reading_rules[origin]:
            if origin not in self._rules or self._rules[origin].expired:
                try:
                    await self.read_robots(origin)
                except Halt as halt:
                    if not isinstance(halt.outcome, Failed):
                        raise
                    self._rules[origin] = robots.Rules(unavailable=halt.outcome.message)
            return self._rules[origin]


def redirect_target(response: aiohttp.ClientResponse) -> str | None:
    if response.status not in urls.REDIRECT_STATUSES or "Location" not in response.headers:
        return None
    # Bytes that are not UTF-8 reach us as surrogates; a browser sends them back escaped.
    location = quote(response.headers["Location"], safe=string.punctuation, errors="surrogateescape")
    with suppress(ValueError):
        if urls.canonical(target := join_url(str(response.url), location)):
            return urls.exact(target)
    shown = masked(location)[:200]
    raise Halt(Failed("bad_redirect", f"it redirects to {shown}, which is no web address", response.status))
