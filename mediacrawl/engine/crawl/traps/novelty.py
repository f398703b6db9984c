"""Tells whether a resource holds anything that its host has not shown before."""

import re
from functools import cached_property
from urllib.parse import unquote

from mediacrawl import urls
from mediacrawl.engine.crawl.scope import role_of
from mediacrawl.engine.crawl.traps.shapes import MONTH, MONTHS, TOKEN, Shape, shape_of
from mediacrawl.store.families import Families
from mediacrawl_extractors.model import Record

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
CALENDAR_WORDS = frozenset([*MONTHS, *WEEKDAYS, *(day[:3] for day in WEEKDAYS), "st", "nd", "rd", "th", "am", "pm"])
WORD = re.compile(r"[^\W\d_]+")
DIGIT = re.compile(r"\d")
INTEGER = re.compile(r"\d{1,18}")
FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
# Dates, clock times, ranges such as "results 41-50", and the time that the page took to make.
INCIDENTAL = re.compile(r"\d+(?:(?:[-–/:]| [-–] | to )\d+)+(?:\.\d+)?|\d\d?\.\d\d?\.\d{4}|\d[\d.]* ?(?:ms|s|sec\w*)\b")
POSITION = re.compile(r"(\d{1,9}) (?:of|/) (\d[\d,]{0,10})")
CACHE_BUSTER = re.compile(r"(?<=[?&])(?:_|v|t|r|ts|cb|ver|time|timestamp|rand|random|rnd|nocache)=[^&]*|(?<=\?)[\d.]+$")
MEDIA_ROLES = ("image", "audio", "video", "embed")
# A page is read only until it has shown this much that is new. What is left over errs towards patience.
ENOUGH_NEW = 6
ENOUGH_CHARACTERS = 600
LONGEST_LINE = 2000
MOST_REMEMBERED = 50_000


class Memory:
    """The content met so far. Menus repeat on every page, and `_recent` keeps them from SQLite."""

    def __init__(self, families: Families) -> None:
        self._families = families
        self._recent: set[int] = set()

    def is_recent(self, *content: str) -> bool:
        if (key := hash(content)) in self._recent:
            return True
        if len(self._recent) > MOST_REMEMBERED:
            self._recent.clear()
        self._recent.add(key)
        return False

    def is_new(self, *content: str) -> bool:
        return not self.is_recent(*content) and self._families.mark("\n".join(content))


class Novelty:
    """Asking a question of it also commits the content to memory, so each is asked once."""

    def __init__(self, url: str, shape: Shape, record: Record, memory: Memory) -> None:
        self.shape, self.record, self.memory = shape, record, memory
        _, self.host, target = urls.split(url)
        self.target = unquote(target).lower()
        self._lines_with_digits: list[str] = []

    def has_content(self) -> bool:
        if self.record.kind in ("image", "audio", "video") or (self.record.kind != "html" and not self.record.text):
            return bool(self.record.sha256 and self.memory.is_new(self.host, "bytes", self.record.sha256))
        has_words, has_files = self._has_words(), self._has_files()
        return has_words or has_files or self._counts_to_an_end()

    def has_figures(self) -> bool:
        """Numbers other than dates and the URL's own. They may be data, or only a visitor counter."""
        for line in self._lines_with_digits[:50]:
            is_dated = self.shape.trait == "dated" or MONTH.search(line)
            figures = [
                figure
                for figure in FIGURE.findall(INCIDENTAL.sub(" ", line))
                if figure.lstrip("0") not in self._own_numbers and not (is_dated and figure.isdigit())
            ]
            if figures and self.memory.is_new(self.host, "figures", *figures):
                return True
        return False

    def has_items(self) -> bool:
        """Links to numbered pages of another family, as a listing has to its items."""
        for link in self.record.links:
            if self.memory.is_recent("link", link.url) or not (url := urls.canonical(link.url)):
                continue
            shape, (_, host, target) = shape_of(url), urls.split(url)
            if host != self.host or shape.trait != "plain" or shape.family == self.shape.family or "*" in shape.family:
                continue
            is_numbered = any(number.lstrip("0") not in self._own_numbers for number in INTEGER.findall(target))
            if is_numbered and self.memory.is_new("item", url):
                return True
        return False

    @cached_property
    def _own_numbers(self) -> set[str]:
        """With their neighbours, which name the next page and the one before."""
        numbers = map(int, INTEGER.findall(self.target))
        return {str(number + step).lstrip("0") for number in numbers for step in (-1, 0, 1)}

    def _has_words(self) -> bool:
        """A line counts by its set of words, so that sorting changes nothing, nor does quoting the URL."""
        own_words = set(WORD.findall(self.target))
        new_lines = new_characters = 0
        for line in (self.record.title or "", *(self.record.text or "").split("\n")):
            if not line or self.memory.is_recent(self.host, line):
                continue
            if len(line) > LONGEST_LINE:
                line = f"{line[: LONGEST_LINE // 2]} {line[-LONGEST_LINE // 2 :]}"
            line = line.lower()
            if DIGIT.search(line):
                line = TOKEN.sub(" ", line)
                self._lines_with_digits.append(line)
            words = set(WORD.findall(line)) - CALENDAR_WORDS
            if self._are_new(words) and (words.isdisjoint(own_words) or self._are_new(words - own_words)):
                new_lines += 1
                new_characters += len(line)
                if new_lines >= ENOUGH_NEW or new_characters >= ENOUGH_CHARACTERS:
                    break
        return new_lines > 0

    def _are_new(self, words: set[str]) -> bool:
        return bool(words) and self.memory.is_new(self.host, "words", " ".join(sorted(words)))

    def _has_files(self) -> bool:
        new = 0
        for link in self.record.links:
            if self.memory.is_recent("file", link.url) or not (url := urls.canonical(link.url)):
                continue
            # A calendar offers each empty month as a download, so those count only once they are read.
            if link.role in MEDIA_ROLES or (self.shape.trait != "dated" and role_of(link, url) == "file"):
                # An export of the page repeats its query, and a session id is passed on in one.
                is_bare = self.shape.trait == "token" or (self.shape.trait == "query" and link.role not in MEDIA_ROLES)
                steady = url.partition("?")[0] if is_bare else CACHE_BUSTER.sub("", url)
                new += self.memory.is_new("media", steady)
                if new >= ENOUGH_NEW:
                    break
        return new > 0

    def _counts_to_an_end(self) -> bool:
        """As "page 17 of 900" does. The total must be a known one, or it could recede for ever."""
        if self.shape.trait != "plain":
            return False
        for line in self._lines_with_digits[:50]:
            found = POSITION.search(line)
            if found and found[1] in self._own_numbers and int(found[1]) <= int(found[2].replace(",", "")):
                place = (self.shape.family, found[2])
                return not self.memory.is_new("total", *place) and self.memory.is_new("place", found[1], *place)
        return False
