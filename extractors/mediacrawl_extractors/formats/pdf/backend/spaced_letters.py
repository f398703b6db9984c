"""Spaces that PDFium puts between letters that are set a little apart, as in "t o t a l".

Headings are spaced so, and justified Chinese and Japanese. LaTeX spaces a listing's letters to keep them in columns.
"""

import re
from statistics import median

from mediacrawl_extractors.formats.pdf.backend.characters import LINE, Characters, is_generated
from mediacrawl_extractors.formats.pdf.page.directions import IDEOGRAPH
from mediacrawl_extractors.formats.pdf.page.patterns import MATH_FONT

LONE_LETTERS = re.compile(r" [^\W\d_] [^\W\d_]{1,2} [^\W\d_]{1,2}(?!\S)")
BETWEEN_IDEOGRAPHS = re.compile(f" (?<={IDEOGRAPH.pattern} )(?={IDEOGRAPH.pattern})")
# A statement sets the bracket of a negative number in a column of its own.
BEFORE_BRACKET = re.compile(r" \)(?<=\d \))")
# In the size of the type: the widest gap between spaced letters, and a listing's space.
LETTER_GAP, LISTING_SPACE = 0.24, 0.55
# The share of a line's words that are single characters, and the fewest lines of a listing.
LONE_SHARE, LISTING_LINES = 0.4, 3


def join_spaced_letters(characters: Characters) -> set[int]:
    """Gives the indexes at which the lines of such listings start."""
    text, listing = characters.text, set[int]()
    spaces = [] if text.isascii() else [found.start() for found in BETWEEN_IDEOGRAPHS.finditer(text)]
    spaces += [found.start() for found in BEFORE_BRACKET.finditer(text)]
    narrow = [at for at, gap in _gaps(characters, spaces).items() if gap < LETTER_GAP * 1.1]
    lines = list(LINE.finditer(text)) if LONE_LETTERS.search(text) else []
    spaced = {at for at, line in enumerate(lines) if _is_spaced(characters, line)}
    for at in [at for at in spaced if lines[at][0].isupper()]:
        spaced.remove(at)
        gaps = _gaps(characters, _spaces(lines[at]))
        widest = min(median(gaps.values()) * 1.45, LISTING_SPACE)
        narrow += [index for index, gap in gaps.items() if gap < widest]
    seen: set[int] = set()
    for first in sorted(spaced):
        block, waiting = [], [first]
        while waiting:
            if (at := waiting.pop()) in seen or not 0 <= at < len(lines):
                continue
            seen.add(at)
            gaps = _gaps(characters, _spaces(lines[at]))
            # The lines around it may have no lone letters, but they have its wide spaces and no ordinary ones.
            is_like = bool(gaps) and not any(LETTER_GAP * 1.2 < gap < LISTING_SPACE for gap in gaps.values())
            if at in spaced or (is_like and (max(gaps.values()) > LISTING_SPACE or max(gaps.values()) < 0.18)):
                widest = LETTER_GAP * 1.2 if max(gaps.values()) > LISTING_SPACE else LETTER_GAP
                narrow += [index for index, gap in gaps.items() if gap < widest]
                block.append(lines[at].start())
                waiting += at - 1, at + 1
        if len(block) >= LISTING_LINES and len({round(characters.origin(at)[0] / 9) for at in block}) > 1:
            listing.update(block if re.search("[=(;{]", text[min(block) : max(block)]) else ())
    characters.omit(narrow)
    return listing


def _is_spaced(characters: Characters, line: re.Match[str]) -> bool:
    if not (found := LONE_LETTERS.search(characters.text, *line.span())):
        return False
    words, font = line[0].split(), characters.fonts.style(found.start() + 1).font
    if sum(len(word) == 1 for word in words) < len(words) * LONE_SHARE or MATH_FONT.search(font):
        return False
    # Capitals are spaced more widely, but so are the letters of an index.
    widest = LISTING_SPACE if line[0].isupper() and len(words) > 4 and "A B C" not in line[0] else LETTER_GAP
    return any(gap < widest for gap in _gaps(characters, [found.start() + 2]).values())


def _spaces(line: re.Match[str]) -> list[int]:
    return [at for at, letter in enumerate(line[0], line.start()) if letter == " "]


def _gaps(characters: Characters, spaces: list[int]) -> dict[int, float]:
    """The width of each that is no character of the file."""
    return {
        at: abs(characters.origin(at + 1)[0] - characters.box(at - 1)[2]) / characters.fonts.style(at - 1).size
        for at in spaces
        if is_generated(characters.handle, at) == 1
    }
