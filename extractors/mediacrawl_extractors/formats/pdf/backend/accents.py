"""Accents that are drawn as characters of their own, as TeX draws them."""

import re
import unicodedata
from collections.abc import Callable, Iterator

from mediacrawl_extractors.formats.pdf.backend.characters import OMITTED, Characters
from mediacrawl_extractors.formats.pdf.page.geometry import Box

COMBINING = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛ˊˋ\u20d7",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328\u0301\u0300\u20d7",
        strict=True,
    )
)
ACCENT = re.compile(f"[{re.escape(''.join(COMBINING))}]")
DOTLESS = {"ı": "i", "ȷ": "j"}
# PDFium may sort an accent this many characters away from its letter.
REACH = (1, -1, 2, -2, 3, -3, 4, -4)
# It puts the accent of a capital after the rest of the line.
LINE_REACH = (*REACH, *range(-5, -120, -1))


def join_accents(characters: Characters) -> None:
    changes: dict[int, str] = {}
    for accent, letter, both in _accented(characters.text, characters.box):
        changes[accent], changes[letter] = OMITTED, both
        if characters.text[accent - 1 : accent + 2 : 2] == "  ":
            changes[accent - 1] = OMITTED
        # PDFium takes the step to an accent and back for a space or a new line.
        for step in (-1, 1):
            at = accent + step
            while 0 <= at < len(characters.text) and characters.text[at] in " \r\n":
                at += step
            if at == letter or (0 <= at < len(characters.text) and characters.touch(*sorted((at, letter)))):
                changes.update(dict.fromkeys(range(accent + step, at, step), OMITTED))
    characters.spell(changes)


def _accented(text: str, box: Callable[[int], Box]) -> Iterator[tuple[int, int, str]]:
    """For each accent that stands over or under a letter: its index, the letter's index, and the two as one."""
    for found in ACCENT.finditer(text):
        left, bottom, right, top = box(at := found.start())
        steps = LINE_REACH if text[at - 1] == " " and not found[0].isascii() else REACH
        for index in (at + step for step in steps if 0 <= at + step < len(text)):
            if not text[index].isalpha() or text[index] in COMBINING:
                continue
            letter = box(index)
            margin = (letter[2] - letter[0]) / 10
            if letter[0] + margin < (left + right) / 2 < letter[2] - margin and bottom < letter[3] and letter[1] < top:
                base = DOTLESS.get(text[index], text[index])
                yield at, index, unicodedata.normalize("NFC", base + COMBINING[found[0]])
                break
