"""Where a table's columns part: at its rules, and at the white space that runs down it."""

from bisect import bisect, insort
from collections import Counter
from itertools import chain, pairwise

from mediacrawl_extractors.formats.pdf.page.patterns import LONE_MARKER, NUMERIC
from mediacrawl_extractors.formats.pdf.tables.phrases import NUMBER_GAP, Phrase, PhraseLine, phrase_of, spacing
from mediacrawl_extractors.formats.pdf.tables.rules import Rule

# Headings may lie across a gutter, in at most this share of the lines on its emptier side.
CROSSED_SHARE = 0.4
NARROWEST = 18


def gutters(lines: list[PhraseLine]) -> list[tuple[float, float]]:
    """The valleys in the count of lines that have text at each x."""
    phrases = [phrase for line in lines if len(line) > 1 for phrase in line]
    edges = sorted([(it.left, 1) for it in phrases] + [(it.right, -1) for it in phrases])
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


def separators(lines: list[PhraseLine], vertical: list[Rule]) -> list[float]:
    """The x between each column and the next."""
    borders = sorted({rule.at for rule in vertical})
    found, alone = list(borders), [line[0] for line in lines if len(line) == 1]
    for left, right in gutters(lines):
        if bisect(borders, left - 2) == bisect(borders, right + 2):
            # The middle of the gutter, moved right past any line of one cell that reaches into it.
            insort(found, (max([left, *(it.right for it in alone if it.left < left < it.right < right)]) + right) / 2)
    index = 0
    while index < len(found):
        left, right = found[index - 1] if index else -1e9, found[index + 1] if index + 1 < len(found) else 1e9
        if found[index] in borders or _separates_cells(lines, left, found[index], right, borders):
            index += 1
        else:
            del found[index]
    return _without_empty_columns(found, lines, borders)


def _separates_cells(lines: list[PhraseLine], left: float, x: float, right: float, borders: list[float]) -> bool:
    """Whether enough lines have a cell on both sides of the gutter. One offset heading is not enough."""
    near = [phrase for line in lines for phrase in line if left < (phrase.left + phrase.right) / 2 < right]
    crossing = len([it for it in near if it.left < x < it.right])
    # Cells that are centred in their row may overlap in height without sharing a line.
    level = [(a, b) if a.left < b.left else (b, a) for a, b in pairwise(near) if a.bottom < b.top - 1]
    pairs = [(before, after) for before, after in level if before.right <= x <= after.left]
    if not borders:
        return len(pairs) > 1 or (len(pairs) == 1 and not crossing)
    if all(LONE_MARKER.fullmatch(before.text) or LONE_MARKER.fullmatch(after.text) for before, after in pairs):
        return False
    numeric, filled = sum(after.is_numeric for _, after in pairs), len({round(it.bottom) for it in near})
    return len(pairs) > max(crossing, 1) and (numeric >= max(filled * 0.4, 2) or len(pairs) >= max(filled * 0.7, 3))


def _without_empty_columns(found: list[float], lines: list[PhraseLine], borders: list[float]) -> list[float]:
    """Drops the separators of empty columns, except for wide columns between two vertical rules."""
    used = {bisect(found, phrase.left + 1) for line in lines for phrase in line}
    ruled = [left in borders and right in borders and right - left > NARROWEST for left, right in pairwise(found)]
    used.update(column for column, is_ruled in enumerate(ruled, 1) if is_ruled)
    if found and found[-1] in borders and len(lines) > 1:
        used.add(len(found))
    return [found[column - 1] for column in sorted(used)[1:]]


def place(lines: list[PhraseLine], found: list[float]) -> None:
    """Gives each phrase its columns. One whose words line up with the cells of two columns is two phrases."""
    # For each column: where its cells start, and where those that are numbers end.
    edges: Counter[tuple[int, int]] = Counter()
    for phrase in chain.from_iterable(lines):
        phrase.first, phrase.last = bisect(found, phrase.left), bisect(found, phrase.right)
    if crossed := [line for line in lines if [it for it in line if it.first != it.last]]:
        within = [phrase for line in lines for phrase in line if phrase.first == phrase.last]
        edges.update([(it.first, round(it.left)) for it in within])
        edges.update([(it.first, -round(it.right)) for it in within if it.is_numeric])
    for line in crossed:
        line[:] = [part for phrase in line for part in _split(phrase, found, edges)]
        for phrase in line:
            slack = min((phrase.right - phrase.left) / 3, 2)
            phrase.first = bisect(found, phrase.left + slack)
            phrase.last = max(bisect(found, phrase.right - slack), phrase.first)
        for before, phrase in pairwise(line):
            if before.first < before.last == phrase.first:
                before.last -= 1
            elif before.last == phrase.first < phrase.last:
                phrase.first += 1


def _split(phrase: Phrase, found: list[float], edges: Counter[tuple[int, int]]) -> list[Phrase]:
    if phrase.first == phrase.last or not all(run.starts for run in phrase.runs):
        return [phrase]
    words = [word for run in phrase.runs for word in run.cut(at for at, _, _ in run.spaces())]
    cells, least_gap = [words[:1]], min((b.left - a.right for a, b in pairwise(words)), default=0) * (len(words) > 2)
    for before, word in pairwise(words):
        column = bisect(found, (word.left + word.right) / 2)
        is_amount = NUMERIC.fullmatch(word.text) and edges[column, -round(word.right)] > 0
        is_aligned = edges[column, round(word.left)] > 1 and (
            word.text[0].isupper() or word is words[-1] or NUMERIC.fullmatch(before.text)
        )
        is_apart = word.left - before.right > max(word.height * NUMBER_GAP * spacing(word), least_gap * 1.8)
        if bisect(found, cells[-1][0].left + 1) < column and (is_amount or is_aligned or is_apart):
            cells.append([])
        cells[-1].append(word)
    return [phrase_of(cell) for cell in cells] if len(cells) > 1 else [phrase]
