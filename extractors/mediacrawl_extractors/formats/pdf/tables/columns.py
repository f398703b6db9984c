"""Where a table's columns part: at its rules, and at the white space that runs down it."""

from bisect import bisect
from itertools import pairwise

from mediacrawl_extractors.formats.pdf.tables.phrases import Phrase, PhraseLine
from mediacrawl_extractors.formats.pdf.tables.rules import Rule
from mediacrawl_extractors.formats.pdf.wording import LONE_MARKER

# Headings may lie across a gutter, in at most this share of the lines on its emptier side.
CROSSED_SHARE = 0.4
NARROWEST = 18
Gutter = tuple[float, float]


def gutters(lines: list[PhraseLine]) -> list[Gutter]:
    """The valleys in the count of lines that have text at each x."""
    edges = [
        edge for line in lines if len(line) > 1 for phrase in line for edge in ((phrase.left, 1), (phrase.right, -1))
    ]
    edges.sort()
    found = []
    peak = count = 0
    valley: tuple[int, float, float] | None = None
    for (x, step), (next_x, _) in pairwise(edges):
        count += step
        if valley and count > valley[0] and valley[0] <= min(peak, count) * CROSSED_SHARE:
            found.append(valley[1:])
            peak, valley = count, None
        elif count >= peak:
            peak, valley = count, None
        elif next_x - x > 1 and (not valley or (count, x - next_x) < (valley[0], valley[1] - valley[2])):
            valley = count, x, next_x
    return found


def separators(lines: list[PhraseLine], down: list[Rule]) -> list[float]:
    """The x between each column and the next."""
    walls = sorted({rule.at for rule in down})
    open_gutters = [
        (left, right) for left, right in gutters(lines) if not any(left - 2 <= x <= right + 2 for x in walls)
    ]
    found = sorted([*walls, *(_within(gutter, lines) for gutter in open_gutters)])
    index = 0
    while index < len(found):
        left, right = found[index - 1] if index else -1e9, found[index + 1] if index + 1 < len(found) else 1e9
        if found[index] in walls or _parts_cells(lines, left, found[index], right, walls):
            index += 1
        else:
            del found[index]
    return _without_empty_columns(found, lines, walls)


def _within(gutter: Gutter, lines: list[PhraseLine]) -> float:
    """A line that is alone may be longer than the others of its column."""
    left, right = gutter
    reach = max(
        (line[0].right for line in lines if len(line) == 1 and line[0].left < left < line[0].right < right),
        default=left,
    )
    return (reach + right) / 2


def _parts_cells(lines: list[PhraseLine], left: float, x: float, right: float, walls: list[float]) -> bool:
    """Whether lines have a cell on both sides of a gutter. A heading that is only set off from its column has not."""
    pairs: list[tuple[Phrase, Phrase]] = []
    crossing = filled = 0
    for line in lines:
        near = [phrase for phrase in line if left < (phrase.left + phrase.right) / 2 < right]
        filled += bool(near)
        crossing += any(phrase.left < x < phrase.right for phrase in near)
        pairs += [(before, after) for before, after in pairwise(near) if before.right <= x <= after.left]
    if not walls:
        return len(pairs) > 1 or (len(pairs) == 1 and not crossing)
    if all(LONE_MARKER.fullmatch(before.text) or LONE_MARKER.fullmatch(after.text) for before, after in pairs):
        return False
    figures = sum(after.is_quantity for _, after in pairs)
    return len(pairs) > max(crossing, 1) and (figures >= max(filled * 0.4, 2) or len(pairs) >= max(filled * 0.7, 3))


def _without_empty_columns(found: list[float], lines: list[PhraseLine], walls: list[float]) -> list[float]:
    """One between two walls is a column all the same, unless it is only a gap."""
    used = {bisect(found, phrase.left + 1) for line in lines for phrase in line}
    used |= {
        column
        for column, (left, right) in enumerate(pairwise(found), 1)
        if right - left > NARROWEST and left in walls and right in walls
    }
    if found and found[-1] in walls and len(lines) > 1:
        used.add(len(found))
    return [found[column - 1] for column in sorted(used)[1:]]


def place(lines: list[PhraseLine], found: list[float]) -> None:
    """Gives each phrase its columns. One that has a wide space just where two columns part is two phrases."""
    for line in lines:
        line[:] = [part for phrase in line for part in _split(phrase, found)]
        for phrase in line:
            slack = min((phrase.right - phrase.left) / 3, 2)
            phrase.first = bisect(found, phrase.left + slack)
            phrase.last = max(bisect(found, phrase.right - slack), phrase.first)
        for before, phrase in pairwise(line):
            if before.first < before.last == phrase.first:
                before.last -= 1
            elif before.last == phrase.first < phrase.last:
                phrase.first += 1


def _split(phrase: Phrase, found: list[float]) -> list[Phrase]:
    crossed = found[bisect(found, phrase.left) : bisect(found, phrase.right)]
    if not crossed or len(phrase.runs) > 1:
        return [phrase]
    [run] = phrase.runs
    reach, least = run.height, run.height * (0.7 if run.style.is_monospaced else 0.42)
    cuts = [
        at
        for at, left, right in run.spaces()
        if right - left > least and any(left - reach < x < right + reach for x in crossed)
    ]
    if not cuts:
        return [phrase]
    return [
        Phrase(part.text, part.left, part.bottom, part.right, part.top, part.style, [part]) for part in run.cut(cuts)
    ]
