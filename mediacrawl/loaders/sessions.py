"""Makes the connections: direct or through a proxy, with TLS verified and the address policy applied."""

from collections.abc import Sequence
from typing import Any

import aiohttp
from multidict import CIMultiDict
from yarl import URL

from mediacrawl.jobs import Halt
from mediacrawl.loaders.access import tls_context
from mediacrawl.loaders.addresses import AddressPolicy
from mediacrawl.loaders.bodies import ACCEPTED_ENCODINGS
from mediacrawl.loaders.connections import Connector, most_requests
from mediacrawl.loaders.faults import status_fault
from mediacrawl.loaders.lenient_http import MAX_HEAD_BYTES
from mediacrawl.loaders.proxies import Proxies
from mediacrawl.settings import Settings


class Sessions:
    """aiohttp is never told to trust the environment, since it would then send the passwords in ~/.netrc."""

    def __init__(self, settings: Settings, seeds: Sequence[str], user_agent: str) -> None:
        self.addresses = AddressPolicy(seeds, settings.allow_private, settings.public_only)
        self.most_requests = most_requests(settings.worker_count)
        self._proxies = Proxies(settings.proxy)
        tls = tls_context(settings.ca_file) if settings.ca_file else True
        self._sessions: dict[tuple[bool, bool], aiohttp.ClientSession] = {}
        for proxied in (False, True):
            # Through a proxy, the only name that the connector resolves is the proxy's own, which may be private.
            resolver = aiohttp.ThreadedResolver() if proxied else self.addresses
            connector = Connector(self.most_requests, resolver=resolver, ttl_dns_cache=300, ssl=tls)
            for browser in (False, True):
                self._sessions[proxied, browser] = aiohttp.ClientSession(
                    connector=connector,
                    timeout=aiohttp.ClientTimeout(connect=settings.timeout, sock_read=settings.timeout),
                    headers={"User-Agent": user_agent, "Accept-Encoding": ACCEPTED_ENCODINGS},
                    max_line_size=MAX_HEAD_BYTES,
                    max_field_size=MAX_HEAD_BYTES,
                    max_headers=MAX_HEAD_BYTES,
                    cookie_jar=aiohttp.DummyCookieJar(),
                    skip_auto_headers=["Content-Type"] if browser else None,
                    middlewares=[_upgrade_or_fail] if browser else (),
                )

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def route(
        self, url: str, headers: CIMultiDict[str], browser: bool
    ) -> tuple[aiohttp.ClientSession, dict[str, Any]]:
        """The session for one request, and the arguments to call it with."""
        target = URL(url, encoded=True)
        self.addresses.check_literal(target)
        arguments: dict[str, Any] = {"url": target, "headers": headers}
        if proxy := self._proxies.choose(url):
            await self.addresses.check_name(target)
            arguments["proxy"] = proxy.origin
            if target.scheme == "https":
                arguments["proxy_headers"] = proxy.headers
            else:
                headers.update(proxy.headers)
        return self._sessions[proxy is not None, browser], arguments


async def _upgrade_or_fail(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp would follow a WebSocket's redirect, past robots.txt and the address policy. Browsers follow none."""
    response = await send(request)
    if "Upgrade" in request.headers and response.status != 101:
        response.close()
        raise Halt(status_fault(response))
    return response
