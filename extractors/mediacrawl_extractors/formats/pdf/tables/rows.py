"""Which of a table's lines make one row. Rules settle that where there are enough of them."""

from bisect import bisect
from itertools import groupby, pairwise

from msgspec import Struct

from mediacrawl_extractors.formats.pdf.page.patterns import BULLET
from mediacrawl_extractors.formats.pdf.tables.phrases import Phrase, PhraseLine
from mediacrawl_extractors.formats.pdf.tables.rules import Rule

MAX_HEADER_LINES = 8
OPEN_ENDINGS = ("-", "\ufffe", ",", "/", "&", " and", " of", " or", " the", " in", " for", " to", " with")


class TableRow(Struct):
    lines: list[PhraseLine]
    # The y of the rule above it, if there is one.
    rule: float | None = None
    is_header: bool = False


def rows_of(lines: list[PhraseLine], horizontal: list[Rule], has_borders: bool) -> list[TableRow]:
    levels = sorted({rule.at for rule in horizontal})
    bands = [(index, list(band)) for index, band in groupby(lines, key=lambda line: bisect(levels, _middle(line)))]
    if has_borders and len(bands) == 1 and len(lines) < 6 and not any(map(_has_numbers, lines[1:])):
        return [TableRow(lines)]
    header = _header_lines(lines, [band for _, band in bands], horizontal)
    is_ruled = len(bands) > 2 and max(len(band) for _, band in bands) <= len(lines) * (0.7 if has_borders else 0.4)
    splitter = _RowSplitter(lines[header:], is_ruled or (has_borders and len(bands) > 3))
    rows: list[TableRow] = []
    seen = 0
    for index, band in bands:
        is_list = splitter.is_list_of_records(band)
        for number, line in enumerate(band):
            if not number:
                rows.append(TableRow([line], levels[index] if index < len(levels) else None, seen < header))
            elif (
                _lies_under_span(line, rows[-1])
                if seen < header
                else seen == header or splitter.starts_row(line, rows[-1], is_list)
            ):
                rows.append(TableRow([line], None, seen < header))
            else:
                rows[-1].lines.append(line)
            seen += 1
    return rows


def _middle(line: PhraseLine) -> float:
    return (line[0].top + line[0].bottom) / 2


def _header_lines(lines: list[PhraseLine], bands: list[list[PhraseLine]], horizontal: list[Rule]) -> int:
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


def _lies_under_span(line: PhraseLine, row: TableRow) -> bool:
    return any(
        above.first <= phrase.first
        and phrase.last <= above.last
        and above.last - above.first > phrase.last - phrase.first
        for earlier in row.lines
        for above in earlier
        if above.last > above.first
        for phrase in line
    )


class _RowSplitter:
    """Decides whether a line starts a new row, where no rule says so."""

    def __init__(self, body: list[PhraseLine], is_ruled: bool) -> None:
        self._is_ruled = is_ruled
        steps = sorted(_middle(above) - _middle(line) for above, line in pairwise(body))
        record_steps = sorted(
            _middle(above) - _middle(line)
            for above, line in pairwise(body)
            if line[0].first == 0
            and len(line) > 1
            and not _runs_on(line[0])
            and _middle(above) - _middle(line) > line[0].top - line[0].bottom
        )
        # The usual step from one row to the next.
        self._row_step = record_steps[len(record_steps) // 3] if record_steps else steps[-1] if steps else 0
        # Lines that reach into the next, as the first of a cell does when shorter cells are centred beside it.
        self._half_above = {
            id(line)
            for line, below in pairwise(body)
            if _middle(line) - _middle(below) < (line[0].top - line[0].bottom) * 0.9
        }
        self._rights: dict[int, float] = {}
        for line in body:
            for phrase in line:
                self._rights[phrase.last] = max(self._rights.get(phrase.last, phrase.right), phrase.right)

    def is_list_of_records(self, band: list[PhraseLine]) -> bool:
        """Between two rules of a fully ruled table, only lines with a label and numbers each are rows."""
        if not self._is_ruled:
            return True
        records = [line for line in band if len(line) > 1 and line[-1].is_numeric and not line[-1].text.startswith("(")]
        labelled = [
            line for line in records if line[0].first < line[-1].first and not (line[0].is_numeric and line[0].first)
        ]
        return (len(labelled) > 1 and len(labelled) >= len(band) * 0.4) or len(records) > 3

    def starts_row(self, line: PhraseLine, row: TableRow, is_list: bool) -> bool:
        if not is_list:
            return False
        above = {phrase.first: phrase for earlier in row.lines[-8:] for phrase in earlier}
        shared = [(above[phrase.first], phrase) for phrase in line if phrase.first in above]
        if any(
            upper.is_numeric and lower.is_numeric and not upper.text.endswith(("-", "–")) for upper, lower in shared
        ):
            return True
        size = line[0].top - line[0].bottom
        step = _middle(row.lines[-1]) - _middle(line)
        if step < size * 0.9:
            return False
        if len(shared) > 2 and line[0].first == 0 and not any(map(_runs_on, line)) and len(line) >= len(self._rights):
            return True
        if id(line) in self._half_above and not _runs_on(line[0]) and line[0].first in above:
            return True
        if step > size * 1.75 or not shared:
            return step > size * 1.4 or line[0].first < min(above)
        if step < self._row_step - size * 0.15:
            return False
        upper, lower = shared[0]
        if lower.first and line[0].first:
            return len(shared) > 1 and not any(
                _runs_on(lower) or self._is_full(upper, lower) for upper, lower in shared
            )
        if upper.style.is_bold != lower.style.is_bold or upper.text.endswith(":") or line[0].first != lower.first:
            return True
        if len(above) == 1 or len(line) == 1:
            return not (
                upper.text.endswith(OPEN_ENDINGS)
                or (_runs_on(lower) and not upper.text[:1].islower())
                or (_runs_on(lower) and self._is_full(upper, lower))
            )
        return not (
            all(self._is_full(*pair) for pair in shared)
            and any(_runs_on(lower) and not _runs_on(upper) for upper, lower in shared)
        )

    def _is_full(self, upper: Phrase, lower: Phrase) -> bool:
        """Whether the first word of the lower would not have fitted on the upper."""
        word = (lower.right - lower.left) * (len(lower.text.partition(" ")[0]) + 1) / len(lower.text)
        return upper.right + word > self._rights.get(upper.last, 0)


def _runs_on(phrase: Phrase) -> bool:
    return (phrase.text[0].islower() or phrase.text[0] == "(") and not BULLET.match(phrase.text)
