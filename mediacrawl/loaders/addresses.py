"""The address policy: a crawled link must not lead into the network that the crawler runs in."""

import ipaddress
import socket
from collections.abc import Iterable

from aiohttp.abc import ResolveResult
from aiohttp.resolver import ThreadedResolver
from yarl import URL

from mediacrawl.jobs import Failed, Halt, Skipped

WEB_PORTS = (80, 443)
NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        # These forms carry an IPv4 address, and reach whatever it names.
        carried = ipaddress.IPv4Address(int(parsed) & 0xFFFFFFFF) if parsed in NAT64 else None
        if carried := carried or parsed.ipv4_mapped or parsed.sixtofour:
            return is_public(str(carried))
        if parsed.is_site_local or parsed.is_reserved:
            return False
    return parsed.is_global and not parsed.is_multicast


class AddressPolicy(ThreadedResolver):
    """As the connector's resolver it judges the very addresses that are then connected to, so DNS cannot rebind."""

    def __init__(self, seeds: Iterable[str], allow_private: bool, public_only: bool = False) -> None:
        super().__init__()
        self.allow_private, self.public_only = allow_private, public_only
        self.trusted: set[tuple[str | None, int | None]] = set()
        for seed in seeds:
            self.trust(seed)

    def trust(self, seed: str) -> None:
        if self.public_only:
            return
        url = URL(seed, encoded=True)
        self.trusted.update((url.raw_host, port) for port in (WEB_PORTS if url.port in WEB_PORTS else [url.port]))

    def check_literal(self, url: URL) -> None:
        """A host that is an address already never reaches the resolver."""
        host = url.raw_host or ""
        if (":" in host or host.replace(".", "").isdigit()) and not self._allows(host, url.port, host):
            raise _refusal(host)

    async def check_name(self, url: URL) -> None:
        """A proxy resolves the name itself and may pick any of its addresses, so all of them must be allowed."""
        host = url.raw_host or ""
        if self.allow_private or (host, url.port) in self.trusted:
            return
        try:
            found = await super().resolve(host, url.port or 0, socket.AF_UNSPEC)
        except OSError as error:
            message = f"the host name {host} was not found; --allow-private leaves it to the proxy"
            raise Halt(Failed("network", message, transient=error.errno == socket.EAI_AGAIN)) from error
        if not all(is_public(result["host"]) for result in found):
            raise _refusal(host)

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        if allowed := [result for result in found if self._allows(host, port, result["host"])]:
            return allowed
        raise _refusal(host)

    def _allows(self, host: str, port: int | None, address: str) -> bool:
        return self.allow_private or (host, port) in self.trusted or is_public(address)


def _refusal(host: str) -> Halt:
    return Halt(Skipped("address", f"{host} is a private address; --allow-private allows it"))
