"""How a link changes the query of the page that it is on."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote_plus

from mediacrawl import urls
from mediacrawl.engine.crawl.scope.routes import as_served
from mediacrawl.engine.crawl.traps.shapes import DATE

Pair = tuple[str, str]

SEPARATOR = re.compile("[&;]")
# One parameter may hold all that has been ticked.
CHOICES = re.compile("[,|]")
INDEX = re.compile(r"\[\d*\]")
PAGER = re.compile(r"\W?\w*page(?:d|_?n[or]|_?num\w*)?|p|pg|\W?(?:\w*start\w*|offset|from|skip|_?next|cursor|after)")
LETTER = re.compile(r"[^\W\d_]")


class Step(NamedTuple):
    """A place in a series, such as a page's number or a date, is no filter. Chains judge those."""

    host: str
    # The host and the path that both URLs have.
    list: str
    # The filters that it sets, and the names of those that it leaves as they were.
    changed: frozenset[Pair]
    kept: frozenset[str]
    turns_page: bool

    @property
    def names(self) -> frozenset[str]:
        return frozenset(name for name, _ in self.changed)


@lru_cache(maxsize=4096)
def step_between(page: str, url: str, label: str | None) -> Step | None:
    """None unless the URL is the page's own with another query."""
    if "?" not in url or list_of(url) != list_of(page):
        return None
    before, filters = pairs_of(page), filters_in(url)
    new = pairs_of(url) - before
    # A pager that goes by another name shows in its labels, such as "2" and "»".
    is_numbered = len(new) == 1 and min(new)[1].isdigit() and label is not None and not LETTER.search(label)
    changed, kept = frozenset() if is_numbered else filters - before, frozenset(name for name, _ in filters & before)
    turns_page = is_numbered or any(PAGER.fullmatch(name) for name, _ in new)
    return Step(urls.split(url).host, list_of(url), changed, kept, turns_page)


@lru_cache(maxsize=1024)
def filters_in(url: str) -> frozenset[Pair]:
    return frozenset(pair for pair in pairs_of(url) if not _is_place(*pair))


def _is_place(name: str, value: str) -> bool:
    return bool(PAGER.fullmatch(name) or DATE.search(f"?{name}={value}"))


@lru_cache(maxsize=4096)
def list_of(url: str) -> str:
    parts = urls.split(as_served(url))
    return parts.host + parts.path


@lru_cache(maxsize=1024)
def pairs_of(url: str) -> frozenset[Pair]:
    fields = (unquote_plus(field).partition("=") for field in fields_of(url))
    return frozenset((INDEX.sub("", name).lower(), one) for name, _, value in fields for one in CHOICES.split(value))


def fields_of(url: str) -> list[str]:
    """As they are spelt."""
    return list(filter(None, SEPARATOR.split(as_served(url).partition("?")[2])))


def in_any_order(url: str) -> str:
    """The same for URLs that differ only in the order of their parameters."""
    return f"{list_of(url)}?{'&'.join(sorted(fields_of(url), key=lambda field: field.partition('=')[0]))}"


def without_state(url: str, page: str) -> str:
    """A link without the parameters that it only repeats from its page's address."""
    address, _, query = url.partition("?")
    own = fields_of(page) if query else []
    rest = [field for field in SEPARATOR.split(query) if field and field not in own]
    return f"{address}?{'&'.join(rest)}" if rest else address
