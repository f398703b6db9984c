"""The headings that tags and bookmarks name, and the levels of all headings."""

import re
from collections import defaultdict
from itertools import pairwise

from mediacrawl_extractors.formats.pdf.layout.kinds import LONGEST_HEADING
from mediacrawl_extractors.formats.pdf.layout.regions import PageLayout
from mediacrawl_extractors.formats.pdf.page.geometry import union
from mediacrawl_extractors.formats.pdf.page.patterns import SECTION_NUMBER, is_caption
from mediacrawl_extractors.formats.pdf.page.tags import HEADINGS
from mediacrawl_extractors.model import Heading

NOT_LETTERS = re.compile(r"[\W\d_]+")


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
            text, tagged = paragraph.text, HEADINGS.get(paragraph.role)
            if paragraph.kind == "paragraph" and len(text) <= LONGEST_HEADING and (titles or tagged is not None):
                listed = titles.pop(_letters(text), 0)
                if (tagged is not None or listed) and not is_caption(text):
                    paragraph.kind, levels[id(paragraph)] = "heading", tagged or listed
    return levels


def join_numbers(page: PageLayout) -> None:
    """Joins a chapter's number, if that has a line of its own, to its heading."""
    for number, heading in pairwise(page.paragraphs):
        if heading.kind == "heading" and number.kind != "running" and len(number.text) < 3 and number.text.isdecimal():
            size = number.style.size
            if size >= heading.style.size and 0 < number.box[3] - heading.box[3] < size * 3:
                heading.marker, heading.box = number.text, union([heading.box, number.box])
                page.regions.remove(number)


def _letters(text: str) -> str:
    number = SECTION_NUMBER.match(text)
    return NOT_LETTERS.sub("", text[number.end() :] if number else text).casefold()


def rank_headings(pages: list[PageLayout], stated: dict[int, int]) -> None:
    """A heading lies under the last one that is more prominent."""
    headings = [(it, _depth(it.text)) for page in pages for it in page.paragraphs if it.kind == "heading"]
    # A heading without a number, such as "References", ranks with the highest numbered ones in its style.
    least = {it.style: depth for it, depth in sorted(headings, key=lambda pair: -pair[1]) if depth}
    above: list[tuple[tuple[float, ...], int]] = []
    for paragraph, depth in headings:
        style, level = paragraph.style, stated.get(id(paragraph), 0)
        is_upper = paragraph.text.isupper() and len(paragraph.text) > 8
        rank = round(style.size * 2), -(depth or least.get(style, 1)), style.is_bold, is_upper, not style.is_italic
        while above and (above[-1][1] >= level if level else above[-1][0] <= rank):
            earlier, earlier_level = above.pop()
            if not level and earlier == rank:
                level = earlier_level
        paragraph.level = level or (above[-1][1] + 1 if above else 1)
        above.append((rank, paragraph.level))


def _depth(text: str) -> int:
    number = SECTION_NUMBER.match(text)
    return number[1].count(".") + 1 if number and number[1] else 0
