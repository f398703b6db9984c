"""JSON Lines, as in records.jsonl."""

import gzip
from collections.abc import Iterable
from pathlib import Path

from msgspec import json

from mediacrawl_extractors.model import Record


def write_lines(records: Iterable[Record], path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(json.encode(record) + b"\n" for record in records)


def write_gzipped(records: Iterable[Record], path: Path) -> None:
    # Without a time in the header, the same records give the same bytes.
    with gzip.GzipFile(path, "wb", compresslevel=4, mtime=0) as file:
        file.writelines(json.encode(record) + b"\n" for record in records)
