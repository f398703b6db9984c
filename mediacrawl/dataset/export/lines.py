"""JSON Lines, as in records.jsonl."""

import gzip
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct, json

from mediacrawl.dataset.export.views import View


def write_lines(rows: Iterable[Struct], view: View, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(json.encode(row) + b"\n" for row in rows)


def write_gzipped(rows: Iterable[Struct], view: View, path: Path) -> None:
    # Without a time in the header, the same records give the same bytes.
    with gzip.GzipFile(path, "wb", compresslevel=4, mtime=0) as file:
        file.writelines(json.encode(row) + b"\n" for row in rows)
