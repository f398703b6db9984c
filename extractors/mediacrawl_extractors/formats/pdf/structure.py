"""Gives each paragraph its kind, with the whole document in view, and adds the blocks to the draft."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from msgspec.structs import replace

from mediacrawl_extractors.blocks import Element, Inline, Part, Run, Table, plain
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.pdf.headings import body_style, mark_headings
from mediacrawl_extractors.formats.pdf.layout import Figure, Item, PageTable
from mediacrawl_extractors.formats.pdf.lines import Text
from mediacrawl_extractors.formats.pdf.lists import mark_items
from mediacrawl_extractors.formats.pdf.paragraphs import Paragraph
from mediacrawl_extractors.formats.pdf.running import mark_notes, mark_running
from mediacrawl_extractors.formats.pdf.runs import Box, union, upright
from mediacrawl_extractors.formats.pdf.sheet import Sheet
from mediacrawl_extractors.formats.pdf.wording import BULLET, FIGURE_CAPTION, LEADER, TABLE_CAPTION, ends_sentence
from mediacrawl_extractors.model import Heading

# The most space between a caption and what it names, in line heights.
CAPTION_GAP = 5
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
    _join_tables(sheets)
    mark_headings(sheets, body, outline)
    for sheet in sheets:
        _mark_named_kinds(sheet, body.is_monospaced)
    _mark_continuations(sheets)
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


def _mark_continuations(sheets: list[Sheet]) -> None:
    """A paragraph goes on in the next column or page, past notes and figures."""
    last: Paragraph | None = None
    last_page, is_interrupted = 0, False
    for sheet in sheets:
        for item in sheet.items:
            if not isinstance(item, Paragraph) or item.kind in ("figure", "caption"):
                is_interrupted = True
            elif item.kind not in ("running", "note"):
                if last and sheet.number - last_page < 2 and last.turns == item.turns:
                    is_elsewhere = sheet.number > last_page or (
                        item.box[3] > last.box[1] + 1 and item.box[0] != last.box[0]
                    )
                    item.continues = (is_elsewhere or (is_interrupted and item.text[0].islower())) and _carries_on(
                        last, item
                    )
                last, last_page, is_interrupted = item, sheet.number, False


def _join_tables(sheets: list[Sheet]) -> None:
    for before, sheet in pairwise(sheets):
        ending, opening = _flow(before)[-1:], _flow(sheet)[:1]
        if (
            ending
            and opening
            and isinstance(first := ending[0], PageTable)
            and isinstance(second := opening[0], PageTable)
        ):
            is_alike = (
                first.columns == second.columns
                and abs(_width(first.box) - _width(second.box)) < _width(first.box) * 0.25
            )
            second.continues = is_alike and before.height_share(first)[0] < 0.35 and not _has_own_header(second, first)

            if second.continues:
                first.as_paragraphs, second.as_paragraphs = [], []
                second.header_rows *= second.rows[0] == first.rows[0]
                _rejoin_row(first, second)
    for sheet in sheets:
        sheet.items = [part for item in sheet.items for part in _settled(item)]


def _rejoin_row(first: PageTable, second: PageTable) -> None:
    """The rest of a row that the page break cuts goes back to its cells."""
    if len(second.rows) <= second.header_rows:
        return
    rest, last = second.rows[second.header_rows], {cell.column: cell for cell in first.rows[-1]}
    if len(rest) < len(last) and all(
        cell.column in last and cell.rows == 1 and plain(cell.content)[:1].islower() for cell in rest
    ):
        for cell in rest:
            last[cell.column] = last[cell.column]._replace(
                content=[*_pieces(last[cell.column].content), " ", *_pieces(cell.content)]
            )
        first.rows[-1], second.rows[second.header_rows] = list(last.values()), []


def _pieces(content: Inline) -> Sequence[str | Run]:
    return [content] if isinstance(content, str) else content


def _settled(item: Item) -> Sequence[Item]:
    return item.as_paragraphs if isinstance(item, PageTable) and item.as_paragraphs else [item]


def _flow(sheet: Sheet) -> list[Item]:
    return [
        item
        for item in sheet.items
        if isinstance(item, PageTable) or (isinstance(item, Paragraph) and item.kind not in ("running", "note"))
    ]


def _has_own_header(table: PageTable, before: PageTable) -> bool:
    return table.has_marked_header and table.rows[0] != before.rows[0]


def _width(box: Box) -> float:
    return box[2] - box[0]


def _carries_on(last: Paragraph, paragraph: Paragraph) -> bool:
    if last.kind != paragraph.kind or last.kind == "heading" or not last.is_open:
        return False
    if (
        abs(last.style.size - paragraph.style.size) > last.style.size * 0.08
        or last.style.is_bold != paragraph.style.is_bold
    ):
        return False
    if paragraph.text[0].islower():
        return True
    is_indented = paragraph.indent > paragraph.box[0] + paragraph.style.size / 2
    return (
        last.lines > 1
        and not is_indented
        and not ends_sentence(last.text)
        and (paragraph.lines > 1 or ends_sentence(paragraph.text))
    )


def _parts(sheet: Sheet) -> Iterator[Part]:
    items = _with_captions_first(list(_gathered(sheet.items)))
    captions = _figure_captions(items)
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


def _with_captions_first(given: list[Item]) -> list[Item]:
    """A table's caption comes before it, wherever it is printed."""
    items = list(given)
    for index, (table, caption) in enumerate(pairwise(given)):
        if (
            isinstance(table, PageTable)
            and _is_table_caption(caption)
            and not (index and _is_table_caption(items[index - 1]))
        ):
            following = given[index + 2 : index + 3]
            gap = _gap(table, caption)
            if gap < CAPTION_GAP * 10 and not (
                following and isinstance(following[0], PageTable) and _gap(following[0], caption) < gap
            ):
                items[index : index + 2] = caption, table
    for caption, table in pairwise(items):
        if isinstance(caption, Paragraph) and caption.kind == "figure" and isinstance(table, PageTable):
            # Some call their tables exhibits or figures.
            caption.kind = "caption" if 0 <= caption.box[1] - table.box[3] < caption.style.size * 3 else "figure"
    return items


def _is_table_caption(item: Item) -> bool:
    return isinstance(item, Paragraph) and item.kind == "caption"


def _figure_captions(items: list[Item]) -> dict[int, Figure]:
    """By the id of the caption: the nearest picture."""
    figures = [item for item in items if isinstance(item, Figure)]
    captions = [
        item
        for item in items
        if figures and isinstance(item, Paragraph) and (item.kind == "figure" or item.role == "Caption")
    ]
    pairs = sorted(
        (_gap(figure, caption) * (1 if figure.box[1] > caption.box[1] else 1.5), one, other)
        for one, caption in enumerate(captions[:50])
        for other, figure in enumerate(figures)
    )
    found: dict[int, Figure] = {}
    used = set()
    for gap, one, other in pairs:
        if gap < captions[one].style.size * CAPTION_GAP * 1.5 and id(captions[one]) not in found and other not in used:
            found[id(captions[one])] = figures[other]
            used.add(other)
    return found


def _gap(item: Item, other: Item) -> float:
    a, b = upright(item.box, (other.turns - item.turns) % 4), other.box
    return max(a[0] - b[2], b[0] - a[2], 0) * 2 + max(a[1] - b[3], b[1] - a[3], 0)
