"""Picks a page's main content: one body of prose if it has one, else all that its furniture leaves."""

import re
from collections import defaultdict

from mediacrawl_extractors.formats.html.article import article_blocks, find_body
from mediacrawl_extractors.formats.html.clues import Clues
from mediacrawl_extractors.formats.html.layout import Block, Layout, Region, Shape
from mediacrawl_extractors.formats.html.marks import Mark
from mediacrawl_extractors.formats.html.measures import Totals, covered, is_link, is_marked
from mediacrawl_extractors.formats.html.survey import Survey

# A body is the whole content if it has so much prose, and this share of the page's; less if the page says "article".
MIN_BODY = 120
BODY_SHARE = 0.65
DECLARED_BODY_SHARE = 0.5
# A body follows its headline within so many bytes.
MAX_BYLINE = 600
# What a byte in cards counts for against the body of a page that does not say so.
CARD_WORTH = 0.5
# With so many times the body's size in cards, a page is not taken at its word.
LISTING_RATIO = 3
# A body is itself a listing if more than this share of it is cards, and less than that share is prose.
CARD_SHARE = 0.6
LISTING_PROSE = 0.3
# Cards, such as products or posts, are so many like siblings, with so many bytes each and in each block.
MIN_CARDS = 3
MIN_CARD_SIZE = 30
MIN_CARD_LINE = 6
MAX_CARD_BLOCKS = 40
# Links of so many bytes are the titles of a listing, if together they outweigh the plain text by this ratio.
MIN_TITLE = 25
TITLE_RATIO = 1.0
# What each byte of links and furniture counts against an element, where a byte of content counts 1 for it.
CLUTTER_COST = 0.5
# On an index, the links are so many times the size of the other text.
INDEX_RATIO = 2
# A longer block that recurs is a second copy, as for another size of screen.
MAX_REPEATED_SIZE = 25
DIGIT = re.compile(r"\d")


def main_blocks(layout: Layout, clues: Clues) -> list[Block]:
    """The main content. On a page of nothing but links, the links are the content."""
    if not layout.blocks:
        return []
    survey = Survey(layout, clues)
    body, cards = find_body(survey), _find_cards(survey)
    if _is_article(survey, body, cards):
        blocks = article_blocks(survey, body)
    else:
        blocks = _without_copies(_page_blocks(survey, cards))
    unfurnished = [block for block, out in zip(layout.blocks, survey.furniture, strict=True) if not out]
    if all(block.heading for block in blocks) or _is_index(blocks, unfurnished):
        return unfurnished or layout.blocks
    return blocks


def find_furniture(layout: Layout) -> list[bool]:
    """For each block, whether its markup alone puts it in navigation, a sidebar, a footer or the like."""
    plain = Totals(block.size - block.linked_size for block in layout.blocks)
    regions = (
        region
        for region in layout.regions
        if region.mark == Mark.FURNITURE or (region.mark >= Mark.COMMENTS and plain(region) < plain.whole / 2)
    )
    return [inside or is_marked(block) for block, inside in zip(layout.blocks, covered(layout, regions), strict=True)]


def _is_index(chosen: list[Block], unfurnished: list[Block]) -> bool:
    """Whether the page is a list of links with no more than a line to introduce it."""
    listed = sum(block.size for block in unfurnished if is_link(block))
    size = sum(block.size for block in chosen)
    return size < MIN_BODY and listed > INDEX_RATIO * sum(block.size for block in chosen if not block.heading)


def _is_article(survey: Survey, body: Region, cards: list[bool]) -> bool:
    prose = survey.prose(body)
    if survey.is_thread or prose < MIN_BODY:
        return False
    content = survey.size.without(survey.furniture)
    in_cards = content.without(not inside for inside in cards)
    if in_cards(body) > CARD_SHARE * content(body) and prose < LISTING_PROSE * content(body):
        return False
    if survey.clues.is_article and survey.story and survey.story.holds(body):
        return prose >= DECLARED_BODY_SHARE * survey.prose(survey.story)
    listed = in_cards(survey.main) - in_cards(body)
    # Shops and blogs call their listings articles too.
    is_declared = (survey.clues.is_article or body.mark == Mark.BODY) and listed < LISTING_RATIO * survey.size(body)
    if is_declared or _opens_as_described(survey, body):
        return prose >= DECLARED_BODY_SHARE * survey.prose(survey.main)
    return prose >= BODY_SHARE * (survey.prose(survey.main) + CARD_WORTH * listed) and prose > content(body) / 2


def _opens_as_described(survey: Survey, body: Region) -> bool:
    """Whether the body follows the headline, and holds the words that the page is described with."""
    if survey.headline is None or survey.headline >= body.end or not survey.leads(body):
        return False
    return survey.size.before[body.start] - survey.size.before[survey.headline] < MAX_BYLINE


def _find_cards(survey: Survey) -> list[bool]:
    """Which blocks lie in the repeated items of a listing, where links are content."""
    blocks, size = survey.layout.blocks, survey.size.without(survey.furniture)
    # A column of a menu is nothing but links. A card has a heading, plain text, or a figure such as a price.
    details = Totals(block.heading or not is_link(block) or bool(DIGIT.search(block.text)) for block in blocks)
    siblings: dict[Shape, list[Region]] = defaultdict(list)
    for region in survey.layout.regions:
        count = region.end - region.start
        if (
            1 < count <= MAX_CARD_BLOCKS
            and details(region)
            and size(region) >= max(MIN_CARD_SIZE, MIN_CARD_LINE * count)
        ):
            siblings[region.shape].append(region)
    return covered(survey.layout, (card for cards in siblings.values() if len(cards) >= MIN_CARDS for card in cards))


def _page_blocks(survey: Survey, cards: list[bool]) -> list[Block]:
    blocks = survey.layout.blocks
    content = survey.size.without(survey.furniture)
    plain = content.without(map(is_link, blocks))
    titles = content.without(not is_link(block) or block.size < MIN_TITLE for block in blocks)
    lists_titles = titles(survey.main) > TITLE_RATIO * plain(survey.main)

    def is_navigation(block: Block) -> bool:
        is_title = block.heading or (lists_titles and block.size >= MIN_TITLE)
        return is_link(block) and not is_title and "\t" not in block.text

    clutter = [
        is_furniture or (is_navigation(block) and not in_card)
        for block, is_furniture, in_card in zip(blocks, survey.furniture, cards, strict=True)
    ]
    if survey.is_thread:
        # Every post repeats its badges, dates and buttons.
        trimmed = zip(blocks, clutter, survey.trimming, strict=True)
        clutter = [out or (is_trimming and not block.heading) for block, out, is_trimming in trimmed]
    gain = Totals(block.size * (-CLUTTER_COST if out else 1) for block, out in zip(blocks, clutter, strict=True))
    best = max((region for region in survey.around_core if survey.main.holds(region)), key=gain)
    return [blocks[at] for at in range(best.start, best.end) if not clutter[at]]


def _without_copies(blocks: list[Block]) -> list[Block]:
    seen: set[str] = set()
    kept = []
    for block in blocks:
        if block.size <= MAX_REPEATED_SIZE or block.tag in ("tr", "pre") or block.text not in seen:
            kept.append(block)
        seen.add(block.text)
    return kept
