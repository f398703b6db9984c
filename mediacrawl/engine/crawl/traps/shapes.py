"""Sorts URLs into families by their shape."""

import re
from collections import Counter
from functools import lru_cache
from typing import Literal, NamedTuple

from mediacrawl import urls
from mediacrawl.engine.crawl.scope.routes import as_served

Trait = Literal["plain", "dated", "query", "token", "looping"]

MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december", "jan", "feb", "mar", "apr", "jun", "jul", "aug", "sep", "sept", "oct", "nov", "dec",
)  # fmt: skip
MONTH = re.compile(rf"\b(?:{'|'.join(MONTHS)})\b", re.IGNORECASE)
NUMBER = re.compile(r"(?:(?<![^/])-)?\d+")
DATE = re.compile(
    r"(?<!\d)(?:19|20)\d\d[-/](?:w?\d\d?(?!\d)|" + MONTH.pattern + r")|(?<!\d)\d\d?-(?:19|20)\d\d(?!\d)"
    r"|calend[ae]r|kalender|[/?&_](?:date|year|month|week|day)[=/]|[?&](?:y|yr|jahr|an\w{1,3})=[12]\d{3}(?!\d)"
)
# Letters and digits mixed as no name mixes them, or too long a run of either.
TOKEN = re.compile(
    r"\b(?=[a-z0-9]{8})(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[a-z]*\d+[a-z]+\d[a-z0-9]*"
    r"|(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{8,}|[a-z0-9]{24,})\b"
)
LONG_VALUE = re.compile(r"\d{9,}|[a-z0-9]{16,}")
PAGING = re.compile(r"(?:^|&)(\w*page\w*|p|pg|start|offset|from|skip)=\d+(?:&|$)")
LOOP_REPEATS = 3
DEEPEST = 12


class Shape(NamedTuple):
    # As `status` shows it: # stands for a number or a month, and * for anything.
    family: str
    trait: Trait
    # The part of the site, for traps whose every URL has a shape of its own.
    section: str
    # The URL without its token: one page under many names, if the token is a session id.
    alias: str | None = None
    token: str | None = None

    @property
    def groups(self) -> list[str]:
        """Its family, its section and its host."""
        return list(dict.fromkeys([self.family, self.section, self.section.partition("/")[0] + "/…"]))


@lru_cache(maxsize=4096)
def shape_of(url: str) -> Shape:
    host, target = urls.split(url).host, urls.split(as_served(url)).target.lower()
    path, _, query = target.partition("?")
    masked, tokens = TOKEN.subn("*", path)
    pattern = NUMBER.sub("#", MONTH.sub("#", masked))
    segments = pattern.split("/")[1:]
    section = f"{host}/{segments[0]}/…" if len(segments) > 1 else f"{host}/…"
    if _loops(segments):
        return Shape(section + "/…", "looping", section)
    pairs = [pair.partition("=") for pair in query.split("&")] if query else []
    for key, _, value in pairs:
        if TOKEN.fullmatch(value) or LONG_VALUE.fullmatch(value):
            return Shape(f"{host}/…?{key}=*", "token", section, host + target.replace(value, "*"), value)
    if tokens:
        # What follows a session id in a path is the whole site over again.
        family = host + pattern[: pattern.index("*") + 1] + "…"
        return Shape(family, "token", section, host + TOKEN.sub("*", target), TOKEN.findall(path)[0])
    if DATE.search(target):
        return Shape(host + pattern + ("?*" if query else ""), "dated", section)
    if not query:
        return Shape(host + pattern, "plain", section)
    if len(pairs) == 1 and pairs[0][2].lstrip("-").isdigit():
        return Shape(f"{host}{pattern}?{pairs[0][0]}=#", "plain", section)
    if paging := PAGING.search(query):
        return Shape(f"{host}{pattern}?*&{paging[1]}=#", "plain", section)
    return Shape(f"{host}{pattern}?*", "query", section)


def _loops(segments: list[str]) -> bool:
    if len(segments) <= LOOP_REPEATS:
        return False
    names = Counter(segment for segment in segments if segment != "#")
    return len(segments) > DEEPEST or max(names.values(), default=0) > LOOP_REPEATS
