"""What one page of a list shows, and whether the list's other pages have shown that already."""

import re
from collections import Counter
from functools import cached_property
from urllib.parse import unquote_plus

from mediacrawl import urls
from mediacrawl.engine.crawl.filters.steps import list_of, step_between, without_state
from mediacrawl.engine.crawl.traps.figures import FIGURE, INCIDENTAL, INTEGER
from mediacrawl.engine.crawl.traps.shapes import TOKEN
from mediacrawl.urls.robots import forbids
from mediacrawl_extractors import Link, Record

TERM = re.compile(rf"{FIGURE.pattern}|[^\W\d_]+")
DIGIT = re.compile(r"\d")
# A list says how many hits it has, and which of them it shows.
MOST_COUNTS = 3
# So many new lines are news even if each of their words is known.
ROWS = 4
# In characters. To compare a longer text would hold up the crawl, so it counts as new.
LONGEST = 1_000_000
MOST_REMEMBERED = 200_000


class View:
    def __init__(self, url: str, record: Record) -> None:
        self.url, self.record = url, record
        # Links to the same list under another query are its controls.
        self.controls: list[tuple[str, Link]] = []
        self.links: list[tuple[str, Link]] = []
        own = list_of(url)
        for link in record.links:
            if target := urls.canonical(link.url):
                (self.controls if list_of(target) == own else self.links).append((target, link))

    @property
    def has_filters(self) -> bool:
        return len({url for url, link in self.controls if "?" in url and link.role == "link"}) > 1

    @cached_property
    def has_pager(self) -> bool:
        steps = (step_between(self.url, url, link.text) for url, link in self.controls)
        return any(step and step.turns_page and not step.changed for step in steps)

    @cached_property
    def labels(self) -> set[str]:
        """The words of its controls and its own address. A filtered page repeats them, with counts."""
        texts = [f"{link.text or ''} {url.partition('?')[2]}" for url, link in self.controls]
        return set(TERM.findall(unquote_plus(" ".join([self.url, *texts])).lower()))

    @cached_property
    def lines(self) -> list[tuple[str, ...]]:
        """The words and figures of each, without dates and tokens."""
        lines = f"{self.record.title or ''}\n{self.record.text or ''}".lower().split("\n")
        bare = (TOKEN.sub(" ", INCIDENTAL.sub(" ", line)) if DIGIT.search(line) else line for line in lines)
        return [terms for line in bare if (terms := tuple(TERM.findall(line)))]

    @cached_property
    def items(self) -> list[tuple[str, Link]]:
        """Its links without those that quote its address, as a link to sign in or to share it does."""
        own = unquote_plus(urls.split(self.url).target)
        return [each for each in self.links if "?" not in own or own not in unquote_plus(unquote_plus(each[0]))]

    @property
    def items_with_state(self) -> list[str]:
        """The items that it hands its query on to, without that. They are numbered or named, unlike its tabs."""
        bare = {without_state(url, self.url) for url, _ in self.items} - {url for url, _ in self.items}
        return [url for url in bare if INTEGER.search(urls.split(url).target) or "-" in urls.split(url).filename]

    @cached_property
    def tools(self) -> set[tuple[str, str | None]]:
        """The links with a query that are alone of their kind, such as "Export": each one's path and text."""
        kinds = Counter(kind_of(url, link) for url, link in self.links if "?" in url)
        return {kind for kind, count in kinds.items() if count == 1}

    @cached_property
    def content(self) -> int:
        """The same for pages that have exactly the same items, in any order."""
        controls = {link.text for _, link in self.controls}
        record = self.record
        lines = f"{record.title}\n{record.description}\n{record.text}\n{record.comments}\n{record.fields}".split("\n")
        rows = sorted(sorted(word for word in line.split() if word not in controls) for line in lines)
        return hash(repr((rows, sorted({without_state(url, self.url) for url, _ in self.items}))))


def kind_of(url: str, link: Link) -> tuple[str, str | None]:
    return url.partition("?")[0], link.text


class Shown:
    """All that a list's pages have shown. It is not stored: to forget it only makes the crawl more patient."""

    def __init__(self) -> None:
        self.pages: set[str] = set()
        # For the content of each page that has a record: the hash of its text.
        self.texts: dict[int, int] = {}
        self._terms: set[int] = set()
        self._lines: set[int] = set()
        self._labels: set[str] = set()

    def add(self, view: View) -> int:
        """Returns how much of its text is new, in words."""
        if (length := len(view.record.text or "")) > LONGEST:
            return length
        if len(self._terms) + len(self._lines) + len(self._labels) + len(self.pages) > MOST_REMEMBERED:
            self.pages, self.texts, self._terms, self._lines, self._labels = set(), {}, set(), set(), set()
        self.pages.add(view.url)
        self._labels |= view.labels
        rows = [line for line in view.lines if hash(line) not in self._lines and not self._is_label(line)]
        self._lines.update(map(hash, rows))
        new = {term for line in rows for term in line if hash(term) not in self._terms and term not in self._labels}
        self._terms.update(map(hash, new))
        counts = min(sum(map(str.isdigit, new)), MOST_COUNTS)
        return len(new) - counts + (len(rows) >= ROWS)

    def keep(self, view: View) -> None:
        if not forbids(view.record, "noindex"):
            self.texts.setdefault(view.content, hash(view.record.text))

    def _is_label(self, line: tuple[str, ...]) -> bool:
        words = [term for term in line if not term.isdigit()]
        return bool(words) and self._labels.issuperset(words)
