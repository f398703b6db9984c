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
                    is_next_column = region.box[3] > last.box[1] + 1 and region.box[0] != last.box[0]
                    if page.number > last_page or is_next_column or (is_interrupted and region.text[0].islower()):
                        region.continues = _continues(last, region)
                last, last_page, is_interrupted = region, page.number, False


def unfold_inner_rows(pages: list[PageLayout]) -> None:
    """A single row in the middle of a page goes on from nowhere, so it is paragraphs, such as a boxed heading."""
    for page in pages:
        inner = slice(NEAR_EDGE, -NEAR_EDGE) if len(pages) > 1 else slice(None)
        page.regions[inner] = [part for region in page.regions[inner] for part in _table_or_paragraphs(region)]


def join_tables(pages: list[PageLayout]) -> None:
    flows = [[it for it in page.regions if isinstance(it, TableRegion) or _is_body_text(it)] for page in pages]
    for page, (before, after) in zip(pages, pairwise(flows), strict=False):
        match before[-1:] + after[:1]:
            case [TableRegion() as first, TableRegion() as second] if page.vertical_position(first)[0] < 0.35:
                _restore_first_columns(first, second)
                is_repeated, width = second.rows[0] == first.rows[0], _width(first.box)
                is_alike = first.columns == second.columns and abs(width - _width(second.box)) < width * 0.25
                if is_alike and (is_repeated or not second.has_marked_header):
                    second.continues, first.as_paragraphs, second.as_paragraphs = True, [], []
                    second.header_rows *= is_repeated
                    _rejoin_row(first, second)
    for page in pages:
        page.regions = [part for region in page.regions for part in _table_or_paragraphs(region)]


def _restore_first_columns(first: TableRegion, second: TableRegion) -> None:
    """They are empty on the second page if a label on the first stands for all its rows."""
    lacking = len(first.separators) - len(second.separators)
    pairs = zip(first.separators[lacking:], second.separators, strict=False)
    if lacking > 0 and second.separators and not second.has_marked_header and all(abs(a - b) < 1 for a, b in pairs):
        second.rows = [[cell._replace(column=(cell.column or 0) + lacking) for cell in row] for row in second.rows]
        second.columns, second.separators, second.box = first.columns, first.separators, (first.box[0], *second.box[1:])


def _rejoin_row(first: TableRegion, second: TableRegion) -> None:
    """Moves the second half of a row that a page break cut into the cells of its first half."""
    if len(second.rows) <= second.header_rows:
        return
    rest, last = second.rows[second.header_rows], {cell.column: cell for cell in first.rows[-1]}
    runs_on = all(cell.column in last and cell.rows == 1 and plain(cell.content)[:1].islower() for cell in rest)
    if runs_on and len(rest) < len(last):
        for cell in rest:
            start = last[cell.column]
            last[cell.column] = start._replace(content=[*_pieces(start.content), " ", *_pieces(cell.content)])
        first.rows[-1], second.rows[second.header_rows] = list(last.values()), []


def _pieces(content: Inline) -> Sequence[str | Run]:
    return [content] if isinstance(content, str) else content


def _table_or_paragraphs(region: Region) -> Sequence[Region]:
    return region.as_paragraphs if isinstance(region, TableRegion) and region.as_paragraphs else [region]


def _is_body_text(region: Region) -> bool:
    return isinstance(region, Paragraph) and region.kind not in ("running", "note")


def _width(box: Box) -> float:
    return box[2] - box[0]


def _continues(last: Paragraph, paragraph: Paragraph) -> bool:
    style, other = last.style, paragraph.style
    is_alike = abs(style.size - other.size) <= style.size * 0.08 and style.is_bold == other.is_bold
    if last.kind != paragraph.kind or last.kind == "heading" or not last.ends_full or not is_alike:
        return False
    if paragraph.text[0].islower():
        return True
    # A list's items need no full stop, but they are set narrower than the text after them.
    is_item = BULLET.match(last.text) or ITEM_NUMBER.match(last.text)
    if is_item and _width(paragraph.box) > _width(last.box) + style.size:
        return False
    is_new = paragraph.indent > paragraph.box[0] + other.size / 2 or "" != last.role != paragraph.role != ""
    is_whole = paragraph.lines > 1 or ends_sentence(paragraph.text)
    return last.lines > 1 and is_whole and not is_new and not ends_sentence(last.text)
