"""Which of a sheet's first rows are a title, and which name its columns."""

from collections.abc import Sequence
from typing import NamedTuple

from mediacrawl_extractors.formats.office.tables import is_header
from mediacrawl_extractors.text.delimiters import MAX_TITLE_ROWS

# A title and a few lines may stand over the names of the columns.
HEADER_DEPTH = 6
SAMPLE_ROWS = 30


class TopRow(NamedTuple):
    number: int
    # By column.
    texts: dict[int, str]
    # Where its cells that span several columns start.
    spanning: list[int]


def titles_and_header(rows: Sequence[TopRow]) -> tuple[int, int]:
    """How many rows each takes."""
    width = max((len(row.texts) for row in rows), default=0)
    candidates = rows[: min(HEADER_DEPTH, len(rows) - 1)]
    # The first row that is about as full as those under it.
    first = next((index for index, row in enumerate(candidates) if 2 * len(row.texts) > width), None)
    if first is None:
        return 0, 0
    if not _names_columns(rows[first]):
        are_titles = first <= MAX_TITLE_ROWS and all(len(row.texts) == 1 and _has_words(row) for row in rows[:first])
        return first if are_titles else 0, 0
    titles = first
    while titles and _is_tier(rows[titles - 1], rows[titles]):
        titles -= 1
    has_tier_below = rows[first].spanning and _names_columns(rows[first + 1]) and first + 2 < len(rows)
    return titles, first - titles + 1 + bool(has_tier_below)


def _is_tier(row: TopRow, below: TopRow) -> bool:
    """Whether it names groups of the columns right under it."""
    if row.number + 1 < below.number:
        return False
    return len(row.texts) > 1 or any(start > min(below.texts) for start in row.spanning)


def _names_columns(row: TopRow) -> bool:
    return is_header(list(row.texts.values()))


def _has_words(row: TopRow) -> bool:
    return any(character.isalpha() for text in row.texts.values() for character in text)
