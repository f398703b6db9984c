"""Patterns in a line's text that hint at its role."""

import re

# These start an item as a bullet does, but they say something too.
TICKS = "✓✔✗✘☐☒☑"
# Some symbol fonts map their bullets to the private area.
BULLETS = f"•◦▪▫■□●○◆◇♦⧫⬩⬝❖➢➤►▶▸‣⁃∙·❑❒☞→⇒⇨➔{TICKS}\uf020-\uf0ff"
BULLET = re.compile(f"[{BULLETS}] ?(?=\\S)|[-–—*§Øü−] (?=\\S)|o (?=[^\\s=–—-])")
ORDINAL = r"(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})"
ITEM_NUMBER = re.compile(rf"(\({ORDINAL}\)|{ORDINAL}[.)]|\[\d{{1,3}}\]) (?=\S)|([（(]\d{{1,2}}）|\d{{1,2}}、) ?(?=\S)")
LONE_MARKER = re.compile(rf"[{BULLETS}*o§Øü]|\({ORDINAL}\)|{ORDINAL}[.)]|\[\d{{1,3}}\]")
CLAUSE_NUMBER = re.compile(r"\d{0,2}(?:\.\d{1,2}){1,4}\.?")
SECTION_NUMBER = re.compile(
    r"(\d{1,2}(?:\.\d{1,2}){0,5}|[A-Z](?:\.\d{1,2}){1,4})\.? +(?=[^\W\d])|[IVX]{1,5}\. |[A-Z]\. "
)
CAPTION_NUMBER = r"\.? ?(?:[A-Z]{0,3}[-.]?\d+(?:[-.–]\d+)*[a-zA-Z]?|[IVX]+|[A-Z])(?: ?[:.：|–—-]|$|\s+(?![a-z]))"
TABLE_CAPTION = re.compile(rf"(?i:table|tab|tabelle|tableau|tabla|tabella|tabela|tabel|таблица|表){CAPTION_NUMBER}")
FIGURE_CAPTION = re.compile(
    r"(?i:figure|fig|figura|figuur|abbildung|abb|chart|diagram|graph|graphique|gráfico|illustration|image|photo|plate"
    rf"|map|exhibit|рисунок|рис|图|図|圖){CAPTION_NUMBER}"
)
SOURCE_NOTE = re.compile(r"(?i:sources?|notes?|quelle|fuente|fonte) ?[:.]")
# A number as tables write it, or a sign for a missing one.
NUMERIC = re.compile(r"[^\w]{0,4}\d[\d\W]*(?:[a-zA-Z]{1,2}\W*)?|[-–—.…*†‡#]{1,3}|(?i:n\.?/?a\.?)")
# A glyph without a name within a word, most often a ligature such as "fi" or the "Th" of "The".
LOST_LETTER = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f](?:(?=[a-z]{2}|e\\b)|(?<=[a-z].)(?=[a-z]))")
LEADER = re.compile(r"(?:[.·…_] ?){4,}")
PAGE_NUMBER = re.compile(
    r"(?i:[-–—|\[( ]*(?:(?:page|p\.|seite|página|pagina|第) ?)?(?:\d{1,4}|[ivx]{1,6})"
    r"(?: ?(?:of|/|von|de|sur) ?\d{1,4})? ?页?[-–—|\]) ]*)"
)
NOTE_MARK = re.compile(r"([⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3}|[*†‡]{1,3}) ?(?=\S)|(\d{1,3})\.? (?=\D)")
LONG_WORD = re.compile(r"[^\W\d_]{4,}")
# TeX's font of large brackets and operators, and any font for mathematics.
TEX_EXTENSION = re.compile(r"CMEX\d|(?:LM|PL)MathExtension|[tp]xexs?$")
MATH_FONT = re.compile(rf"{TEX_EXTENSION.pattern}|CMMI|CMB?SY|Math|MTMI|MTSY|[tp]x(?:mi|sy)")
RELATION = re.compile("[=≤≥≈≡≠∈⊂⊆→⇒∝∼<>∑∏∫√]")
SENTENCE_END = re.compile(r"[.!?:。！？؟][\"'”’)\]」]*[⁰¹²³⁴⁵⁶⁷⁸⁹]*$")


def is_caption(text: str) -> bool:
    return bool(TABLE_CAPTION.match(text) or FIGURE_CAPTION.match(text))


def ends_sentence(text: str) -> bool:
    return bool(SENTENCE_END.search(text[-8:]))
