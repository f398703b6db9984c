"""Learns which parts of a site gain from rendering."""

import asyncio
import re
from dataclasses import dataclass, field
from functools import lru_cache

from mediacrawl import urls
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.model.links import Link

# How many pages in a row may gain nothing: in a section that has shown no sign of needing scripts, and in one that has.
PROBES, PROBES_AFTER_A_SIGN = 3, 10
PROBE_AGAIN_EVERY = 50
MOST_SECTIONS = 10_000
MOST_LINKS = 200
# Text has really grown when it is longer by this many characters, and by this share.
GROWTH, GROWTH_SHARE = 60, 0.05
FILE_ROLES = ("audio", "video", "image", "download", "embed", "refresh")


@dataclass
class Section:
    patience: int
    needs_rendering: bool = False
    # Held during a probe, whose outcome the section's other pages wait for.
    probing: asyncio.Lock = field(default_factory=asyncio.Lock)
    _misses: int = 0
    _passed_over: int = 0
    _gained_links: set[str] = field(default_factory=set)

    def wants_probe(self) -> bool:
        if self._misses < self.patience:
            return True
        self._passed_over += 1
        return self._passed_over % PROBE_AGAIN_EVERY == 0

    def learn(self, static: Record, rendered: Record | None) -> bool:
        """Returns whether the page gained. A link that scripts add to every page is a gain only once."""
        links = {link.url for link in new_links(static, rendered)} - self._gained_links if rendered else set()
        if len(self._gained_links) < MOST_LINKS:
            self._gained_links |= links
        gained = bool(links or (rendered and (text_grew(static, rendered) or _fields_grew(static, rendered))))
        self._misses = 0 if gained else self._misses + 1
        self.needs_rendering = gained or (self.needs_rendering and self._misses < PROBES_AFTER_A_SIGN)
        return gained


class Sections:
    def __init__(self) -> None:
        self._section = lru_cache(MOST_SECTIONS)(
            lambda host, folder, suspect: Section(PROBES_AFTER_A_SIGN if suspect else PROBES)
        )

    def of(self, url: str, suspect: bool) -> Section:
        """By host and first folder. Pages whose own script seems to load content are judged apart from the rest."""
        parts = urls.split(url)
        first, _, rest = parts.path[1:].partition("/")
        return self._section(parts.host, re.sub(r"\d+", "0", first) if rest else "", suspect)


def text_grew(static: Record, rendered: Record) -> bool:
    before, after = static.text or "", rendered.text or ""
    # Lines are compared, since what a script brings may take the place of the static text.
    known = set(before.splitlines())
    added = sum(len(line) for line in after.splitlines() if line not in known and line not in before[:10_000])
    return added >= GROWTH and (len(before) < 200 or abs(len(after) - len(before)) >= GROWTH_SHARE * len(before))


def _fields_grew(static: Record, rendered: Record) -> bool:
    return any(set(values) - set(static.fields.get(name, ())) for name, values in rendered.fields.items())


def new_links(static: Record, rendered: Record) -> list[Link]:
    """Those that a crawl would follow: files anywhere, and anything on the page's own site."""
    known = {urls.canonical(link.url) for link in static.links} | {static.source, None}
    return [
        link
        for link in rendered.links
        if urls.canonical(link.url) not in known and (link.role in FILE_ROLES or same_site(link.url, static.source))
    ]


def same_site(url: str, other: str) -> bool:
    return urls.site_of(urls.split(url).host) == urls.site_of(urls.split(other).host)
