"""Asks the models which paragraphs are running heads, notes, headings, code and formulas."""

import re
from collections.abc import Iterator

from mediacrawl_extractors.formats.pdf import models
from mediacrawl_extractors.formats.pdf.layout.features import PageFeatures
from mediacrawl_extractors.formats.pdf.layout.furniture import MARGIN
from mediacrawl_extractors.formats.pdf.layout.lines import LinkedText
from mediacrawl_extractors.formats.pdf.layout.regions import PageLayout, Paragraph
from mediacrawl_extractors.formats.pdf.page.patterns import BULLET, NOTE_MARK, SECTION_NUMBER, is_caption
from mediacrawl_extractors.formats.pdf.page.runs import Style
from mediacrawl_extractors.formats.pdf.page.tags import HEADINGS
from mediacrawl_extractors.model.blocks import BlockKind

# The chance that each kind needs, in the order in which they are asked. Markdown leaves running text out, so a guess
# must be surer there, as it must against a paragraph's own tag.
NEEDED: dict[models.Decision, tuple[BlockKind, float]] = {
    "running": ("running", 0.75),
    "note": ("note", 0.5),
    "heading": ("heading", 0.45),
    "code": ("code", 0.5),
    "formula": ("formula", 0.5),
}
AGAINST_TAG = 0.7
ROLES: dict[str, BlockKind] = {"Note": "note", "FENote": "note", "Code": "code", "BlockQuote": "quote"}
LONGEST_HEADING, MOST_LINES = 200, 4
RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
PLAIN_DIGITS = str.maketrans(RAISED_DIGITS, "0123456789")
WORD = re.compile(r"[^\W\d_]{2}")
PAGES_AT_ONCE = 50


def mark_kinds(pages: list[PageLayout], body: Style) -> None:
    is_tagged = sum(paragraph.role in HEADINGS for page in pages for paragraph in page.paragraphs) > len(pages) / 4
    for start in range(0, len(pages), PAGES_AT_ONCE):
        asked: list[tuple[PageLayout, Paragraph, set[models.Decision]]] = []
        described = []
        for page in pages[start : start + PAGES_AT_ONCE]:
            features = PageFeatures(page, body, len(pages))
            for paragraph in page.paragraphs:
                if paragraph.kind == "paragraph" and paragraph.role in ROLES:
                    _mark(paragraph, ROLES[paragraph.role])
                elif possible := set(_possible_kinds(paragraph, page, body)):
                    asked.append((page, paragraph, possible))
                    described.append(features.of(paragraph))
        for decision, (kind, needed) in NEEDED.items():
            open_ones = [
                at for at, (_, it, possible) in enumerate(asked) if decision in possible and it.kind == "paragraph"
            ]
            subjects = [asked[at][:2] for at in open_ones]
            chances = models.chances(decision, subjects, models.columns(described[at] for at in open_ones))
            for (_, paragraph), chance in zip(subjects, chances, strict=True):
                if chance > (AGAINST_TAG if is_tagged and paragraph.role and kind == "heading" else needed):
                    _mark(paragraph, kind)


def _possible_kinds(paragraph: Paragraph, page: PageLayout, body: Style) -> Iterator[models.Decision]:
    """Most paragraphs can be none of these, and cost no features."""
    text, style = paragraph.text, paragraph.style
    if paragraph.kind != "paragraph" or is_caption(text):
        return
    low, high = page.vertical_position(paragraph)
    is_short = paragraph.lines <= MOST_LINES
    if is_short and not paragraph.role and (high < MARGIN * 0.7 or low > 1 - MARGIN * 0.7):
        yield "running"
    if low < 0.45 and len(text) > 8 and (style.size < body.size or text[0] in RAISED_DIGITS):
        yield "note"
    stands_out = (style != body or text.isupper() or SECTION_NUMBER.match(text)) and style.size > body.size * 0.8
    is_other = paragraph.role in ("TOCI", "Caption", "Figure") or BULLET.match(text)
    runs_on = text[0].islower() and style.size <= body.size and not style.is_bold
    if is_short and stands_out and len(text) <= LONGEST_HEADING and not (is_other or runs_on) and WORD.search(text):
        yield "heading"
    if paragraph.listing:
        yield "code"
    if paragraph.latex:
        yield "formula"


def _mark(paragraph: Paragraph, kind: BlockKind) -> None:
    paragraph.kind = kind
    if kind == "code" and paragraph.listing:
        paragraph.content = LinkedText(paragraph.listing)
    elif kind == "note" and (mark := NOTE_MARK.match(paragraph.text)):
        paragraph.marker = (mark[1] or mark[2]).translate(PLAIN_DIGITS)
        paragraph.content = paragraph.content.after(mark.end())
