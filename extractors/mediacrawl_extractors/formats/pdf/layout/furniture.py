"""Running heads and feet that show themselves by coming again. A model judges the others."""

import re
from collections import defaultdict

from mediacrawl_extractors.formats.pdf.layout.regions import Figure, PageLayout, Paragraph
from mediacrawl_extractors.formats.pdf.page.patterns import PAGE_NUMBER, ends_sentence, is_caption
from mediacrawl_extractors.formats.pdf.page.tags import HEADINGS

# The share of the page's height, at its head and at its foot, in which running text may stand.
MARGIN = 0.2
# Past the usual margin, text that is so far from the head or the foot beyond it is no part of that.
USUAL_MARGIN, APART = 0.09, 0.05
# How far apart two repeats may be. Heads often alternate, and a chapter's first page or a plate may have none.
NEARBY_PAGES = 4
DIGITS = re.compile(r"\d+")
REFERENCE, IMPRINT = re.compile(r"\d{5}"), re.compile(r"(?i)©|://|www\.|doi\b|arxiv|is[sb]n")
COUNTED = re.compile(r"[A-Z]\w+ (?:[Nn][or]\.? ?|#)?\d{1,6}[.:]?")
NUMBERED_LINE = re.compile(r"\d{1,4}\s+\D+|\D+\s\d{1,4}")


def mark_repeats(pages: list[PageLayout], body_size: float) -> None:
    """Text at the edge that comes again in the same place on a page nearby, or holds the page's number."""
    places: defaultdict[tuple[str, bool], list[tuple[int, float, Paragraph]]] = defaultdict(list)
    for page in pages:
        for paragraph, is_apart in _at_the_edges(page):
            if paragraph.style.size > body_size and is_counted_heading(paragraph):
                continue
            share, text = page.vertical_position(paragraph)[0], paragraph.text
            if is_apart and share < 0.5 and text == str(page.number):
                paragraph.kind = "running"
            keys = [DIGITS.sub("#", text)]
            if is_apart and paragraph.style.size < body_size * 1.15 and NUMBERED_LINE.fullmatch(text):
                keys.append(f"#{int(DIGITS.findall(text)[0]) - page.number}")
            for key in keys:
                places[key, share > 0.5].append((page.number, share, paragraph))
    for found in places.values():
        # The same sentence may happen to end two pages.
        if len(found) < min(4, len(pages) / 2) and ends_sentence(found[0][2].text):
            continue
        for index, (number, share, paragraph) in enumerate(found):
            for other_number, other_share, other in found[index + 1 : index + 5]:
                is_near = 0 < other_number - number <= NEARBY_PAGES and abs(other_share - share) < 0.012
                if is_near and _is_repeat(paragraph, other, other_number - number, body_size):
                    paragraph.kind = other.kind = "running"


def is_counted_heading(paragraph: Paragraph) -> bool:
    """Such as "Question 3" or "Invoice no. 104", whose number may rise with the page's."""
    return (
        paragraph.style.is_bold
        and bool(COUNTED.fullmatch(paragraph.text))
        and not PAGE_NUMBER.fullmatch(paragraph.text)
    )


def _is_repeat(first: Paragraph, second: Paragraph, pages_apart: int, body_size: float) -> bool:
    """Whether they differ only in the page number. Large type is excluded, since slides repeat their titles."""
    if first.style.size > body_size * 1.3 or abs(first.style.size - second.style.size) > first.style.size / 5:
        return False
    numbers = zip(DIGITS.findall(first.text), DIGITS.findall(second.text), strict=False)
    return {int(b[-6:]) - int(a[-6:]) for a, b in numbers} <= {0, pages_apart, pages_apart * 2}


def _at_the_edges(page: PageLayout) -> list[tuple[Paragraph, bool]]:
    """The short paragraphs in the margins with nothing else beyond them, and whether each is outermost."""
    regions = [region for region in page.regions if not isinstance(region, Figure)]
    regions = [region for region in regions if region.turns == regions[0].turns]
    spans = [page.vertical_position(region) for region in regions]
    found = []
    for edge in (spans, [(1 - top, 1 - bottom) for bottom, top in spans]):
        outermost = min((far for _, far in edge), default=0)
        reached = MARGIN
        for (near, far), region in sorted(zip(edge, regions, strict=True), key=lambda pair: pair[0]):
            if far > MARGIN or not isinstance(region, Paragraph) or region.lines > 4:
                break
            # A bill's total may stand well above its foot, in the same place on every page.
            if near > max(USUAL_MARGIN, reached + APART):
                break
            reached = far
            if region.role not in HEADINGS and not is_caption(region.text):
                found.append((region, near < outermost))
    return found


def keep_lone_content(pages: list[PageLayout]) -> None:
    """If all text was taken for running heads, as in a file of labels or tickets, it is the content after all."""
    if all(isinstance(region, Paragraph) and region.kind == "running" for page in pages for region in page.regions):
        for paragraph in (paragraph for page in pages for paragraph in page.paragraphs):
            paragraph.kind = "paragraph"


def keep_references(pages: list[PageLayout]) -> None:
    """An invoice's or a case's number is content. The first page keeps it, unless it would interrupt the text."""
    for page in pages[:1]:
        for paragraph in page.paragraphs:
            is_reference = paragraph.kind == "running" and REFERENCE.search(paragraph.text)
            is_outermost = is_reference and (len(pages) == 1 or page.vertical_position(paragraph)[0] > 0.5)
            if is_outermost and not IMPRINT.search(paragraph.text):
                paragraph.kind = "paragraph"
