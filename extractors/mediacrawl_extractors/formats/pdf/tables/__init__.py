"""Finds a page's tables: from its tags first, and then from what the models make of its runs and rules."""

from itertools import pairwise

from mediacrawl_extractors.formats.pdf.page import Drawing
from mediacrawl_extractors.formats.pdf.page.geometry import Box, area
from mediacrawl_extractors.formats.pdf.page.patterns import LONE_MARKER
from mediacrawl_extractors.formats.pdf.page.runs import Row, TextRun, contains_middle, rows_by_baseline
from mediacrawl_extractors.formats.pdf.page.tags import Tag
from mediacrawl_extractors.formats.pdf.tables.candidates import DRAWN_APART, parted_at_rules, table_boxes
from mediacrawl_extractors.formats.pdf.tables.cells import cell_chances
from mediacrawl_extractors.formats.pdf.tables.checks import has_rows_and_columns, is_table
from mediacrawl_extractors.formats.pdf.tables.grid import Grid, grid_of
from mediacrawl_extractors.formats.pdf.tables.nesting import with_inner_tables_folded
from mediacrawl_extractors.formats.pdf.tables.phrases import PhraseLine, phrase_lines
from mediacrawl_extractors.formats.pdf.tables.rules import NEAR, Rule, frames_of, rules_of, within, without_underlines
from mediacrawl_extractors.formats.pdf.tables.tagged import tagged_grids

# On a page with more runs, or beyond this many tries, what is left stays plain lines.
MAX_RUNS, MAX_TRIES = 30_000, 100
# In points: how far a header may stand from its table's rules, and one row from the next.
REACH, TALLEST_ROW = 25, 200


def find_tables(
    runs: list[TextRun], drawing: Drawing, tags: dict[int, Tag], sideways: list[TextRun], prose: list[TextRun]
) -> tuple[list[TextRun], dict[int, Grid]]:
    """Replaces each table's runs by one empty placeholder run. Also returns the tables, by their placeholders' ids.

    Of the `sideways` runs, only those that tags or rules put in a table are used. Only tags put `prose` in one.
    """
    if not 3 <= len(runs) <= MAX_RUNS:
        return runs, {}
    # By the id of each run that a table has taken.
    taken: dict[int, Grid] = {}
    for grid in tagged_grids(runs + sideways, tags) if tags else ():
        own = {id(run) for cell in grid.cells for run in cell.runs}.union(map(id, grid.nested))
        if has_rows_and_columns(grid) and not own <= set(map(id, sideways)):
            taken |= dict.fromkeys(own, grid)
    spared = {*taken, *map(id, prose)}
    _find_untagged([run for run in runs if id(run) not in spared], drawing, sideways, taken)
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
    places = {id(run): at for at, run in enumerate(runs)}
    parted = [row for row in rows if len(row) > 1 and _has_cells(row, places)]

    def take(box: Box, least_filled: float = 0) -> bool:
        across, down = within(horizontal, vertical, box)
        inside = [run for run in runs if contains_middle(box, run) and id(run) not in taken]
        if inside and (across or down):
            inside += [run for run in sideways if contains_middle(box, run) and id(run) not in taken]
        folded, across, down = with_inner_tables_folded(inside, across, down)
        lines = phrase_lines(folded, down)
        if not down and len(kept := _without_outer_prose(_from_header(lines, across))) < len(lines):
            inside = [run for run in inside if run.top > kept[-1][0].bottom and run.bottom < kept[0][0].top]
            lines = phrase_lines(inside, down)
        grid = grid_of(lines, across, down) if lines else None
        if not grid or len(grid.cells) < grid.rows * grid.columns * least_filled or not is_table(grid, drawing):
            return False
        # One row is no table if its borders go on past it, as the line down a court paper's caption does.
        if grid.is_one_row and any(rule.start < box[1] - REACH or rule.end > box[3] + REACH for rule in down):
            return False
        taken.update(dict.fromkeys(map(id, inside), grid))
        return True

    # Most tables are whole within their rules, and need no search. A mostly empty frame may be the page's ornament.
    frames = [frame for frame in frames if not (_stands_alone(frame, parted, vertical) and take(frame, 0.5))]
    left_over = [row[0].top for row in parted if id(row[0]) not in taken]
    boxes = []
    if (frames and left_over) or sum(a - b < TALLEST_ROW for a, b in pairwise(left_over)) > (not horizontal):
        rows = [rest for row in rows if (rest := [run for run in row if id(run) not in taken])] if taken else rows
        drawn = [places[id(run)] for row in rows for run in row]
        boxes = table_boxes(rows, drawn, cell_chances(rows, drawn, drawing, horizontal, vertical), frames)
        boxes = [part for box in boxes for part in parted_at_rules(box, horizontal, rows)]
    for box in sorted(boxes, key=area, reverse=True)[:MAX_TRIES] + frames:
        take(box)


def _from_header(lines: list[PhraseLine], across: list[Rule]) -> list[PhraseLine]:
    """An address or a title stands well above a table's row of headings, and has far fewer parts."""
    most = max(map(len, lines), default=0)
    at = next((at for at, line in enumerate(lines[:-2]) if len(line) * 2 > most + 1), 0)
    if not at or any(phrase.is_numeric for phrase in lines[at]):
        return lines
    above, header, below = (line[0] for line in lines[at - 1 : at + 2])
    gap, size = above.bottom - header.bottom, header.top - header.bottom
    is_apart = gap > max(size * 2.3, (header.bottom - below.bottom) * 1.3)
    return lines[at:] if is_apart and not any(rule.at > header.top + size for rule in across) else lines


def _without_outer_prose(lines: list[PhraseLine]) -> list[PhraseLine]:
    """A line above or below the rows is none of them if it is larger, or stands apart and runs across their columns."""

    def is_prose(line: PhraseLine, row: PhraseLine, other: PhraseLine) -> bool:
        if len(line) > 1:
            return False
        own, size = line[0], max(row[0].style.size, other[0].style.size)
        is_apart = abs(row[0].bottom - own.bottom) > abs(other[0].bottom - row[0].bottom) * 1.5
        return own.style.size > size * 1.15 or (is_apart and len(row) > 1 and own.left < row[1].left < own.right)

    return lines[is_prose(*lines[:3]) : len(lines) - is_prose(*lines[:-4:-1])] if len(lines) > 3 else lines


def _stands_alone(frame: Box, parted: list[Row], vertical: list[Rule]) -> bool:
    """Whether no cells stand near it, and no rule goes on from it. `parted` are the rows that seem to have cells."""
    left, bottom, _, top = frame
    near = [row for row in parted if bottom - REACH < row[0].top and row[0].bottom < top + REACH]
    sides = [it for it in vertical if abs(it.at - left) < NEAR and max(bottom - it.end, it.start - top) < REACH / 2]
    goes_on = any(side.start < bottom - NEAR or side.end > top + NEAR for side in sides)
    return not goes_on and all(contains_middle(frame, row[0]) and contains_middle(frame, row[-1]) for row in near)


def _has_cells(row: Row, drawn: dict[int, int]) -> bool:
    """The cheap test that most pages fail: a short run that stands apart, and not after a list's marker."""
    return any(
        after.left - before.right > (after.top - after.bottom) * 0.6
        and (len(before.text) < 32 or len(after.text) < 32)
        and abs(drawn[id(after)] - drawn[id(before)]) <= DRAWN_APART
        and not (before is row[0] and LONE_MARKER.fullmatch(before.text))
        for before, after in pairwise(row)
    )
