"""The lines that a reader sees on a page, and the frames that they make."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from mediacrawl_extractors.formats.pdf.page import Drawing
from mediacrawl_extractors.formats.pdf.page.geometry import Box, overlaps, union
from mediacrawl_extractors.formats.pdf.page.runs import Row, box_of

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
    horizontal, vertical = [], []
    for left, bottom, right, top in [*drawing.rules, *_fill_edges(drawing)]:
        if right - left >= top - bottom:
            horizontal.append(Rule((bottom + top) / 2, left, right))
        else:
            vertical.append(Rule((left + right) / 2, bottom, top))
    horizontal, vertical = _merged(horizontal), _merged(vertical)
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


def _merged(rules: list[Rule]) -> list[Rule]:
    levels: list[list[Rule]] = []
    for rule in sorted(rules):
        if not levels or rule.at - levels[-1][0].at > NEAR:
            levels.append([])
        levels[-1].append(rule)
    merged = []
    for level in levels:
        at = (level[0].at + level[-1].at) / 2
        level.sort(key=itemgetter(1))
        _, start, end = level[0]
        for _, next_start, next_end in level:
            if next_start > end + NEAR:
                merged.append(Rule(at, start, end))
                start = next_start
            if next_end > end:
                end = next_end
        merged.append(Rule(at, start, end))
    return [rule for rule in merged if rule.end - rule.start >= SHORTEST]


def without_underlines(horizontal: list[Rule], rows: list[Row]) -> list[Rule]:
    """Leaves out the lines under words and through them, which go no further than the words do."""
    underlines = set()
    for row in rows if horizontal else ():
        _, bottom, _, top = box_of(row[0])
        low, high = bottom - (top - bottom) / 6, top - (top - bottom) / 4
        for rule in horizontal[bisect_left(horizontal, (low,)) : bisect_right(horizontal, (high,))][:MAX_FRAMES]:
            covered = sum(max(min(run.right, rule.end) - max(run.left, rule.start), 0) for run in row)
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
            box = union([(rule.at, rule.start, rule.at, rule.end), *((a, rule.start, b, rule.end) for _, a, b in met)])
            joined = [group for group in groups[-MAX_FRAMES:] if overlaps(group[0], (box[0], low, box[2], high))]
            groups[-MAX_FRAMES:] = [group for group in groups[-MAX_FRAMES:] if group not in joined]
            groups.append((union([box, *(box for box, _ in joined)]), [rule, *(it for _, own in joined for it in own)]))
    inner = [[(box[0], start, box[2], end) for _, start, end in within([], own, box)[1]] for box, own in groups]
    return [union(boxes) for boxes in inner if boxes]


def within(horizontal: list[Rule], vertical: list[Rule], box: Box) -> tuple[list[Rule], list[Rule]]:
    """The rules that reach into a box, without those along its edges."""
    left, bottom, right, top = box
    return (
        [
            rule
            for rule in horizontal
            if bottom + 1 < rule.at < top - 1 and rule.start < right - NEAR and rule.end > left + NEAR
        ],
        [
            rule
            for rule in vertical
            if left + SHORTEST < rule.at < right - SHORTEST and rule.start < top - NEAR and rule.end > bottom + NEAR
        ],
    )
