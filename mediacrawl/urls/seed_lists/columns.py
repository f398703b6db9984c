"""Finds a table's header, and the column that holds its addresses."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice, zip_longest
from typing import NamedTuple, TypeVar

from publicsuffixlist import PublicSuffixList

from mediacrawl.errors import UsageError

Key = TypeVar("Key", bound=Hashable)

SAMPLE_ROWS = 1000
SPACE = " \t\r\n\xa0\u200b\ufeff"
WEB_URL = re.compile(r"(?:https?:)?//\S", re.IGNORECASE)
SCHEMELESS = re.compile(
    r"(?:(?P<name>(?:[\w-]+\.)+[^\W\d][\w-]+)|\d+(?:\.\d+){3}|localhost)(?P<rest>(?::\d|[/?#])\S*)?"
)
ADDRESS_HEADING = re.compile(r"ur[li]|link|ad+ress|href|src", re.IGNORECASE)


class Row(NamedTuple):
    # Such as "row 7".
    place: str
    # Empty if it has none.
    address: str
    cells: dict[str, object] | None


def rows_of_objects(rows: Iterator[tuple[int, dict[str, object]]], wanted: str | None) -> Iterator[Row]:
    """For formats whose cells have names. Each comes with its number."""
    sample = list(islice(rows, SAMPLE_ROWS))
    objects = [row for _, row in sample]
    if addresses := _addresses_by_column(objects):
        name = _choose(addresses, {name: name for row in objects for name in row}, wanted)
        yield from (Row(f"row {number}", _address(row.get(name)), row) for number, row in chain(sample, rows))


def rows_of_grid(grid: Iterable[Sequence[object]], wanted: str | None) -> Iterator[Row]:
    """A title may stand above the header. A column without a heading goes by its number."""
    rows = ((number, row) for number, row in enumerate(grid, 1) if _width(row))
    sample = list(islice(rows, SAMPLE_ROWS))
    if not (addresses := _addresses_by_column(dict(enumerate(row)) for _, row in sample)):
        return
    start, header = _header([row for _, row in sample], _likeliest(addresses))
    names = _names(header, max(len(row) for _, row in sample))
    column = _choose(addresses, dict(enumerate(names)), wanted)
    for number, row in chain(sample[start:], rows):
        address = _address(row[column]) if column < len(row) else ""
        if address or (row != header and not str(row[0]).startswith("# ")):
            names = names if len(row) <= len(names) else _names(header, len(row))
            named = zip_longest(names, row, fillvalue="")
            cells = {name: cell for at, (name, cell) in enumerate(named) if cell != "" or name != str(at + 1)}
            yield Row(f"row {number}", address, cells)


def _header(rows: list[Sequence[object]], columns: list[int]) -> tuple[int, Sequence[object]]:
    """With the index of the row below it. Rows that lack an address may stand between it and the first that has."""
    cells = [[row[column] for column in columns if column < len(row)] for row in rows]
    # A title is one cell, which may well name a site.
    top = next((at for at, row in enumerate(rows) if _width(row) > 1), 0)
    top = 0 if any(map(_address, cells[top])) else top
    first = next((at for at in range(top, len(rows)) if any(map(_address, cells[at]))), 0)

    def likelihood(at: int) -> tuple[int, bool]:
        return _width(rows[at]), any(ADDRESS_HEADING.search(str(cell)) for cell in cells[at])

    best = max((at for at in range(top, first) if _width(cells[at])), key=likelihood, default=None)
    return (0, ()) if best is None else (best + 1, rows[best])


def _names(header: Sequence[object], width: int) -> list[str]:
    names: list[str] = []
    for number, heading in enumerate([*header, *[""] * (width - len(header))], 1):
        name = str(heading).strip(SPACE) or str(number)
        names.append(f"{name} ({number})" if name in names else name)
    return names


def _addresses_by_column(rows: Iterable[Mapping[Key, object]]) -> dict[Key, list[str]]:
    found: dict[Key, list[str]] = {}
    for row in rows:
        for key, cell in row.items():
            if address := _address(cell):
                found.setdefault(key, []).append(address)
    return found


def _likeliest(addresses: Mapping[Key, list[str]]) -> list[Key]:
    """Whole URLs count for more than names of hosts, and a caption that is one now and then does not count."""
    scores = {key: sum(3 if WEB_URL.match(each) else 1 for each in found) for key, found in addresses.items()}
    return [key for key, score in scores.items() if score * 2 >= max(scores.values())]


def _choose(addresses: Mapping[Key, list[str]], names: Mapping[Key, str], wanted: str | None) -> Key:
    def named(name: str) -> list[Key]:
        keys = [key for key in names if names[key] == name]
        return keys or [key for key in names if names[key].casefold() == name.strip().casefold()]

    def listed(keys: Iterable[Key]) -> str:
        return ", ".join(repr(names[key]) for key in keys)

    if wanted:
        numbered = [key for number, key in enumerate(names, 1) if str(number) == wanted]
        if not (keys := named(wanted) or numbered):
            raise UsageError(f"it has no column {wanted!r}; there are addresses in {listed(addresses)}")
        return keys[0]
    # Beside "license_url" or "page_url", plain "url" is the thing itself.
    keys = [key for key in named("url") if key in addresses] or _likeliest(addresses)
    if len(keys) > 1:
        raise UsageError(f"the columns {listed(keys)} all hold addresses; choose one with --url-column")
    return keys[0]


def _address(cell: object) -> str:
    """The cell, if it is an address. "photo.jpg" and "1.5" are none, though they could be taken for hosts."""
    text = cell.strip(SPACE) if isinstance(cell, str) else ""
    if WEB_URL.match(text):
        return text
    found = SCHEMELESS.fullmatch(text)
    return text if found and (found["rest"] or not found["name"] or _suffixes().privatesuffix(found["name"])) else ""


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList(accept_unknown=False)


def _width(row: Sequence[object]) -> int:
    return sum(bool(str(cell).strip(SPACE)) for cell in row)
