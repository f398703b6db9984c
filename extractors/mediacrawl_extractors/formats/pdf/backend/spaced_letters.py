"""Spaces that PDFium puts between letters that are set a little apart, as in "t o t a l".

Headings are spaced so, and justified Chinese and Japanese. LaTeX spaces a listing's letters to keep them in columns.
"""

import re
from collections.abc import Iterator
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
SHORT_LINE = 20
CODE_SIGN = re.compile("[=;{]")


def join_spaced_letters(characters: Characters) -> set[int]:
    """Gives the indexes at which the lines of such listings start."""
    text, listing = characters.text, set[int]()
    spaces = [found.start() for found in BEFORE_BRACKET.finditer(text)]
    if not text.isascii() and IDEOGRAPH.search(text):
        spaces += [found.start() for found in BETWEEN_IDEOGRAPHS.finditer(text)]
    narrow = [at for at, gap in _gaps(characters, spaces).items() if gap < LETTER_GAP * 1.1]
    lines = list(LINE.finditer(text)) if LONE_LETTERS.search(text) else []
    for block in _blocks(characters, lines):
        for line in block:
            gaps = _gaps(characters, _spaces(line))
            if line[0].isupper():
                widest = min(max(median(gaps.values()) * 1.45, LETTER_GAP), LISTING_SPACE)
            else:
                widest = LETTER_GAP * 1.2 if max(gaps.values()) > LISTING_SPACE else LETTER_GAP
            narrow += [at for at, gap in gaps.items() if gap < widest]
        if len(block) >= LISTING_LINES and any(CODE_SIGN.search(line[0]) for line in block):
            listing.update(line.start() for line in block)
    characters.omit(narrow)
    return listing


def _blocks(characters: Characters, lines: list[re.Match[str]]) -> Iterator[list[re.Match[str]]]:
    """Each line of spaced letters, with the lines of its listing around it."""
    end = 0
    for at in [at for at, line in enumerate(lines) if _is_spaced(characters, line)]:
        if at >= end:
            start, floor, end = at, end, at + 1
            while start > floor and _is_in_listing(characters, lines[start - 1]):
                start -= 1
            while end < len(lines) and (_is_spaced(characters, lines[end]) or _is_in_listing(characters, lines[end])):
                end += 1
            yield lines[start:end]


def _is_in_listing(characters: Characters, line: re.Match[str]) -> bool:
    """Such a line may have no lone letters, but it has no spaces of the ordinary width either."""
    gaps = _gaps(characters, _spaces(line)).values()
    if not gaps or line[0].isupper() or any(LETTER_GAP * 1.2 < gap < LISTING_SPACE for gap in gaps):
        return False
    return max(gaps) > LISTING_SPACE or (max(gaps) < LETTER_GAP * 0.75 and len(line[0]) < SHORT_LINE)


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
    """The width of each that is no character of the file, in text that runs across the page."""
    return {
        at: abs(characters.origin(at + 1)[0] - characters.box(at - 1)[2]) / characters.fonts.style(at - 1).size
        for at in spaces
        if is_generated(characters.handle, at) == 1 and characters.origin(at - 1)[1] == characters.origin(at + 1)[1]
    }
