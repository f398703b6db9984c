"""Harder copies of a document's pages: tables without rules or drawn by column, and lines alone on the page."""

from collections import defaultdict
from random import Random

from msgspec.structs import replace

from mediacrawl_extractors.formats.pdf.page import Drawing, Page
from mediacrawl_extractors.formats.pdf.page.geometry import Box, overlaps, union
from mediacrawl_extractors.formats.pdf.page.runs import box_of
from scripts.pdf_layout.cases import Case
from scripts.pdf_layout.truth import Area, Truth

# How far a table's rules may lie from its text, in points.
REACH = 12
MOST_PAGES = 3
# Longer cells that are drawn by column cannot be told from columns of prose.
SHORT_CELL = 14


def variant_of(case: Case) -> Case:
    chance = Random(case.name + str(len(case.cells)))
    chosen = [(page, areas) for page, areas in zip(case.pages, case.areas, strict=True) if any(it.cell for it in areas)]
    chosen = chance.sample(chosen, min(len(chosen), MOST_PAGES))
    pages = [_changed(page, _table_boxes(areas), chance) for page, areas in chosen]
    if chance.random() < 0.25 and sum(len(cell.text) for cell in case.cells) < len(case.cells) * SHORT_CELL:
        pages = [_drawn_by_column(page, Truth(areas)) for page, (_, areas) in zip(pages, chosen, strict=True)]
    return replace(case, pages=pages, areas=[areas for _, areas in chosen])


def strip_of(case: Case) -> Case:
    """A few lines from across one page, so that an empty page around them is no sign of a table."""
    chance = Random(case.name + str(len(case.pages[0].runs)))
    at = chance.randrange(len(case.pages))
    page, top = case.pages[at], chance.uniform(0.4, 0.9) * case.pages[at].box[3]
    bottom = top - chance.uniform(50, 220)
    runs = [run for run in page.runs if bottom < run.bottom < top]
    return replace(case, pages=[replace(page, runs=runs, drawing=Drawing())], areas=[case.areas[at]])


def _drawn_by_column(page: Page, truth: Truth) -> Page:
    starts: dict[int, int] = {}
    places = [
        (starts.setdefault(cell.table, at), cell.column, at) if (cell := truth.cell_of(run)) else (at, 0, at)
        for at, run in enumerate(page.runs)
    ]
    return replace(page, runs=[page.runs[at] for *_, at in sorted(places)])


def _table_boxes(areas: list[Area]) -> list[Box]:
    tables: defaultdict[int, list[Box]] = defaultdict(list)
    for area in areas:
        if area.cell:
            tables[area.cell.table].append(area.box)
    return [union(boxes) for boxes in tables.values()]


def _changed(page: Page, tables: list[Box], chance: Random) -> Page:
    def outside(boxes: list[Box]) -> list[Box]:
        wider = [(left - REACH, bottom - REACH, right + REACH, top + REACH) for left, bottom, right, top in tables]
        return [box for box in boxes if not any(overlaps(box, table) for table in wider)]

    if chance.random() < 0.25:
        # Its charts are then only labels, as they are over a picture.
        return replace(page, drawing=Drawing())
    if chance.random() < 0.5:
        table = chance.choice(tables)
        runs = [run for run in page.runs if overlaps(box_of(run), table)]
        return replace(page, runs=runs, drawing=page.drawing if chance.random() < 0.25 else Drawing())
    fills = {colour: outside(boxes) for colour, boxes in page.drawing.fills.items()}
    return replace(page, drawing=Drawing(outside(page.drawing.rules), fills, page.drawing.curves))
