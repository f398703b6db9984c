"""Finds tables by their white space alone: lines whose cells stand under each other."""

from collections.abc import Iterator
from itertools import pairwise

from mediacrawl_extractors.formats.pdf.page.patterns import LONE_MARKER, SOURCE_NOTE, is_caption
from mediacrawl_extractors.formats.pdf.page.runs import TextRun
from mediacrawl_extractors.formats.pdf.tables.columns import Gutter, gutters
from mediacrawl_extractors.formats.pdf.tables.phrases import PhraseLine

# A line of prose has this many characters, and a paragraph this many such lines that are about as wide.
PROSE_LENGTH, PROSE_LINES = 32, 3
# The most space between two rows, in line heights, and the most lines in a row with only one cell.
ROW_GAP, MAX_LONE_LINES = 2.6, 4
LEAST_ROWS = 3


def prose_of(runs: list[TextRun]) -> set[int]:
    """The ids of the runs in paragraphs. They may stand beside a table, in another column of the page."""
    found: set[int] = set()
    # What is drawn right after a short run that stands beside it is a cell, however long.
    cells = {
        id(run)
        for before, run in pairwise(runs)
        if before.right + 4 < run.left
        and abs(before.top - run.top) < run.height * 1.6
        and 0 < len(before.text) < 20
        and not LONE_MARKER.fullmatch(before.text)
        and run.left - before.right > run.height * 0.8
    }
    stacks: dict[int, list[TextRun]] = {}
    closed: list[list[TextRun]] = []
    for run in sorted((run for run in runs if len(run.text) >= PROSE_LENGTH), key=lambda run: -run.top):
        for key in (place := int(run.left // 20), place - 1, place + 1):
            if (
                (stack := stacks.get(key))
                and 0 < stack[-1].top - run.top < run.height * 2.1
                and stack[-1].width > run.width * 0.8
            ):
                stack.append(run)
                break
        else:
            closed.append(stacks.setdefault(place, []))
            stacks[place] = [run]
    for stack in [*closed, *stacks.values()]:
        is_cell = len(stack) < 8 and any(id(run) in cells for run in stack)
        if (
            len(stack) >= PROSE_LINES
            and not is_cell
            and sum(not run.text[0].isupper() for run in stack[1:]) * 2 >= len(stack) - 1
        ):
            found.update(map(id, stack))
    return found


def aligned_lines(lines: list[PhraseLine], prose: list[TextRun]) -> Iterator[list[PhraseLine]]:
    """Stretches of lines that may be a table."""
    start = 0
    while start < len(lines):
        end = _stretch_end(lines, start, prose) if has_cells(lines[start]) else start + 1
        if sum(map(has_cells, lines[start:end])) >= LEAST_ROWS and not _stands_apart(lines[start:end]):
            above = adjoining_lines(lines[start:end], lines[max(start - 2, 0) : start][::-1], takes_rows=False)
            end += len(adjoining_lines(lines[start:end], lines[end : end + 8], takes_rows=False))
            yield lines[start - len(above) : end]
            start = end
        else:
            start += 1


def _stands_apart(lines: list[PhraseLine]) -> bool:
    """Whether the first line is further from the rest than they are from each other, as a running head is."""
    first, *others = (above[0].bottom - line[0].top for above, line in pairwise(lines))
    return first > max(others) + lines[0][0].top - lines[0][0].bottom and len(lines[0]) < max(map(len, lines)) - 1


def has_cells(line: PhraseLine) -> bool:
    return len(line) > 2 or (
        len(line) == 2 and not LONE_MARKER.fullmatch(line[0].text) and not is_caption(line[0].text)
    )


def _stretch_end(lines: list[PhraseLine], start: int, prose: list[TextRun]) -> int:
    end, spaces = start + 1, _spaces(lines[start])
    left, right = lines[start][0].left, lines[start][-1].right
    for index in range(start + 1, len(lines)):
        above, line = lines[index - 1], lines[index]
        height = line[0].top - line[0].bottom
        if (
            above[0].bottom - line[0].top > height * ROW_GAP
            or index - end >= MAX_LONE_LINES
            or _is_caption_or_note(line)
        ):
            break
        if any(
            line[0].top < run.top < above[0].top and run.left < right - 20 and run.right > left + 20
            for run in prose
            if above[0].bottom - line[0].top > height * 0.8
        ):
            break
        if has_cells(line):
            if _crossed(spaces, line) * 2 > len(spaces) and _crossed(_spaces(line), lines[end - 1]) * 2 > len(line) - 1:
                break
            end, left, right = index + 1, min(left, line[0].left), max(right, line[-1].right)
            if len(line) > len(spaces):
                spaces = _spaces(line)
        elif line[0].left < left + height * 2 and line[-1].right - line[0].left > (right - left) * 0.7:
            break
    return end


def _is_caption_or_note(line: PhraseLine) -> bool:
    return is_caption(line[0].text) or bool(SOURCE_NOTE.match(line[0].text))


def _spaces(line: PhraseLine) -> list[Gutter]:
    return [(before.right, after.left) for before, after in pairwise(line)]


def _crossed(spaces: list[Gutter], line: PhraseLine) -> int:
    return sum(any(phrase.left < left + 1 and phrase.right > right - 1 for phrase in line) for left, right in spaces)


def adjoining_lines(table: list[PhraseLine], lines: list[PhraseLine], takes_rows: bool = True) -> list[PhraseLine]:
    """The first of `lines` that fit the table's columns. `lines` lead away from its top or its bottom."""
    if not lines or not (spaces := gutters(table)):
        return []
    is_below = lines[0][0].top < table[0][0].top
    last, count = table[-1] if is_below else table[0], 0
    for index, line in enumerate(lines):
        step = abs(last[0].top - line[0].top) / (line[0].top - line[0].bottom)
        if (
            step > 2.4
            or _is_caption_or_note(line)
            or _crossed(spaces, line)
            or index - count > 2
            or (has_cells(line) and not takes_rows)
        ):
            break
        # The rest of a cell that is wrapped.
        is_wrapped = step < 1 or (
            step < 1.65 and (line[0].left > spaces[0][0] or (is_below and line[0].text[0].islower()))
        )
        if has_cells(line) or (is_wrapped and index == count and line[0].left < table[0][-1].right + 100):
            count = index + 1
        last = line
    return lines[:count]


def page_gutters(prose: list[TextRun], runs: list[TextRun]) -> list[float]:
    """An x beside each column of prose that has other text next to it."""
    columns: list[tuple[float, float]] = []
    for run in sorted(prose, key=lambda run: run.width):
        touched = [index for index, (left, right) in enumerate(columns) if run.left < right and left < run.right]
        if not touched:
            columns.append((run.left, run.right))
        elif len(touched) == 1 and run.width < (old := columns[touched[0]])[1] - old[0] + run.height * 8:
            columns[touched[0]] = min(old[0], run.left), max(old[1], run.right)
    columns.sort()
    found = [(before[1] + after[0]) / 2 for before, after in pairwise(columns)]
    if columns and any(run.right < columns[0][0] - 40 for run in runs):
        found.insert(0, columns[0][0] - 4)
    if columns and any(run.left > columns[-1][1] + 4 for run in runs):
        found.append(columns[-1][1] + 4)
    return [x for x in found if sum(run.left < x < run.right for run in prose) < len(prose) * 0.6]
