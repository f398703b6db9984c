"""What a site allows us: in its robots.txt, and in a resource's own directives."""

import codecs
import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from protego import Protego

from mediacrawl_extractors import Record

AGENT = "mediacrawl"
# RFC 9309 asks for at least 500 KiB to be read, five redirects to be followed, and a fresh copy each day.
MAX_BYTES = 1 << 20
LIFETIME = 24 * 3600
# How long an origin whose file could not be had stays forbidden before it is asked again.
UNAVAILABLE_LIFETIME = 300
# "otherbot: noindex" is for one crawler. A few directives have a colon of their own.
ADDRESSED = re.compile(r"\s*(?!max-|unavailable_after)([a-z][\w-]*)\s*:(.*)")

AGENT_LINE = re.compile(r"^\s*+user[ _-]?agent(?:\s*+:|\s)\s*+(?=[^\s#])([a-z_*-]*+).*", re.IGNORECASE)


def decode(content: bytes) -> str:
    """Notepad may save it as UTF-16. Where a CDN puts its own rules first, a byte order mark stands in the middle."""
    encoding = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
    return content.decode(encoding, "replace").replace("\ufeff", "")


@lru_cache(maxsize=16)
def _parse(text: str) -> Protego:
    """The client and the scheduler each keep an origin's rules. This lets them share one copy."""
    return Protego.parse("\n".join(AGENT_LINE.sub(_whole_name, line) for line in text.splitlines()))


def _whole_name(line: re.Match[str]) -> str:
    """RFC 9309 compares whole product tokens. Protego would bind us by "media", and not by "mediacrawl/1.0"."""
    name = line[1].lower()
    return "User-agent: " + ("*" if name == "*" else AGENT if name.strip("*") == AGENT else "other")


@dataclass
class Rules:
    """The rules of one origin. With `unavailable`, which gives the cause, they forbid everything for a while."""

    text: str = ""
    unavailable: str | None = None
    _made: float = field(default_factory=time.monotonic)

    @cached_property
    def _parsed(self) -> Protego:
        return _parse(self.text)

    @property
    def expired(self) -> bool:
        return time.monotonic() - self._made > (UNAVAILABLE_LIFETIME if self.unavailable else LIFETIME)

    @property
    def crawl_delay(self) -> float:
        return self._parsed.crawl_delay(AGENT) or 0

    @property
    def sitemaps(self) -> list[str]:
        return list(self._parsed.sitemaps)

    def allow(self, url: str) -> bool:
        return not self.unavailable and self._parsed.can_fetch(url.partition("#")[0], AGENT)


def rules_for_us(text: str) -> list[tuple[str, str]]:
    """The name and value of each rule in the groups that name us, or else in those for everyone."""
    groups: dict[str, list[tuple[str, str]]] = {"*": []}
    agents, follows_rule = {"*"}, True
    for line in text.splitlines():
        name, colon, value = AGENT_LINE.sub(_whole_name, line).partition("#")[0].partition(":")
        if name == "User-agent":
            agents, follows_rule = {value.strip()} | (set() if follows_rule else agents), False
            groups.setdefault(value.strip(), [])
        elif colon:
            follows_rule = True
            for agent in agents:
                groups[agent].append((name.strip().lower(), value.strip()))
    return groups.get(AGENT, groups["*"])


def add_directives(record: Record, headers: Iterable[str]) -> None:
    """Adds what X-Robots-Tag headers say to us to the directives of the page's meta tags."""
    record.robots += directives_in(headers)


def directives_in(headers: Iterable[str]) -> Iterator[str]:
    for header in headers:
        agent = AGENT
        # Bytes that are not UTF-8 reach us as surrogates, which could not be stored.
        for part in header.encode(errors="replace").decode().lower().split(","):
            if addressed := ADDRESSED.match(part):
                agent, part = addressed.groups()
            if agent == AGENT:
                yield from [part.strip()] if ":" in part else part.replace(";", " ").split()


def forbids(record: Record, directive: str) -> bool:
    """Whether the resource says "noindex" or "nofollow"."""
    return directive in record.robots or "none" in record.robots
