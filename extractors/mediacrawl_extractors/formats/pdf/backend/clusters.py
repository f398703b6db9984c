"""Scripts whose glyphs are not their letters one by one: Arabic, Hebrew, those of India, Thai and their kin.

PDFium's reading of these has spaces within words, repeated syllables and words in reverse, mostly where the file gives
a cluster of glyphs its ActualText. So it is asked only for the bare glyphs, and the lines are built from their places.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby

import pypdfium2.raw as pdfium_c
from msgspec.structs import replace

from mediacrawl_extractors.formats.pdf.backend import marked_content
from mediacrawl_extractors.formats.pdf.backend.characters import LINE, Characters
from mediacrawl_extractors.formats.pdf.backend.text_objects import TextObjects
from mediacrawl_extractors.formats.pdf.page.directions import RIGHT_TO_LEFT, is_mark, runs_of_glyphs
from mediacrawl_extractors.formats.pdf.page.geometry import Box
from mediacrawl_extractors.formats.pdf.page.runs import TextRun, merged_run

COMPLEX = re.compile("[\u0590-\u109f\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufefc]")
# Where more of the page than this is in such a script, all its lines are rebuilt.
MAIN_SHARE = 0.25
# The letters of each ligature that Unicode has a code point for, and those code points.
PRESENTATION_FORMS: dict[str, list[str]] = {}
for _form in map(chr, range(0xFB1D, 0xFEFD)):
    PRESENTATION_FORMS.setdefault(unicodedata.normalize("NFKC", _form), []).append(_form)
LAM_ALEF = "\ufef5"
INDIC, FOREIGN = re.compile("[\u0900-\u0dff]"), re.compile("[\0-\x1f\u0100-\u08ff\ue000-\uf8ff\ufffd]")
LEAST_WORDS, WRONG_SHARE = 12, 0.05


def take_actual_texts(objects: TextObjects) -> dict[int, tuple[int, str]]:
    """Removes each ActualText from the loaded page. Gives it by object, with the index of the first that it covers."""
    found: dict[int, tuple[int, str]] = {}
    for mark, text, indexes in list(marked_content.actual_texts(objects.items)):
        found |= dict.fromkeys(indexes, (indexes[0], text))
        pdfium_c.FPDFPageObjMark_RemoveParam(objects.items[indexes[0]], mark, b"ActualText")
    return found


def take_complex_runs(
    characters: Characters, objects: TextObjects, actual: dict[int, tuple[int, str]], page_box: Box
) -> dict[int, list[TextRun]]:
    """Rebuilds the lines in such scripts and omits their characters. Gives each stretch's runs by its first index."""
    text, owners = characters.text, characters.owners(objects)
    is_main = len(COMPLEX.findall(text)) > len(text) * MAIN_SHARE

    def is_complex(line: range) -> bool:
        return is_main or bool(COMPLEX.search(text, line.start, line.stop)) or any(owners[at] in actual for at in line)

    found, taken = {}, []
    for wanted, lines in groupby((range(*line.span()) for line in LINE.finditer(text)), is_complex):
        if wanted:
            indexes = [index for line in lines for index in line]
            # PDFium has sorted the objects of a line by their places.
            drawn = sorted((at for at in indexes if owners[at] >= 0), key=owners.__getitem__)
            glyphs = (
                (owner, glyph)
                for owner, own in groupby(drawn, owners.__getitem__)
                for glyph in _glyphs(characters, own, page_box)
            )
            found[indexes[0]] = list(runs_of_glyphs(list(_clusters(glyphs, actual))))
            taken += indexes
    characters.omit(taken)
    return found


def has_wrong_map(runs: list[TextRun]) -> bool:
    """No Indic word starts with a vowel sign, or has another script's letters, unless a font's map is wrong."""
    words = [word for run in runs for word in run.text.split() if INDIC.search(word)]
    wrong = sum(unicodedata.category(word[0]) in ("Mn", "Mc") or bool(FOREIGN.search(word)) for word in words)
    return len(words) >= LEAST_WORDS and wrong > len(words) * WRONG_SHARE


def _glyphs(characters: Characters, indexes: Iterable[int], page_box: Box) -> list[TextRun]:
    """Those of one object, as they are drawn. The characters of one glyph have one box."""
    glyphs = []
    parts = [(index, glyph) for index in indexes if (glyph := characters.glyph(index, page_box))]
    if len(parts) > 1 and characters.is_reflected(parts[0][0]):
        # A whole word, whose guessed box may reach into the next.
        word = merged_run("".join(glyph.text for _, glyph in parts).strip() or " ", [glyph for _, glyph in parts])
        return [replace(word, text=" ", right=word.left + 0.1), word]
    for _, group in groupby(parts, lambda part: (part[1].left, part[1].right)):
        (index, glyph), *rest = group
        if rest:
            glyph.text += "".join(other.text for _, other in rest)
            if RIGHT_TO_LEFT.search(glyph.text) and not _is_spelled_out(glyph.text, characters, index):
                glyph.text = glyph.text[::-1]
        glyphs.append(glyph)
    return glyphs[::-1] if any(RIGHT_TO_LEFT.search(glyph.text) for glyph in glyphs) else glyphs


def _is_spelled_out(letters: str, characters: Characters, index: int) -> bool:
    """PDFium reverses the letters of a ligature, unless the font gives it as one character."""
    forms = PRESENTATION_FORMS.get(letters, [""])
    # No ligature is the reverse of lam and alef.
    return forms[0] >= LAM_ALEF or any(characters.fonts.has_character(index, form) for form in forms if form)


def _clusters(glyphs: Iterator[tuple[int, TextRun]], actual: dict[int, tuple[int, str]]) -> Iterator[TextRun]:
    for replaced, group in groupby(glyphs, lambda pair: actual.get(pair[0])):
        parts = [glyph for _, glyph in group]
        if not replaced:
            yield from parts
        elif replaced[1]:
            # Dots and vowel signs stand off the baseline, and may reach over a neighbour.
            bases = [part for part in parts if not is_mark(part.text)] or parts
            cluster, widest = merged_run(replaced[1], bases), max(bases, key=lambda part: part.width)
            cluster.bottom, cluster.top = widest.bottom, widest.top
            yield cluster
