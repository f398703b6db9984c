"""Gives a compound such as "well-known" its hyphen back, where it stood at the end of a line.

Layout joins a word that is broken there. Only the whole document tells whether the hyphen was the word's own.
"""

import re
from functools import cached_property
from itertools import pairwise

from mediacrawl_extractors.blocks import Cell, Inline
from mediacrawl_extractors.formats.pdf.page import Page
from mediacrawl_extractors.formats.pdf.page.runs import LINE_END_HYPHEN, TextRun

HYPHENS = ("-", "\u2010", LINE_END_HYPHEN)
HEAD, TAIL = re.compile(r"(\w-)?([^\W\d_]+).$"), re.compile(r"([^\W\d_]+)(-\w)?")
PUNCTUATION = ".,;:!?()[]\"'“”‘’«»"
# English words that make compounds with a hyphen, and hardly ever without.
FIRST_PARTS = frozenset(
    ["self", "well", "non", "long", "short", "high", "low", "full", "half", "third", "cross", "open", "real"]
)
LAST_PARTS = frozenset(
    ["based", "oriented", "related", "specific", "driven", "dependent", "owned", "friendly", "known", "term", "level"]
)
# Shorter words are also the syllables of many others.
SHORTEST_WORD = 4
MOST_CELLS = 20


class Compounds:
    """Takes every page, and then mends their text."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        # Each break's page, the letters before and after it, and whether the word has another hyphen.
        self._breaks: list[tuple[int, str, str, bool]] = []

    def add(self, page: Page) -> None:
        runs = page.ocr.runs if page.ocr and page.ocr.runs else page.runs
        texts = [run.text for run in runs]
        for index, line in enumerate(texts[:-1]):
            if not line.endswith(HYPHENS) or not (head := HEAD.search(line[-40:])):
                continue
            below = _next_line(runs, index)
            if tail := TAIL.match(following := texts[below]):
                self._breaks.append((page.number, head[2], tail[1], bool(head[1] or tail[2])))
                # The parts are no evidence of themselves.
                texts[index], texts[below] = texts[index][: -len(head[2]) - 1], following[tail.end(1) :]
        self._texts.append(" ".join(texts))

    @cached_property
    def _by_page(self) -> dict[int, dict[str, str]]:
        """Each compound, by its joined spelling."""
        found: dict[int, dict[str, str]] = {}
        if not self._breaks:
            return found
        words = {word.strip(PUNCTUATION) for text in self._texts for word in set(text.split())}
        lowered = set(map(str.lower, words))
        hyphenated = {pair for word in lowered if "-" in word for pair in pairwise(word.split("-"))}
        unproven = [it for it in self._breaks if (it[1] + it[2]).lower() not in lowered]
        # Many programs break lines only at the hyphens that the author typed.
        breaks_words = len(unproven) < len(self._breaks) or len(unproven) > len(self._texts) * 2
        for number, head, tail, is_chain in unproven:
            # In German a noun that stands alone has a capital, so the tail's case counts.
            known = [
                len(head) >= SHORTEST_WORD and head.lower() in lowered,
                len(tail) >= SHORTEST_WORD and tail in words,
            ]
            if (
                len(head) == 1
                or (head.isupper() and tail.islower())
                or (head.lower(), tail.lower()) in hyphenated
                or (is_chain and (head.lower() in lowered or tail in words))
                or (all if breaks_words else any)(known)
                or (head.lower() in FIRST_PARTS and len(tail) > SHORTEST_WORD)
                or (tail in LAST_PARTS and len(head) >= SHORTEST_WORD)
            ):
                found.setdefault(number, {})[head + tail] = f"{head}-{tail}"
        return found

    def mended_rows(self, rows: list[list[Cell]], page: int) -> list[list[Cell]]:
        if page not in self._by_page:
            return rows
        return [[cell._replace(content=self.mended(cell.content, page)) for cell in row] for row in rows]

    def mended(self, content: Inline, page: int) -> Inline:
        if not (spellings := self._by_page.get(page)):
            return content
        pattern = re.compile(rf"\b(?:{'|'.join(spellings)})\b")

        def mend(text: str) -> str:
            return pattern.sub(lambda found: spellings[found[0]], text)

        if isinstance(content, str):
            return mend(content)
        return [mend(part) if isinstance(part, str) else part._replace(text=mend(part.text)) for part in content]


def _next_line(runs: list[TextRun], index: int) -> int:
    """The run that goes on from this one. A table may be drawn line by line, so that other cells come between."""
    run = runs[index]
    if not run.is_level_with(runs[index + 1]):
        return index + 1
    later = range(index + 1, min(index + MOST_CELLS, len(runs)))
    return next((at for at in later if runs[at].top < run.top - 1 and run.gap_to(runs[at]) < 0), index + 1)
