"""Fonts that draw signs in the places of letters: "ü" in Wingdings is a tick, and "m" in Symbol is μ."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from string import ascii_letters

from mediacrawl_extractors.formats.pdf.backend.characters import OMITTED, Characters
from mediacrawl_extractors.formats.pdf.backend.text_objects import TextObjects
from mediacrawl_extractors.text.symbol_fonts import as_shown, symbol_font

# What a font's name has beside its family.
FAMILY = re.compile(r"^[A-Z]{6}\+|(?:,|-(?!\d)).*")
PRIVATE = "".join(map(chr, range(0xF020, 0xF100)))
ANY_SIGNS = "".join(map(chr, range(0x21, 0x100))) + PRIVATE
# PDFium knows Symbol's other signs.
SYMBOL_SIGNS = ascii_letters + PRIVATE
# LibreOffice prints this font in place of both Symbol and Wingdings, under the codes that they have.
STAND_IN = "OpenSymbol"
STAND_IN_WINGDINGS = "\uf0a7\uf0a8\uf0d8\uf0fb\uf0fc\uf0fd\uf0fe"
TEX_SYMBOLS = re.compile(r"CMB?SY\d+|(?:LM|PL)MathSymbols\d+|[tp]xb?sys?")
# Fonts of mathematical signs whose glyphs PDFium names wrongly.
MISNAMED = {
    TEX_SYMBOLS: dict(
        zip(
            "%&'-.0123456789:;<=>?@`abcdefghijklmnopqrstuvw¦",
            "↗↘≃↖↙′∞∈∋△▽⧸⊢∀∃¬∅ℜℑ⊤⊥ℵ⊢⊣⌊⌋⌈⌉{}⟨⟩|‖↕⇕\\≀√⨿∇∫⊔⊓⊑⊒⊤",
            strict=True,
        )
    ),
    re.compile(r"CMMIB?\d+|(?:LM|PL)MathItalic\d+"): dict(zip("`?%}\x0f[\\]^_()*+", "ℓ⋆ϱ℘ϵ♭♮♯⌣⌢↼↽⇀⇁", strict=True)),
    # Pieces of lines and arrows, of which TeX builds diagrams.
    re.compile(r"XY(?:[AB]TIP|BSQL|CIRC|DASH|CM[AB]T)\d*|L?CIRCLEW?\d+|LINEW?\d+"): dict.fromkeys(
        set(map(chr, range(128))) - set(" \r\n"), OMITTED
    ),
    re.compile("AdvP4C4E74|TeX_CM_Maths_Symbols"): dict(zip("ðÞ¼þ½", "()=+[", strict=True)),
    re.compile(r"MSBM\d+"): dict(zip("CHNPQRZ", "ℂℍℕℙℚℝℤ", strict=True)),
    re.compile(r"LASYB?\d+"): dict(zip("✁✂✄☎✭✮✵✶✷✸❀❁❂", "⊲⊴⊳⊵‹›℧⋈□◇⤳⊏⊐", strict=True)),
}
# TeX builds these signs of two glyphs, and "≠" and its kin of a slash and a relation.
BUILT = {"⊢→": "↦", "=⇒": "⟹", "⇐=": "⟸", "⇐⇒": "⟺", "−→": "⟶", "←−": "⟵", "←→": "⟷", "/∈": "∉", "∼=": "≅"}
OVERPRINTED = re.compile(
    "[⧸\u0338] ?([=<>\u2200-\u22ff])|" + "|".join(f"{re.escape(a)}(?:\r\n)?{b}" for a, b in map(tuple, BUILT))
)


def name_symbols(characters: Characters, objects: TextObjects, misstated: Callable[[str], dict[str, str]]) -> set[int]:
    """Gives the signs their characters, and returns their indexes. `misstated` corrects the map of the named font."""
    tables = {font: own for font, name in objects.font_names.items() if (own := _signs_of(name))}
    if not tables:
        return set()
    text, suspects = characters.text, set().union(*tables.values())
    if suspects.isdisjoint(text):
        _join_built_signs(characters)
        return set()
    signs = {
        index: sign
        for index in characters.maybe_in(tables, objects)
        if text[index] in suspects and (sign := tables.get(characters.fonts.font(index), {}).get(text[index]))
    }
    # Ghostscript gives TeX's signs a map that is wrong, so that "≤" comes as "f".
    misstated = cache(misstated)
    for index in signs.keys() - characters.guessed(list(signs)):
        if TEX_SYMBOLS.fullmatch(FAMILY.sub("", name := objects.font_names[characters.fonts.font(index)])):
            signs[index] = misstated(name).get(text[index], signs[index])
    characters.spell(signs)
    _join_built_signs(characters)
    return set(signs)


def _join_built_signs(characters: Characters) -> None:
    for found in OVERPRINTED.finditer(characters.text):
        whole = unicodedata.normalize("NFC", found[1] + "\u0338") if found[1] else BUILT[found[0][0] + found[0][-1]]
        characters.spell({found.end() - 1: whole})
        characters.omit(list(range(found.start(), found.end() - 1)))


@lru_cache(maxsize=1024)
def _signs_of(font_name: str) -> dict[str, str]:
    """What a font shows for each character that is not what it seems."""
    name = FAMILY.sub("", font_name)
    if name == STAND_IN:
        return _table("wingdings", STAND_IN_WINGDINGS) | _table("symbol", ascii_letters + "\uf0b7")
    if family := symbol_font(name):
        return _table(family, SYMBOL_SIGNS if family == "symbol" else ANY_SIGNS)
    return next((signs for pattern, signs in MISNAMED.items() if pattern.fullmatch(name)), {})


@cache
def _table(family: str, letters: str) -> dict[str, str]:
    return {letter: as_shown(letter, family) for letter in letters}
