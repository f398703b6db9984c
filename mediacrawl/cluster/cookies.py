"""The crawl's cookies, which the coordinator carries from worker to worker."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable

from mediacrawl import urls
from mediacrawl.cluster.messages import CookieChange

SCOPE_ATTRIBUTE = re.compile(r";\s*((?:domain|path)\s*=[^;]*)", re.IGNORECASE)
# Browsers keep about as many.
MOST_PER_SITE = 300


class CookieJournal:
    """Keeps the last change to each cookie. Which of them a request gets is for the worker's jar to say."""

    def __init__(self) -> None:
        self._sites: dict[str, dict[tuple[str, ...], tuple[int, CookieChange]]] = defaultdict(dict)
        self._order = itertools.count(1)

    def note(self, changes: Iterable[CookieChange]) -> None:
        for url, line in changes:
            parts, scope = urls.split(url), SCOPE_ATTRIBUTE.findall(line)
            has_path = any(attribute.lower().startswith("path") for attribute in scope)
            key = (parts.host, line.partition("=")[0], "" if has_path else parts.path.rpartition("/")[0], *scope)
            site = self._sites[_site(parts.host)]
            site.pop(key, None)
            site[key] = next(self._order), (url, line)
            if len(site) > MOST_PER_SITE:
                del site[next(iter(site))]

    def for_host(self, host: str) -> list[tuple[int, CookieChange]]:
        return list(self._sites.get(_site(host), {}).values())


def _site(host: str) -> str:
    """Wide enough to hold every host that can share a cookie with this one."""
    return ".".join(re.sub(r":\d+$", "", host).split(".")[-2:])
