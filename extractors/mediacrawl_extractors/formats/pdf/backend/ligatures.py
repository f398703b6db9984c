"""Mends fonts that give a wrong character for a ligature, as in "di!culties".

A sign within a word is suspect if its glyph is as tall and wide as a ligature. OCR then reads a few such words, once
for the document.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

import pypdfium2 as pdfium
from PIL import Image, ImageOps

from mediacrawl_extractors.formats.pdf.backend.characters import Characters
from mediacrawl_extractors.formats.pdf.backend.rendering import render
from mediacrawl_extractors.formats.pdf.page.geometry import union
from mediacrawl_extractors.formats.pdf.page.runs import UNKNOWN

LIGATURES = "ff|fi|fl|ffi|ffl|ft|fj|fb|fh|fk|ti|tt|tf|tti|ttf|Th|st|ct"
# What such fonts give. These are narrow, or no letters at all, so a wide glyph is proof.
IMPOSSIBLE = '\0-\x08\x0b\x0c\x0e-\x1f!"*:;\x7f-\x9f\ue000-\uf8ff\ufffd'
# These have a ligature's size anyway.
POSSIBLE = "#$%&+<=>?@0-9ŌƞƟƩƫÞßÀÁ˚˜"
SIGN = f"[{IMPOSSIBLE}{POSSIBLE}]"
IN_WORD = re.compile(f'{SIGN}(?:(?=[a-z]{{2}})|(?<=[a-z].)(?=[a-z])|(?<=[a-z]{{2}}[^!"*:;?0-9])(?!\\S))')
WORD = re.compile(f"[(“‘]?((?:[A-Z]?|[A-Za-z]+-)(?:[a-z]*{SIGN}){{1,2}}[a-z]*)(?:[-’'][a-z]+)?[.,;:)”’\ufffe]*")
# TeX's bitmap fonts name no glyph, but have their ligatures in these places.
TEX = {chr(start + at): name for start in (11, 27) for at, name in enumerate(("ff", "fi", "fl", "ffi", "ffl"))}
TEX_FONT = re.compile(r"(?:CM|EC|SF)[A-Z]+\d+|")
# In the size of the type.
WIDTHS, LEAST_HEIGHT = (0.42, 1.15), 0.55
# So many different words with a digit or the like in one place are no chance.
CONVINCING_WORDS = 4
SAMPLES, PIXELS_PER_EM, MAX_READINGS = 3, 48, 12

# A font's name, the character that it gives, and the glyph's width.
Glyph = tuple[str, str, float]


class Ligatures:
    """Serves one document. `read` gives the words in a picture, or nothing where OCR cannot be used."""

    def __init__(self, read: Callable[[Image.Image], str]) -> None:
        self._read, self._readings = read, 0
        self._letters: dict[Glyph, str] = {}

    def mend(self, characters: Characters, page: pdfium.PdfPage) -> bool:
        """Gives whether wrong characters are left."""
        suspects = _suspects(characters)
        if not suspects and not self._letters:
            return False
        for font, sign, width in suspects:
            if sign in TEX and TEX_FONT.fullmatch(font):
                self._letters[font, sign, width] = TEX[sign]
        # One word with a digit or the like is more likely a name, unless the font has other faults.
        faulty = {font for font, sign, _ in suspects if not _is_everyday(sign)} | self._faulty_fonts()
        unknown = {
            glyph: words
            for glyph, words in suspects.items()
            if glyph not in self._letters and (len(words) > 1 or glyph[0] in faulty or glyph[1] in "#$%")
        }
        if unknown:
            self._read_samples(unknown, characters, page)
        if wrong := {re.escape(sign) for (_, sign, _), letters in self._letters.items() if letters != sign}:
            glyphs = {
                it.start(): _glyph(characters, it.start()) for it in re.finditer("|".join(wrong), characters.text)
            }
            characters.spell({at: self._letters[it] for at, it in glyphs.items() if it and it in self._letters})
        faulty = self._faulty_fonts()
        return any(
            it[0] in faulty or _is_wrong(it[1], words) for it, words in unknown.items() if it not in self._letters
        )

    def _faulty_fonts(self) -> set[str]:
        return {font for (font, sign, _), letters in self._letters.items() if letters != sign and sign not in TEX}

    def _read_samples(
        self, glyphs: dict[Glyph, dict[str, range]], characters: Characters, page: pdfium.PdfPage
    ) -> None:
        if self._readings == MAX_READINGS:
            return
        self._readings += 1
        samples = {glyph: sorted(words, key=len)[-SAMPLES:] for glyph, words in list(glyphs.items())[:20]}
        pictures = [_picture(page, characters, glyphs[glyph][word]) for glyph in samples for word in samples[glyph]]
        text = self._read(_stacked(pictures))
        for glyph, words in samples.items():
            sign = re.escape(glyph[1])
            patterns = ("".join(_pattern(letter, sign) for letter in word) for word in words)
            found = [match[1] for pattern in patterns if (match := re.search(rf"(?<!\w){pattern}(?!\w)", text))]
            if (
                found
                and found.count(best := max(found, key=found.count)) * 2 > len(found)
                and (glyph[1] != UNKNOWN or len(set(found)) == 1)
            ):
                self._letters[glyph] = best


def _pattern(letter: str, sign: str) -> str:
    if re.escape(letter) == sign:
        return f"({LIGATURES}|{sign})"
    return r"\S{1,3}" if re.match(SIGN, letter) else re.escape(letter)


def _suspects(characters: Characters) -> dict[Glyph, dict[str, range]]:
    """For each glyph, the words that hold it, with their indexes."""
    text = characters.text
    suspects: defaultdict[Glyph, dict[str, range]] = defaultdict(dict)
    for found in IN_WORD.finditer(text):
        at = found.start()
        start = at - len(re.split("[ \n]", text[max(at - 30, 0) : at])[-1])
        end = at + len(re.split("[ \r]", text[at : at + 30])[0])
        if not (word := WORD.fullmatch(text, start, end)) or not word.start(1) <= at < word.end(1):
            continue
        # "3rd" and "#include" are words as they stand.
        is_first = at == word.start(1)
        if is_first and _is_everyday(found[0]):
            continue
        if (glyph := _glyph(characters, at)) and _share_a_face(characters, at, at + 1 if is_first else at - 1):
            suspects[glyph][word[1]] = range(*word.span(1))
    return suspects


def _share_a_face(characters: Characters, index: int, other: int) -> bool:
    """An icon or a mathematical sign has a font of its own. A ligature may have its own subset of the word's."""
    fonts = characters.fonts
    return fonts.font(index) == fonts.font(other) or fonts.style(index).font == fonts.style(other).font != ""


def _is_everyday(sign: str) -> bool:
    return (sign.isascii() or sign in "ßÞÀÁ") and not re.match(f"[{IMPOSSIBLE}]", sign)


def _glyph(characters: Characters, index: int) -> Glyph | None:
    """None unless it has the size of a ligature."""
    style = characters.fonts.style(index)
    left, bottom, right, top = characters.ink(index)
    width, rise = (right - left) / style.size, (top - characters.origin(index)[1]) / style.size
    if (
        style.is_monospaced
        or not WIDTHS[0] < width < WIDTHS[1]
        or min(rise, (top - bottom) / style.size) < LEAST_HEIGHT
    ):
        return None
    # The sharp s is a letter wherever German is written.
    if characters.text[index] in "ßÞ" and re.search("[äöüðá]", characters.text):
        return None
    # Several glyphs may have no character at all, and "fi" is nearly as wide as "fl".
    return style.font, characters.text[index], round(width, 3 if characters.text[index] == UNKNOWN else 2)


def _is_wrong(sign: str, words: dict[str, range]) -> bool:
    return bool(re.match(f"[{IMPOSSIBLE}]", sign)) or (len(words) >= CONVINCING_WORDS and sign not in "ßÞ@")


def _picture(page: pdfium.PdfPage, characters: Characters, indexes: range) -> Image.Image:
    size = characters.fonts.style(indexes[0]).size
    left, bottom, right, top = union(map(characters.ink, indexes))
    box = left - size / 12, bottom - size / 12, right + size / 12, top + size / 12
    with suppress(ValueError):
        picture = render(page, (box[2] - box[0]) / size * PIXELS_PER_EM, box, grayscale=True, draw_annots=False)
        return ImageOps.autocontrast(picture.rotate(page.get_rotation(), expand=True))
    return Image.new("L", (1, 1), 255)


def _stacked(pictures: list[Image.Image]) -> Image.Image:
    step = PIXELS_PER_EM * 2
    stack = Image.new("L", (max(picture.width for picture in pictures) + step, step * (len(pictures) + 1)), 255)
    for number, picture in enumerate(pictures):
        stack.paste(picture, (step // 2, step // 2 + number * step))
    return stack
