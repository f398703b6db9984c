"""The headings that tags and bookmarks name, and the levels of all headings."""

import re
from collections import defaultdict
from typing import NamedTuple

from mediacrawl_extractors.formats.pdf.layout.kinds import LONGEST_HEADING
from mediacrawl_extractors.formats.pdf.layout.regions import PageLayout, Paragraph
from mediacrawl_extractors.formats.pdf.page.geometry import union
from mediacrawl_extractors.formats.pdf.page.patterns import (
    SECTION_NUMBER,
    is_caption,
)
from mediacrawl_extractors.formats.pdf.page.runs import Style
from mediacrawl_extractors.formats.pdf.page.tags import HEADINGS
from mediacrawl_extractors.model import Heading

NOT_LETTERS = re.compile(r"[\W\d_]+")


class Rank(NamedTuple):
    """The greater, the more prominent."""

    size: float
    shallowness: int
    is_bold: bool
    is_upper: bool
    is_upright: bool


def mark_stated_headings(pages: list[PageLayout], outline: list[Heading]) -> dict[int, int]:
    """Marks those that a tag or a bookmark names. Returns their levels, or 0 for none, by their ids."""
    bookmarks: defaultdict[int | None, dict[str, int]] = defaultdict(dict)
    for bookmark in outline:
        if title := _letters(bookmark.title):
            bookmarks[bookmark.page].setdefault(title, bookmark.level)
    levels = {}
    for page in pages:
        titles = bookmarks.get(page.number, {})
        for paragraph in page.paragraphs:
            text = paragraph.text
            if (
                paragraph.kind == "paragraph"
                and len(text) <= LONGEST_HEADING
                and (titles or paragraph.role in HEADINGS)
            ):
                listed = titles.pop(_letters(text), 0)
                if (paragraph.role in HEADINGS or listed) and not is_caption(text):
                    paragraph.kind, levels[id(paragraph)] = "heading", HEADINGS.get(paragraph.role) or listed
    return levels


def rank_headings(pages: list[PageLayout], stated: dict[int, int]) -> None:
    _set_levels([(it, stated.get(id(it), 0)) for page in pages for it in page.paragraphs if it.kind == "heading"])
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
