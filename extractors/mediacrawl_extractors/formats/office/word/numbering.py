"""The labels of list items and notes."""

import re
from typing import NamedTuple

from mediacrawl_extractors.formats.office.paragraphs import BULLET, NO_LABEL, Label

NUMERALS = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip


class Level(NamedTuple):
    start: int = 1
    format: str = "decimal"
    pattern: str = ""


def next_label(levels: dict[int, Level], counts: dict[int, int], depth: int) -> Label:
    """Advances a list's `counts` by an item at `depth`, from 0, and gives its label."""
    if depth not in levels:
        return NO_LABEL
    for deeper in [at for at in counts if at > depth]:
        del counts[deeper]
    counts[depth] = counts.get(depth, levels[depth].start - 1) + 1
    if levels[depth].format == "bullet":
        return Label(BULLET, depth + 1)

    def number(placeholder: re.Match[str]) -> str:
        at = int(placeholder[1]) - 1
        level = levels.get(at, Level())
        return spell(counts.get(at, level.start), level.format)

    text = re.sub(r"%(\d)", number, levels[depth].pattern).strip()
    return Label(text, depth + 1) if text else NO_LABEL


def note_mark(number: int, is_endnote: bool) -> str:
    return f"[{spell(number, 'lowerRoman' if is_endnote else 'decimal')}]"


def spell(number: int, format: str) -> str:
    """A list or note number. Systems other than letters and Roman numerals are given in digits."""
    text = "" if format == "none" else f"{number:02}" if format == "decimalZero" else str(number)
    if format.endswith("Letter") and 0 < number < 4000:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif format.endswith("Roman") and 0 < number < 4000:
        text = ""
        for worth, numeral in NUMERALS:
            times, number = divmod(number, worth)
            text += numeral * times
    return text.upper() if format.startswith("upper") else text
