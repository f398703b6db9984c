"""A page's text: PDFium reads it, and pdfminer.six reads it again if that result looks wrong."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from mediacrawl_extractors.formats.pdf.backend.characters import OMITTED, Characters
from mediacrawl_extractors.formats.pdf.backend.clusters import has_wrong_map
from mediacrawl_extractors.formats.pdf.backend.ligatures import Ligatures
from mediacrawl_extractors.formats.pdf.backend.skipped_text import skips_text
from mediacrawl_extractors.formats.pdf.backend.symbols import name_symbols
from mediacrawl_extractors.formats.pdf.backend.tex_signs import name_tex_signs, signs_of
from mediacrawl_extractors.formats.pdf.backend.text_layer import TextLayer
from mediacrawl_extractors.formats.pdf.backend.unnamed_glyphs import name_by_shape
from mediacrawl_extractors.formats.pdf.page.directions import IDEOGRAPH
from mediacrawl_extractors.formats.pdf.page.patterns import LOST_LETTER, TEX_EXTENSION
from mediacrawl_extractors.formats.pdf.page.runs import UNKNOWN, TextRun
from mediacrawl_extractors.source import Source

if TYPE_CHECKING:
    from mediacrawl_extractors.formats.pdf.backend.pdfminer_text import PdfminerReader

GARBLED_SHARE, SAMPLED_CHARACTERS = 0.1, 32
# After this many pages in a row on which pdfminer did no better, it is asked only about plain garbage.
MAX_FRUITLESS_READINGS = 2
NONSENSE = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
# Fonts of mathematical signs from the typesetting system 3B2. They name few signs, and those wrongly: "z" for "+".
PUBLISHERS_SIGNS = re.compile("AdvP4C4E[45]")
FILLER = re.compile(r"[\s\ufffe._=*-]+")
LATIN_LETTER = re.compile("[a-zA-Z]")
HANGUL = re.compile("[\uac00-\ud7a3]")
CONTROL, SPACE_SHARE = re.compile("[\x01-\x08]"), 0.07
UPPER_LATIN, ACCENTED_SHARE, LEAST_ACCENTED = re.compile("[\xa1-\xff]"), 0.25, 16
INNER_EXTENDED = re.compile("[\u0100-\u01ff](?<=[a-z].)(?=[a-z])")
VOWEL = re.compile("[aeiouyAEIOUY]")
# The everyday characters of Chinese and Japanese, and how many different ones rule out chance.
EVERYDAY_CHARSETS, CONVINCING_IDEOGRAPHS = ("gb2312", "shift_jis"), 6


class PageText(NamedTuple):
    runs: list[TextRun]
    # Whether there were characters that no engine could map.
    garbled: bool
    # The lines that a viewer does not show.
    hidden: Sequence[str] = ()
    # Whether a few could not be mapped, too few to give up the others for OCR.
    has_gaps: bool = False


class TextReader:
    """Reads the pages of one document."""

    def __init__(self, source: Source, password: str | None, ligatures: Ligatures) -> None:
        self._source, self._password, self._ligatures = source, password, ligatures
        self._fruitless_readings = 0

    def read(self, layer: TextLayer, index: int) -> PageText:
        characters, objects = layer.characters, layer.objects
        names = objects.font_names
        if tex_fonts := {font: name for font, name in names.items() if TEX_EXTENSION.search(name)}:
            glyph_names = partial(self._pdfminer.glyph_names, index)
            tables = {font: signs_of(glyph_names(name)) for font, name in tex_fonts.items()}
            name_tex_signs(characters, tables, characters.maybe_in(tables, objects))
        signs = name_symbols(characters, objects, partial(self._misstated, index))
        unmapped = self._unmapped(layer, index, signs | layer.replaced, tex_fonts)
        guessed = _much_of_page(characters, sorted(chain(*unmapped.values())))
        is_garbage = bool(guessed) and not _reads_as_text("".join(characters.text[at] for at in guessed))
        hides_text = len(objects.items) > len(layer.hidden_objects) and not characters.text.strip()
        is_doubtful = bool(guessed) or _has_faults(characters.text) or hides_text
        has_skipped = skips_text(objects)
        if is_garbage or has_skipped or (is_doubtful and self._fruitless_readings < MAX_FRUITLESS_READINGS):
            runs = self._pdfminer.runs(index, layer.box, layer.hidden_boxes())
            second = " ".join(run.text for run in runs)
            if _is_better(second, characters.text, guessed, has_skipped):
                self._fruitless_readings = 0
                return PageText(runs, False, layer.hidden, _has_lost_signs(second, names))
            self._fruitless_readings += 1
            has_skipped = has_skipped and (not runs or UNKNOWN in second)
        if is_garbage:
            characters.omit(guessed)
        is_mismapped = _is_mismapped(characters.text)
        before = characters.text
        name_by_shape(characters, "" in names.values())
        has_wrong_letters = self._ligatures.mend(characters, layer.page) or is_mismapped
        has_gaps = UNKNOWN in characters.text and not tex_fonts and bool(LOST_LETTER.search(characters.text))
        has_gaps |= _has_lost_signs(characters.text, names)
        for font, own in unmapped.items() if not guessed else ():
            has_gaps |= self._mark_if_wrong(
                characters, [at for at in own if characters.text[at] == before[at]], index, font
            )
        runs = layer.runs()
        has_wrong_letters = has_wrong_letters or (layer.is_complex and has_wrong_map(runs))
        return PageText(runs, is_garbage or has_skipped or has_wrong_letters, layer.hidden, has_gaps)

    def _misstated(self, index: int, font: str) -> dict[str, str]:
        """For each character that the font's map gives, the one that its glyph is named after."""
        named = self._pdfminer.named_letters(index, font)
        return {given: named[chr(at)] for given, at in self._pdfminer.numbers(index, font).items() if chr(at) in named}

    def _unmapped(self, layer: TextLayer, index: int, known: set[int], spared: Container[int]) -> dict[str, list[int]]:
        """The characters that PDFium had to guess at, by their font's name. Those whose glyphs have names are mended.

        Asking about each is slow, so that waits for a sample, which has the first and the last of each letter.
        """
        characters, names = layer.characters, layer.objects.font_names
        text, alphabet = characters.text, set(characters.text)
        sample = [
            *range(0, len(text), len(text) // SAMPLED_CHARACTERS + 1),
            *map(text.find, alphabet),
            *map(text.rfind, alphabet),
        ]
        if not characters.guessed(sample):
            return {}
        found: defaultdict[str, list[int]] = defaultdict(list)
        for at in characters.guessed(range(len(text))):
            if at not in known and characters.text[at] != OMITTED and (font := characters.fonts.font(at)) not in spared:
                found[names.get(font, "")].append(at)
        for name, own in found.items():
            if name and (letters := self._pdfminer.named_letters(index, name)):
                found[name] = [at for at in own if characters.text[at] not in letters]
                characters.spell({at: letters[characters.text[at]] for at in own if characters.text[at] in letters})
        return found

    def _mark_if_wrong(self, characters: Characters, guessed: list[int], index: int, font: str) -> bool:
        """Judges the guesses for one font."""
        text = characters.text
        guessed = [at for at in guessed if not text[at].isspace()]
        if not (letters := "".join(text[at] for at in guessed)) or _is_everyday_cjk(letters):
            return False
        if font and (self._pdfminer.is_composite(index, font) or not _reads_as_text(letters)):
            characters.spell(dict.fromkeys(guessed, "\ufffd"))
            return True
        return bool(NONSENSE.search(letters))

    @cached_property
    def _pdfminer(self) -> "PdfminerReader":
        from mediacrawl_extractors.formats.pdf.backend.pdfminer_text import PdfminerReader

        return PdfminerReader(self._source, self._password)


def _has_lost_signs(text: str, font_names: dict[int, str]) -> bool:
    return text.count(UNKNOWN) > 2 and any(map(PUBLISHERS_SIGNS.search, font_names.values()))


def _much_of_page(characters: Characters, guessed: list[int]) -> list[int]:
    """The guessed characters, if they are much of the page. PDFium's guess is often right."""
    if len(guessed) <= len(characters.text) * GARBLED_SHARE or _is_everyday_cjk(
        "".join(characters.text[at] for at in guessed)
    ):
        return []
    return guessed


def _is_everyday_cjk(text: str) -> bool:
    """A wrong guess gives mostly rare ideographs, so a guess that has only common ones is right."""
    if len(set(IDEOGRAPH.findall(text))) < CONVINCING_IDEOGRAPHS or NONSENSE.search(text):
        return False
    return any(text.encode(charset, "ignore").decode(charset) == text for charset in EVERYDAY_CHARSETS)


def _reads_as_text(text: str) -> bool:
    """Glyph numbers taken for letters give control characters, few vowels, or letters of every case and script."""
    text = FILLER.sub("", text)
    if len(NONSENSE.findall(text)) > len(text) * GARBLED_SHARE:
        return False
    latin = len(LATIN_LETTER.findall(text))
    if latin > max(12, len(text) * 0.4) and len(VOWEL.findall(text)) < latin / 4:
        return False
    if _has_rare_syllables(text):
        return False
    scripts = Counter(unicodedata.name(letter, "?").split()[0] for letter in text if letter.isalpha())
    main = sum(count for _, count in scripts.most_common(3))
    return main >= scripts.total() * 0.95 and sum(map(str.isalnum, text)) >= len(text) * 0.4


def _has_rare_syllables(text: str) -> bool:
    """Numbers that fall among the Korean syllables are mostly outside the everyday ones, which take two bytes."""
    syllables = "".join(HANGUL.findall(text))
    return len(syllables) > len(text) / 2 and len(syllables.encode("euc-kr")) > len(syllables) * 4


def _is_mismapped(text: str) -> bool:
    """Whether the fonts' maps are wrong, though they name every glyph."""
    # One that is off by some places gives one control character for every space.
    controls = CONTROL.findall(text)
    if len(controls) > max(text.count(" "), 1) and Counter(controls).most_common(1)[0][1] > len(text) * SPACE_SHARE:
        return True
    if text.isascii():
        return False
    # Word gives some glyphs' numbers as their letters: "CoŶstƌuĐtoƌ".
    if len(set(inner := [it for it in INNER_EXTENDED.findall(text) if it.isupper()])) > 1 and len(inner) > 3:
        return True
    # Old Cyrillic, Arabic and Indic fonts put their letters in the places of accented ones.
    accented = UPPER_LATIN.findall(text)
    # A table of characters has each only once or twice.
    return len(accented) > len(text) * ACCENTED_SHARE and LEAST_ACCENTED <= len(set(accented)) < len(accented) / 3


def _has_faults(text: str) -> bool:
    return bool(LOST_LETTER.search(text)) or _is_fragmented(text)


def _is_fragmented(text: str) -> bool:
    """Whether words seem split, as in "so me te xt"."""
    if (text.count(" ", 0, 2000) + text.count("\n", 0, 2000) + 1) * 5 < min(len(text), 2000):
        return False
    words = text[:2000].split()
    fragments = [word for word in words if len(word) < 3 and word.isascii() and word.isalpha() and word.islower()]
    return len(fragments) > max(len(words) * 0.6, 5)


def _is_better(second: str, first: str, guessed: list[int], has_skipped: bool) -> bool:
    letters, first_letters = Counter("".join(second.split())), Counter("".join(first.split()))
    if letters.total() < first_letters.total() * 0.8 or letters[UNKNOWN] > letters.total() * GARBLED_SHARE / 2:
        return False
    if not first_letters:
        return bool(letters) and _reads_as_text(second)
    if has_skipped and not guessed and set(letters - first_letters) - {UNKNOWN}:
        return True
    if not guessed:
        is_whole = letters.total() >= first_letters.total() * 0.98
        finds_letters = len(LOST_LETTER.findall(second)) < len(LOST_LETTER.findall(first))
        return is_whole and (finds_letters or len(second.split()) < len(first.split()) * 0.7)
    # Where both make the same guess, pdfminer knows no more than PDFium does.
    return (letters - first_letters).total() > len(guessed) / 4 and _reads_as_text(second)
