"""The crawl's cookies, which the coordinator carries from node to node."""

import itertools
from collections import defaultdict
from collections.abc import Iterable

from mediacrawl.loaders.jar import MOST_PER_DOMAIN, Cookie, domains_of


class CookieJournal:
    """Keeps the last change to each cookie. Which of them a request gets is for the node's jar to say."""

    def __init__(self) -> None:
        self._sites: dict[str, dict[tuple[str, str], tuple[int, Cookie]]] = defaultdict(dict)
        self._order = itertools.count(1)

    def note(self, changes: Iterable[Cookie]) -> None:
        for cookie in changes:
            held = self._sites[_site(cookie.domain)]
            held.pop(key := (f"{cookie.domain} {cookie.name}", cookie.path), None)
            held[key] = next(self._order), cookie
            if len(held) > 2 * MOST_PER_DOMAIN:
                del held[next(iter(held))]

    def for_host(self, host: str) -> list[tuple[int, Cookie]]:
        return list(self._sites.get(_site(host), {}).values()) if self._sites else []


def _site(host: str) -> str:
    """Wide enough to hold every host that can share a cookie with this one, as a stream's segments may."""
    return domains_of(host.removeprefix("."))[-1]
