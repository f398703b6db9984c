"""An export as one file to download, and the names of the files that an export writes."""

import shutil
from pathlib import Path
from typing import Any

from mediacrawl.dataset.export import card_paths, export, shard_path
from mediacrawl.dataset.export.formats import FORMATS, ending_of
from mediacrawl.dataset.export.views import view_named
from mediacrawl.errors import UsageError

__all__ = ["card_paths", "ending_of", "export_as_file", "shard_path"]


def export_as_file(folder: Path, into: Path, view: str, format: str, **options: Any) -> Path:
    if format != "zip" and f".{format}" not in FORMATS:
        raise UsageError(f"{format!r} is not a format; choose from {', '.join(ending[1:] for ending in FORMATS)}, zip")
    table = view_named(view)
    is_folder = format == "zip" or (table.row is None and format != "tar")
    if is_folder and not table.can_be_folder:
        raise UsageError(f"The view {view} is a table. Choose a format other than ZIP for it.")
    target = into / (view if is_folder else f"{view}.{format}")
    export(folder, target, view=view, **options)
    return Path(shutil.make_archive(str(target), "zip", target)) if is_folder else target
