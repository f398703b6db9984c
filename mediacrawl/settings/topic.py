"""Ranks links by how likely they are to lead to a topic."""

import math
import re
from collections import Counter
from itertools import islice
from urllib.parse import unquote

from mediacrawl.errors import UsageError
from mediacrawl_extractors import Link, Record

# A link's own words say most. The page's relevance carries links that say only "next" or "more".
TEXT_WEIGHT, URL_WEIGHT, PAGE_WEIGHT = 4, 2, 1
# Small enough that depth decides only among links that are equally relevant.
DEPTH_WEIGHT = 0.001
PAGE_SAMPLE = 20_000
MENTIONS_OF_A_SUBJECT = 4
TERM = re.compile(r"""(?:"([^"]+)"|([^\s,;:="]+))(?:\s*[:=]\s*([^\s,;]*))?""")
# Words of scripts from here on are written without spaces between them.
UNSPACED_SCRIPTS = "\u0e00"

SHORTEST_SAMPLE, FIRST_PAGES = 200, 10

# A term's first word, which rules most texts out quickly; its pattern; and its weight.
Term = tuple[str, re.Pattern[str], float]


class Topic:
    """Words such as `lava:3 "ash cloud" tours:-1`. Each also matches longer words that start with it."""

    def __init__(self, words: str | None, learnt: str | None = None) -> None:
        """`learnt` words weigh less the more of the crawl's pages have them: examples hold everyday words too."""
        self._given, self._learnt = _parse(words), _parse(learnt)
        self._pages = 0
        self._pages_with: Counter[str] = Counter()
        self._weigh()

    def relevance(self, page: Record) -> float:
        if not self._terms:
            return 0
        text = (page.text or "")[:PAGE_SAMPLE].casefold()
        mentions = {
            pattern: len(list(islice(pattern.finditer(text), MENTIONS_OF_A_SUBJECT)))
            for start, pattern, _ in self._terms
            if start in text
        }
        if self._learnt and len(text) >= SHORTEST_SAMPLE:
            self._pages += 1
            self._pages_with.update(pattern.pattern for pattern, count in mentions.items() if count)
            self._weigh()
        in_text = sum(weight * mentions.get(pattern, 0) for _, pattern, weight in self._terms) / MENTIONS_OF_A_SUBJECT
        return (self.match(page.title or "") + in_text) / 2

    def priority(self, link: Link, page_relevance: float, depth: int) -> float:
        score = -DEPTH_WEIGHT * depth
        if self._terms:
            score += TEXT_WEIGHT * self.match(f"{link.text or ''} {link.caption or ''}")
            score += URL_WEIGHT * self.match(unquote(link.url.split("/", 3)[-1])) + PAGE_WEIGHT * page_relevance
        return score

    def match(self, text: str) -> float:
        folded = text.casefold()
        return sum(weight for start, pattern, weight in self._terms if start in folded and pattern.search(folded))

    def _weigh(self) -> None:
        learnt = [(start, pattern, weight * self._rarity(pattern)) for start, pattern, weight in self._learnt]
        # Until it is known which words are everyday ones, they must not give priorities that outlast that.
        confidence = (self._pages + 1) / (self._pages + FIRST_PAGES)
        self._terms = [*_scaled(self._given, 1), *_scaled(learnt, confidence)]

    def _rarity(self, pattern: re.Pattern[str]) -> float:
        return math.log((self._pages + 1) / (self._pages_with[pattern.pattern] + 0.5)) ** 2


def _parse(words: str | None) -> list[Term]:
    terms = ((phrase or word, _weight(weight)) for phrase, word, weight in TERM.findall(words or ""))
    return [(_start(term), _pattern(term), weight) for term, weight in terms]


def _scaled(terms: list[Term], total: float) -> list[Term]:
    now = sum(abs(weight) for *_, weight in terms) or 1
    return [(start, pattern, weight * total / now) for start, pattern, weight in terms]


def _start(term: str) -> str:
    return term.casefold().strip().partition(" ")[0]


def _pattern(term: str) -> re.Pattern[str]:
    words = r"[\W_]+".join(map(re.escape, term.casefold().split()))
    return re.compile(words if term >= UNSPACED_SCRIPTS else rf"(?<![^\W\d_]){words}")


def _weight(text: str) -> float:
    if not re.fullmatch(r"([-+]?\d{0,9}\.?\d{1,9})?", text):
        raise UsageError(f"--topic: {text!r} is not a weight; write it like lava:3 or ash:0.5")
    return float(text or 1)
