"""Learns which families of URLs give only `noindex` pages, so that they can wait until the end."""

from collections.abc import Iterator

from mediacrawl import urls
from mediacrawl.engine.crawl.traps.shapes import NUMBER
from mediacrawl.store.frontier import Entry

# Below any priority that a topic gives, and above what may be a trap.
PRIORITY = -1000.0
ENOUGH = 3
MOST_REMEMBERED = 50_000


class NoindexFamilies:
    """It only decides the order, and is soon learnt again, so it is not stored."""

    def __init__(self) -> None:
        # By mark: how many pages had it and were noindex. None once one was not.
        self._counts: dict[str, int | None] = {}
        self._hosts: set[str] = set()

    def observe(self, entry: Entry) -> None:
        if entry.noindex:
            self._hosts.add(entry.host)
        if entry.host not in self._hosts:
            return
        if len(self._counts) > MOST_REMEMBERED:
            self._counts.clear()
        for mark in _marks(entry.url):
            count = self._counts.get(mark, 0)
            self._counts[mark] = count + 1 if entry.noindex and count is not None else None

    def holds(self, entry: Entry) -> bool:
        if entry.host not in self._hosts or entry.role != "page" or entry.hops:
            return False
        return any((self._counts.get(mark) or 0) >= ENOUGH for mark in _marks(entry.url))


def _marks(url: str) -> Iterator[str]:
    """What a URL may share with its family: its folder, a wiki's namespace, a key or a pair of its query."""
    origin, (path, _, query) = urls.split(url).origin, urls.split(url).target.partition("?")
    if query:
        for pair in query.split("&"):
            yield f"{origin}?{pair.partition('=')[0]}"
            yield f"{origin}?{NUMBER.sub('#', pair)}"
        return
    *folders, name = NUMBER.sub("#", path).strip("/").split("/")
    for depth in range(1, len(folders) + 1):
        yield "/".join([origin, *folders[:depth]])
    if ":" in name:
        yield "/".join([origin, *folders, name.partition(":")[0] + ":"])
    yield f"{origin}/…/{name}"
