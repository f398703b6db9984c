"""Finds tables by their white space alone: lines whose cells stand under each other."""

from collections.abc import Iterator
from itertools import pairwise

from mediacrawl_extractors.formats.pdf.runs import Run
from mediacrawl_extractors.formats.pdf.tables.columns import Gutter, gutters
from mediacrawl_extractors.formats.pdf.tables.phrases import PhraseLine
from mediacrawl_extractors.formats.pdf.wording import LONE_MARKER, SOURCE_NOTE, is_caption

# A line of prose has this many characters, and a paragraph this many such lines that are about as wide.
PROSE_LENGTH, PROSE_LINES = 32, 3
# The most space between two rows, in line heights, and the most lines in a row with only one cell.
ROW_GAP, MAX_LONE_LINES = 2.6, 4
LEAST_ROWS = 3


def prose_of(runs: list[Run]) -> set[int]:
    """The ids of the runs in paragraphs. They may stand beside a table, in another column of the page."""
    found: set[int] = set()
    stacks: dict[int, list[Run]] = {}
    closed: list[list[Run]] = []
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
        if len(stack) >= PROSE_LINES and sum(not run.text[0].isupper() for run in stack[1:]) * 2 >= len(stack) - 1:
            found.update(map(id, stack))
    return found


def aligned_lines(lines: list[PhraseLine], prose: list[Run]) -> Iterator[list[PhraseLine]]:
    """Stretches of lines that may be a table."""
    start = 0
    while start < len(lines):
        end = _stretch_end(lines, start, prose) if is_parted(lines[start]) else start + 1
        if sum(map(is_parted, lines[start:end])) >= LEAST_ROWS:
            yield lines[start:end]
            start = end
        else:
            start += 1


def is_parted(line: PhraseLine) -> bool:
    return len(line) > 2 or (
        len(line) == 2 and not LONE_MARKER.fullmatch(line[0].text) and not is_caption(line[0].text)
    )


def _stretch_end(lines: list[PhraseLine], start: int, prose: list[Run]) -> int:
    end, spaces = start + 1, _spaces(lines[start])
    left, right = lines[start][0].left, lines[start][-1].right
    for index in range(start + 1, len(lines)):
        above, line = lines[index - 1], lines[index]
        height = line[0].top - line[0].bottom
        if above[0].bottom - line[0].top > height * ROW_GAP or index - end >= MAX_LONE_LINES or _is_remark(line):
            break
        if any(
            line[0].top < run.top < above[0].top and run.left < right - 20 and run.right > left + 20
            for run in prose
            if above[0].bottom - line[0].top > height * 0.8
        ):
            break
        if is_parted(line):
            if _crossed(spaces, line) * 2 > len(spaces) and _crossed(_spaces(line), lines[end - 1]) * 2 > len(line) - 1:
                break
            end, left, right = index + 1, min(left, line[0].left), max(right, line[-1].right)
            if len(line) > len(spaces):
                spaces = _spaces(line)
        elif line[0].left < left + height * 2 and line[-1].right - line[0].left > (right - left) * 0.7:
            break
    return end


def _is_remark(line: PhraseLine) -> bool:
    return is_caption(line[0].text) or bool(SOURCE_NOTE.match(line[0].text))


def _spaces(line: PhraseLine) -> list[Gutter]:
    return [(before.right, after.left) for before, after in pairwise(line)]


def _crossed(spaces: list[Gutter], line: PhraseLine) -> int:
    return sum(any(phrase.left < left + 1 and phrase.right > right - 1 for phrase in line) for left, right in spaces)


def following(table: list[PhraseLine], lines: list[PhraseLine]) -> list[PhraseLine]:
    """Those of the lines, which run on from the table's top or bottom, that keep to its columns."""
    spaces, count = gutters(table), 0
    last = min(table[0], table[-1], key=lambda line: abs(line[0].top - lines[0][0].top)) if lines else table[0]
    for index, line in enumerate(lines):
        height = line[0].top - line[0].bottom
        if (
            abs(last[0].top - line[0].top) > height * 2.4
            or _is_remark(line)
            or _crossed(spaces, line)
            or index - count > 2
        ):
            break
        if is_parted(line):
            count = index + 1
        last = line
    return lines[:count]
