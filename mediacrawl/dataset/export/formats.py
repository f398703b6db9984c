"""The formats of an export."""

from pathlib import Path
from typing import NamedTuple

from mediacrawl.errors import UsageError


class Format(NamedTuple):
    # A function of this package that takes rows, their view and a path. It is imported when needed.
    writer: str
    mime: str
    is_flat: bool = False


FORMATS = {
    ".jsonl": Format("lines:write_lines", "application/jsonlines"),
    # Readers of Croissant want the type of what is inside.
    ".jsonl.gz": Format("lines:write_gzipped", "application/jsonlines"),
    ".csv": Format("tables:write_csv", "text/csv", is_flat=True),
    ".xlsx": Format(
        "workbook:write_workbook", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", is_flat=True
    ),
    ".parquet": Format("parquet:write_parquet", "application/x-parquet"),
}


def format_of(file: Path) -> Format:
    for ending, form in FORMATS.items():
        if file.name.lower().endswith(ending):
            return form
    raise UsageError(f"cannot tell the format of {file}: its name must end in one of {', '.join(FORMATS)}")
