"""The one HTTP client. Every byte from the network passes its address policy and its pace."""

import asyncio
import string
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from urllib.parse import quote

import aiohttp
from ada_url import join_url
from multidict import CIMultiDict
from yarl import URL

from mediacrawl import __version__, robots, urls
from mediacrawl.config import Settings
from mediacrawl.jobs import Failed, Halt, Skipped
from mediacrawl.loaders.addresses import AddressPolicy
from mediacrawl.loaders.faults import network_fault, status_fault
from mediacrawl.seeds import parse_seed

REDIRECTS = frozenset({301, 302, 303, 307, 308})
MAX_REDIRECTS = 10
MAX_HEADER_BYTES = 1 << 16


class Gate:
    """Spaces one host's requests.

    The coordinator paces whole jobs. This also covers what a job requests on its own, such as a page's scripts.
    """

    def __init__(self, slots: int, delay: float) -> None:
        self.slots = asyncio.Semaphore(slots)
        self.delay = delay
        self._line = asyncio.Lock()
        self._last_start = -float("inf")

    async def wait_turn(self) -> None:
        async with self._line:
            if (wait := self._last_start + self.delay - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            self._last_start = time.monotonic()


class Client:
    """Its methods raise Halt for whatever keeps them from an answer."""

    def __init__(self, settings: Settings, seeds: Sequence[str]) -> None:
        self.settings = settings
        seeds = [parse_seed(seed) for seed in seeds]
        self.user_agent = f"{robots.AGENT}/{__version__}"
        self._addresses = AddressPolicy(seeds, settings.allow_private)
        pairs = (line.partition(":") for line in settings.header)
        self._seed_headers = CIMultiDict((name.strip(), value.strip()) for name, _, value in pairs)
        # A seed's host may move its visitors up to https, which is no less private.
        self._seed_origins = {
            origin for seed in map(urls.split, seeds) for origin in (seed.origin, f"https://{seed.host}")
        }
        self._gates: dict[str, Gate] = defaultdict(lambda: Gate(settings.per_host, settings.delay))
        self._rules: dict[str, robots.Rules] = {}
        self._reading_rules: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.cookies = aiohttp.CookieJar(unsafe=True, quote_cookie=False)  # "unsafe" lets a bare address set cookies.
        session = partial(
            aiohttp.ClientSession,
            connector=aiohttp.TCPConnector(resolver=self._addresses, limit=0, ttl_dns_cache=300),
            timeout=aiohttp.ClientTimeout(connect=settings.timeout, sock_read=settings.timeout),
            headers={"User-Agent": self.user_agent},
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
        )
        self._session = session(cookie_jar=self.cookies)
        # The browser decides for itself which cookies go with a request.
        self._browser_session = session(
            cookie_jar=aiohttp.DummyCookieJar(), skip_auto_headers=["Content-Type"], middlewares=[_upgrade_or_fail]
        )

    def set_pace(self, host: str, delay: float, slots: int) -> None:
        self._gates[host].delay = delay

    async def close(self) -> None:
        await self._session.close()
        await self._browser_session.close()

    @asynccontextmanager
    async def request(
        self, url: str, headers: Mapping[str, str] | None = None, method: str = "GET", body: bytes | None = None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """One hop. The caller has asked robots.txt."""
        sent = self._with_seed_headers(url, headers or {})
        async with (
            self._turn(url) as target,
            self._session.request(method, target, headers=sent, data=body, allow_redirects=False) as response,
        ):
            yield response

    @asynccontextmanager
    async def relay(
        self, url: str, headers: Mapping[str, str], method: str, body: bytes | None, started: Callable[[], None]
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """One hop for the browser, if robots.txt allows it. Calls `started` when the host's pace lets it go."""
        await self._obey_robots(url)
        sent = self._with_seed_headers(url, headers)
        async with self._turn(url) as target:
            started()
            async with self._browser_session.request(
                method, target, headers=sent, data=body, allow_redirects=False
            ) as response:
                yield response

    async def open_socket(
        self, url: str, headers: Mapping[str, str], protocols: Sequence[str]
    ) -> aiohttp.ClientWebSocketResponse:
        """A WebSocket for the browser, at its http(s) address. Only the handshake takes one of the host's slots."""
        await self._obey_robots(url)
        # CORS does not guard a socket, so a page from elsewhere goes without the user's headers.
        if headers.get("Origin") in self._seed_origins:
            headers = self._with_seed_headers(url, headers)
        async with self._turn(url) as target:
            return await self._browser_session.ws_connect(target, headers=headers, protocols=protocols)

    @asynccontextmanager
    async def follow(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        method: str = "GET",
        body: bytes | None = None,
        *,
        ask_robots: bool = True,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """The last answer of a chain of redirects, for what a job needs beside its own resource."""
        for _ in range(MAX_REDIRECTS + 1):
            if ask_robots:
                await self._obey_robots(url)
            async with self.request(url, headers, method, body) as response:
                if (location := redirect_target(response)) is None:
                    yield response
                    return
            if response.status not in (307, 308):
                method, body = "GET", None
            if urls.split(location).origin != urls.split(url).origin:
                headers = None  # They may hold credentials.
            url = location
        raise Halt(Failed("redirect_loop", f"more than {MAX_REDIRECTS} redirects"))

    async def read_robots(self, origin: str) -> robots.Rules:
        content = b""
        try:
            async with self.follow(origin + "/robots.txt", ask_robots=False) as response:
                if response.status >= 500 or response.status == 429:
                    raise Halt(status_fault(response))
                while response.status < 300 and (chunk := await response.content.read(robots.MAX_BYTES - len(content))):
                    content += chunk
        except Halt as halt:
            # RFC 9309 counts redirects that lead nowhere as a missing file.
            if not (isinstance(halt.outcome, Failed) and halt.outcome.code in ("redirect_loop", "bad_redirect")):
                raise
        rules = self._rules[origin] = robots.Rules(content.decode("utf-8-sig", "replace"))
        self._gates[urls.split(origin).host].delay = max(self.settings.delay, rules.crawl_delay)
        return rules

    @asynccontextmanager
    async def _turn(self, url: str) -> AsyncIterator[URL]:
        target = URL(url, encoded=True)
        self._addresses.check_literal(target)
        gate = self._gates[urls.split(url).host]
        async with gate.slots:
            await gate.wait_turn()
            try:
                yield target
            except (aiohttp.ClientError, OSError) as error:
                raise Halt(network_fault(error, self.settings.timeout)) from error

    def _with_seed_headers(self, url: str, headers: Mapping[str, str]) -> CIMultiDict[str]:
        sent = CIMultiDict(headers)
        if urls.split(url).origin in self._seed_origins:
            cookies = sent.getall("Cookie", []) + self._seed_headers.getall("Cookie", [])
            sent.update(self._seed_headers)
            if cookies:
                sent["Cookie"] = "; ".join(cookies)
        return sent

    async def _obey_robots(self, url: str) -> None:
        if not (await self._rules_of(urls.split(url).origin)).allow(url):
            raise Halt(Skipped("robots"))

    async def _rules_of(self, origin: str) -> robots.Rules:
        async with self._reading_rules[origin]:
            if origin not in self._rules or self._rules[origin].expired:
                try:
                    await self.read_robots(origin)
                except Halt as halt:
                    self._rules[origin] = robots.Rules(unavailable=str(halt))
            return self._rules[origin]


async def _upgrade_or_fail(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp would follow a WebSocket's redirect, past robots.txt and the address policy. Browsers follow none."""
    response = await send(request)
    if "Upgrade" in request.headers and response.status != 101:
        response.close()
        raise Halt(status_fault(response))
    return response


def redirect_target(response: aiohttp.ClientResponse) -> str | None:
    if response.status not in REDIRECTS or "Location" not in response.headers:
        return None
    # Bytes that are not UTF-8 reach us as surrogates; a browser sends them back escaped.
    location = quote(response.headers["Location"], safe=string.punctuation, errors="surrogateescape")
    with suppress(ValueError):
        if urls.canonical(target := join_url(str(response.url), location)):
            return urls.exact(target)
    raise Halt(Failed("bad_redirect", f"it redirects to {location[:200]}, which is no web address", response.status))
