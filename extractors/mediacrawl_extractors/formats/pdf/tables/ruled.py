"""Finds the boxes that rules mark out as tables."""

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from mediacrawl_extractors.formats.pdf.page.geometry import Box, union
from mediacrawl_extractors.formats.pdf.page.patterns import LONE_MARKER, SOURCE_NOTE, is_caption
from mediacrawl_extractors.formats.pdf.page.runs import TextRun, rows_by_baseline
from mediacrawl_extractors.formats.pdf.tables.rules import NEAR, Frame

# The rules of one table start and end within this many points of each other.
SAME_WIDTH = 8
NARROWEST, MAX_FRAMES = 50, 300

Content = Literal["bordered", "cells", "label", "nothing", "prose"]


def stacks_of(frames: list[Frame]) -> list[list[Frame]]:
    """Frames of one width, from the top down."""
    stacks: list[list[Frame]] = []
    wide = [frame for frame in frames if frame.box[2] - frame.box[0] >= NARROWEST]
    for frame in sorted(wide, key=lambda frame: -frame.box[3])[:MAX_FRAMES]:
        for stack in stacks:
            if abs(stack[-1].box[0] - frame.box[0]) < SAME_WIDTH > abs(stack[-1].box[2] - frame.box[2]):
                stack.append(frame)
                break
        else:
            stacks.append([frame])
    return [stack for stack in stacks if len(stack) > 1 or stack[0].vertical]


def ruled_boxes(stack: list[Frame], runs: list[TextRun]) -> Iterator[Box]:
    """A stack may hold several tables, with captions, notes and prose between them."""
    left, bottom, right, top = whole = union(frame.box for frame in stack)
    width = right - left
    borders = [rule for frame in stack for rule in frame.vertical if left + SAME_WIDTH < rule.at < right - SAME_WIDTH]
    long = {rule.at for frame in stack for rule in frame.horizontal if rule.end - rule.start > width * 0.6}
    levels = sorted(long | {frame.box[edge] for frame in stack for edge in (1, 3)})
    levels = [y for before, y in pairwise([bottom - 2 * NEAR, *levels]) if y - before > NEAR]
    bands: list[list[TextRun]] = [[] for _ in range(len(levels) + 1)]
    for run in runs:
        if run.left < right and run.right > left and bottom < (middle := (run.top + run.bottom) / 2) < top:
            bands[bisect(levels, middle)].append(run)
    kept: list[tuple[Content, float, float]] = []
    for (low, high), band in reversed(list(zip(pairwise(levels), bands[1:], strict=False))):
        is_bordered = any(min(rule.end, high) - max(rule.start, low) > min((high - low) / 2, 8) for rule in borders)
        content = "bordered" if is_bordered else _content(band, whole, high - low)
        is_framed = any(frame.box[1] - NEAR <= low and high <= frame.box[3] + NEAR for frame in stack)
        follows_grid = bool(kept) and kept[-1][0] == "bordered" and len(kept) > 1
        if content == "prose" or (follows_grid and not is_framed and content != "cells"):
            yield from _trimmed(kept, left, right)
            kept = []
        else:
            kept.append((content, low, high))
    yield from _trimmed(kept, left, right)


def _trimmed(bands: list[tuple[Content, float, float]], left: float, right: float) -> Iterator[Box]:
    filled = [index for index, band in enumerate(bands) if band[0] in ("bordered", "cells")]
    if filled:
        yield left, bands[filled[-1]][1], right, bands[filled[0]][2]


def _content(runs: list[TextRun], table: Box, height: float) -> Content:
    """What lies between two rules."""
    if not runs:
        return "nothing" if height < 30 else "prose"
    rows, width = rows_by_baseline(runs), table[2] - table[0]
    if any(run.left < table[0] - 15 or run.right > table[2] + 15 for run in runs):
        return "prose"
    if any(is_caption(row[0].text) or SOURCE_NOTE.match(row[0].text) for row in (rows[0], rows[-1])):
        return "prose"
    with_cells = sum(map(_has_cells, rows))
    long = sum(max(run.width for run in row) > width * 0.7 and not _has_cells(row) for row in rows)
    gaps = [above[0].bottom - row[0].top for above, row in pairwise(rows)]
    if max(gaps, default=0) > rows[0][0].height * 6 or (long > 1 and long > with_cells / 3):
        return "prose"
    # A line that stands alone and well apart is a heading or a sentence, and the rule beyond it is not the table's.
    usual = sorted(gaps)[len(gaps) // 2] if gaps else 0
    for row, gap in zip((rows[0], rows[-1]), gaps[:1] + gaps[-1:], strict=False):
        if not _has_cells(row) and gap > max(usual, 0) + row[0].height * 0.6:
            return "prose"
    if (
        len(rows) > 3
        and any(not _has_cells(row) and _is_sentence(row, width) for row in rows)
        and with_cells < len(rows) * 0.75
    ):
        return "prose"
    if max(row[0].height for row in rows) > sorted(row[0].height for row in rows)[len(rows) // 2] * 1.19:
        return "prose"
    is_narrow = all(row[-1].right - row[0].left < width / 2 for row in rows if not _has_cells(row))
    # The rest of a row from the page before has text in only some columns.
    is_rest = is_narrow and rows[0][0].text[0].islower() and rows[0][0].left > table[0] + width / 10
    if is_rest or (with_cells and (is_narrow or with_cells >= len(rows) / 5)):
        return "cells"
    return "label" if len(rows) <= 2 and height < rows[0][0].height * (len(rows) + 2.2) else "prose"


def _is_sentence(row: list[TextRun], width: float) -> bool:
    return row[-1].right - row[0].left > width * 0.8 and sum(run.text.count(" ") for run in row) > 9


def _has_cells(row: list[TextRun]) -> bool:
    if len(row) > 1 and LONE_MARKER.fullmatch(row[0].text):
        row = row[1:]
    return any(run.left - before.right > run.height * 0.6 for before, run in pairwise(row))
