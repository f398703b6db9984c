"""Spaces that PDFium misses or invents. groff, for one, parts two words by widening the letters' spacing."""

import re

import numpy as np

from mediacrawl_extractors.formats.pdf.backend.characters import Characters
from mediacrawl_extractors.formats.pdf.page.runs import WIDE_GAP, WORD_GAP

# A step that is longer than its letter's usual one by this share of the average step may hold a space.
LONGER = 0.3
# One that is so much shorter may be overprinted, and is if the letters share this much of the line's height.
SHORTER, OVERPRINT, MAX_OVERPRINTS = 0.7, 0.35, 200
PARTS_OF_WORDS = re.compile(
    "[!-~\xc0-\u052f][0-9A-Za-z.)\xc0-\u024f\u0400-\u052f][0-9A-Za-z\xc0-\u024f\u0400-\u052f][!-~\xc0-\u052f]"
)
# Latin, Greek and Cyrillic. The signs after which a word may start count as letters.
LETTERS = np.array([chr(code).isalpha() or chr(code) in ",.;:)" for code in range(0x530)] + [False])
SPACE_AFTER_LIGATURE = re.compile(" (?:(?<=f[filt] )|(?<=[\ufb00-\ufb06] )|(?<=Th )|(?<=t[ti] ))(?=[a-z])")


def mend_spaces(characters: Characters) -> list[int]:
    """Also gives the index of each word that is printed over the one before, as where a cell overflows."""
    spaces = [found.start() for found in SPACE_AFTER_LIGATURE.finditer(characters.text)]
    characters.omit([at for at in spaces if _is_covered(characters, at)])
    with np.errstate(all="ignore"):
        long, short = _odd_steps(characters.text, characters.points)
    characters.marks |= {at: characters.marks.get(at, "") + " " for at in long if _ends_word(characters, at)}
    return [at + 1 for at in short[:MAX_OVERPRINTS] if _is_overprinted(characters, at)]


def _odd_steps(text: str, origins: np.ndarray) -> tuple[list[int], list[int]]:
    """The indexes of the letters after which the next starts oddly late, and oddly early. PDFium is not called."""
    codes = np.minimum(np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4"), len(LETTERS) - 1)
    is_letter, (xs, ys) = LETTERS.take(codes), origins.T
    steps = xs[1:] - xs[:-1]
    is_level = ys[1:] == ys[:-1]
    indexes = (is_letter[:-1] & is_letter[1:] & is_level & (steps > 0)).nonzero()[0]
    if len(indexes) < 3:
        return [], []
    back = ((steps < 0) & is_level).nonzero()[0].tolist()
    codes, steps = codes.take(indexes).astype(np.intp), steps.take(indexes)
    usual = (np.bincount(codes, steps) / np.bincount(codes)).take(codes)
    # Larger type lengthens the steps nearby too.
    scales = steps / usual
    excess = steps[1:-1] - usual[1:-1] * np.minimum(scales[:-2], scales[2:])
    inner, mean = indexes[1:-1], steps.sum() / len(steps)
    return inner[excess > mean * LONGER].tolist(), sorted(back + inner[excess < mean * -SHORTER].tolist())


def _is_overprinted(characters: Characters, index: int) -> bool:
    if index < 1 or not PARTS_OF_WORDS.match(characters.text, index - 1):
        return False
    xs, (_, bottom, right, top) = characters.turned_origins(0)[0], characters.box(index)
    runs_on = xs[index - 1] < xs[index] and xs[index + 1] < xs[index + 2]
    return runs_on and right - xs[index + 1] > (top - bottom) * OVERPRINT


def _ends_word(characters: Characters, index: int) -> bool:
    """Whether a space follows, and not just the even gaps of letters that are spaced out."""
    xs = characters.turned_origins(0)[0]
    _, bottom, right, top = characters.box(index)
    if (gap := xs[index + 1] - right) < (top - bottom) * WORD_GAP * 0.8 or not characters.text[index + 1].isalpha():
        return False
    sides = [at for at in (index - 1, index + 1) if 0 <= at < len(xs) - 1 and characters.text[at : at + 2].isalpha()]
    spacing = min([abs(xs[at + 1] - characters.box(at)[2]) for at in sides] or [gap])
    size = characters.fonts.style(index).size
    return gap - spacing > size * WORD_GAP and gap < size * WIDE_GAP


def _is_covered(characters: Characters, space: int) -> bool:
    """Whether a ligature stands before the space and reaches up to the next letter."""
    xs = characters.turned_origins(0)[0]
    is_ligature = not characters.text[space - 1].isascii() or xs[space - 1] == xs[space - 2]
    return is_ligature and characters.touch(space - 1, space + 1)
