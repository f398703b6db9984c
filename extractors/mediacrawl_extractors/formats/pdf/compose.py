"""Turns a page's runs into lines and paragraphs of plain text."""

import re
import unicodedata
from collections import defaultdict
from itertools import pairwise
from statistics import median_low

from mediacrawl_extractors.formats.pdf.order import Row, extent, reading_order
from mediacrawl_extractors.formats.pdf.runs import WORD_GAP, Run, without_doubles
from mediacrawl_extractors.formats.pdf.scripts import join_stacked

# Latin ligatures and the shaped forms of Hebrew and Arabic. NFKC over all text would damage Chinese and Japanese.
PRESENTATION_FORMS = re.compile("[\ufb00-\ufdef\ufe70-\ufefc][\ufb00-\ufdef\ufe70-\ufefc]*")
UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\xad\uffff]")
# A glyph without a name within a word, most often a ligature such as "fi" or the "Th" of "The".
LOST_LETTER = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f](?:(?=[a-z]{2}|e\\b)|(?<=[a-z].)(?=[a-z]))")
BROKEN_WORD = re.compile(
    r"[-\u2010\ufffe\xad](?:(?<=[\ufffe\xad])\s*|(?<=[^\W\d]{2}[-\u2010])\n)(?=(?P<rest>\w{0,40}))"
)
COMPOUND = re.compile(r"\b(\w+)-(?=(\w+))")
LAST_WORD, LONGEST_WORD = re.compile(r"\w*\Z"), 40
# Space beyond the page's usual leading that starts a paragraph, in line heights.
PARAGRAPH_GAP = 0.4


def compose(runs: list[Run]) -> str:
    """Text in the page's main direction comes first, then whatever is set sideways to it."""
    directions: defaultdict[int, list[Run]] = defaultdict(list)
    for run in join_stacked(list(without_doubles(runs))):
        directions[run.turns].append(run)
    groups = sorted(directions.values(), key=lambda group: -sum(len(run.text) for run in group))
    return _mend("\n\n".join(_paragraphs(reading_order(group)) for group in groups))


def _paragraphs(rows: list[Row]) -> str:
    steps = list(pairwise(map(extent, rows)))
    gaps = [above.bottom - line.top for above, line in steps if 0 < above.top - line.top < line.height * 2.5]
    leading = median_low(gaps) if gaps else 0
    parts = [_line(rows[0])]
    for (above, line), row in zip(steps, rows[1:], strict=True):
        if above.is_level_with(line):
            parts.append(" ")
        elif line.top < above.top and above.bottom - line.top < leading + line.height * PARAGRAPH_GAP:
            parts.append("\n")
        else:
            parts.append("\n\n")
        parts.append(_line(row))
    return "".join(parts)


def _line(row: Row) -> str:
    if len(row) == 1:
        return row[0].text
    parts = [row[0].text]
    for before, run in pairwise(row):
        touches = abs(before.gap_to(run)) < run.height * WORD_GAP
        parts.append(run.text if touches else " " + run.text)
    return "".join(parts)


def _mend(text: str) -> str:
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
    text = _join_broken_words(text)
    text = PRESENTATION_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    if UNPRINTABLE.search(text):
        text = UNPRINTABLE.sub("", LOST_LETTER.sub("\ufffd", text))
    return text.strip()


def _join_broken_words(text: str) -> str:
    """A hyphen stays where it is the word's own: before a capital or digit, or as the page spells it elsewhere."""
    if not BROKEN_WORD.search(text):
        return text
    hyphenated = " ".join([word for word in text.split() if "-" in word])
    compounds = {(found[1].lower(), found[2].lower()) for found in COMPOUND.finditer(hyphenated)}

    def join(found: re.Match[str]) -> str:
        before = LAST_WORD.findall(text[max(found.start() - LONGEST_WORD, 0) : found.start()])[0]
        after = found["rest"]
        is_one_word = after[:1].islower() or (before.isupper() and after.isupper())
        if found[0].startswith("\xad") or (is_one_word and (before.lower(), after.lower()) not in compounds):
            return ""
        return "-"

    return BROKEN_WORD.sub(join, text)
