"""Reads the rows of a file of seeds, one at a time. Its format is told by its content."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from mediacrawl.errors import Error, UsageError
from mediacrawl.programs import install_advice
from mediacrawl.urls.seed_lists.columns import Row, rows_of_grid, rows_of_objects
from mediacrawl.urls.seeds import LOOKS_LIKE_URL, masked
from mediacrawl_extractors import (
    MB,
    OLE_SIGNATURE,
    SEPARATOR_LINE,
    SYSTEM_ENCODINGS,
    ZIP_SIGNATURES,
    delimited_rows,
    encoding_of,
    likeliest_delimiter,
)

# What a spreadsheet leaves around a column of URLs.
CELL_EDGES = " \t\n\xa0\u200b\ufeff\"',;"
MORE_THAN_A_URL = re.compile(r'\t|"[,;]|[\s,;]"?https?://')
# A caption that was cut may end in half an emoji, which cannot be written.
HALF_A_PAIR = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
SAMPLE_LINES, BLOCK_LINES = 100, 1000
ENCODINGS = (*SYSTEM_ENCODINGS, "mac-roman", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
UNREAD = (OLE_SIGNATURE, b"\x1f\x8b", b"%PDF", b"{\\rtf")
FORMATS = "CSV, TSV, JSON Lines, Parquet, .xlsx or text with one URL a line"


def rows_in(file: BinaryIO, path: Path, column: str | None) -> Iterator[Row]:
    file.seek(0)
    head = file.read(8)
    file.seek(0)
    try:
        if head.startswith(UNREAD):
            raise UsageError(f"it is not {FORMATS}; save it as one of them")
        read = _in_parquet if head.startswith(b"PAR1") else _in_workbook if head.startswith(ZIP_SIGNATURES) else None
        yield from read(file, column) if read else _in_text(file, path, column)
    except UsageError as error:
        raise UsageError(f"{path}: {error.args[0]}") from None


def _in_parquet(file: BinaryIO, column: str | None) -> Iterator[Row]:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise Error(f"Parquet needs the parquet extra: {install_advice('pyarrow')}") from None
    try:
        batches = parquet.ParquetFile(file, pre_buffer=False, buffer_size=MB).iter_batches(BLOCK_LINES)
        yield from rows_of_objects(enumerate((row for batch in batches for row in batch.to_pylist()), 1), column)
    except ArrowException as error:
        raise UsageError(f"it cannot be read as Parquet: {error}") from None


def _in_workbook(file: BinaryIO, column: str | None) -> Iterator[Row]:
    """Every sheet that has addresses."""
    from openpyxl import load_workbook

    try:
        for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # Some programs state them wrongly.
            grid = (["" if cell is None else cell for cell in row] for row in sheet.iter_rows(values_only=True))
            yield from (row._replace(place=f"{sheet.title} {row.place}") for row in rows_of_grid(grid, column))
    except UsageError:
        raise
    except Exception as error:
        # openpyxl has many ways to say so.
        raise UsageError(f"it is damaged, or not {FORMATS}") from error


def _in_text(file: BinaryIO, path: Path, column: str | None) -> Iterator[Row]:
    # Only what is not plain ASCII tells an encoding.
    blocks = iter(lambda: file.read(MB // 16) + file.readline(MB), b"")
    telling = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    file.seek(0)
    text = io.TextIOWrapper(file, encoding_of(telling, ENCODINGS) if telling else "utf-8", errors="replace")
    sample = list(islice(text, SAMPLE_LINES))
    lines, opening = chain(sample, text), "".join(sample)
    if opening.lstrip().startswith(("{", "[{", "[\n")):
        return rows_of_objects(_objects(lines), column)
    delimiter = likeliest_delimiter(opening)
    if SEPARATOR_LINE.match(opening):
        lines = chain(["\n"], islice(lines, 1, None))
    elif not delimiter or not _is_table(opening, delimiter, path):
        return _listed(lines)
    return rows_of_grid(_split(lines, delimiter or ","), column)


def _objects(lines: Iterator[str]) -> Iterator[tuple[int, dict[str, object]]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            cells = None
            # Unlike msgspec, this takes the NaN that pandas writes.
            with suppress(ValueError, RecursionError):
                cells = json.loads(HALF_A_PAIR.sub(lambda found: found[1] or "\ufffd", line))
            if not isinstance(cells, dict):
                raise UsageError(f"line {number} is not one whole JSON object, as JSON Lines has them")
            yield number, cells


def _is_table(sample: str, delimiter: str, path: Path) -> bool:
    """A comma may also be part of a URL, as in /w_100,h_100/."""
    rows = [row for row in delimited_rows(sample, delimiter) if any(row) and not row[0].startswith("# ")]
    split = [row for row in rows if len(row) > 1]
    filled = [_without_comment(delimiter.join(row)) for row in split if sum(map(bool, row)) > 1]
    if not filled or len(split) * 2 <= len(rows):
        return False
    is_named_so = path.suffix.lower() in (".csv", ".tsv") and len(split) == len(rows)
    return is_named_so or any(" " in line or not _is_one_url(line) for line in filled)


def _split(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    while block := "".join(islice(lines, BLOCK_LINES)):
        # A quoted cell may hold line breaks.
        quotes = block.count('"')
        for line in islice(lines, BLOCK_LINES if quotes % 2 else 0):
            block, quotes = block + line, quotes + line.count('"')
            if quotes % 2 == 0:
                break
        yield from list(delimited_rows(block.removesuffix("\n") + "\n", delimiter))[:-1]


def _listed(lines: Iterator[str]) -> Iterator[Row]:
    """One URL a line. Empty lines and `#` comments are passed over. A heading makes it a table of one column."""
    heading, has_begun = None, False
    for number, line in enumerate(lines, 1):
        if not (cell := _without_comment(line)) or cell.startswith("#"):
            continue
        if not (has_begun := has_begun or bool(LOOKS_LIKE_URL.match(cell)) or "://" in cell):
            heading = cell
        elif _is_one_url(cell):
            yield Row(f"line {number}", cell, {heading: cell} if heading else None)
        else:
            raise UsageError(f"line {number}: {masked(cell)!r} is not one URL; give one a line, or a whole table")


def _without_comment(line: str) -> str:
    return re.sub(r"\s#\s.*", "", line).strip(CELL_EDGES)


def _is_one_url(text: str) -> bool:
    return bool(LOOKS_LIKE_URL.match(text)) and not MORE_THAN_A_URL.search(text) and "," not in text.partition("/")[0]
