"""Reads a file of seeds."""

import re
import sys
from pathlib import Path

from mediacrawl.errors import UsageError
from mediacrawl.urls.seeds import LOOKS_LIKE_URL, masked, parse_seed
from mediacrawl_extractors import decode_text

# What a spreadsheet leaves around a column of URLs.
CELL_EDGES = " \t\xa0\u200b\ufeff\"',;"


def read_seeds(path: Path) -> list[str]:
    """One URL a line. Empty lines, `#` comments and headings above the first URL are passed over."""
    try:
        text = decode_text(sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    seeds: list[str] = []
    for number, line in enumerate(text.splitlines(), 1):
        cell = re.sub(r"\s+#\s.*", "", line).strip(CELL_EDGES)
        if not cell or cell.startswith("#") or not (seeds or LOOKS_LIKE_URL.match(cell) or "://" in cell):
            continue
        try:
            if not LOOKS_LIKE_URL.match(cell) or re.search(r'\t|"[,;]|[\s,;]"?https?://', cell):
                raise UsageError(f"{masked(cell)!r} is not one URL; give one a line, with nothing beside it")
            parse_seed(cell)
        except UsageError as error:
            raise UsageError(f"{path}, line {number}: {error}") from None
        seeds.append(cell)
    if not seeds:
        raise UsageError(f"{path} holds no URL")
    return seeds
