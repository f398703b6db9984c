"""The same bytes at two URLs are extracted once."""

import asyncio
from collections.abc import Awaitable, Callable

from msgspec import msgpack

from mediacrawl import urls
from mediacrawl.pool.staging import staged_folder
from mediacrawl_extractors import PLAYLIST, Record, Source, record_id

PAGE_START = 256
# Gives the stored records of a resource with this SHA-256, its own first.
Lookup = Callable[[str], Awaitable[list[Record]]]


class Reuse:
    def __init__(self, lookup: Lookup | None) -> None:
        self.lookup = lookup
        self._under_way: dict[str, asyncio.Future[list[Record]]] = {}

    async def once(self, source: Source, extract: Callable[[], Awaitable[list[Record]]]) -> list[Record]:
        sha256, url = source.sha256, source.name
        if not sha256 or _is_page(source):
            return await extract()
        # A staged twin takes its assets away with it.
        if sha256 in self._under_way and not staged_folder():
            twin = await asyncio.shield(self._under_way[sha256])
            if twin and can_stand_for(twin[0], url):
                return moved(twin, url)
        records: list[Record] = []
        result = self._under_way[sha256] = asyncio.get_running_loop().create_future()
        try:
            twin = await self.lookup(sha256) if self.lookup else []
            records = moved(twin, url) if twin and can_stand_for(twin[0], url) else await extract()
        finally:
            self._under_way.pop(sha256, None)
            result.set_result(records)
        return records


def _is_page(source: Source) -> bool:
    """Asking for its twin may mean asking another process, and none can stand for a page."""
    return "html" in (source.declared_type or "") and source.read(PAGE_START).lstrip().startswith(b"<")


def can_stand_for(record: Record, url: str) -> bool:
    """A page depends on its address through its scripts and site rules, and anything else through relative links."""
    if record.status != "ok" or record.kind == "html" or record.mime == PLAYLIST or record.stream or record.catalogue:
        return False
    origin = urls.split(record.source).origin
    # Plain text is told from CSV or Markdown by its name.
    is_alike = record.kind != "text" or urls.split(url).suffix == urls.split(record.source).suffix
    return is_alike and not any(link.url.startswith(origin) for link in record.links)


def moved(records: list[Record], url: str) -> list[Record]:
    """Copies of a resource's records, as they would be had it come from `url`."""
    copies = msgpack.decode(msgpack.encode(records), type=list[Record])
    old_url, ids = copies[0].source, {}
    for copy in copies:
        copy.source = url + copy.source.removeprefix(old_url)
        ids[copy.id] = copy.id = record_id(copy.source)
        copy.parent = ids[copy.parent] if copy.parent else None
        copy.fetch = copy.duplicate_of = copy.rank = copy.inbound_links = copy.cluster = copy.label = None
    # A directive in a header was for the other URL alone.
    copies[0].robots = []
    return copies
