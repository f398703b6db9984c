"""The lines that a reader sees on a page, and the frames that they make."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from mediacrawl_extractors.formats.pdf.page import Drawing
from mediacrawl_extractors.formats.pdf.page.geometry import Box, overlaps, union
from mediacrawl_extractors.formats.pdf.page.runs import Row

# Lines that come this near, in points, are one line or meet.
NEAR = 3
SHORTEST = 6
# More lines than this in one direction are hatching.
MAX_RULES, MAX_FILLS = 1500, 5000
MAX_FRAMES = 50


class Rule(NamedTuple):
    # The y of a horizontal rule, or the x of a vertical one.
    at: float
    start: float
    end: float


def rules_of(drawing: Drawing) -> tuple[list[Rule], list[Rule]]:
    """The horizontal and the vertical rules, each sorted. The edges of shading count too."""
    boxes = [*drawing.rules, *_fill_edges(drawing)]
    horizontal = _merged([((y0 + y1) / 2, x0, x1) for x0, y0, x1, y1 in boxes if x1 - x0 >= y1 - y0])
    vertical = _merged([((x0 + x1) / 2, y0, y1) for x0, y0, x1, y1 in boxes if x1 - x0 < y1 - y0])
    return (horizontal, vertical) if max(len(horizontal), len(vertical)) <= MAX_RULES else ([], [])


def _fill_edges(drawing: Drawing) -> Iterator[Box]:
    """A cell's shading is often drawn in many pieces, whose inner edges do not show."""
    if sum(map(len, drawing.fills.values())) > MAX_FILLS:
        return
    for boxes in drawing.fills.values():
        strips: defaultdict[int, list[Box]] = defaultdict(list)
        for box in boxes:
            for strip in range(int(box[1] // 16), min(int(box[3] // 16), int(box[1] // 16) + 200) + 1):
                strips[strip].append(box)
        for left, bottom, right, top in boxes:
            x, y = (left + right) / 2, (bottom + top) / 2
            for beyond_x, beyond_y, edge in (
                (left - 0.3, y, (left, bottom, left, top)),
                (right + 0.3, y, (right, bottom, right, top)),
                (x, bottom - 0.3, (left, bottom, right, bottom)),
                (x, top + 0.3, (left, top, right, top)),
            ):
                for box in strips.get(int(beyond_y // 16), ())[:200]:
                    if box[0] <= beyond_x <= box[2] and box[1] <= beyond_y <= box[3]:
                        break
                else:
                    yield edge


def _merged(rules: list[tuple[float, float, float]]) -> list[Rule]:
    rules.sort()
    merged, first = [], 0
    while first < len(rules):
        after = bisect_right(rules, (rules[first][0] + NEAR, math.inf), first + 1)
        at, level = (rules[first][0] + rules[after - 1][0]) / 2, sorted(rules[first:after], key=itemgetter(1))
        (_, start, end), first = level[0], after
        for _, next_start, next_end in level:
            if next_start > end + NEAR:
                merged.append((at, start, end))
                start = next_start
            end = next_end if next_end > end else end
        merged.append((at, start, end))
    return [Rule(*rule) for rule in merged if rule[2] - rule[1] >= SHORTEST]


def without_underlines(horizontal: list[Rule], rows: list[Row]) -> list[Rule]:
    """Leaves out the lines under words and through them, which go no further than the words do."""
    underlines, levels = set(), [rule.at for rule in horizontal]
    for row in rows if horizontal else ():
        bottom, top = row[0].bottom, row[0].top
        start, end = bisect_left(levels, bottom - (top - bottom) / 6), bisect_left(levels, top - (top - bottom) / 4)
        for rule in horizontal[start:end][:MAX_FRAMES] if start < end else ():
            covered = sum([max(min(run.right, rule.end) - max(run.left, rule.start), 0) for run in row])
            if rule.end - rule.start - covered < (top - bottom) * 0.6:
                underlines.add(rule)
    return [rule for rule in horizontal if rule not in underlines]


def frames_of(horizontal: list[Rule], vertical: list[Rule]) -> list[Box]:
    """The box of each stretch of the page that has borders between columns, and rules across them."""
    groups: list[tuple[Box, list[Rule]]] = []
    for rule in vertical:
        low, high = rule.start - NEAR, rule.end + NEAR
        met = horizontal[bisect_left(horizontal, (low,)) : bisect_right(horizontal, (high,))]
        if met := [other for other in met if other.start - NEAR <= rule.at <= other.end + NEAR]:
            _, starts, ends = zip(*met, strict=True)
            box = min(rule.at, *starts), rule.start, max(rule.at, *ends), rule.end
            joined = [group for group in groups[-MAX_FRAMES:] if overlaps(group[0], (box[0], low, box[2], high))]
            groups[-MAX_FRAMES:] = [group for group in groups[-MAX_FRAMES:] if group not in joined]
            groups.append((union([box, *(box for box, _ in joined)]), [rule, *(it for _, own in joined for it in own)]))
    inner = [[(box[0], start, box[2], end) for _, start, end in within([], own, box)[1]] for box, own in groups]
    return [union(boxes) for boxes in inner if boxes]


def within(horizontal: list[Rule], vertical: list[Rule], box: Box) -> tuple[list[Rule], list[Rule]]:
    """The rules that reach into a box, without those along its edges."""
    left, bottom, right, top = box
    low, high, first, last = bottom + 1, top - 1, left + SHORTEST, right - SHORTEST
    across = [it for it in horizontal if low < it.at < high and it.start < right - NEAR and it.end > left + NEAR]
    down = [it for it in vertical if first < it.at < last and it.start < top - NEAR and it.end > bottom + NEAR]
    return across, down
