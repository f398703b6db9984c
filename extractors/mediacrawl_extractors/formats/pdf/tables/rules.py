"""The lines that a reader sees on a page, and the frames that they make."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from msgspec import Struct

from mediacrawl_extractors.formats.pdf.page import Drawing
from mediacrawl_extractors.formats.pdf.page.geometry import Box, union

# Lines that come this near, in points, are one line or meet.
NEAR = 3
SHORTEST = 6
# More lines than this in one direction are hatching.
MAX_RULES, MAX_FILLS = 1500, 5000


class Rule(NamedTuple):
    # The y of a horizontal rule, or the x of a vertical one.
    at: float
    start: float
    end: float


class Frame(Struct):
    """Rules that meet."""

    box: Box
    horizontal: list[Rule]
    vertical: list[Rule]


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


def frames_of(horizontal: list[Rule], vertical: list[Rule]) -> list[Frame]:
    """Groups the rules that meet. Horizontal rules that meet none are grouped if they are level and nearly touch."""
    parents = list(range(len(horizontal) + len(vertical)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = index = parents[parents[index]]
        return index

    levels = [rule.at for rule in horizontal]
    for number, (x, bottom, top) in enumerate(vertical, len(horizontal)):
        for index in range(bisect_left(levels, bottom - NEAR), bisect_right(levels, top + NEAR)):
            if horizontal[index].start - NEAR <= x <= horizontal[index].end + NEAR:
                parents[root(index)] = root(number)
    for index in range(1, len(horizontal)):
        before, rule = horizontal[index - 1], horizontal[index]
        if (
            before.at == rule.at
            and rule.start - before.end < 4 * NEAR
            and root(index) == index
            and root(index - 1) < len(horizontal)
        ):
            parents[index] = root(index - 1)
    groups: dict[int, tuple[list[Rule], list[Rule]]] = {}
    for index, rule in enumerate([*horizontal, *vertical]):
        groups.setdefault(root(index), ([], []))[index >= len(horizontal)].append(rule)
    return [
        Frame(
            union([(a, y, b, y) for y, a, b in horizontals] + [(x, a, x, b) for x, a, b in verticals]),
            horizontals,
            verticals,
        )
        for horizontals, verticals in groups.values()
        if horizontals
    ]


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
