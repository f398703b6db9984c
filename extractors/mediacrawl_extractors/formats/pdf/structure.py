"""Gives each paragraph its kind, with the whole document in view, and adds the blocks to the draft."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from mediacrawl_extractors.blocks import Element, Part, Table
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.pdf.captions import figure_captions, with_captions_first
from mediacrawl_extractors.formats.pdf.continuation import join_tables, mark_continuations
from mediacrawl_extractors.formats.pdf.headings import body_style, mark_headings
from mediacrawl_extractors.formats.pdf.layout import Figure, Item, PageTable
from mediacrawl_extractors.formats.pdf.lines import Text
from mediacrawl_extractors.formats.pdf.lists import mark_items
from mediacrawl_extractors.formats.pdf.paragraphs import Paragraph
from mediacrawl_extractors.formats.pdf.running import mark_notes, mark_running
from mediacrawl_extractors.formats.pdf.runs import union
from mediacrawl_extractors.formats.pdf.sheet import Sheet
from mediacrawl_extractors.formats.pdf.wording import BULLET, FIGURE_CAPTION, LEADER, TABLE_CAPTION, ends_sentence
from mediacrawl_extractors.model import Heading

LONGEST_CAPTION = 1200
SCRAP_LENGTH, LEAST_SCRAPS = 40, 3
RELATION, LONG_WORD = re.compile(r" [=≤≥≈≡] "), re.compile(r"[^\W\d_]{4,}")
# A picture that stands in the same place at the edge of this many pages is a logo.
LOGO_PAGES = 2


def add_sheets(sheets: list[Sheet], outline: list[Heading], draft: Draft) -> None:
    body = body_style(sheets)
    mark_running(sheets, body.size)
    for sheet in sheets:
        mark_notes(sheet, body.size)
    join_tables(sheets)
    mark_headings(sheets, body, outline)
    for sheet in sheets:
        _mark_named_kinds(sheet, body.is_monospaced)
    mark_continuations(sheets)
    mark_items([paragraph for sheet in sheets for paragraph in sheet.paragraphs if paragraph.kind != "running"])
    _drop_logos(sheets)
    for sheet in sheets:
        draft.allow()
        with draft.segment("page", number=sheet.number):
            draft.add(*_parts(sheet))
            draft.write("\n".join(sheet.remarks))


def _drop_logos(sheets: list[Sheet]) -> None:
    def is_at_edge(sheet: Sheet, item: Item) -> bool:
        return isinstance(item, Figure) and (sheet.height_share(item)[0] > 0.8 or sheet.height_share(item)[1] < 0.2)

    places = Counter(item.box for sheet in sheets for item in sheet.items if is_at_edge(sheet, item))
    for sheet in sheets if places else ():
        sheet.items = [item for item in sheet.items if not isinstance(item, Figure) or places[item.box] < LOGO_PAGES]


def _mark_named_kinds(sheet: Sheet, is_typewritten: bool) -> None:
    for paragraph in sheet.paragraphs:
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
            paragraph.kind, paragraph.content = "code", paragraph.listing
        elif len(text) < 300 and RELATION.search(text) and len(LONG_WORD.findall(text)) < 2 and not BULLET.match(text):
            paragraph.kind = "formula"


def _parts(sheet: Sheet) -> Iterator[Part]:
    items = with_captions_first(list(_gathered(sheet.items)))
    captions = figure_captions(items)
    named = set(map(id, captions.values()))
    for item in items:
        box = sheet.shown_box(item)
        if isinstance(item, PageTable):
            yield Table(item.rows, header_rows=item.header_rows, box=box, continues=item.continues)
        elif isinstance(item, Figure):
            if id(item) not in named and not item.is_drawing:
                yield Element("figure", item.alt, box=box, picture=item.picture)
        elif figure := captions.get(id(item)):
            yield Element(
                "figure", item.content.inline(), box=union([box, sheet.shown_box(figure)]), picture=figure.picture
            )
        else:
            yield Element(
                item.kind,
                item.content.inline(),
                level=item.level,
                marker=item.marker,
                box=box,
                continues=item.continues,
            )


def _gathered(items: list[Item]) -> Iterator[Item]:
    """A chart's labels, or the entries of a table of contents, are one block with a line for each."""
    for is_scrap, group in groupby(items, key=_is_scrap):
        members = list(group)
        scraps = [item for item in members if isinstance(item, Paragraph) and item.turns == members[0].turns]
        if is_scrap and len(scraps) == len(members) >= LEAST_SCRAPS:
            content = Text("\n".join(scrap.text for scrap in scraps))
            yield replace(scraps[0], content=content, box=union(scrap.box for scrap in scraps))
        else:
            yield from members


def _is_scrap(item: Item) -> bool:
    if not isinstance(item, Paragraph) or item.kind != "paragraph" or item.continues or item.content.links:
        return False
    return (len(item.text) < SCRAP_LENGTH and not ends_sentence(item.text)) or bool(LEADER.search(item.text[-24:]))
