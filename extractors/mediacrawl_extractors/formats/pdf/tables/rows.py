"""Which of a table's lines make one row, and which rows are its header. A rule starts a row; models decide the rest."""

import re
from bisect import bisect
from collections import Counter
from itertools import chain, pairwise

from msgspec import Struct

from mediacrawl_extractors.formats.pdf import models
from mediacrawl_extractors.formats.pdf.page.patterns import BULLET
from mediacrawl_extractors.formats.pdf.tables.phrases import Phrase, PhraseLine
from mediacrawl_extractors.formats.pdf.tables.rules import Rule

MAX_HEADER_ROWS = 4
# The chance that a new row needs. Real tables wrap their cells more often than the made-up ones of training.
NEEDED = 0.6
# So many cells stand for a line.
SAMPLE = 8
OPEN_ENDINGS = ("-", "\ufffe", ",", "/", "&", " and", " of", " or", " the", " in", " for", " to", " with")
# A figure that is whole, unlike "(0.3)" under an estimate or the "2007-" of a range.
WHOLE_NUMBER = re.compile(r"[-−$€£]?\d[\d,.]*(?<![,.])%?")
# In points: how far from a rule the middle of a line that lies on it may be.
ON_RULE = 2
OPEN_RANGE = re.compile(r"\d ?[-–]$")
YEAR = re.compile(r"(?:19|20)\d\d")
OF_ROW = ("rule", "cells", "first column", "numbers", "years", "bold", "spans", "lines", "length")
HEADER_NAMES = [f"{which}: {name}" for which in ("above", "own", "below", "last") for name in OF_ROW]


class TableRow(Struct):
    lines: list[PhraseLine]
    # The y of the rule above it, if there is one.
    rule: float | None = None
    is_header: bool = False


def rows_of(lines: list[PhraseLine], horizontal: list[Rule], has_borders: bool) -> list[TableRow]:
    levels = sorted({rule.at for rule in horizontal})
    labels = {at for at, line in enumerate(lines) if len(line) == 1 and _lies_on_rule(lines, at, levels)}
    bands = [bisect(levels, _middle(line) - ON_RULE * (at in labels)) for at, line in enumerate(lines)]
    doubtful = [at for at in range(1, len(lines)) if bands[at] == bands[at - 1]]
    doubtful = [at for at in doubtful if not _would_fuse(lines[at - 1 : at], lines[at])]
    doubtful = [at for at in doubtful if len(lines[at - 1]) > 1 or not _heads_group(lines[at - 1][0], lines[at])]
    features = map(_RowSplitter(lines, bands, has_borders, len(levels)).features, doubtful) if doubtful else ()
    chances = models.chances("row", [(lines, at) for at in doubtful], features)
    wrapped = {at for at, chance in zip(doubtful, chances, strict=True) if chance < NEEDED}
    wrapped.update(at for at in doubtful if at - 1 in labels or _goes_on(lines[at - 1], lines[at]))
    rows: list[TableRow] = []
    for at, (line, band) in enumerate(zip(lines, bands, strict=True)):
        if at in wrapped and not _would_fuse(rows[-1].lines[-8:], line):
            rows[-1].lines.append(line)
        else:
            is_ruled = band < len(levels) and (not at or band != bands[at - 1])
            rows.append(TableRow([line], levels[band] if is_ruled else None))
    _mark_header(rows, horizontal, has_borders)
    return rows


def _lies_on_rule(lines: list[PhraseLine], at: int, levels: list[float]) -> bool:
    """The label of a span stands where the rule between two of its rows would be."""
    y, near = _middle(lines[at]), chain(*lines[max(at - 1, 0) : at + 2])
    return (
        bisect(levels, y - ON_RULE) < bisect(levels, y + ON_RULE)
        and [it.first for it in near].count(lines[at][0].first) == 1
    )


def _heads_group(label: Phrase, line: PhraseLine) -> bool:
    """A label alone on its line, in another face than the label below it, stands for a group of rows."""
    own, other = label.style, line[0].style
    is_set_off = own.is_bold > other.is_bold or own.is_italic > other.is_italic
    return is_set_off and label.first == line[0].first == 0 and line[-1].is_numeric and not _runs_on(line[0])


def _goes_on(before: PhraseLine, line: PhraseLine) -> bool:
    """Whether one of the two is a label that stands a little off its row, or the second ends the first one's ranges."""
    if _middle(before) - _middle(line) < (line[0].top - line[0].bottom) * 0.55:
        return 1 in (len(before), len(line)) and {it.first for it in before}.isdisjoint([it.first for it in line])
    return line[-1].is_numeric and all(OPEN_RANGE.search(it.text) for it in before[-2:])


def _would_fuse(row: list[PhraseLine], line: PhraseLine) -> bool:
    """Whether a cell would be two figures, which read as one that the table does not have."""
    for phrase in (it for it in line if it.is_numeric and WHOLE_NUMBER.fullmatch(it.text)):
        above = [it for earlier in row for it in earlier if it.first == phrase.first]
        if above and WHOLE_NUMBER.fullmatch(above[0].text) and all(it.is_numeric for it in above):
            return True
    return False


def _mark_header(rows: list[TableRow], horizontal: list[Rule], has_borders: bool) -> None:
    """Each of the first rows is compared with its neighbours, and with the last row as a sample of the body."""
    count, sampled = min(MAX_HEADER_ROWS, len(rows) - 1), [*rows[: MAX_HEADER_ROWS + 1], rows[-1]]
    ends = [x for row in sampled for x in (row.lines[0][0].left, row.lines[0][-1].right)]
    columns = max(line[-1].last for row in sampled for line in row.lines) + 1
    left, right = min(ends), max(ends)
    *top, last = (-1,) * len(OF_ROW), *[_of_row(row, horizontal, left, right, columns) for row in sampled]
    table = {"rows": len(rows), "columns": columns, "borders": has_borders, "rules a row": len(horizontal) / len(rows)}
    features = (
        dict(zip(HEADER_NAMES, chain(*top[at : at + 3], last), strict=True), row=at, **table) for at in range(count)
    )
    chances = models.chances("header", [rows[: at + 1] for at in range(count)], features)
    for row, chance in zip(rows, chances, strict=False):
        if chance < 0.5:
            break
        row.is_header = True


def _of_row(row: TableRow, horizontal: list[Rule], left: float, right: float, columns: int) -> tuple[float, ...]:
    phrases = list(chain.from_iterable(row.lines))[: SAMPLE * 3]
    ruled = sum([min(it.end, right) - max(it.start, left) for it in horizontal if it.at == row.rule])
    numbers = [it.text for it in phrases if it.is_numeric and it.first]
    years, firsts = len(list(filter(YEAR.match, numbers))), {it.first for it in phrases}
    counts = len(numbers) - years, years, sum([it.style.is_bold for it in phrases])
    shares = [count / len(phrases) for count in counts]
    spans, length = sum([it.last - it.first for it in phrases]), len(phrases[-1].text)
    return ruled / (right - left or 1), len(firsts) / columns, min(firsts), *shares, spans, len(row.lines), length


def _middle(line: PhraseLine) -> float:
    return (line[0].top + line[0].bottom) / 2


class _RowSplitter:
    """Describes a line that no rule parts from the one above: it starts a row, or goes on with wrapped cells."""

    def __init__(self, lines: list[PhraseLine], bands: list[int], has_borders: bool, rules: int) -> None:
        self._lines, self._bands, self._has_borders, self._rules = lines, bands, has_borders, rules
        size = max(phrase.top - phrase.bottom for phrase in lines[len(lines) // 2])
        self._steps = [0, *((_middle(above) - _middle(line)) / size for above, line in pairwise(lines)), 0]
        self._ordered = sorted(step for step in self._steps if step > 0.9) or [0]
        self._band_sizes = Counter(bands)
        self._records = Counter(band for band, line in zip(bands, lines, strict=True) if line[-1].is_numeric)
        self._labelled = Counter(band for band, line in zip(bands, lines, strict=True) if not line[0].first)
        self._starts_small = sum(_runs_on(line[0]) for line in lines) / len(lines)
        self._length = sum(len(line[-1].text) for line in lines) / len(lines)
        self._rights: dict[int, float] = {}
        for phrase in (phrase for line in lines for phrase in line):
            self._rights[phrase.last] = max(self._rights.get(phrase.last, phrase.right), phrase.right)

    def features(self, at: int) -> models.Features:
        lines, steps, band = self._lines, self._steps, self._bands[at]
        line, before, after = lines[at], lines[at - 1], lines[min(at + 1, len(lines) - 1)]
        size, columns = line[0].top - line[0].bottom, len(self._rights)
        # Each phrase with the one that it would go on from.
        above = {
            column: it
            for earlier in lines[max(at - 2, 0) : at]
            for it in earlier
            if it.top - line[0].top < size * 2.2 or earlier is before
            for column in range(it.first, it.last + 1)
        }
        pairs = [(above[phrase.first], phrase) for phrase in line[:SAMPLE] if phrase.first in above]
        upper, lower = pairs[0] if pairs else (before[0], line[0])
        count = len(pairs) or 1
        return {
            "step": steps[at],
            "step before": steps[at - 1],
            "step after": steps[at + 1],
            "over least step": steps[at] - self._ordered[0],
            "over usual step": steps[at] - self._ordered[len(self._ordered) // 2],
            "under great step": self._ordered[len(self._ordered) * 4 // 5] - steps[at],
            "borders": self._has_borders,
            "rules": self._rules,
            "lines in band": self._band_sizes[band],
            "share in band": self._band_sizes[band] / len(lines),
            "records in band": self._records[band] / self._band_sizes[band],
            "labels in band": self._labelled[band] / self._band_sizes[band],
            "table starts small": self._starts_small,
            "usual length": self._length,
            "columns": columns,
            "filled": len(line) / columns,
            "filled before": len(before) / columns,
            "filled after": len(after) / columns,
            "first column": line[0].first,
            "first column before": before[0].first,
            "first column after": after[0].first,
            "numbers": sum(phrase.is_numeric for phrase in line) / len(line),
            "numbers after": sum(phrase.is_numeric for phrase in after) / len(after),
            "under others": len(pairs) / len(line[:SAMPLE]),
            "numbers under numbers": sum(a.is_numeric and b.is_numeric for a, b in pairs) / count,
            "under a span": any(a.last - a.first > b.last - b.first for a, b in pairs),
            "under full lines": sum(self._room(a, b) < 0 for a, b in pairs) / count,
            "most room above": max((self._room(a, b) for a, b in pairs), default=0) / size,
            "run on": sum(_runs_on(b) for _, b in pairs) / count,
            "open endings": sum(a.text.endswith(OPEN_ENDINGS) for a, _ in pairs) / count,
            "first: bracket or bullet": (lower.text[0] == "(") - bool(BULLET.match(lower.text)),
            "first: after a stop": ":.".find(upper.text[-1]),
            "first: room above": self._room(upper, lower) / size,
            "first: bold": lower.style.is_bold + 2 * upper.style.is_bold,
            "first: indent": (lower.left - upper.left) / size,
        }

    def _room(self, upper: Phrase, lower: Phrase) -> float:
        """What would be left of the upper's column, had it taken the first word of the lower."""
        word = (lower.right - lower.left) * (len(lower.text.partition(" ")[0]) + 1) / len(lower.text)
        return self._rights[upper.last] - upper.right - word


def _runs_on(phrase: Phrase) -> bool:
    return (phrase.text[0].islower() or phrase.text[0] == "(") and not BULLET.match(phrase.text)
