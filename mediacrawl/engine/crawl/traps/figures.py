"""The numbers on a page that are data: not its dates, its calendar or what follows from its own URL."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from mediacrawl.engine.crawl.traps.shapes import MONTH, TOKEN

FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
FIGURE_OR_CODE = re.compile(f"{TOKEN.pattern}|{FIGURE.pattern}")
INTEGER = re.compile(r"\d{1,18}")
YEAR, DAY, NAME = r"(?:1[89]|2[01])\d\d", r"\d\d?(?:st|nd|rd|th|er|\.)?", r"[^\W\d]{3,12}\.?"
DATES = (
    rf"{YEAR}[01]\d[0-3]\d(?:t\d{{6}}z?)?",
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/.]\d\d?[-/.]\d{4}",
    r"\d\d?/\d\d?/\d\d(?!/)",
    rf"{YEAR}[-/]\d\d?|\d\d?[-/.]{YEAR}",
    rf"(?:{DAY} (?:de )?)?{NAME} (?:de |{DAY},? )?{YEAR}(?![.,]\d)",
    rf"{DAY} {MONTH.pattern}|{MONTH.pattern} {DAY}",
    r"\d+ ?[年月日년월일]",
)
# A date with its time of day, or the time that the page took to make.
INCIDENTAL = re.compile(
    rf"(?<![^\W年月년월])(?:{'|'.join(DATES)})(?!\d)(?:\W{{0,3}}(?:t|at )?\d\d?:\d\d(?::\d\d)?)?"
    r"|(?<![\d.])(?:\d[\d.]{0,12} ?ms|0\.\d+ ?(?:s|se[ck]\w*))\b"
)
PAGE_SIZES = (5, 10, 12, 15, 20, 24, 25, 30, 40, 50, 100)
PAGER_REACH = 10
SHORTEST_RUN, DAYS_OF_A_GRID, LAST_WEEK = 3, 20, 53
MOST_LINES, LONGEST_LINE, MOST_OWN_NUMBERS = 200, 2000, 8


class Figure(NamedTuple):
    value: str
    # Its line without numbers, which of the lines of that form it is on, and its place there.
    form: str
    line: int
    place: int

    @property
    def slot(self) -> str:
        return f"{self.line} {self.place} {self.form}"


def figures_in(lines: Iterable[str], addresses: Iterable[str], target: str, is_dated: bool) -> list[Figure]:
    """All in lower case. `target` is the page's path and query; `addresses` are its links to pages like it."""
    figures: list[Figure] = []
    forms: Counter[str] = Counter()
    for line in [line for line in lines if INTEGER.search(line)][:MOST_LINES]:
        line = INCIDENTAL.sub(" ", line[:LONGEST_LINE])
        forms[form := FIGURE_OR_CODE.sub("#", line)] += 1
        values = (value.lstrip("0") or "0" for value in FIGURE_OR_CODE.findall(line))
        figures += (Figure(value, form, forms[form], place) for place, value in enumerate(values))
    known = _implied_by(target, is_dated) | {int(n) for address in addresses for n in INTEGER.findall(address)}
    return [figure for figure in _without_runs(figures) if _integer(figure) not in known]


def _implied_by(target: str, is_dated: bool) -> set[int]:
    """The URL's numbers and their neighbours, and for page 3 the 41 and 60 of "results 41 to 60"."""
    implied: set[int] = set()
    for number in map(int, INTEGER.findall(target)[-MOST_OWN_NUMBERS:]):
        implied.update((number - 1, number, number + 1))
        if not is_dated and number > PAGER_REACH:
            implied.update(range(number - PAGER_REACH, number + PAGER_REACH + 1))
            for size in PAGE_SIZES:
                implied.update((number + step) * size + first for step in (-1, 0, 1) for first in (0, 1))
                implied.update((number + size, number // size + 1) if number % size == 0 else ())
    return implied


def _without_runs(figures: list[Figure]) -> list[Figure]:
    """Numbers that only count up are a pager's, or the days of a calendar."""
    runs: list[list[Figure]] = []
    before = None
    for figure in figures:
        number = _integer(figure)
        if before is None or not (number == before + 1 or (number == 1 and 28 <= before <= 31)):
            runs.append([])
        runs[-1].append(figure)
        before = number
    rest = [figure for run in runs if len(run) < SHORTEST_RUN for figure in run]
    if len(figures) - len(rest) < DAYS_OF_A_GRID:
        return rest
    # The grid's short rows, and the numbers of its weeks.
    return [f for f in rest if any(map(str.isalpha, f.form)) or not 0 < (_integer(f) or 0) <= LAST_WEEK]


def _integer(figure: Figure) -> int | None:
    plain = re.sub(r"[.,](?=\d{3}(?!\d))", "", figure.value)
    return int(plain) if INTEGER.fullmatch(plain) else None
