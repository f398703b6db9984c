"""Divides one page into paragraphs, tables and figures, in reading order."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import sub

from msgspec.structs import replace

from mediacrawl_extractors.blocks import Cell, Inline
from mediacrawl_extractors.formats.pdf.layout.charts import find_charts
from mediacrawl_extractors.formats.pdf.layout.fences import without_fence
from mediacrawl_extractors.formats.pdf.layout.formulas import has_math, is_scrambled, with_stacks
from mediacrawl_extractors.formats.pdf.layout.icons import has_icon_cells
from mediacrawl_extractors.formats.pdf.layout.initials import with_initials_joined
from mediacrawl_extractors.formats.pdf.layout.line_numbers import without_line_numbers
from mediacrawl_extractors.formats.pdf.layout.lines import LineJoiner, line_of
from mediacrawl_extractors.formats.pdf.layout.paragraphs import paragraphs_of
from mediacrawl_extractors.formats.pdf.layout.reading_order import reading_order
from mediacrawl_extractors.formats.pdf.layout.regions import Figure, PageLayout, Paragraph, Region, TableRegion
from mediacrawl_extractors.formats.pdf.page import Drawing, OcrText, Page, PageImage
from mediacrawl_extractors.formats.pdf.page.directions import is_right_to_left, join_stacked, without_furigana
from mediacrawl_extractors.formats.pdf.page.geometry import Box, overlaps, rotated
from mediacrawl_extractors.formats.pdf.page.runs import (
    Row,
    Style,
    TextRun,
    box_of,
    rows_by_baseline,
    without_duplicates,
)
from mediacrawl_extractors.formats.pdf.page.tags import Tag
from mediacrawl_extractors.formats.pdf.tables import find_tables
from mediacrawl_extractors.formats.pdf.tables.grid import Grid

# Gaps are measured in line heights, so no run may be without one.
LEAST_HEIGHT = 0.1
# No glyph of these is as wide as its line is high, even in a heading with spaced letters.
NARROW_PAIR = re.compile(r"[0-9.,)-].|[a-z][0-9]")
SHORTEST_RULE, MAX_RULES = 30, 60


def segment(page: Page) -> PageLayout:
    """Leaves `page` unchanged, and keeps none of its runs."""
    regions = _ocr_regions(page.ocr) + _text_regions(page.runs, page.drawing, page.tags)
    layout = PageLayout(page.number, page.box, page.rotation, regions, page.annotations)
    layout.rules = [rule for rule in page.drawing.rules if rule[2] - rule[0] > SHORTEST_RULE][:MAX_RULES]
    layout.has_scrambled_formula = any(paragraph.is_scrambled for paragraph in layout.paragraphs)
    if not page.is_scan:
        layout.has_icon_cells = any(has_icon_cells(it, page) for it in regions if isinstance(it, TableRegion))
        _add_figures(layout, page)
    return layout


def _add_figures(layout: PageLayout, page: Page) -> None:
    tables = [rotated(table.box, -table.turns % 4) for table in layout.regions if isinstance(table, TableRegion)]
    charts = find_charts(page.drawing, page.runs, page.box)
    charts = [box for box in charts if not any(overlaps(box, table) for table in tables)]
    for number, image in enumerate([*page.images, *map(PageImage, charts)], 1):
        figure = Figure(replace(image, ocr=None), number, is_chart=number > len(page.images))
        _insert(layout.regions, image.box, [figure, *_ocr_regions(image.ocr)])


def _ocr_regions(ocr: OcrText | None) -> list[Region]:
    return _text_regions(ocr.runs, ocr.drawing, {}) if ocr else []


def _text_regions(runs: list[TextRun], drawing: Drawing, tags: dict[int, Tag]) -> list[Region]:
    """Text in the page's main direction comes first, then whatever is set sideways to it."""
    directions: defaultdict[int, list[TextRun]] = defaultdict(list)
    for run in join_stacked(without_duplicates(list(_apart(runs)))):
        if run.top - run.bottom < LEAST_HEIGHT or run.style.size < LEAST_HEIGHT:
            top = max(run.top, run.bottom + LEAST_HEIGHT)
            run = replace(run, top=top, style=Style(top - run.bottom))
        directions[run.turns].append(run)
    groups = list(directions.values())
    if len(groups) > 1:
        groups.sort(key=lambda group: -sum(len(run.text) for run in group))
    joiner = LineJoiner(runs)
    regions: list[Region] = []
    for number, group in enumerate(groups):
        if not group:
            continue
        turns = group[0].turns
        # A table's headings may be set sideways.
        sideways = [(run, _as_horizontal(run, turns)) for other in groups[number + 1 :] for run in other]
        turned = drawing.turned(turns)
        group, margin = without_line_numbers(with_initials_joined(without_furigana(group)))
        regions += margin
        group, caption = without_fence(with_stacks(group, turned.rules))
        group, grids = find_tables(group, turned, tags, [flat for _, flat in sideways], caption)
        if sideways and grids:
            used = {id(run) for grid in grids.values() for cell in grid.cells for run in cell.runs}
            taken = {id(run) for run, flat in sideways if id(flat) in used}
            for other in groups[number + 1 :]:
                other[:] = [run for run in other if id(run) not in taken]
        for has_text, rows in groupby(reading_order(group), key=lambda row: bool(row[0].text)):
            if has_text:
                regions += _paragraphs(rows, joiner, tags)
            else:
                regions += [_table(grids[id(row[0])], joiner, turns, tags) for row in rows]
    return regions


def _apart(runs: list[TextRun]) -> Iterator[TextRun]:
    """Cuts a run where its characters stand far apart with no space between them, as one-digit cells often do."""
    for run in runs:
        text, starts, height = run.text, run.starts, run.top - run.bottom
        may_be_cells = len(text) < 40 or run.right - run.left > len(text) * height * 0.55
        if may_be_cells and starts and starts[-1] - starts[0] > height < max(map(sub, starts[1:], starts)):
            cuts = [
                at
                for at, step in enumerate(map(sub, starts[1:], starts), 1)
                if step > height * (1 if NARROW_PAIR.match(text, at - 1) else 2) and " " not in text[at - 1 : at + 1]
            ]
            if cuts:
                *parts, run = run.cut(cuts)
                yield from (replace(part, right=min(part.right, part.starts[-1] + height * 0.6)) for part in parts)
        yield run


def _as_horizontal(run: TextRun, turns: int) -> TextRun:
    """A copy of a sideways run that is set horizontally, in the place of its lowest letter."""
    left, bottom, right, _ = rotated(box_of(run), (turns - run.turns) % 4)
    return TextRun(run.text, left, bottom, right, bottom + run.height, turns, run.style, tag=run.tag, url=run.url)


def _insert(regions: list[Region], box: Box, inserted: list[Region]) -> None:
    """Puts what stands in `box` before the item below it or after the one above it, whichever is nearer."""
    below, above = [], []
    for index, region in enumerate(regions):
        left, bottom, right, top = rotated(box, region.turns)
        if region.box[0] < right and left < region.box[2]:
            if region.box[3] < (bottom + top) / 2:
                below.append((abs(bottom - region.box[3]), index))
            else:
                above.append((abs(region.box[1] - top), index + 1))
    at = min(below + above, default=(0, len(regions)))[1]
    regions[at:at] = inserted


def _table(grid: Grid, joiner: LineJoiner, turns: int, tags: dict[int, Tag]) -> TableRegion:
    rows: list[list[Cell]] = [[] for _ in range(grid.rows)]
    for cell in grid.cells:
        rows[cell.row].append(Cell(_content(cell.runs, joiner), cell.rows, cell.columns, cell.column))
    first_plain = next((cell.row for cell in grid.cells if not cell.runs[0].style.is_bold), 0)
    table = TableRegion(rows, grid.header_rows, grid.columns, grid.box, turns, first_plain > 0 == grid.cells[0].row)
    table.style, table.separators = grid.cells[-1].runs[0].style, grid.separators
    if grid.is_one_row:
        runs = [run for cell in grid.cells for row in rows_by_baseline(cell.runs) for run in row]
        table.as_paragraphs = _paragraphs(reading_order(runs), joiner, tags)
    return table


def _paragraphs(rows: Iterable[Row], joiner: LineJoiner, tags: dict[int, Tag]) -> list[Paragraph]:
    lines = [line for line in map(line_of, rows) if line.content.text.strip()]
    found = paragraphs_of(lines, joiner, tags)
    if has_math([line.row[0] for line in lines]) and is_scrambled(lines):
        found[0].is_scrambled = True
    return found


def _content(runs: list[TextRun], joiner: LineJoiner) -> Inline:
    if len(runs) == 1 and not (runs[0].url or runs[0].styled) and runs[0].text.isascii() and runs[0].text.isprintable():
        return runs[0].text
    rows = rows_by_baseline(runs) if len(runs) > 1 else [runs]
    rows = [row[::-1] if len(row) > 1 and is_right_to_left("".join(it.text for it in row)) else row for row in rows]
    return joiner.joined([line_of(row).content for row in rows]).inline()
