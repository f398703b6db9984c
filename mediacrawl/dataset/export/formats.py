"""The formats of an export."""

from pathlib import Path
from typing import NamedTuple


class Format(NamedTuple):
    # A function of this package that takes rows, their view and a path. It is imported when needed.
    writer: str
    mime: str
    is_flat: bool = False
    # Whether it takes a view's samples in place of its rows.
    has_samples: bool = False


FORMATS = {
    ".jsonl": Format("lines:write_lines", "application/jsonlines"),
    # Readers of Croissant want the type of what is inside.
    ".jsonl.gz": Format("lines:write_gzipped", "application/jsonlines"),
    ".csv": Format("tables:write_csv", "text/csv", is_flat=True),
    ".xlsx": Format(
        "workbook:write_workbook", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", is_flat=True
    ),
    ".parquet": Format("parquet:write_parquet", "application/x-parquet"),
    ".tar": Format("webdataset:write_shard", "application/x-tar", has_samples=True),
}


def ending_of(file: Path) -> str | None:
    return next((ending for ending in FORMATS if file.name.lower().endswith(ending)), None)
