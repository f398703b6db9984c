"""Where a sheet's tables start, which of their first rows are a title, and which name their columns."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from mediacrawl_extractors.formats.office.tables import is_header
from mediacrawl_extractors.text.delimiters import MAX_TITLE_ROWS

# A title and a few lines may stand over the names of the columns.
HEADER_DEPTH = 6
SAMPLE_ROWS = 30
NUMBER = re.compile(r"\W{0,3}\d[\W\d]*")
NO_VALUE = re.compile(r"#.*|n\W?[ad]\W?|nan|null|none|nil|tb[acd]|unknown|.", re.IGNORECASE)


class TopRow(NamedTuple):
    number: int
    # By column.
    texts: dict[int, str]
    # Where its cells that span several columns start.
    spanning: Sequence[int] = ()
    is_bold: bool = False


class Extent(NamedTuple):
    """A table's rows, counted among those that are not empty."""

    titles: range
    body: range
    header_rows: int


def tables_in(numbers: Sequence[int], row_at: Callable[[int], TopRow]) -> Iterator[Extent]:
    """`numbers` are those of the rows that are not empty."""

    def head(start: int, end: int) -> tuple[int, int]:
        return _titles_and_header([row_at(at) for at in range(start, min(end, start + SAMPLE_ROWS))])

    starts = [0, *_later_starts(numbers, row_at, sum(head(0, len(numbers))) + 1), len(numbers)]
    for start, end in pairwise(starts):
        titles, header_rows = head(start, end)
        # Several labelled values over a table are one of their own.
        wide = [at for at in range(start, start + titles) if len(row_at(at).texts) > 1]
        if len(wide) > 1:
            yield Extent(range(start, wide[0]), range(wide[0], wide[-1] + 1), 0)
            start, titles = wide[-1] + 1, start + titles - wide[-1] - 1
        yield Extent(range(start, start + titles), range(start + titles, end), header_rows)


def _later_starts(numbers: Sequence[int], row_at: Callable[[int], TopRow], earliest: int) -> Iterator[int]:
    """Another table follows an empty row, and has a header of its own, perhaps under a title."""
    if not numbers or numbers[-1] - numbers[0] < len(numbers):
        return
    for start in range(earliest, len(numbers) - 1):
        if start < earliest or numbers[start] == numbers[start - 1] + 1:
            continue
        for at in range(start, min(start + MAX_TITLE_ROWS, len(numbers) - 1)):
            row = row_at(at)
            if len(row.texts) > 1:
                if numbers[at + 1] == row.number + 1 and _heads(row, row_at(at + 1)):
                    earliest = at + 2
                    yield start
                break


def _heads(row: TopRow, below: TopRow) -> bool:
    """Whether it stands out from the row under it: as words over numbers, or in bold."""
    if not _names_columns(row) or len(below.texts) < 2 or len(below.texts.keys() - row.texts.keys()) > 1:
        return False
    names = [row.texts.get(column, "") for column, text in below.texts.items() if NUMBER.fullmatch(text)]
    if any(map(NUMBER.fullmatch, names)):
        return False
    return (row.is_bold and not below.is_bold) or any(name and not NO_VALUE.fullmatch(name) for name in names)


def _titles_and_header(rows: Sequence[TopRow]) -> tuple[int, int]:
    """How many rows each takes."""
    width = max((len(row.texts) for row in rows), default=0)
    # The first row that is about as full as those under it.
    first = next((index for index, row in enumerate(rows[:-1]) if 2 * len(row.texts) > width), None)
    if first and _lacks_corner(rows[first - 1], rows[first]):
        first -= 1
    if first is None or (first >= HEADER_DEPTH and not _ends_preamble(rows, first)):
        return 0, 0
    if not _names_columns(rows[first]):
        are_titles = first <= MAX_TITLE_ROWS and all(len(row.texts) == 1 and _has_words(row) for row in rows[:first])
        return first if are_titles else 0, 0
    titles = first
    while titles and _is_tier(rows[titles - 1], rows[titles]) and not _are_labelled(rows[max(titles - 2, 0) : titles]):
        titles -= 1
    has_tier_below = rows[first].spanning and _names_columns(rows[first + 1]) and first + 2 < len(rows)
    return titles, first - titles + 1 + bool(has_tier_below)


def _lacks_corner(row: TopRow, below: TopRow) -> bool:
    """Whether it names the numbers of a table with two columns, whose first has no name."""
    last = max(below.texts)
    is_over_last = len(below.texts) == 2 and row.texts.keys() == {last} and not row.spanning
    return is_over_last and row.number + 1 == below.number and bool(NUMBER.fullmatch(below.texts[last]))


def _ends_preamble(rows: Sequence[TopRow], first: int) -> bool:
    """Whether only lines and labelled values, as on a bank statement, stand over a clear header."""
    return all(len(row.texts) <= 2 for row in rows[:first]) and _heads(rows[first], rows[first + 1])


def _are_labelled(rows: Sequence[TopRow]) -> bool:
    """Whether these are two rows of a label and its value."""
    return rows[0].number + 1 == rows[-1].number and all(
        row.texts.keys() == {0, 1} and not row.spanning for row in rows
    )


def _is_tier(row: TopRow, below: TopRow) -> bool:
    """Whether it names groups of the columns right under it."""
    if row.number + 1 < below.number:
        return False
    return len(row.texts) > 1 or any(start > min(below.texts) for start in row.spanning)


def _names_columns(row: TopRow) -> bool:
    return is_header(list(row.texts.values()))


def _has_words(row: TopRow) -> bool:
    return any(character.isalpha() for text in row.texts.values() for character in text)
