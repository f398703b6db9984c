"""Which of a table's lines make one row. A rule starts a row, and between rules a model decides."""

from bisect import bisect
from collections import Counter
from itertools import pairwise

from msgspec import Struct

from mediacrawl_extractors.formats.pdf import models
from mediacrawl_extractors.formats.pdf.page.patterns import BULLET
from mediacrawl_extractors.formats.pdf.tables.phrases import Phrase, PhraseLine
from mediacrawl_extractors.formats.pdf.tables.rules import Rule

MAX_HEADER_LINES = 8
# So many cells stand for a line.
SAMPLE = 8
OPEN_ENDINGS = ("-", "\ufffe", ",", "/", "&", " and", " of", " or", " the", " in", " for", " to", " with")


class TableRow(Struct):
    lines: list[PhraseLine]
    # The y of the rule above it, if there is one.
    rule: float | None = None
    is_header: bool = False


def rows_of(lines: list[PhraseLine], horizontal: list[Rule], has_borders: bool) -> list[TableRow]:
    levels = sorted({rule.at for rule in horizontal})
    bands = [bisect(levels, _middle(line)) for line in lines]
    header = _header_lines(lines, horizontal)
    splitter = _RowSplitter(lines, bands, header, has_borders, len(levels))
    doubtful = [at for at in range(1, len(lines)) if bands[at] == bands[at - 1]]
    chances = models.chances("row", [(lines, at) for at in doubtful], models.columns(map(splitter.features, doubtful)))
    wrapped = {at for at, chance in zip(doubtful, chances, strict=True) if chance < 0.5}
    rows: list[TableRow] = []
    for at, (line, band) in enumerate(zip(lines, bands, strict=True)):
        if at in wrapped:
            rows[-1].lines.append(line)
        else:
            is_ruled = band < len(levels) and (not at or band != bands[at - 1])
            rows.append(TableRow([line], levels[band] if is_ruled else None, at < header))
    return rows


def _middle(line: PhraseLine) -> float:
    return (line[0].top + line[0].bottom) / 2


def _header_lines(lines: list[PhraseLine], horizontal: list[Rule]) -> int:
    """How many lines the header has: those above the first full-width rule, or else above the first numbers."""
    left, right = min(line[0].right for line in lines), max(line[-1].left for line in lines)
    full = [
        rule.at
        for rule in horizontal
        if rule.start <= left and rule.end >= right and _middle(lines[0]) > rule.at > _middle(lines[-1])
    ]
    records = (number for number, line in enumerate(lines) if number and line[0].first == 0 and _has_numbers(line))
    first_record = next(records, len(lines))
    if full:
        ruled = sum(_middle(line) > max(full) for line in lines)
        if ruled <= min(first_record + 1, MAX_HEADER_LINES) and (ruled <= first_record or ruled < len(lines) / 3):
            return ruled
    bold = next((number for number, line in enumerate(lines) if not all(phrase.style.is_bold for phrase in line)), 0)
    if 0 < bold <= MAX_HEADER_LINES and bold < first_record and any(len(line) > 1 for line in lines[:bold]):
        first_record = bold
    if first_record > min(MAX_HEADER_LINES, len(lines) - 1) or (_has_numbers(lines[0]) and lines[0][0].first == 0):
        return 0
    # A label above the first record heads a group of rows, or is the start of that record's own.
    while first_record > 1 and _is_label(lines[first_record - 1]):
        first_record -= 1
    return first_record


def _is_label(line: PhraseLine) -> bool:
    """Whether the line has only a first cell, and is not the bold end of a wrapped heading."""
    return len(line) == 1 and line[0].first == 0 and not (line[0].style.is_bold and _runs_on(line[0]))


def _has_numbers(line: PhraseLine) -> bool:
    numeric = [phrase for phrase in line[1:] if phrase.is_numeric and not _is_year(phrase.text)]
    return len(numeric) * 2 >= len(line) - 1 > 0


def _is_year(text: str) -> bool:
    return text[:2] in ("19", "20") and text[:4].isdigit() and len(text) >= 4


class _RowSplitter:
    """Describes a line that no rule parts from the one above: it starts a row, or goes on with wrapped cells."""

    def __init__(self, lines: list[PhraseLine], bands: list[int], header: int, has_borders: bool, rules: int) -> None:
        self._rules = rules
        self._lines, self._bands, self._header, self._has_borders = lines, bands, header, has_borders
        size = max(phrase.top - phrase.bottom for phrase in lines[len(lines) // 2])
        self._steps = [0, *((_middle(above) - _middle(line)) / size for above, line in pairwise(lines)), 0]
        self._ordered = sorted(step for step in self._steps if step > 0.9) or [0]
        self._band_sizes = Counter(bands)
        self._records = Counter(band for band, line in zip(bands, lines, strict=True) if _has_numbers(line))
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
            "after header": at - self._header if self._header else 99,
            "line": at,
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
            "numbers before": sum(phrase.is_numeric for phrase in before) / len(before),
            "numbers after": sum(phrase.is_numeric for phrase in after) / len(after),
            "under others": len(pairs) / len(line[:SAMPLE]),
            "numbers under numbers": sum(a.is_numeric and b.is_numeric for a, b in pairs) / count,
            "under a span": any(a.last - a.first > b.last - b.first for a, b in pairs),
            "under full lines": sum(self._room(a, b) < 0 for a, b in pairs) / count,
            "most room above": max((self._room(a, b) for a, b in pairs), default=0) / size,
            "run on": sum(_runs_on(b) for _, b in pairs) / count,
            "run on before": sum(_runs_on(a) for a, _ in pairs) / count,
            "open endings": sum(a.text.endswith(OPEN_ENDINGS) for a, _ in pairs) / count,
            "first: runs on": _runs_on(lower),
            "first: next runs on": _runs_on(after[0]),
            "first: bracket or bullet": (lower.text[0] == "(") - bool(BULLET.match(lower.text)),
            "first: after a stop": ":.".find(upper.text[-1]),
            "first: room above": self._room(upper, lower) / size,
            "first: length above": len(upper.text),
            "first: indent": (lower.left - upper.left) / size,
            "first: bold": lower.style.is_bold + 2 * upper.style.is_bold,
        }

    def _room(self, upper: Phrase, lower: Phrase) -> float:
        """What would be left of the upper's column, had it taken the first word of the lower."""
        word = (lower.right - lower.left) * (len(lower.text.partition(" ")[0]) + 1) / len(lower.text)
        return self._rights[upper.last] - upper.right - word


def _runs_on(phrase: Phrase) -> bool:
    return (phrase.text[0].islower() or phrase.text[0] == "(") and not BULLET.match(phrase.text)
