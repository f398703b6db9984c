"""Chooses the proxy for each request."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle
from typing import NamedTuple
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

from ada_url import URL

from mediacrawl import urls
from mediacrawl.errors import UsageError
from mediacrawl.urls.seeds import basic_authorization


class Proxy(NamedTuple):
    origin: str
    headers: dict[str, str]


class Proxies:
    """The given ones in turn, or else those that the environment names."""

    def __init__(self, given: Sequence[str]) -> None:
        self._turns = cycle([_parse(text, "--proxy") for text in given])
        self._variables = {} if given else getproxies_environment()
        self._by_scheme: dict[str, Proxy] = {}
        for scheme in ("http", "https"):
            name = scheme if scheme in self._variables else "all"
            if name in self._variables:
                self._by_scheme[scheme] = _parse(self._variables[name], f"{name.upper()}_PROXY")

    def choose(self, url: str) -> Proxy | None:
        if not self._by_scheme:
            return next(self._turns, None)
        parts = urls.split(url)
        return None if proxy_bypass_environment(parts.host, self._variables) else self._by_scheme.get(parts.scheme)


def _parse(text: str, given_by: str) -> Proxy:
    with suppress(ValueError):
        parsed = URL(text if "://" in text else "http://" + text.strip())
        if parsed.protocol in ("http:", "https:") and parsed.pathname + parsed.search + parsed.hash == "/":
            authorization = basic_authorization(parsed)
            return Proxy(parsed.origin, {"Proxy-Authorization": authorization} if authorization else {})
    # The message leaves the value out, since it may hold a password.
    raise UsageError(f"{given_by} takes an HTTP proxy, such as http://user:password@host:3128; SOCKS is not supported")
