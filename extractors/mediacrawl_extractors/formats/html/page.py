"""Reads a web page."""

from selectolax.lexbor import LexborHTMLParser

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.html.content.clues import read_clues
from mediacrawl_extractors.formats.html.content.fields import read_fields
from mediacrawl_extractors.formats.html.content.fragments import text_of
from mediacrawl_extractors.formats.html.content.parts import Converter
from mediacrawl_extractors.formats.html.content.regions import label_regions
from mediacrawl_extractors.formats.html.content.shell import is_shell
from mediacrawl_extractors.formats.html.dom.boxes import Layout, LayoutBlock
from mediacrawl_extractors.formats.html.dom.frames import inline_frames
from mediacrawl_extractors.formats.html.dom.inventory import Inventory
from mediacrawl_extractors.formats.html.dom.layout import lay_out
from mediacrawl_extractors.formats.html.dom.linked_sheets import saved_with
from mediacrawl_extractors.formats.html.dom.parsing import encoding_and_markup, parse
from mediacrawl_extractors.formats.html.dom.slots import fill_slots
from mediacrawl_extractors.formats.html.dom.streamed import place_streamed
from mediacrawl_extractors.formats.html.entities import read_entities
from mediacrawl_extractors.formats.html.links import read_links
from mediacrawl_extractors.formats.html.links.microdata import read_items
from mediacrawl_extractors.formats.html.metadata import date_in_address, read_metadata
from mediacrawl_extractors.formats.html.metadata.bylines import read_byline
from mediacrawl_extractors.source import Source

# HTML under such a name is a report that some program exported. All of it is content.
EXPORT_SUFFIXES = (".xls", ".xlsx", ".doc")
# A paid article with fewer characters of prose is taken for its teaser.
MAX_TEASER = 1500


def read(source: Source, draft: Draft) -> None:
    # A rendered page still carries the <meta charset> of the bytes that it came from.
    content_type = "text/html; charset=utf-8" if source.rendered else source.declared_type
    is_xhtml = "xhtml" in (content_type or source.suffix)
    draft.query_encoding, markup = encoding_and_markup(source.read(), content_type, source.url)
    page, record = _parsed(markup, is_xhtml), draft.record
    find_sheet = saved_with(source.path) if source.path and not source.url else None
    layout = lay_out(page, is_web_page=True, find_sheet=find_sheet, style=source.style)
    inventory = Inventory(layout.notable)
    holders = inventory.by_tag["iframe"] + inventory.by_tag["template"]
    if any("srcdoc" in attributes or "shadowrootmode" in attributes for _, _, attributes in holders):
        # Few pages hold another document. Laying them out twice costs less than searching every page first.
        page = _parsed(markup, is_xhtml)
        inline_frames(page)
        fill_slots(page, len(markup))
        layout = lay_out(page, is_web_page=True, find_sheet=find_sheet, style=source.style)
        inventory = Inventory(layout.notable)
    read_fields(page, source.selectors, draft)
    declared = read_metadata(page, inventory, layout.blocks, record, source.url)
    labelling = label_regions(layout, read_clues(inventory, record, declared.types))
    read_byline(page, layout, labelling, declared.site_names, record)
    record.created = record.created or date_in_address(inventory, source.url)
    items = read_items(page, inventory.items)
    read_links(page, inventory, declared.json_ld + items.media, draft)
    read_entities(declared.json_ld + items.tops, draft)
    if not items.is_whole:
        draft.missing("too_large", "some of its microdata or RDFa is left out")
    # A picture's alt text is not in the text, since a reader does not see it.
    converter = Converter(draft, reads_alt=False)
    if source.suffix in EXPORT_SUFFIXES:
        draft.add_sections(converter.parts(layout), with_opening=False)
    else:
        regions = [region if region == "main" or draft.options.whole_page else None for region in labelling.regions]
        draft.add_sections(converter.parts(layout, regions), with_opening=False)
        record.comments = text_of(converter.parts(Layout([layout.blocks[at] for at in labelling.comments]))) or None
    if not source.rendered and is_shell(page, inventory):
        draft.missing("needs_rendering", "its content is built by script, and it was not rendered")
    elif declared.is_paid and _is_teaser(layout.blocks[slice(*labelling.prose)]):
        draft.missing("login", "it is an article for subscribers, and seems to be only the start of it")


def _parsed(markup: str, is_xhtml: bool) -> LexborHTMLParser:
    page = parse(markup, is_xhtml)
    if '<template id="B:' in markup:
        place_streamed(page)
    return page


def _is_teaser(prose: list[LayoutBlock]) -> bool:
    return sum(len(block.text) for block in prose) < MAX_TEASER or prose[-1].text.endswith(("…", "..."))
