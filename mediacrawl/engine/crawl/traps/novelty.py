"""Tells what a resource says beyond its own URL, its links' URLs and what its host has shown before."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from mediacrawl import urls
from mediacrawl.engine.crawl.scope import MAY_BE_PAGES, role_of
from mediacrawl.engine.crawl.scope.routes import as_served
from mediacrawl.engine.crawl.traps.figures import FIGURE, INTEGER, Figure, figures_in
from mediacrawl.engine.crawl.traps.shapes import MONTHS, TOKEN, shape_of
from mediacrawl.store.families import Families, digest
from mediacrawl_extractors import Link, Record

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
CALENDAR_WORDS = frozenset([*MONTHS, *WEEKDAYS, *(day[:3] for day in WEEKDAYS), "st", "nd", "rd", "th", "am", "pm"])
WORD = re.compile(r"[^\W\d_]+")
DIGIT = re.compile(r"\d")
POSITION = re.compile(r"(?<!\d)(\d{1,9})(?: (?:/|of|von|de|sur|di|van|z|из) |/(?![12]\d{3}\b))(\d[\d,]{0,10})")
CACHE_BUSTER = re.compile(r"(?<=[?&])(?:_|v|t|r|ts|cb|ver|time|timestamp|rand|random|rnd|nocache)=[^&]*")
MEDIA_ROLES = ("image", "audio", "video", "embed")
# A page is read only until it has shown this much that is new. What is left over errs towards patience.
ENOUGH_NEW, ENOUGH_CHARACTERS = 6, 600
# A line as long as this, with a sentence's end in it, is no list of links.
PROSE = 200
LONGEST_LINE = 2000
# A longer run of letters may be a token.
LONGEST_WORD = 24
MOST_REMEMBERED = 50_000
# So many pages in a row make up an order of figures.
ORDER = 4


class Memory:
    """The content met so far. Menus repeat on every page, and `_recent` keeps them from SQLite."""

    def __init__(self, families: Families) -> None:
        self._families = families
        self._recent: set[int] = set()
        # By a page's URL: its figures, after those of the pages that led to it.
        self._orders: dict[str, tuple[str, ...]] = {}

    def order(self, referrer: str, url: str, figures: str) -> tuple[str, ...]:
        order = (*self._orders.get(referrer, ()), str(digest(figures)))[-ORDER:]
        if len(self._orders) > MOST_REMEMBERED:
            self._orders.clear()
        self._orders[url] = order
        return order

    def is_recent(self, *content: str) -> bool:
        if (key := hash(content)) in self._recent:
            return True
        if len(self._recent) > MOST_REMEMBERED:
            self._recent.clear()
        self._recent.add(key)
        return False

    def unmet(self, links: list[Link]) -> Iterator[Link]:
        recent = self._recent
        return (link for link in links if hash((link.url,)) not in recent and not self.is_recent(link.url))

    def is_new(self, *content: str) -> bool:
        return not self.is_recent(*content) and self._families.mark("\n".join(content))

    def has(self, *content: str) -> bool:
        return self._families.has_mark("\n".join(content))


class Novelty:
    """Asking a question of it also commits the content to memory, so each is asked once."""

    def __init__(self, url: str, record: Record, memory: Memory) -> None:
        self.url, self.shape, self.record, self.memory = url, shape_of(url), record, memory
        _, self.host, target = urls.split(as_served(url))
        self.target = unquote(target).lower()

    @property
    def is_only_bytes(self) -> bool:
        return self.record.kind in ("image", "audio", "video") or (self.record.kind != "html" and not self.record.text)

    @property
    def is_rendered(self) -> bool:
        return bool(self.record.fetch and self.record.fetch.rendered)

    def has_bytes(self) -> bool:
        return bool(self.record.sha256 and self.memory.is_new(self.host, "bytes", self.record.sha256))

    def has_words(self) -> bool:
        """A line counts by its set of words, so that sorting changes nothing, nor does quoting a URL."""
        new_lines = new_characters = 0
        # Under each new token a long page would show a few more lines that were left unread before.
        if self.shape.token and not self.memory.is_new(self.host, "text", TOKEN.sub("", self._text.lower())):
            return False
        for line in self._text.split("\n"):
            if not line or self.memory.is_recent(self.host, line):
                continue
            if len(line) > LONGEST_LINE:
                line = f"{line[: LONGEST_LINE // 2]} {line[-LONGEST_LINE // 2 :]}"
            if self._is_new_line(line.lower(), is_decisive=not new_lines):
                new_lines += 1
                new_characters += len(line)
                if new_lines >= ENOUGH_NEW or new_characters >= ENOUGH_CHARACTERS:
                    break
        return new_lines > 0

    def has_files(self, is_needed: bool = True) -> bool:
        """New addresses of pictures and files. Where the answer is not needed, a few are only remembered."""
        new = 0
        for address in self._files(skip_recent=True):
            if self.memory.is_new("media", address) and not (is_needed and self._is_noise(shape_of(address).family)):
                new += 1
                if new >= ENOUGH_NEW:
                    break
        # A server that gives one page at any address makes new ones of that page's relative links.
        return new > 0 and is_needed and (self.is_rendered or not self.record.sha256 or self.has_bytes())

    def has_figures(self, predecessor: str | None) -> bool:
        """A line with new numbers; or, in a series, known numbers in a new order, as temperatures come."""
        if not predecessor and self.memory.is_recent(self.host, "figures", self._text):
            return False  # They are those of a page with the very same text.
        lines = defaultdict(list)
        for figure in self._figures:
            if not self._is_noise(figure.slot):
                lines[figure.form, figure.line].append(figure.value)
        new = sum(len(row) for (form, _), row in lines.items() if self.memory.is_new(self.host, "figures", form, *row))
        if not (lines and predecessor) or (self.shape.trait != "dated" and "*" in self.shape.family):
            return new > 0
        order = self.memory.order(predecessor, self.url, repr(list(lines.values())))
        return (len(set(order[-2:])) > 1 and self.memory.is_new(self.shape.family, "order", *order)) or new > 0

    def counts_to_an_end(self) -> bool:
        """As "page 17 of 900" does. The total must be a known one, or it could recede for ever."""
        if self.shape.trait == "dated":
            return False
        for found in POSITION.finditer(self._text):
            if int(found[1]) <= int(found[2].replace(",", "")):
                place = (self.shape.family, found[2])
                return not self.memory.is_new("total", *place) and self.memory.is_new("place", found[1], *place)
        return False

    def has_items(self) -> bool:
        """Links to new numbered pages of another family, as a listing has to its items."""
        own = set(INTEGER.findall(self.target)[-1:])
        for url in self._pages:
            shape, numbers = shape_of(url), INTEGER.findall(urls.split(as_served(url)).target)
            is_other = shape.family != self.shape.family and shape.trait not in ("dated", "looping")
            # One that has the page's number in it is a part of the page, as a month is of a year.
            if is_other and numbers and own.isdisjoint(numbers) and self.memory.is_new("item", url):
                return True
        return False

    def note_noise(self, again: "Novelty") -> None:
        """What differs between two answers from one URL, such as a visitor counter, is no content."""
        values = {figure.slot: figure.value for figure in self._figures}
        noise = {figure.slot for figure in again._figures if values.get(figure.slot, figure.value) != figure.value}
        before, after = set(self._files()), set(again._files())
        steady = {shape_of(address).family for address in before & after}
        noise.update({shape_of(address).family for address in after - before} - steady)
        for name in noise:
            self.memory.is_new(self.host, "noise", name)

    @cached_property
    def minted_token(self) -> str | None:
        """A token that the page's own URL lacks and several of its links share, as they do a new session id."""
        shapes = [shape for url in self._pages if (shape := shape_of(url)).token and shape.token not in self.target]
        tokens = {shape.token for shape in shapes}
        return tokens.pop() if len(tokens) == 1 and len({shape.alias for shape in shapes}) > 1 else None

    @cached_property
    def _text(self) -> str:
        return f"{self.record.title or ''}\n{self.record.text or ''}"

    @cached_property
    def _pages(self) -> list[str]:
        """The pages of its own host that it links to."""
        links = ((link, urls.canonical(link.url)) for link in self.record.links if link.role in MAY_BE_PAGES)
        pages = (url for link, url in links if url and role_of(link, url) == "page")
        return [url for url in pages if urls.split(url).host == self.host]

    @cached_property
    def _like_it(self) -> list[str]:
        return [url for url in self._pages if shape_of(url).family == self.shape.family]

    @cached_property
    def _quoted(self) -> str:
        origin = urls.split(self.url).origin
        targets = [link.url[len(origin) :] for link in self.record.links if link.url.startswith(origin)]
        return f"{self.target} {unquote(' '.join(targets)).lower()}"

    @cached_property
    def _figures(self) -> list[Figure]:
        is_dated, lines = self.shape.trait == "dated", self._text.lower().split("\n")
        addresses = [] if is_dated else [url.partition(self.host)[2] for url in self._like_it]
        figures = figures_in(lines, addresses, self.target, is_dated)
        # A code, such as a serial number, is data unless it is part of an address or made-up addresses led here.
        return [f for f in figures if FIGURE.fullmatch(f.value) or not (self.shape.token or f.value in self._quoted)]

    def _is_new_line(self, line: str, is_decisive: bool) -> bool:
        words = _words_of(line) - CALENDAR_WORDS
        if not self._are_new(words):
            return False
        is_prose = len(line) >= max(PROSE, 2 * len(self.target)) and (". " in line or line.endswith("."))
        if is_prose or not is_decisive:
            return True
        quoted = self._quoted
        beyond_urls = {word for word in words if word not in quoted}
        return beyond_urls == words or self._are_new(beyond_urls)

    def _are_new(self, words: set[str]) -> bool:
        return bool(words) and self.memory.is_new(self.host, "words", " ".join(sorted(words)))

    def _files(self, skip_recent: bool = False) -> Iterator[str]:
        """Their addresses, without the parts that say nothing of which file is meant."""
        for link in self.memory.unmet(self.record.links) if skip_recent else self.record.links:
            if not (url := urls.canonical(link.url)):
                continue
            # A calendar offers each empty month as a download, so those count only once they are read.
            if link.role not in MEDIA_ROLES and (self.shape.trait == "dated" or role_of(link, url) != "file"):
                continue
            path, _, query = url.partition("?")
            # An export of the page repeats its query, and a tracking picture its whole address.
            is_export = self.shape.trait == "query" and link.role not in MEDIA_ROLES
            if query and (is_export or (len(self.target) > 1 and self.target in unquote(query).lower())):
                url = path
            if self.shape.token and self.minted_token:
                url = url.lower().replace(self.minted_token, "*")
            yield CACHE_BUSTER.sub("", url) if query else url

    def _is_noise(self, name: str) -> bool:
        return self.memory.has(self.host, "noise", name)


def _words_of(line: str) -> set[str]:
    """Without tokens. Most words stand between spaces, and are spared the patterns."""
    pieces = set(line.split())
    plain = {piece for piece in pieces if piece.isalpha() and len(piece) < LONGEST_WORD}
    rest = " ".join(pieces - plain)
    return plain.union(WORD.findall(TOKEN.sub(" ", rest) if DIGIT.search(rest) else rest))
