"""The labels of list items and notes."""

import re
from typing import NamedTuple

from mediacrawl_extractors.formats.office.paragraphs import NO_LABEL, Label, bullet

NUMERALS = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
# By the code that Word's formats before 2007 have for them.
NUMBER_FORMATS = {
    1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter", 9: "chicago", 18: "decimalEnclosedCircle",
    20: "aiueoFullWidth", 21: "irohaFullWidth", 22: "decimalZero", 23: "bullet", 24: "ganada",
    30: "ideographTraditional", 58: "russianLower", 59: "russianUpper", 255: "none",
}  # fmt: skip
# After their last letter, these go on with doubled ones.
ALPHABETS = {
    "lowerletter": "abcdefghijklmnopqrstuvwxyz",
    "russianlower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "chicago": "*†‡§",
}
# After their last sign, these go on in digits.
SERIES = {
    "decimalenclosedcircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "ideographtraditional": "甲乙丙丁戊己庚辛壬癸",
    "ganada": "가나다라마바사아자차카타파하",
    "aiueofullwidth": "アイウエオカキクケコサシスセソタチツテトナニヌネノ",
    "irohafullwidth": "イロハニホヘトチリヌルヲワカヨタレソツネナラムウ",
}


class Level(NamedTuple):
    start: int = 1
    format: str = "decimal"
    # For a bullet, its sign.
    pattern: str = ""
    # Whether it gives the numbers of all levels in digits, as in "Section 2.01" under "Article II".
    is_legal: bool = False
    # It counts anew after an item of one of this many outer levels.
    restarts_after: int = 9


def next_label(levels: dict[int, Level], counts: dict[int, int], depth: int) -> Label:
    """Advances a list's `counts` by an item at `depth`, from 0, and gives its label."""
    if depth not in levels:
        return NO_LABEL
    own = levels[depth]
    for at, level in levels.items():
        if at < depth:
            # A level that was skipped has used up its first number.
            counts.setdefault(at, level.start)
        elif depth < min(at, level.restarts_after):
            counts.pop(at, None)
    counts[depth] = counts.get(depth, own.start - 1) + 1
    if own.format == "bullet":
        return Label(bullet(own.pattern), depth + 1)

    def number(placeholder: re.Match[str]) -> str:
        at = int(placeholder[1]) - 1
        level = levels.get(at, Level())
        is_in_digits = own.is_legal and level.format not in ("decimalZero", "none")
        return spell(counts.get(at, level.start), "decimal" if is_in_digits else level.format)

    text = re.sub(r"%(\d)", number, own.pattern).strip()
    return Label(text, depth + 1) if text else NO_LABEL


class NoteNumbering(NamedTuple):
    format: str | None = None
    start: int | None = None
    # With each section. Where pages start anew cannot be known, so there the count goes on.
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
        return (
            f"[{spell(number, format if format and spell(1, format) else 'lowerRoman' if is_endnote else 'decimal')}]"
        )


def spell(number: int, format: str) -> str:
    """A list or note number. Systems that only write digits otherwise, or in words, are given in digits."""
    system = format.lower().replace("upper", "lower")
    text = "" if format in ("none", "bullet") else f"{number:02}" if format == "decimalZero" else str(number)
    if 0 < number <= len(SERIES.get(system, "")):
        text = SERIES[system][number - 1]
    elif system in ALPHABETS and 0 < number < 4000:
        times, index = divmod(number - 1, len(ALPHABETS[system]))
        text = ALPHABETS[system][index] * (times + 1)
    elif system == "lowerroman" and 0 < number < 4000:
        text = ""
        for worth, numeral in NUMERALS:
            times, number = divmod(number, worth)
            text += numeral * times
    return text.upper() if "upper" in format.lower() else text
