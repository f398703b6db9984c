"""Finds a page's tables: from its tags first, and then from what the models make of its runs and rules."""

from itertools import pairwise

from mediacrawl_extractors.formats.pdf.page import Drawing
from mediacrawl_extractors.formats.pdf.page.geometry import area
from mediacrawl_extractors.formats.pdf.page.patterns import LONE_MARKER
from mediacrawl_extractors.formats.pdf.page.runs import Row, TextRun, contains_middle, rows_by_baseline
from mediacrawl_extractors.formats.pdf.page.tags import Tag
from mediacrawl_extractors.formats.pdf.tables.candidates import table_boxes
from mediacrawl_extractors.formats.pdf.tables.cells import cell_chances
from mediacrawl_extractors.formats.pdf.tables.checks import has_rows_and_columns, is_table
from mediacrawl_extractors.formats.pdf.tables.grid import Grid, grid_of
from mediacrawl_extractors.formats.pdf.tables.phrases import phrase_lines
from mediacrawl_extractors.formats.pdf.tables.rules import frames_of, rules_of, within, without_underlines
from mediacrawl_extractors.formats.pdf.tables.tagged import tagged_grids

# On a page with more runs, or beyond this many tries, what is left stays plain lines.
MAX_RUNS, MAX_TRIES = 30_000, 100


def find_tables(
    runs: list[TextRun], drawing: Drawing, tags: dict[int, Tag], sideways: list[TextRun]
) -> tuple[list[TextRun], dict[int, Grid]]:
    """Replaces each table's runs by one empty placeholder run. Also returns the tables, by their placeholders' ids.

    Of the `sideways` runs, only those that tags or rules put in a table are used.
    """
    if not 3 <= len(runs) <= MAX_RUNS:
        return runs, {}
    # By the id of each run that a table has taken.
    taken: dict[int, Grid] = {}
    for grid in tagged_grids(runs + sideways, tags) if tags else ():
        own = {id(run) for cell in grid.cells for run in cell.runs}
        if has_rows_and_columns(grid) and not own <= set(map(id, sideways)):
            taken |= dict.fromkeys(own, grid)
    _find_untagged([run for run in runs if id(run) not in taken], drawing, sideways, taken)
    kept, grids, placed = [], {}, set()
    for run in runs:
        if (table := taken.get(id(run))) is None:
            kept.append(run)
        elif id(table) not in placed:
            placed.add(id(table))
            kept.append(TextRun("", *table.box, run.turns))
            grids[id(kept[-1])] = table
    return kept, grids


def _find_untagged(runs: list[TextRun], drawing: Drawing, sideways: list[TextRun], taken: dict[int, Grid]) -> None:
    horizontal, vertical = rules_of(drawing)
    rows = rows_by_baseline(runs)
    horizontal = without_underlines(horizontal, rows)
    frames = sorted(frames_of(horizontal, vertical), key=area)[-MAX_TRIES:]
    if not runs or not (frames or sum(map(_has_cells, rows)) > (1 if horizontal else 2)):
        return
    boxes = table_boxes(runs, rows, cell_chances(runs, drawing, horizontal, vertical), frames)
    for box in sorted(boxes, key=area, reverse=True)[:MAX_TRIES] + frames:
        inside = [run for run in runs if contains_middle(box, run) and id(run) not in taken]
        if not inside:
            continue
        across, down = within(horizontal, vertical, box)
        inside += [run for run in sideways if (across or down) and contains_middle(box, run) and id(run) not in taken]
        if (lines := phrase_lines(inside, down)) and (grid := grid_of(lines, across, down)) and is_table(grid, drawing):
            taken |= dict.fromkeys(map(id, inside), grid)


def _has_cells(row: Row) -> bool:
    """The cheap test that most pages fail: a short run that stands apart, and not after a list's marker."""
    return len(row) > 1 and any(
        after.left - before.right > after.height * 0.6
        and min(len(before.text), len(after.text)) < 32
        and not (before is row[0] and LONE_MARKER.fullmatch(before.text))
        for before, after in pairwise(row)
    )
