"""Ranks links by how likely they are to lead to a topic."""

import re
from itertools import islice
from urllib.parse import unquote

from mediacrawl.errors import UsageError
from mediacrawl_extractors.model import Record
from mediacrawl_extractors.model.links import Link

# A link's own words say most. The page's relevance carries links that say only "next" or "more".
TEXT_WEIGHT, URL_WEIGHT, PAGE_WEIGHT = 4, 2, 1
# Small enough that depth decides only among links that are equally relevant.
DEPTH_WEIGHT = 0.001
PAGE_SAMPLE = 20_000
MENTIONS_OF_A_SUBJECT = 4
TERM = re.compile(r"""(?:"([^"]+)"|([^\s,;:="]+))(?:\s*[:=]\s*([^\s,;]*))?""")
# Words of scripts from here on are written without spaces between them.
UNSPACED_SCRIPTS = "\u0e00"


class Topic:
    """Words such as `lava:3 "ash cloud" tours:-1`. Each also matches longer words that start with it."""

    def __init__(self, words: str | None) -> None:
        terms = [(phrase or word, _weight(weight)) for phrase, word, weight in TERM.findall(words or "")]
        total = sum(abs(weight) for _, weight in terms) or 1
        # Looking for a term's first word as a plain string rules most texts out quickly.
        self._terms = [(_start(term), _pattern(term), weight / total) for term, weight in terms]

    def relevance(self, page: Record) -> float:
        if not self._terms:
            return 0
        text = (page.text or "")[:PAGE_SAMPLE].casefold()
        in_text = sum(
            weight * len(list(islice(pattern.finditer(text), MENTIONS_OF_A_SUBJECT))) / MENTIONS_OF_A_SUBJECT
            for start, pattern, weight in self._terms
            if start in text
        )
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


def _start(term: str) -> str:
    return term.casefold().strip().partition(" ")[0]


def _pattern(term: str) -> re.Pattern[str]:
    words = r"[\W_]+".join(map(re.escape, term.casefold().split()))
    return re.compile(words if term >= UNSPACED_SCRIPTS else rf"(?<![^\W\d_]){words}")


def _weight(text: str) -> float:
    if not re.fullmatch(r"([-+]?\d{0,9}\.?\d{1,9})?", text):
        raise UsageError(f"--topic: {text!r} is not a weight; write it like lava:3 or ash:0.5")
    return float(text or 1)
