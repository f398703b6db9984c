"""Spaces that PDFium misses, where a program parts two words by widening the letters' spacing, as groff does."""

import re

import numpy as np

from mediacrawl_extractors.formats.pdf.backend.characters import (
    Characters,
)
from mediacrawl_extractors.formats.pdf.page.runs import WIDE_GAP, WORD_GAP

# A step that is longer than its letter's usual one by this share of the average step may hold a space.
LONGER = 0.3
# Latin, Greek and Cyrillic. The signs after which a word may start count as letters.
LETTERS = np.array([chr(code).isalpha() or chr(code) in ",.;:)" for code in range(0x530)] + [False])
SPACE_AFTER_LIGATURE = re.compile(" (?:(?<=f[filt] )|(?<=[\ufb00-\ufb06] )|(?<=Th )|(?<=t[ti] ))(?=[a-z])")


def mend_spaces(characters: Characters) -> None:
    spaces = [found.start() for found in SPACE_AFTER_LIGATURE.finditer(characters.text)]
    characters.omit([at for at in spaces if _is_covered(characters, at)])
    with np.errstate(all="ignore"):
        steps = _long_steps(characters.text, characters.points)
    characters.marks |= {at: characters.marks.get(at, "") + " " for at in steps if _ends_word(characters, at)}


def _long_steps(text: str, origins: np.ndarray) -> list[int]:
    """The indexes of the letters after which the next starts oddly late. It costs no call into PDFium."""
    codes = np.minimum(np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4"), len(LETTERS) - 1)
    is_letter, (xs, ys) = LETTERS.take(codes), origins.T
    steps = xs[1:] - xs[:-1]
    indexes = (is_letter[:-1] & is_letter[1:] & (ys[1:] == ys[:-1]) & (steps > 0)).nonzero()[0]
    if len(indexes) < 3:
        return []
    codes, steps = codes.take(indexes).astype(np.intp), steps.take(indexes)
    usual = (np.bincount(codes, steps) / np.bincount(codes)).take(codes)
    # Larger type lengthens the steps nearby too.
    scales = steps / usual
    excess = steps[1:-1] - usual[1:-1] * np.minimum(scales[:-2], scales[2:])
    found: list[int] = indexes[1:-1][excess > steps.sum() / len(steps) * LONGER].tolist()
    return found


def _ends_word(characters: Characters, index: int) -> bool:
    """Whether a space follows, and not just the even gaps of letters that are spaced out."""
    xs = characters.turned_origins(0)[0]
    _, bottom, right, top = characters.box(index)
    if (gap := xs[index + 1] - right) < (top - bottom) * WORD_GAP * 0.8 or not characters.text[index + 1].isalpha():
        return False
    sides = [at for at in (index - 1, index + 1) if 0 <= at < len(xs) - 1 and characters.text[at : at + 2].isalpha()]
    size, spacing = (
        characters.fonts.style(index).size,
        min([abs(xs[at + 1] - characters.box(at)[2]) for at in sides] or [gap]),
    )
    return gap - spacing > size * WORD_GAP and gap < size * WIDE_GAP


def _is_covered(characters: Characters, space: int) -> bool:
    """Whether a ligature stands before the space and reaches up to the next letter."""
    xs = characters.turned_origins(0)[0]
    is_ligature = not characters.text[space - 1].isascii() or xs[space - 1] == xs[space - 2]
    return is_ligature and characters.touch(space - 1, space + 1)
