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

from mediacrawl_extractors.formats.pdf.page.directions import is_right_to_left
from mediacrawl_extractors.formats.pdf.page.patterns import RELATION
from mediacrawl_extractors.formats.pdf.page.runs import Row, TextRun, extent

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
    # One box for each column, as wide as that column.
    outline: list[TextBox]
    # The span of its boxes in the order of drawing.
    first: int
    last: int


def reading_order(runs: list[TextRun]) -> list[Row]:
    """Orders runs that all have the same direction. One without text stands for a table, and has a row to itself."""
    from_right = is_right_to_left("".join([run.text for run in runs]))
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
    if run.left <= first.left or not -2 < (run.left - row[-1].right) / first.height < 3:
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
        gap = above.bottom - line.top
        is_text = row[0].text and stacks[-1][-1][0].text
        if (
            is_text
            and line.top < above.top
            and gap < min(above.height, line.height) * LINE_GAP
            and above.gap_to(line) < 0
        ):
            stacks[-1].append(row)
        else:
            stacks.append([row])
    return stacks


def _prose_columns(rows: list[Row], from_right: bool) -> Iterator[list[Row]]:
    """Parts columns of prose that were drawn straight across the page, line by line."""
    full = [number for number, row in enumerate(rows) if len(row) > 1]
    if len(full) < PROSE_LINES or not _has_long_lines(rows):
        yield rows
        return
    # A heading may lie across the columns, above or below them.
    for start, end in dict.fromkeys([(0, len(rows)), (full[0], full[-1] + 1)]):
        columns = _columns([_text_box(number, [[run]]) for number in range(start, end) for run in rows[number]])
        if len(columns) > 1 and all(_is_prose([box.rows[0][0] for box in column]) for column in columns):
            yield from filter(None, [rows[:start]])
            for column in reversed(columns) if from_right else columns:
                lines = groupby(sorted(column, key=attrgetter("drawn")), key=attrgetter("drawn"))
                yield [[box.rows[0][0] for box in line] for _, line in lines]
            yield from filter(None, [rows[end:]])
            return
    yield rows


def _has_long_lines(rows: list[Row]) -> bool:
    """Half the lines of prose are long, so most tables can be told from it without finding their columns."""
    lengths = [len(run.text) for row in rows if len(row) > 1 for run in row]
    return sum(length >= PROSE_LENGTH for length in lengths) >= len(lengths) / 4


def _is_prose(runs: list[TextRun]) -> bool:
    """Whether most lines are long and fill the column, as wrapped text does and cells do not."""
    fills = median(run.width for run in runs) > 0.8 * extent(runs).width
    return len(runs) >= PROSE_LINES and fills and median(len(run.text) for run in runs) >= PROSE_LENGTH


def _text_box(drawn: int, rows: list[Row]) -> TextBox:
    whole = extent([run for row in rows for run in row])
    slack = min(rows[0][0].height if rows[0][0].text else 10, whole.height, whole.width) * SLACK
    return TextBox(drawn, whole.left + slack, whole.bottom + slack, whole.right - slack, whole.top - slack, rows)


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
    if not all(run.text for column in cells for run in column):
        return []
    if len(cells) < 2 or not any(map(_is_numeric, cells[1:])) or any(map(_is_prose, cells)):
        return []
    rows = _rows(sorted((run for column in cells for run in column), key=lambda run: -run.top - run.bottom))
    return rows if sum(len(row) >= len(columns) for row in rows) > len(rows) * 0.7 else []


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
        section = Section(list(band), _outline(band), min(drawn), max(drawn))
        while (
            sections
            and section.first < (above := sections[-1]).last
            and (above.first < section.last or _is_close(above, band))
        ):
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


def _outline(boxes: list[TextBox]) -> list[TextBox]:
    return [replace(column[0], right=max(box.right for box in column)) for column in _columns(boxes)]
