"""Labels the regions of all pages, with the whole document in view."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from mediacrawl_extractors.formats.pdf.layout.captions import with_captions_first, with_figures_captioned
from mediacrawl_extractors.formats.pdf.layout.continuation import join_tables, mark_continuations, unfold_inner_rows
from mediacrawl_extractors.formats.pdf.layout.features import body_style
from mediacrawl_extractors.formats.pdf.layout.furniture import keep_lone_content, keep_references, mark_repeats
from mediacrawl_extractors.formats.pdf.layout.headings import join_numbers, mark_stated_headings, rank_headings
from mediacrawl_extractors.formats.pdf.layout.kinds import mark_kinds
from mediacrawl_extractors.formats.pdf.layout.lines import stacked
from mediacrawl_extractors.formats.pdf.layout.listings import with_listings_joined
from mediacrawl_extractors.formats.pdf.layout.lists import mark_items
from mediacrawl_extractors.formats.pdf.layout.regions import Figure, PageLayout, Paragraph, Region
from mediacrawl_extractors.formats.pdf.page.geometry import union
from mediacrawl_extractors.formats.pdf.page.patterns import ends_sentence
from mediacrawl_extractors.model import Heading

FRAGMENT_LENGTH, LEAST_FRAGMENTS = 40, 3
# A picture that stands in the same place at the edge of this many pages is a logo.
LOGO_PAGES = 2


def label(pages: list[PageLayout], outline: list[Heading]) -> None:
    """Changes the pages in place. `outline` is the document's bookmarks."""
    unfold_inner_rows(pages)
    body = body_style(pages)
    mark_repeats(pages, body.size)
    stated_levels = mark_stated_headings(pages, outline)
    mark_kinds(pages, body)
    keep_lone_content(pages)
    keep_references(pages)
    join_tables(pages)
    rank_headings(pages, stated_levels)
    for page in pages:
        join_numbers(page)
        page.regions = list(with_listings_joined(page.regions))
    mark_continuations(pages)
    mark_items([paragraph for page in pages for paragraph in page.paragraphs if paragraph.kind != "running"])
    _drop_logos(pages)
    for page in pages:
        page.regions = with_figures_captioned(with_captions_first(list(_with_fragments_joined(page.regions))))


def _drop_logos(pages: list[PageLayout]) -> None:
    figures = [(it, *page.vertical_position(it)) for page in pages for it in page.regions if isinstance(it, Figure)]
    places = Counter(figure.box for figure, low, high in figures if low > 0.8 or high < 0.2)
    for page in pages if places else ():
        page.regions = [it for it in page.regions if not isinstance(it, Figure) or places[it.box] < LOGO_PAGES]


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
