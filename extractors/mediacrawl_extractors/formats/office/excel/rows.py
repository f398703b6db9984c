"""A sheet's rows as they are kept: each as a line with tabs, which is small, unless it has a long gap."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, cast

from mediacrawl_extractors.draft import Draft

# A longer run of columns that are empty in every row is shortened, so that a stray far cell cannot multiply the text.
MAX_GAP = 256
# How many empty cells the rows with such a run may add to one sheet.
MAX_PADDING = 20_000_000
# The texts of a row's cells, by column. Rows and columns count from 0.
Cells = dict[int, str]


class Merge(NamedTuple):
    top: int
    bottom: int
    left: int
    right: int


@lru_cache(maxsize=16384)
def column_number(letters: str) -> int:
    """A is 1, and AA is 27."""
    number = 0
    for letter in letters[:3].upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def packed(cells: Cells) -> str | Cells:
    width = max(cells) + 1 if cells else 0
    if width > len(cells) + MAX_GAP:
        return {column: text for column, text in cells.items() if text.strip()}
    return "\t".join([cells.get(column, "") for column in range(width)]).rstrip()


def unpacked(row: str | Cells) -> Cells:
    cells = enumerate(row.split("\t")) if isinstance(row, str) else sorted(row.items())
    return {column: text for column, text in cells if text.strip()}


def empty_columns(rows: Sequence[str | Cells]) -> int:
    """How many there are on the left."""
    if any(isinstance(row, str) and row[0] != "\t" for row in rows):
        return 0
    return min((len(row) - len(row.lstrip("\t")) if isinstance(row, str) else min(row) for row in rows), default=0)


def lines_of(rows: Sequence[str | Cells], indent: int, draft: Draft) -> Iterable[str]:
    """Without the first `indent` columns."""
    if indent or dict in set(map(type, rows)):
        return _moved_lines(rows, indent, draft)
    return cast(Sequence[str], rows)


def _moved_lines(rows: Sequence[str | Cells], indent: int, draft: Draft) -> Iterator[str]:
    sparse = [row for row in rows if isinstance(row, dict)]
    width = max((row.count("\t") + 1 for row in rows if isinstance(row, str)), default=0) if sparse else 0
    places, last, removed = {}, max(width, indent) - 1, indent
    for column in sorted({column for row in sparse for column in row}):
        removed += max(column - last - 1 - MAX_GAP, 0)
        places[column], last = column - removed, max(column, last)
    room = MAX_PADDING
    for row in rows:
        if isinstance(row, str):
            yield row[indent:]
            continue
        moved = {places[column]: text for column, text in row.items()}
        if (room := room - max(moved)) < 0:
            draft.missing("too_large", "a sheet has too many empty cells between others to keep its columns")
            yield "\t".join(moved.values())
        else:
            yield "\t".join([moved.get(column, "") for column in range(max(moved) + 1)])
