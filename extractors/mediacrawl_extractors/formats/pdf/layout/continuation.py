"""Paragraphs and tables that go on in the next column or on the next page."""

from collections.abc import Sequence
from itertools import pairwise

from mediacrawl_extractors.blocks import Inline, Run, plain
from mediacrawl_extractors.formats.pdf.layout.regions import PageLayout, Paragraph, Region, TableRegion
from mediacrawl_extractors.formats.pdf.page.geometry import Box
from mediacrawl_extractors.formats.pdf.page.patterns import BULLET, ITEM_NUMBER, ends_sentence

# So many regions at each end of a page may be running heads, notes, and then the row of a table that goes on.
NEAR_EDGE = 4


def mark_continuations(pages: list[PageLayout]) -> None:
    """A paragraph goes on in the next column or page, past notes and figures."""
    last: Paragraph | None = None
    last_page, is_interrupted = 0, False
    for page in pages:
        for region in page.regions:
            if not isinstance(region, Paragraph) or region.kind in ("figure", "caption"):
                is_interrupted = True
            elif region.kind not in ("running", "note"):
                if last and page.number - last_page < 2 and last.turns == region.turns:
                    is_elsewhere = page.number > last_page or (
                        region.box[3] > last.box[1] + 1 and region.box[0] != last.box[0]
                    )
                    region.continues = (is_elsewhere or (is_interrupted and region.text[0].islower())) and _continues(
                        last, region
                    )
                last, last_page, is_interrupted = region, page.number, False


def unfold_inner_rows(pages: list[PageLayout]) -> None:
    """A single row in the middle of a page goes on from nowhere, so it is paragraphs, such as a boxed heading."""
    for page in pages:
        inner = slice(NEAR_EDGE, -NEAR_EDGE) if len(pages) > 1 else slice(None)
        page.regions[inner] = [part for region in page.regions[inner] for part in _table_or_paragraphs(region)]


def join_tables(pages: list[PageLayout]) -> None:
    for before, page in pairwise(pages):
        ending, opening = _flow(before)[-1:], _flow(page)[:1]
        if (
            ending
            and opening
            and isinstance(first := ending[0], TableRegion)
            and isinstance(second := opening[0], TableRegion)
        ):
            is_alike = (
                first.columns == second.columns
                and abs(_width(first.box) - _width(second.box)) < _width(first.box) * 0.25
            )
            second.continues = (
                is_alike and before.vertical_position(first)[0] < 0.35 and not _has_own_header(second, first)
            )

            if second.continues:
                first.as_paragraphs, second.as_paragraphs = [], []
                second.header_rows *= second.rows[0] == first.rows[0]
                _rejoin_row(first, second)
    for page in pages:
        page.regions = [part for region in page.regions for part in _table_or_paragraphs(region)]


def _rejoin_row(first: TableRegion, second: TableRegion) -> None:
    """Moves the second half of a row that a page break cut into the cells of its first half."""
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


def _table_or_paragraphs(region: Region) -> Sequence[Region]:
    return region.as_paragraphs if isinstance(region, TableRegion) and region.as_paragraphs else [region]


def _flow(page: PageLayout) -> list[Region]:
    return [
        region
        for region in page.regions
        if isinstance(region, TableRegion) or (isinstance(region, Paragraph) and region.kind not in ("running", "note"))
    ]


def _has_own_header(table: TableRegion, before: TableRegion) -> bool:
    return table.has_marked_header and table.rows[0] != before.rows[0]


def _width(box: Box) -> float:
    return box[2] - box[0]


def _continues(last: Paragraph, paragraph: Paragraph) -> bool:
    if last.kind != paragraph.kind or last.kind == "heading" or not last.ends_full:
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
