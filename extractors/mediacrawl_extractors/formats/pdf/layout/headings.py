"""Headings and their levels: from tags, from bookmarks, and from how their type differs from the body's."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from mediacrawl_extractors.formats.pdf.layout.furniture import NUMBERED_LINE
from mediacrawl_extractors.formats.pdf.layout.regions import Figure, PageLayout, Paragraph, Region
from mediacrawl_extractors.formats.pdf.page.geometry import rotated, union
from mediacrawl_extractors.formats.pdf.page.patterns import (
    BULLET,
    SECTION_NUMBER,
    SOURCE_NOTE,
    ends_sentence,
    is_caption,
)
from mediacrawl_extractors.formats.pdf.page.runs import Style
from mediacrawl_extractors.formats.pdf.page.tags import HEADINGS
from mediacrawl_extractors.model import Heading

MAX_LENGTH, MAX_LINES = 200, 4
# Type this much larger than the body's stands out by its size alone.
LARGER = 1.14
NOT_LETTERS = re.compile(r"[\W\d_]+")
NOT_A_TITLE = re.compile(r"[=@]|://|^www\.|^(?:\w+ \d\d?,|\d\d?\.? \w+) \d{4}$|^[⁰¹²³⁴⁵⁶⁷⁸⁹]|\w\w[¹²³⁴⁵].*\w\w[¹²³⁴⁵]")


class Rank(NamedTuple):
    """The greater, the more prominent."""

    size: float
    shallowness: int
    is_bold: bool
    is_upper: bool
    is_upright: bool


def body_style(pages: list[PageLayout]) -> Style:
    """The style of most of the document's prose."""
    weights: Counter[Style] = Counter()
    for page in pages:
        for paragraph in page.paragraphs:
            weights[paragraph.style] += len(paragraph.text) * (3 if paragraph.lines > 1 else 1)
    if not weights:
        return Style(10)
    # Footnotes and references may outweigh the text that they belong to.
    most = max(weights.values())
    return max(
        (style for style, weight in weights.items() if weight == most or weight > max(most * 0.4, 1200)),
        key=lambda style: (round(style.size), weights[style]),
    )


def mark_headings(pages: list[PageLayout], body: Style, outline: list[Heading]) -> None:
    bookmarks: defaultdict[int | None, dict[str, int]] = defaultdict(dict)
    for bookmark in outline:
        if title := _letters(bookmark.title):
            bookmarks[bookmark.page].setdefault(title, bookmark.level)
    is_tagged = sum(paragraph.role in HEADINGS for page in pages for paragraph in page.paragraphs) > len(pages) / 4
    # Each with the level that the document states for it, or 0.
    headings: list[tuple[Paragraph, int]] = []
    for page in pages:
        regions: list[Region] = [
            region
            for region in page.regions
            if not isinstance(region, Figure) and getattr(region, "kind", "") not in ("running", "note")
        ]
        titles = bookmarks.get(page.number, {})
        for index, region in enumerate(regions):
            if (
                not isinstance(region, Paragraph)
                or len(region.text) > MAX_LENGTH
                or region.lines > MAX_LINES
                or is_caption(region.text)
            ):
                continue
            listed = titles.pop(_letters(region.text), 0) if titles else 0
            if region.role in HEADINGS or listed:
                headings.append((region, HEADINGS.get(region.role) or listed))
            elif _looks_like_heading(
                region, regions[index - 1] if index else None, regions[index + 1 : index + 4], body, is_tagged
            ) and not _is_label(region, page, body):
                headings.append((region, 0))
    _set_levels(headings)
    for page in pages:
        _join_numbers(page)


def _join_numbers(page: PageLayout) -> None:
    """Joins a chapter's number, if that has a line of its own, to its heading."""
    for index in reversed(range(1, len(page.regions))):
        number, heading = page.regions[index - 1 : index + 1]
        if not (isinstance(heading, Paragraph) and heading.kind == "heading" and isinstance(number, Paragraph)):
            continue
        is_number = number.kind != "running" and len(number.text) < 3 and number.text.isdecimal()
        if (
            is_number
            and number.style.size >= heading.style.size
            and 0 < number.box[3] - heading.box[3] < number.style.size * 3
        ):
            heading.marker, heading.box = number.text, union([heading.box, number.box])
            del page.regions[index - 1]


def _letters(text: str) -> str:
    number = SECTION_NUMBER.match(text)
    return NOT_LETTERS.sub("", text[number.end() :] if number else text).casefold()


def _looks_like_heading(
    paragraph: Paragraph, before: Region | None, after: list[Region], body: Style, is_tagged: bool
) -> bool:
    text, style = paragraph.text, paragraph.style
    ratio = style.size / (body.size or 1)
    if ratio < 0.88 or paragraph.role in ("TOCI", "Caption", "Figure") or text[-1] in ",;":
        return False
    letters = len(NOT_LETTERS.sub("", text))
    if (
        letters < max(len(text) * 0.4, 2 if text > "\u2e7f" else 3)
        or (text.lstrip("0123456789 ")[:2].islower() and ratio < 1.3)
        or text[0] == "("
    ):
        return False
    if paragraph.has_wide_gap and text[-1].isdigit():
        return False
    if NOT_A_TITLE.search(text) or paragraph.has_leader or BULLET.match(text) or SOURCE_NOTE.match(text):
        return False
    if isinstance(before, Paragraph) and is_caption(before.text) and len(before.text) < 16:
        return False
    is_sentence = text[-1] in ".。" and (len(text) > 40 or not text.istitle())
    is_numbered = SECTION_NUMBER.match(text) is not None
    if ratio >= LARGER:
        # The authors and the date under a title are set large too.
        is_byline = (
            ratio < 1.4 and not (style.is_bold or is_numbered) and not _has_text_below(paragraph, after[:2], body)
        )
        return not is_byline and (not is_sentence or (ratio > 1.5 and len(text) < 60))
    if (
        len(text) > (140 if is_numbered else 110)
        or is_sentence
        or paragraph.lines > 2 + is_numbered
        or not _has_text_below(paragraph, after, body)
    ):
        return False
    if style.is_bold and not body.is_bold:
        return (not (is_tagged and text[-1] == ":") and ": " not in text[:20]) or is_numbered
    if is_tagged or text[-1] == ":" or len(text) > 100 or ratio < 0.95:
        return False
    is_set_off = style.font != body.font and not style.is_monospaced
    signs = (
        (text.isupper() and letters > 5) * 2 + (style.colour != body.colour) + is_set_off + is_numbered + (ratio > 1.04)
    )
    return signs + (is_numbered and "." in text.partition(" ")[0].rstrip(".")) >= 2 and not paragraph.content.links


def _has_text_below(paragraph: Paragraph, after: list[Region], body: Style) -> bool:
    """Whether ordinary text or a table comes under it, and not more lines like itself."""
    above = paragraph
    for region in after:
        if (
            region.box[3] > above.box[3] - paragraph.style.size / 2
            and region.box[3] < above.box[3] + paragraph.style.size
        ):
            return False
        if not isinstance(region, Paragraph):
            return True
        if region.style == paragraph.style and not (
            SECTION_NUMBER.match(region.text) or (len(region.text) > 100 and not region.style.is_bold)
        ):
            return False
        if len(region.text) > 40 or BULLET.match(region.text) or (region.style == body and ends_sentence(region.text)):
            return True
        above = region
    return False


def _is_label(paragraph: Paragraph, page: PageLayout, body: Style) -> bool:
    """Whether it belongs to a chart, or to the head or foot of a page."""
    bottom, top = page.vertical_position(paragraph)
    if top < 0.07 or (bottom > 0.85 and paragraph.has_wide_gap):
        return True
    if (
        bottom > 0.88
        and NUMBERED_LINE.fullmatch(paragraph.text)
        and not paragraph.style.is_bold
        and paragraph.style.size < body.size * LARGER
    ):
        return True
    if paragraph.style.size > body.size * 1.6:
        return False
    left, bottom, right, top = rotated(paragraph.box, -paragraph.turns % 4)
    return any(box[0] <= left and box[1] <= bottom and right <= box[2] and top <= box[3] for box in page.figure_boxes)


def _set_levels(headings: list[tuple[Paragraph, int]]) -> None:
    """A heading lies under the last one that is more prominent."""
    depths = [_depth(paragraph.text) for paragraph, _ in headings]
    # A heading without a number, such as "References", ranks with the highest numbered ones in its style.
    least: dict[Style, int] = {}
    for (paragraph, _), depth in zip(headings, depths, strict=True):
        if depth:
            least[paragraph.style] = min(depth, least.get(paragraph.style, depth))
    above: list[tuple[Rank, int]] = []
    for (paragraph, level), depth in zip(headings, depths, strict=True):
        style = paragraph.style
        depth = depth or least.get(style, 1)
        rank = Rank(
            round(style.size * 2) / 2,
            -depth,
            style.is_bold,
            paragraph.text.isupper() and len(paragraph.text) > 8,
            not style.is_italic,
        )
        while above and (above[-1][1] >= level if level else above[-1][0] <= rank):
            earlier, earlier_level = above.pop()
            if not level and earlier == rank:
                level = earlier_level
        paragraph.kind, paragraph.level = "heading", level or (above[-1][1] + 1 if above else 1)
        above.append((rank, paragraph.level))


def _depth(text: str) -> int:
    number = SECTION_NUMBER.match(text)
    return number[1].count(".") + 1 if number and number[1] else 0
