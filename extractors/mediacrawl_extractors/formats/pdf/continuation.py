"""Paragraphs and tables that go on in the next column or on the next page."""

from collections.abc import Sequence
from itertools import pairwise

from mediacrawl_extractors.blocks import Inline, Run, plain
from mediacrawl_extractors.formats.pdf.layout import Item, PageTable
from mediacrawl_extractors.formats.pdf.paragraphs import Paragraph
from mediacrawl_extractors.formats.pdf.runs import Box
from mediacrawl_extractors.formats.pdf.sheet import Sheet
from mediacrawl_extractors.formats.pdf.wording import BULLET, ITEM_NUMBER, ends_sentence


def mark_continuations(sheets: list[Sheet]) -> None:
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


def join_tables(sheets: list[Sheet]) -> None:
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
    # A list's items need no full stop, but they are set narrower than the text after them.
    is_item = BULLET.match(last.text) or ITEM_NUMBER.match(last.text)
    if (is_item and _width(paragraph.box) > _width(last.box) + last.style.size) or (
        last.role and paragraph.role and last.role != paragraph.role
    ):
        return False
    is_indented = paragraph.indent > paragraph.box[0] + paragraph.style.size / 2
    return (
        last.lines > 1
        and not is_indented
        and not ends_sentence(last.text)
        and (paragraph.lines > 1 or ends_sentence(paragraph.text))
    )
