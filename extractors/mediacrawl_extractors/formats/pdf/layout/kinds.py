"""Marks captions, and asks the models which paragraphs are running heads, notes, headings, code or formulas."""

import re
from collections.abc import Iterator
from itertools import pairwise

from mediacrawl_extractors.formats.pdf import models
from mediacrawl_extractors.formats.pdf.layout.features import PageFeatures
from mediacrawl_extractors.formats.pdf.layout.furniture import MARGIN, is_counted_heading
from mediacrawl_extractors.formats.pdf.layout.lines import LinkedText
from mediacrawl_extractors.formats.pdf.layout.regions import PageLayout, Paragraph
from mediacrawl_extractors.formats.pdf.page.patterns import (
    BULLET,
    FIGURE_CAPTION,
    NOTE_MARK,
    SECTION_NUMBER,
    is_caption,
)
from mediacrawl_extractors.formats.pdf.page.runs import Style
from mediacrawl_extractors.formats.pdf.page.tags import HEADINGS
from mediacrawl_extractors.model.blocks import BlockKind

# The chance that each kind needs, in the order in which they are asked. Markdown leaves running text out, so a guess
# must be surer there, as it must against a paragraph's own tag.
NEEDED: dict[models.Kind, float] = {"running": 0.75, "note": 0.5, "heading": 0.45, "code": 0.5, "formula": 0.5}
AGAINST_TAG = 0.7
# Bold type so much larger than the body's is no running head. It needs less chance to be a heading, as a bold numbered
# line does: the model learned from few forms, bills and standards.
PROMINENT, WHEN_PROMINENT = 1.3, 0.2
ROLES: dict[str, BlockKind] = {"Note": "note", "FENote": "note", "Code": "code", "BlockQuote": "quote"}
LONGEST_HEADING, MOST_LINES, LONGEST_CAPTION = 200, 4, 1200
RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
PLAIN_DIGITS = str.maketrans(RAISED_DIGITS, "0123456789")
SUBSECTION = re.compile(r"\d+\.\d[\d.]* +[^\W\d]")
WORD = re.compile(r"[^\W\d_]{2}")
PAGES_AT_ONCE = 50


def mark_kinds(pages: list[PageLayout], body: Style) -> None:
    is_tagged = sum(paragraph.role in HEADINGS for page in pages for paragraph in page.paragraphs) > len(pages) / 4
    for start in range(0, len(pages), PAGES_AT_ONCE):
        asked: dict[models.Kind, list[tuple[PageLayout, Paragraph, models.Features]]] = {it: [] for it in NEEDED}
        for page in pages[start : start + PAGES_AT_ONCE]:
            features = PageFeatures(page, body, len(pages))
            for paragraph in [it for it in page.paragraphs if it.kind == "paragraph"]:
                if paragraph.role in ROLES:
                    _mark(paragraph, ROLES[paragraph.role])
                elif len(paragraph.text) < LONGEST_CAPTION and is_caption(paragraph.text):
                    paragraph.kind = "figure" if FIGURE_CAPTION.match(paragraph.text) else "caption"
                elif paragraph.role == "Caption":
                    paragraph.kind = "caption"
                elif paragraph.style.size < body.size - 0.5 and _is_under_note_rule(paragraph, page):
                    _mark(paragraph, "note")
                elif possible := list(_possible_kinds(paragraph, page, body)):
                    subject = page, paragraph, features.of(paragraph)
                    for kind in possible:
                        asked[kind].append(subject)
        for kind, needed in NEEDED.items():
            subjects = [subject for subject in asked[kind] if subject[1].kind == "paragraph"]
            chances = models.chances(kind, subjects, (described for *_, described in subjects))
            for (_, paragraph, _), chance in zip(subjects, chances, strict=True):
                if chance > (_needed_for_heading(paragraph, body, is_tagged) if kind == "heading" else needed):
                    _mark(paragraph, kind)
    for page in pages:
        _extend_kinds(page.paragraphs, body)


def _is_under_note_rule(paragraph: Paragraph, page: PageLayout) -> bool:
    """Whether a short rule parts it from the text, and it starts with a note's mark or goes on from the page before."""
    (left, _, right, top), size, first = paragraph.box, paragraph.style.size, paragraph.text[0]
    return (first in RAISED_DIGITS or (first.islower() and paragraph.lines > 1)) and any(
        0 < rule[1] - top < size * 1.5 and abs(rule[0] - left) < 2 and rule[2] - left < (right - left) * 0.6
        for rule in page.rules
    )


def _extend_kinds(paragraphs: list[Paragraph], body: Style) -> None:
    """What adjoins a listing or a note, in its type, is more of it."""
    if not any(paragraph.kind in ("code", "note") for paragraph in paragraphs):
        return
    for known, other in (*pairwise(paragraphs), *pairwise(reversed(paragraphs))):
        if known.kind not in ("code", "note") or other.kind != "paragraph":
            continue
        size, is_below = known.style.size, other.box[3] < known.box[3]
        gap = max(known.box[1] - other.box[3], other.box[1] - known.box[3]) / size
        if abs(other.style.size - size) > 0.2 or not -0.5 < gap < 2 or other.box[0] > known.box[2]:
            continue
        if known.kind == "code":
            goes_on = bool(other.listing) and (not body.is_monospaced or other.box[0] > known.box[0] + size)
        else:
            goes_on = size < body.size - 0.5 and gap < 1 and (is_below or other.text[0].islower())
        if goes_on:
            _mark(other, known.kind)


def _needed_for_heading(paragraph: Paragraph, body: Style, is_tagged: bool) -> float:
    if is_tagged and paragraph.role:
        return AGAINST_TAG
    is_subsection = paragraph.style.is_bold and SUBSECTION.match(paragraph.text)
    return WHEN_PROMINENT if is_subsection or _is_prominent(paragraph, body) else NEEDED["heading"]


def _is_prominent(paragraph: Paragraph, body: Style) -> bool:
    style = paragraph.style
    is_counted = style.size > body.size and is_counted_heading(paragraph)
    return is_counted or (style.is_bold and style.size >= body.size * PROMINENT)


def _possible_kinds(paragraph: Paragraph, page: PageLayout, body: Style) -> Iterator[models.Kind]:
    """Most paragraphs can be none of these, and cost no features."""
    text, style = paragraph.text, paragraph.style
    low, high = page.vertical_position(paragraph)
    is_short = paragraph.lines <= MOST_LINES
    if (
        is_short
        and not paragraph.role
        and not _is_prominent(paragraph, body)
        and (high < MARGIN * 0.7 or low > 1 - MARGIN * 0.7)
    ):
        yield "running"
    if low < 0.45 and len(text) > 8 and (style.size < body.size or text[0] in RAISED_DIGITS):
        yield "note"
    if (is_short or style.size > body.size * 2) and len(text) <= LONGEST_HEADING and style.size > body.size * 0.8:
        stands_out = style != body or text.isupper() or SECTION_NUMBER.match(text)
        runs_on = text[0].islower() and style.size <= body.size and not style.is_bold
        is_other = runs_on or paragraph.role in ("TOCI", "Figure")
        if stands_out and not is_other and not BULLET.match(text) and WORD.search(text):
            yield "heading"
    if paragraph.listing:
        yield "code"
    if paragraph.latex:
        yield "formula"


def _mark(paragraph: Paragraph, kind: BlockKind) -> None:
    paragraph.kind = "code" if kind == "formula" and paragraph.listing else kind
    if paragraph.kind == "code" and paragraph.listing:
        paragraph.content = LinkedText(paragraph.listing)
    elif kind == "note" and (mark := NOTE_MARK.match(paragraph.text)):
        paragraph.marker = (mark[1] or mark[2]).translate(PLAIN_DIGITS)
        paragraph.content = paragraph.content.after(mark.end())
