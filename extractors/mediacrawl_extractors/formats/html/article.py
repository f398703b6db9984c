"""The text of a page that is one body of prose."""

from mediacrawl_extractors.formats.html.layout import CONTAINERS, Block, Region
from mediacrawl_extractors.formats.html.marks import Mark
from mediacrawl_extractors.formats.html.measures import Totals, covered, ends_sentence, is_link
from mediacrawl_extractors.formats.html.survey import Survey

# The body grows over parts built like the core if they bring this share of the prose that it gains.
TWIN_SHARE = 0.6
# It shrinks to a part with this share of its prose; less will do for a part that is called the body.
INNER_SHARE = 0.92
NAMED_INNER_SHARE = 0.75
# A body with less prose is left whole: its short lines matter.
SHORT_BODY = 400
SHORT_PAGE = 1000
# A box of links, a figure or a form with less prose than this is no part of the text.
BOX_PROSE = 150
# A line at either end that is shorter than this, and no sentence, is a label.
EDGE_SIZE = 120
# A link with so many bytes of plain text around it is part of a sentence.
LINK_CONTEXT = 25


def find_body(survey: Survey) -> Region:
    """The core, widened where adverts or pictures cut the text into parts, then rid of its wrappers."""
    body, prose, regions = survey.core, survey.prose, survey.layout.regions
    shapes = {(r.tag, r.classes) for r in survey.around_core if r.classes and prose(r) * INNER_SHARE <= prose(body)}
    twins = [region for region in regions if (region.tag, region.classes) in shapes and region.tag != "article"]
    alike = prose.without(not inside for inside in covered(survey.layout, [body, *twins]))
    for region in survey.around_core:
        if alike(region) - alike(body) > TWIN_SHARE * (prose(region) - prose(body)):
            body = region
        if region.tag == "article":
            break
    whole = prose(body)
    if whole < SHORT_BODY:
        return body
    for region in reversed(regions):
        share = NAMED_INNER_SHARE if region.mark == Mark.BODY else INNER_SHARE
        is_part = region.tag in CONTAINERS and region.tag != "table" and region.end - region.start > 1
        if is_part and body.holds(region) and prose(region) >= share * whole:
            body = region
    return body


def article_blocks(survey: Survey, body: Region) -> list[Block]:
    blocks, boxed, start = survey.layout.blocks, _find_boxes(survey), body.start
    # The headline is the record's title. Only a short page needs it in its text too.
    headline, before = survey.headline, survey.prose.before
    is_long = survey.size.whole > SHORT_PAGE
    if (
        is_long
        and headline is not None
        and start <= headline < body.end
        and before[headline] - before[start] < EDGE_SIZE
    ):
        start = headline + 1
    kept = [
        blocks[at]
        for at in range(start, body.end)
        if not (survey.furniture[at] or survey.trimming[at] or boxed[at] or _is_bare_link(blocks[at]))
    ]
    while kept and (kept[-1].heading or _is_label(kept[-1])):
        kept.pop()
    first = next((at for at, block in enumerate(kept) if block.heading or not _is_label(block)), 0)
    return kept[first:]


def _find_boxes(survey: Survey) -> list[bool]:
    blocks = survey.layout.blocks
    linked = Totals(block.linked_size for block in blocks)
    data = Totals(block.tag in ("tr", "pre", "blockquote") for block in blocks)

    def is_box(region: Region) -> bool:
        if region.holds(survey.core) or data(region):
            return False
        if region.tag in ("figure", "form"):
            return survey.raw_prose(region) < 2 * BOX_PROSE
        is_group = region.tag in ("div", "section", "ul") and region.end - region.start > 1
        return is_group and linked(region) > survey.size(region) / 2 and survey.raw_prose(region) < BOX_PROSE

    return covered(survey.layout, filter(is_box, survey.layout.regions))


def _is_bare_link(block: Block) -> bool:
    if not is_link(block) or block.tag in ("tr", "pre"):
        return False
    return block.size - block.linked_size < LINK_CONTEXT and not (block.tag == "p" and ends_sentence(block))


def _is_label(block: Block) -> bool:
    return block.size < EDGE_SIZE and block.tag not in ("p", "li", "dd", "tr", "pre") and not ends_sentence(block)
