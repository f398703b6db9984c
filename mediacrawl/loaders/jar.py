"""The crawl's cookies, kept as a browser keeps them (RFC 6265). aiohttp's own jar alters values and drops names."""

import math
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

from publicsuffixlist import PublicSuffixList

from mediacrawl import urls

# Chromium's limits.
MAX_BYTES, MOST_PER_DOMAIN = 4096, 180
MOST_DOMAINS = 100_000
# Bytes that are not UTF-8 reach us as surrogates, which aiohttp cannot send.
UNSENDABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")
SECONDS = re.compile(r"[-+]?\d{1,30}", re.ASCII)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
CLOCK = re.compile(r"(\d\d?):(\d\d?):(\d\d?)")


@dataclass(frozen=True)
class Cookie:
    name: str
    value: str
    # With a dot in front, it goes to subdomains too.
    domain: str
    path: str = "/"
    secure: bool = False
    http_only: bool = False
    expires: float = math.inf

    @property
    def pair(self) -> str:
        return f"{self.name}={self.value}" if self.name else self.value


class Jar:
    """On a cluster it keeps a journal of its changes, by which the other workers' jars follow it."""

    def __init__(self) -> None:
        # By domain, and then by name and path in the order of their making.
        self._cookies: dict[str, dict[tuple[str, str], Cookie]] = {}
        self._journal: list[Cookie] | None = None

    def start_journal(self) -> None:
        self._journal = self._journal or []

    def take_changes(self) -> list[Cookie]:
        changes, self._journal = self._journal or [], []
        return changes

    def receive(self, url: str, line: str) -> None:
        """Takes a Set-Cookie header."""
        if cookie := _parse(line, urls.split(url)):
            self.add(cookie)

    def add(self, cookie: Cookie, is_news: bool = True) -> None:
        """One that has expired deletes its namesake."""
        held = self._cookies.setdefault(cookie.domain, {})
        if UNSENDABLE.search(cookie.pair + cookie.path) or held.get((cookie.name, cookie.path)) == cookie:
            return
        held[cookie.name, cookie.path] = cookie
        if cookie.expires <= time.time():
            del held[cookie.name, cookie.path]
        if len(held) > MOST_PER_DOMAIN:
            del held[next(iter(held))]
        if len(self._cookies) > MOST_DOMAINS:
            del self._cookies[next(iter(self._cookies))]
        if is_news and self._journal is not None:
            self._journal.append(cookie)

    def of_host(self, url: str) -> Iterator[Cookie]:
        """Those for any path of the URL's host."""
        now = time.time()
        for domain in domains_of(urls.split(url).host):
            yield from (cookie for cookie in self._cookies.get(domain, {}).values() if cookie.expires > now)

    def header_for(self, url: str, given: str = "") -> str:
        """The Cookie header. Of the cookies in `given`, those that the site has set anew give way."""
        parts = urls.split(url)
        fitting = [
            cookie
            for cookie in self.of_host(url)
            if (parts.scheme == "https" or not cookie.secure) and _is_within(parts.path, cookie.path)
        ]
        if not fitting:
            return given
        fitting.sort(key=lambda cookie: -len(cookie.path))
        names = {cookie.name for cookie in fitting}
        kept = [pair for pair in map(str.strip, given.split(";")) if pair and pair.partition("=")[0] not in names]
        return "; ".join(kept + [cookie.pair for cookie in fitting])


def domains_of(host: str) -> list[str]:
    """Each `domain` whose cookies go to this host. The first is its own."""
    name = re.sub(r":\d+$", "", host)
    labels = name.split(".")
    is_address = name.startswith("[") or labels[-1].isdigit()
    # A public suffix, such as co.uk or github.io, is shared by sites that have nothing to do with each other.
    site = name if is_address else _public_suffixes().privatesuffix(name) or name
    wider = range(len(labels) - site.count(".") - (name.endswith(".") and not site.endswith(".")))
    return [name, *("." + ".".join(labels[start:]) for start in wider)]


@cache
def _public_suffixes() -> PublicSuffixList:
    return PublicSuffixList()


def _parse(line: str, origin: urls.Parts) -> Cookie | None:
    pair, *rest = line.split(";")
    name, value = (text.strip(" \t") for text in (pair.split("=", 1) if "=" in pair else ("", pair)))
    if not 0 < len((name + value).encode(errors="replace")) <= MAX_BYTES:
        return None
    stated = {key.strip().lower(): text.strip() for key, _, text in (each.partition("=") for each in rest)}
    own, *wider = domains_of(origin.host)
    domain = "." + stated["domain"].lower().removeprefix(".") if stated.get("domain") else own
    if domain != own and domain not in wider:
        return None
    if domain == "." + own and _public_suffixes().is_public(own):
        domain = own
    path = stated.get("path", "")
    path = path if path.startswith("/") else origin.path.rpartition("/")[0] or "/"
    return Cookie(name, value, domain, path, "secure" in stated, "httponly" in stated, _expiry(stated))


def _expiry(stated: dict[str, str]) -> float:
    if SECONDS.fullmatch(age := stated.get("max-age", "")):
        return time.time() + int(age)
    # A date's parts may come in any order, with anything between them.
    date = stated.get("expires", "")[:100].lower()
    month = next((number for number, name in enumerate(MONTHS, 1) if name in date), None)
    clock, numbers = CLOCK.search(date), [int(each) for each in re.findall(r"\d{1,4}", CLOCK.sub(" ", date))]
    if not (month and clock and len(numbers) > 1):
        return math.inf
    day, year = numbers[:2] if numbers[0] < 100 else numbers[1::-1]
    year += 0 if year > 99 else 1900 if year > 69 else 2000
    try:
        return datetime(year, month, day, int(clock[1]), int(clock[2]), int(clock[3]), tzinfo=UTC).timestamp()
    except ValueError:
        return math.inf


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder if folder.endswith("/") else folder + "/")
