"""The labels of list items and notes."""

import re
from typing import NamedTuple

from mediacrawl_extractors.formats.office.paragraphs import NO_LABEL, Label, bullet
from mediacrawl_extractors.formats.office.word.numerals import spell


class Level(NamedTuple):
    start: int = 1
    format: str = "decimal"
    # For a bullet, its sign.
    pattern: str = ""
    # Whether it gives the numbers of all levels in digits, as in "Section 2.01" under "Article II".
    is_legal: bool = False
    # It counts anew after an item of one of this many outer levels.
    restarts_after: int = 9
    indent: int = 0
    # For numbers in words.
    language: str = ""


def next_label(levels: dict[int, Level], counts: dict[int, int], depth: int, indent: int | None = None) -> Label:
    """Advances a list's `counts` by an item at `depth`, from 0, and gives its label. It may have its own `indent`."""
    if depth not in levels:
        return NO_LABEL
    own = levels[depth]
    indent = own.indent if indent is None else indent
    for at, level in levels.items():
        if at < depth:
            # A level that was skipped has used up its first number.
            counts.setdefault(at, level.start)
        elif depth < min(at, level.restarts_after):
            counts.pop(at, None)
    counts[depth] = counts.get(depth, own.start - 1) + 1
    if own.format == "bullet":
        return Label(bullet(own.pattern), depth + 1, indent)

    def number(placeholder: re.Match[str]) -> str:
        at = int(placeholder[1]) - 1
        level = levels.get(at, Level())
        is_in_digits = own.is_legal and level.format not in ("decimalZero", "none")
        return spell(counts.get(at, level.start), "decimal" if is_in_digits else level.format, own.language)

    text = re.sub(r"%(\d)", number, own.pattern).strip()
    # Dots alone are left where every number of the pattern is turned off.
    return Label(text, depth + 1, indent) if text.strip(".") else NO_LABEL


class NoteNumbering(NamedTuple):
    format: str | None = None
    start: int | None = None
    # Whether numbers restart with each section. A restart on each page is ignored, since pages are not known.
    restarts: bool = False


class NoteMarks:
    def __init__(self) -> None:
        # The section and number of the last footnote, and of the last endnote.
        self._last: dict[bool, tuple[int, int]] = {}

    def next(self, is_endnote: bool, numbering: NoteNumbering, section: int) -> str:
        format, start, restarts = numbering
        last = self._last.get(is_endnote)
        number = last[1] + 1 if last and not (restarts and last[0] != section) else start or 1
        self._last[is_endnote] = section, number
        if not format or not spell(1, format):
            format = "lowerRoman" if is_endnote else "decimal"
        return f"[{spell(number, format)}]"
