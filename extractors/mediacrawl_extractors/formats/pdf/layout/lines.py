"""Joins runs into lines and lines into flowing text, with links, raised text and broken words."""

import re
import sys
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TypeVar

from msgspec import Struct

from mediacrawl_extractors import blocks
from mediacrawl_extractors.blocks.scripts import lowered, raised
from mediacrawl_extractors.formats.pdf.page.patterns import LOST_LETTER
from mediacrawl_extractors.formats.pdf.page.runs import (
    EMPHASIS,
    LINE_END_HYPHEN,
    STRONG,
    STRUCK,
    WORD_GAP,
    Row,
    TextRun,
    merged_run,
)

# Latin ligatures and the shaped forms of Hebrew and Arabic. NFKC over all text would damage Chinese and Japanese.
PRESENTATION_FORMS = re.compile("[\ufb00-\ufdef\ufe70-\ufefc][\ufb00-\ufdef\ufe70-\ufefc]*")
UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\uffff]|\xad(?!$)")
COMPOUND = re.compile(r"\b(\w+)-(?=(\w+))")
WORD, LONGEST_WORD = re.compile(r"\w*"), 40
# What follows the hyphen in "pre- and post-war", and what shows that a word is an address.
SUSPENDED, ADDRESS = re.compile(r"(?:and|und|oder|sowie|bzw\.) "), re.compile(r"://|www\.|\w@\w")
TAKES_DEGREE = re.compile(r"\d$|\b[Nn]$|^[CF]\b")
HYPHENS = f"-\u2010\xad{LINE_END_HYPHEN}"
UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
# Raised and lowered text is at most this large beside its line, and this far off the baseline or more.
SCRIPT_SIZE, RAISED_BY, LOWERED_BY = 0.92, 0.18, 0.08

# The last fields of a block's run, by the bits of a style.
FLAGS = [(None, False, bool(bits & STRONG), bool(bits & EMPHASIS), bool(bits & STRUCK)) for bits in range(8)]

T = TypeVar("T")


class LinkedText(Struct, gc=False):
    text: str
    # The start, end and address of each link.
    links: tuple[tuple[int, int, str], ...] = ()
    # The start, end and bits of each span that is bold, italic or struck. They may overlap.
    styles: tuple[tuple[int, int, int], ...] = ()

    def after(self, start: int) -> "LinkedText":
        return LinkedText(self.text[start:], _moved(self.links, -start), _moved(self.styles, -start))

    def inline(self) -> blocks.Inline:
        if not self.links and not self.styles:
            return self.text
        if not self.links and len(self.styles) == 1:
            start, end, style = self.styles[0]
            return [self.text[:start], blocks.Run(self.text[start:end], None, *FLAGS[style]), self.text[end:]]
        text, edges = self.text, {0, len(self.text)}
        edges.update(min(edge, len(text)) for start, end, _ in (*self.links, *self.styles) for edge in (start, end))
        places = sorted(edges)
        urls: list[str | None] = [None] * len(places)
        bits = [0] * len(places)
        for start, end, url in self.links:
            for index in range(bisect_left(places, start), bisect_left(places, end)):
                urls[index] = url
        for start, end, style in self.styles:
            for index in range(bisect_left(places, start), bisect_left(places, end)):
                bits[index] |= style
        pieces: list[str | blocks.Run] = []
        for index, (start, end) in enumerate(pairwise(places)):
            words, own, style = text[start:end], urls[index], bits[index]
            # A link that runs over the end of a line is one link.
            if not own and words.isspace() and urls[index - 1] == urls[index + 1]:
                own = urls[index + 1]
            pieces.append(blocks.Run(words, own, *FLAGS[style]) if own or style else words)
        return pieces


def _moved(
    spans: tuple[tuple[int, int, T], ...], step: int, limit: int = sys.maxsize
) -> tuple[tuple[int, int, T], ...]:
    """Each span is cut off at `limit`, and then moved."""
    return tuple(
        [(max(start + step, 0), min(end, limit) + step, value) for start, end, value in spans if end + step > 0]
    )


def stacked(lines: list[LinkedText]) -> LinkedText:
    """One below the other."""
    return _concatenated([line.text + "\n" for line in lines[:-1]] + [lines[-1].text], lines)


def _concatenated(texts: list[str], lines: list[LinkedText]) -> LinkedText:
    """Each line has its text with the ending that joins it to the next."""
    links: list[tuple[int, int, str]] = []
    styles: list[tuple[int, int, int]] = []
    length = 0
    for text, line in zip(texts, lines, strict=True):
        if line.links:
            links += _moved(line.links, length, len(text))
        if line.styles:
            styles += _moved(line.styles, length, len(text))
        length += len(text)
    return LinkedText("".join(texts), tuple(links), tuple(styles))


class Line(Struct, gc=False):
    content: LinkedText
    # The whole line's box, with the height and the style of its main run.
    run: TextRun
    row: Row


def line_of(row: Row) -> Line:
    first = row[0]
    if len(row) == 1 and not first.url:
        text = printable(first.text)
        return Line(LinkedText(text, (), tuple(_styles(first, text, 0)) if first.styled else ()), first, row)
    main = max(row, key=_weight)
    text, links, styles = "", [], list[tuple[int, int, int]]()
    for before, run in zip([None, *row], row, strict=False):
        words = printable(run.text)
        if before and abs(before.gap_to(run)) >= max(run.top - run.bottom, before.top - before.bottom) * WORD_GAP:
            is_small = max(before.height, run.height) < main.height * SCRIPT_SIZE
            is_stacked = before.gap_to(run) < 0 and (is_small or before.text == "/")
            text += "" if is_stacked else " "
        elif text[-2:-1] in ("^", "_") and before and before.height < run.height and words[:1].isalnum():
            # So that it shows where a single raised or lowered letter ends.
            text += " "
        if run is not main and run.height < main.height * SCRIPT_SIZE:
            words = _shifted(words, run, before if before and before.height > run.height * 1.08 else main, row)
        if run.url:
            links.append((len(text), len(text) + len(words), run.url))
        if run.styled:
            styles += _styles(run, words, len(text))
        text += words
    whole = merged_run(text, row)
    whole.bottom, whole.top, whole.style, whole.tag = main.bottom, main.top, main.style, main.tag
    if main.style.is_bold:
        plain = [run for run in row if not run.style.is_bold and len(run.text) > 3]
        whole.style = plain[0].style if plain else main.style
    return Line(LinkedText(text, tuple(links), tuple(styles)), whole, row)


def _styles(run: TextRun, words: str, offset: int) -> Iterator[tuple[int, int, int]]:
    """`words` is the run's text as it is written, which may be longer or shorter."""
    for left, right, bits in run.styled:
        start, end = (0, len(run.text)) if left <= run.left < run.right <= right else run.letters_between(left, right)
        if start < end:
            if len(words) != len(run.text):
                start, end = (
                    len(printable(run.text[:at])) if at < len(run.text) else len(words) for at in (start, end)
                )
            yield offset + start, offset + min(end, len(words)), bits


def _weight(run: TextRun) -> float:
    return (len(run.text) + 2) * (run.top - run.bottom) ** 3


def _shifted(words: str, run: TextRun, base: TextRun, row: Row) -> str:
    rise = (run.baseline - base.baseline) / base.height
    # OCR programs set some words a little off their line.
    is_word = len(words) > 1 and words.isalpha() and run.height > base.height * 0.8
    apart = base.height * (WORD_GAP if is_word else 0.5)
    if -LOWERED_BY < rise < RAISED_BY or all(it is run or run.gap_to(it) >= apart for it in row[:200]):
        return words
    if rise > 0 and (words in ("◦", "∘") or (words == "o" and TAKES_DEGREE.search(base.text))):
        return "°"
    # Long text is not a subscript or superscript, but a small label that is centred on its line.
    return words if len(words) > 24 else raised(words) if rise > 0 else lowered(words)


def printable(text: str) -> str:
    if text.isprintable() and (text.isascii() or not PRESENTATION_FORMS.search(text)):
        return text
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
    text = PRESENTATION_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return UNPRINTABLE.sub("", LOST_LETTER.sub("\ufffd", text)) if UNPRINTABLE.search(text) else text


class LineJoiner:
    """Joins wrapped lines. The page's other text tells which hyphens belong to compound words."""

    def __init__(self, runs: list[TextRun]) -> None:
        self._runs = runs
        self._compounds: set[tuple[str, str]] | None = None

    def joined(self, lines: list[LinkedText], breaks: Iterable[int] = ()) -> LinkedText:
        """`breaks` are the indexes of lines that start afresh."""
        whole = lines[0]
        if len(lines) > 1:
            texts = [self._ended(before.text, line.text) for before, line in pairwise(lines)]
            for index in breaks:
                texts[index - 1] = lines[index - 1].text + "\n"
            whole = _concatenated([*texts, lines[-1].text], lines)
        return LinkedText(whole.text.replace(LINE_END_HYPHEN, "-").replace("\xad", "-"), whole.links, whole.styles)

    def _ended(self, line: str, following: str) -> str:
        """A hyphen stays where it is the word's own: before a capital or digit, or as the page spells it elsewhere."""
        last = line[-1:]
        if last in "–—/" and line[-2:-1] not in " *":
            return line
        if last not in HYPHENS:
            return line if last > "\u0dff" and UNSPACED.match(last) and UNSPACED.match(following) else line + " "
        before, after = WORD.findall(line[-2:-LONGEST_WORD:-1])[0][::-1], WORD.findall(following[:LONGEST_WORD])[0]
        if not before:
            return line + " "
        if last != "\xad" and SUSPENDED.match(following):
            return line + " "
        if last != "\xad" and ADDRESS.search(line.rpartition(" ")[2] + following.partition(" ")[0]):
            return line
        is_one_word = before[-2:].isalpha() and (after[:1].islower() or (before.isupper() and after.isupper()))
        if last == "\xad" or (is_one_word and (before.lower(), after.lower()) not in self._known_compounds()):
            return line[:-1]
        return line

    def _known_compounds(self) -> set[tuple[str, str]]:
        if self._compounds is None:
            words = [word for run in self._runs if "-" in run.text for word in run.text.lower().split() if "-" in word]
            self._compounds = set(COMPOUND.findall(" ".join(words)))
        return self._compounds
