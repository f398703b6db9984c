"""Reads a CSV of sources and their classes, as a person saves it from a spreadsheet."""

import csv
import io
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

from mediacrawl.dataset.analysis.catalog import Catalog
from mediacrawl.dataset.analysis.spellings import match_sources
from mediacrawl.errors import UsageError
from mediacrawl_extractors import decode_text

# Rows by line number, and their filled cells by column.
Table = dict[int, dict[int, str]]
SEPARATORS = ",;\t|"
# Where a table has several of these columns, the earliest name wins.
CLASS_HEADINGS = ("label", "class", "category", "topic", "tag")
ADDRESS = re.compile(r"[/\\]\w|\w\.[a-z]\w{1,4}$")
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MOST_BYTES, LEAST_EXAMPLES, MOST_LISTED = 20_000_000, 2, 5


def read_labels(path: Path, catalog: Catalog, notes: list[str]) -> dict[int, str]:
    """The class of each record that the file names."""
    tables = _tables(path)
    cells = {cell for table in tables for row in table.values() for cell in row.values()}
    meant = match_sources(cells, catalog, path.parent)
    table, source_column = _sources(path, tables, meant)
    first = next(line for line, row in table.items() if meant.get(row.get(source_column, "")))
    above = [row for line, row in table.items() if line < first and not ADDRESS.search(row.get(source_column, ""))]
    rows = {line: row for line, row in table.items() if source_column in row and (line >= first or row not in above)}
    class_column = _class_column(path, above[-1] if above else {}, rows, source_column)

    given: dict[int, str] = {}
    spellings: dict[str, str] = {}
    unknown = []
    for line, row in rows.items():
        source, name = row[source_column], " ".join(row.get(class_column, "").split())
        if not name:
            continue
        if not meant[source]:
            unknown.append(f"{source} (line {line})")
            continue
        if len(meant[source]) > 1:
            raise UsageError(f"{path}, line {line}: {source} fits {len(meant[source])} records; give its whole source")
        name, (number,) = spellings.setdefault(name.casefold(), name), meant[source]
        if given.setdefault(number, name) != name:
            raise UsageError(f"{path}, line {line}: {source} is labelled both {given[number]!r} and {name!r}")
    if unknown:
        notes.append(f"{path}: no record has the source {_some(unknown)}")
    check_classes(
        Counter(given.values()), f"in {path}" + (f"; no record has the source {_some(unknown)}" if unknown else "")
    )
    return given


def check_classes(sizes: Mapping[str, int], where: str) -> None:
    if len(sizes) < 2:
        found = f"only {next(iter(sizes))!r}" if sizes else "none"
        raise UsageError(f"labels need at least two classes, but there is {found} {where}")
    if small := [repr(name) for name, size in sizes.items() if size < LEAST_EXAMPLES]:
        raise UsageError(f"each class needs at least {LEAST_EXAMPLES} examples; too few of {_some(small)} {where}")


def _tables(path: Path) -> list[Table]:
    """The file parsed once with each separator."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    if data.startswith(WORKBOOKS):
        raise UsageError(f"{path} is a workbook; save it as CSV")
    if len(data) > MOST_BYTES:
        raise UsageError(f"{path} is over {MOST_BYTES // 1_000_000} MB; keep only its sources and classes")
    text = unicodedata.normalize("NFC", decode_text(data))
    tables = []
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error as error:
            raise UsageError(f"{path}, line {reader.line_num}: {error}; keep only its sources and classes") from None
        tables.append({line: {at: cell for at, cell in enumerate(row) if cell} for line, row in rows if any(row)})
    return tables


def _sources(path: Path, tables: list[Table], meant: dict[str, set[int]]) -> tuple[Table, int]:
    """The table and the column that name the most records."""
    named: dict[tuple[int, int], set[str]] = defaultdict(set)
    for index, table in enumerate(tables):
        for row in table.values():
            for column, cell in row.items():
                if meant[cell] and len(row) > 1:
                    named[index, column].add(cell)
    if not named:
        raise UsageError(
            f"no row of {path} has both a source in this folder and a class, "
            "parted by a comma, a semicolon or a tab; write sources as records.jsonl has them"
        )
    index, column = max(named, key=lambda place: len(named[place]))
    return tables[index], column


def _class_column(path: Path, header: dict[int, str], rows: Table, source_column: int) -> int:
    values: dict[int, list[str]] = defaultdict(list)
    for row in rows.values():
        for column in row.keys() - {source_column}:
            values[column].append(row[column].casefold())
    for heading in CLASS_HEADINGS:
        for column in values:
            if header.get(column, "").casefold() in (heading, f"{heading}s"):
                return column
    # Classes repeat, which row numbers, titles and remarks do not.
    likely = [column for column, cells in values.items() if 2 <= len(set(cells)) <= len(cells) / LEAST_EXAMPLES]
    if len(columns := likely or list(values)) != 1:
        raise UsageError(f"cannot tell which column of {path} holds the classes; put the heading 'label' above it")
    return columns[0]


def _some(names: list[str]) -> str:
    more = f" and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else ""
    return ", ".join(names[:MOST_LISTED]) + more
