"""Reading order.

Lines that are drawn one below the other make a text box, and the page is cut along the white space between boxes.
The order of drawing settles what geometry cannot: whether boxes side by side are columns or a table's cells.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median

from msgspec import Struct
from msgspec.structs import replace

from mediacrawl_extractors.formats.pdf.layout.margins import with_margin_notes_last, with_markers_in_place
from mediacrawl_extractors.formats.pdf.page.directions import is_right_to_left
from mediacrawl_extractors.formats.pdf.page.patterns import RELATION
from mediacrawl_extractors.formats.pdf.page.runs import Row, TextRun, box_of, extent

# The most space between the lines of a text box, in line heights.
LINE_GAP = 1.05
# Boxes may overlap by this share of a line's height and still be cut apart.
SLACK = 0.2
# A column of prose has at least this many lines, of about this many characters or more.
PROSE_LINES, PROSE_LENGTH = 4, 24
# Past this many nested cuts, boxes stay as drawn. It keeps the time near linear.
MAX_DEPTH = 24
# More columns than this are a table or scattered labels, and are read across.
MAX_COLUMNS = 12
NUMBER = re.compile(r"\W*\d[\W\d]*")


class TextBox(Struct, gc=False):
    # Its position in the order of drawing.
    drawn: int
    left: float
    bottom: float
    right: float
    top: float
    rows: list[Row]


class Section(Struct, gc=False):
    boxes: list[TextBox]
    # Boxes that cover its columns: once it is joined to another, one for each.
    outline: list[TextBox]
    # The span of its boxes in the order of drawing.
    first: int
    last: int


def reading_order(runs: list[TextRun]) -> list[Row]:
    """Orders runs that all have the same direction. One without text stands for a table, and has a row to itself."""
    from_right = is_right_to_left("".join([run.text for run in runs]))
    runs = with_markers_in_place(with_margin_notes_last(runs))
    stacks = [column for stack in _stacks(_rows(runs)) for column in _prose_columns(stack, from_right)]
    boxes = [_text_box(drawn, rows) for drawn, rows in enumerate(stacks)]
    return [row for box in _cut(boxes, from_right, MAX_DEPTH) for row in box.rows]


def _rows(runs: list[TextRun]) -> list[Row]:
    rows: list[Row] = []
    for run in runs:
        if rows and run.text and rows[-1][-1].text and (run.is_level_with(rows[-1][-1]) or _goes_on(rows[-1], run)):
            rows[-1].append(run)
        else:
            rows.append([run])
    return [_along_the_line(row) if len(row) > 1 else row for row in rows]


def _goes_on(row: Row, run: TextRun) -> bool:
    """In a formula, the scripts of a tall sign lie far off the line, and the line goes on after them."""
    first = row[0]
    if run.left <= first.left:
        return False
    # A subscript and a superscript start at one place, and are level only with what they belong to.
    base = max(reversed(row[-4:]), key=attrgetter("height"))
    if (
        row[-1].height < base.height < run.height * 2.1
        and base.right - 2 < run.left < extent(row[-4:]).right + base.height
        and run.is_level_with(base)
    ):
        return True
    if not -2 < (run.left - row[-1].right) / first.height < 3:
        return False
    is_script = run.height < first.height * 0.85 and abs(run.bottom - first.bottom) < first.height * 1.7
    return (is_script or run.is_level_with(first)) and any(RELATION.search(part.text) for part in row[:9])


def _along_the_line(row: Row) -> Row:
    """Runs that overlap, as in a formula, stay as drawn."""
    placed = sorted(row, key=attrgetter("left"))
    if any(before.gap_to(run) < -run.height * SLACK for before, run in pairwise(placed)):
        return row
    return placed[::-1] if is_right_to_left("".join(run.text for run in row)) else placed


def _stacks(rows: list[Row]) -> list[list[Row]]:
    stacks = [[row] for row in rows[:1]]
    for (above, line), row in zip(pairwise(map(extent, rows)), rows[1:], strict=True):
        is_below = line.top < above.top and above.left < line.right and line.left < above.right
        gap = (above.bottom - line.top) / LINE_GAP
        if is_below and gap < above.height and gap < line.height and row[0].text and stacks[-1][-1][0].text:
            stacks[-1].append(row)
        else:
            stacks.append([row])
    return stacks


def _prose_columns(rows: list[Row], from_right: bool) -> Iterator[list[Row]]:
    """Parts columns of prose that were drawn straight across the page, line by line."""
    full = [number for number, row in enumerate(rows) if len(row) > 1]
    lengths = [len(run.text) for number in full for run in rows[number]] if len(full) > 1 else []
    # Half the lines of prose are long, so most tables can be told from it without finding their columns.
    if not lengths or sum(length >= PROSE_LENGTH for length in lengths) < len(lengths) / 4:
        yield rows
        return
    # A heading may lie across the columns, above or below them.
    for start, end in dict.fromkeys([(0, len(rows)), (full[0], full[-1] + 1)]):
        columns = _columns([_text_box(number, [[run]]) for number in range(start, end) for run in rows[number]])
        texts = [[box.rows[0][0] for box in sorted(column, key=attrgetter("drawn"))] for column in columns]
        if len(columns) > 1 and all(_is_prose(runs) or _is_one_sentence(runs) for runs in texts):
            yield from filter(None, [rows[:start]])
            for column in reversed(columns) if from_right else columns:
                lines = groupby(sorted(column, key=attrgetter("drawn")), key=attrgetter("drawn"))
                yield [[box.rows[0][0] for box in line] for _, line in lines]
            yield from filter(None, [rows[end:]])
            return
    yield rows


def _is_prose(runs: list[TextRun]) -> bool:
    """Whether most lines are long and fill the column, as wrapped text does and cells do not."""
    fills = median(run.width for run in runs) > 0.8 * extent(runs).width
    return len(runs) >= PROSE_LINES and fills and median(len(run.text) for run in runs) >= PROSE_LENGTH


def _is_one_sentence(runs: list[TextRun]) -> bool:
    """A short column shows itself by long lines, each of which the next one carries on."""
    return (
        len(runs) > 1
        and all(
            len(run.text) >= PROSE_LENGTH and below.top < run.top - 1 and below.text[:1].islower()
            for run, below in pairwise(runs)
        )
        and not runs[0].style.is_monospaced
    )


def _text_box(drawn: int, rows: list[Row]) -> TextBox:
    left, bottom, right, top = box_of(extent([run for row in rows for run in row]))
    slack = min(rows[0][0].height if rows[0][0].text else 10, top - bottom, right - left) * SLACK
    return TextBox(drawn, left + slack, bottom + slack, right - slack, top - slack, rows)


def _cut(boxes: list[TextBox], from_right: bool, depth: int) -> list[TextBox]:
    if len(boxes) > 1 and depth:
        parts = _sections(_bands(boxes))
        if len(parts) == 1:
            parts = _columns(boxes)[:: -1 if from_right else 1]
            if table := _table(parts):
                return [_text_box(boxes[0].drawn, table)]
        if len(parts) > 1:
            return [box for part in parts for box in _cut(part, from_right, depth - 1)]
    return sorted(boxes, key=attrgetter("drawn"))


def _table(columns: list[list[TextBox]]) -> list[Row]:
    """The rows of a table that was drawn column by column, if that is what this is: numbers beside short labels."""
    cells = [[run for box in column for row in box.rows for run in row] for column in columns]
    if not any(map(_is_numeric, cells[1:])) or any(_is_prose(own) or not all(it.text for it in own) for own in cells):
        return []
    rows = _rows(sorted((run for column in cells for run in column), key=lambda run: -run.top - run.bottom))
    full = [row for row in rows if len(row) >= len(columns)]
    # The lines between a menu's prices have none, but each price is on the very baseline of its dish.
    is_exact = sum(abs(row[0].baseline - row[-1].baseline) < 0.1 for row in full) == min(map(len, cells)) > 2
    return rows if is_exact or len(full) > len(rows) * 0.7 else []


def _is_numeric(runs: list[TextRun]) -> bool:
    return len(runs) > 2 and sum(bool(NUMBER.fullmatch(run.text)) for run in runs) > len(runs) * 0.6


def _bands(boxes: list[TextBox]) -> list[list[TextBox]]:
    """Cuts wherever white space runs right across, from the top down."""
    bands: list[list[TextBox]] = []
    floor = float("inf")
    for box in sorted(boxes, key=attrgetter("top"), reverse=True):
        if not bands or box.top < floor:
            bands.append([])
        bands[-1].append(box)
        floor = min(floor, box.bottom)
    return bands


def _columns(boxes: list[TextBox]) -> list[list[TextBox]]:
    """Cuts wherever white space runs right down, from the left."""
    columns: list[list[TextBox]] = []
    edge = float("-inf")
    for box in sorted(boxes, key=attrgetter("left")):
        if not columns or box.left > edge:
            columns.append([])
        columns[-1].append(box)
        edge = max(edge, box.right)
    return columns


def _sections(bands: list[list[TextBox]]) -> list[list[TextBox]]:
    """Joins bands that only happen to be apart: columns run through them, and were drawn one after the other."""
    sections: list[Section] = []
    for band in bands:
        drawn = [box.drawn for box in band]
        section = Section(list(band), band, min(drawn), max(drawn))
        while sections and (section.first < (above := sections[-1]).last or _tops_a_column(above, section)):
            if above.first >= section.last and not _is_close(above, band):
                break
            outline = _outline(above.outline + section.outline)
            if not 1 < len(outline) <= MAX_COLUMNS:
                break
            sections.pop().boxes.extend(section.boxes)
            section = Section(above.boxes, outline, min(above.first, section.first), max(above.last, section.last))
        sections.append(section)
    return [section.boxes for section in sections]


def _is_close(above: Section, band: list[TextBox]) -> bool:
    """Whether the band starts within a line of the section: true of an uneven column, but not of a running head."""
    run = band[0].rows[0][0]
    return bool(run.text) and above.boxes[-1].bottom - band[0].top < run.height


def _tops_a_column(above: Section, section: Section) -> bool:
    """Whether its prose goes on in a later column of the section, beside which a picture keeps the first one lower."""
    if len(above.boxes) > 1 or len(section.outline) < 2 or len((box := above.boxes[0]).rows) < PROSE_LINES:
        return False
    left, size = min(it.left for it in section.outline), box.rows[0][0].height
    is_over = any(
        left < it.left and abs(it.left - box.left) < 1 and box.bottom - it.top < size * 2 for it in section.outline
    )
    return is_over and _is_prose([row[0] for row in box.rows])


def _outline(boxes: list[TextBox]) -> list[TextBox]:
    return [replace(column[0], right=max(box.right for box in column)) for column in _columns(boxes)]
