"""Labels the regions of all pages, with the whole document in view."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from mediacrawl_extractors.formats.pdf.layout.captions import with_captions_first, with_figures_captioned
from mediacrawl_extractors.formats.pdf.layout.continuation import join_tables, mark_continuations
from mediacrawl_extractors.formats.pdf.layout.furniture import mark_notes, mark_running
from mediacrawl_extractors.formats.pdf.layout.headings import body_style, mark_headings
from mediacrawl_extractors.formats.pdf.layout.lines import LinkedText, stacked
from mediacrawl_extractors.formats.pdf.layout.listings import with_listings_joined
from mediacrawl_extractors.formats.pdf.layout.lists import mark_items
from mediacrawl_extractors.formats.pdf.layout.regions import Figure, PageLayout, Paragraph, Region
from mediacrawl_extractors.formats.pdf.page.geometry import union
from mediacrawl_extractors.formats.pdf.page.patterns import BULLET, FIGURE_CAPTION, TABLE_CAPTION, ends_sentence
from mediacrawl_extractors.model import Heading

LONGEST_CAPTION = 1200
FRAGMENT_LENGTH, LEAST_FRAGMENTS = 40, 3
RELATION, LONG_WORD = re.compile(r" [=≤≥≈≡] "), re.compile(r"[^\W\d_]{4,}")
# A picture that stands in the same place at the edge of this many pages is a logo.
LOGO_PAGES = 2


def label(pages: list[PageLayout], outline: list[Heading]) -> None:
    """Changes the pages in place. `outline` is the document's bookmarks."""
    body = body_style(pages)
    mark_running(pages, body.size)
    for page in pages:
        mark_notes(page, body.size)
    join_tables(pages)
    mark_headings(pages, body, outline)
    for page in pages:
        _mark_other_kinds(page, body.is_monospaced)
        page.regions = list(with_listings_joined(page.regions))
    mark_continuations(pages)
    mark_items([paragraph for page in pages for paragraph in page.paragraphs if paragraph.kind != "running"])
    _drop_logos(pages)
    for page in pages:
        page.regions = with_figures_captioned(with_captions_first(list(_with_fragments_joined(page.regions))))


def _drop_logos(pages: list[PageLayout]) -> None:
    def is_at_edge(page: PageLayout, region: Region) -> bool:
        return isinstance(region, Figure) and (
            page.vertical_position(region)[0] > 0.8 or page.vertical_position(region)[1] < 0.2
        )

    places = Counter(region.box for page in pages for region in page.regions if is_at_edge(page, region))
    for page in pages if places else ():
        page.regions = [
            region for region in page.regions if not isinstance(region, Figure) or places[region.box] < LOGO_PAGES
        ]


def _mark_other_kinds(page: PageLayout, is_typewritten: bool) -> None:
    for paragraph in page.paragraphs:
        if paragraph.kind != "paragraph":
            continue
        text = paragraph.text
        if len(text) < LONGEST_CAPTION and FIGURE_CAPTION.match(text):
            paragraph.kind = "figure"
        elif len(text) < LONGEST_CAPTION and (TABLE_CAPTION.match(text) or paragraph.role == "Caption"):
            paragraph.kind = "caption"
        elif paragraph.role == "BlockQuote":
            paragraph.kind = "quote"
        elif paragraph.listing and (paragraph.role == "Code" or not is_typewritten):
            paragraph.kind, paragraph.content = "code", LinkedText(paragraph.listing)
        elif len(text) < 300 and RELATION.search(text) and len(LONG_WORD.findall(text)) < 2 and not BULLET.match(text):
            paragraph.kind = "formula"


def _with_fragments_joined(regions: list[Region]) -> Iterator[Region]:
    """A chart's labels, or the entries of a table of contents, are one block with a line for each."""
    for is_fragment, group in groupby(regions, key=_is_fragment):
        members = list(group)
        fragments = [region for region in members if isinstance(region, Paragraph) and region.turns == members[0].turns]
        if is_fragment and len(fragments) == len(members) >= LEAST_FRAGMENTS:
            content = stacked([fragment.content for fragment in fragments])
            yield replace(fragments[0], content=content, box=union(fragment.box for fragment in fragments))
        else:
            yield from members


def _is_fragment(region: Region) -> bool:
    if not isinstance(region, Paragraph) or region.kind != "paragraph" or region.continues or region.content.links:
        return False
    return (len(region.text) < FRAGMENT_LENGTH and not ends_sentence(region.text)) or region.has_leader
