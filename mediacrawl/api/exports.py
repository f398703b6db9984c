"""An export as one file to download, and the names of the files that an export writes."""

import shutil
from pathlib import Path
from typing import Any

from mediacrawl.dataset.export import card_paths, export, shard_path
from mediacrawl.dataset.export.formats import FORMATS, ending_of
from mediacrawl.dataset.export.views import view_named
from mediacrawl.errors import UsageError

__all__ = ["card_paths", "ending_of", "export_as_file", "shard_path"]

KEPT = "that pass the filters and were kept in the folder: add the source again with “Keep the files” (--keep-files)."
NEEDS_FILES = {"files": f"They are the originals {KEPT}", "clips": f"They are cut from the recordings {KEPT}"}
OPT_OUTS = " What has opted out of AI training is left out."


def export_as_file(folder: Path, into: Path, view: str, format: str, **options: Any) -> Path:
    if format != "zip" and f".{format}" not in FORMATS:
        raise UsageError(f"{format!r} is not a format; choose from {', '.join(ending[1:] for ending in FORMATS)}, zip")
    table = view_named(view)
    is_folder = format == "zip" or (table.row is None and format != "tar")
    if is_folder and not table.can_be_folder:
        raise UsageError(f"The view {view} is a table. Choose a format other than ZIP for it.")
    is_sharded = bool(options.get("shard_size")) and not is_folder
    target = into / view if is_folder else into / view / f"{view}.{format}"
    target.parent.mkdir(exist_ok=True)
    if not export(folder, target, view=view, **options) and (is_folder or format == "tar"):
        reason = NEEDS_FILES.get(view, "No record that passes the filters has any.")
        has_opt_outs = table.is_for_training or format == "tar"
        raise UsageError(f"There are no {view} to download. {reason}" + OPT_OUTS * has_opt_outs)
    return Path(shutil.make_archive(str(into / view), "zip", into / view)) if is_folder or is_sharded else target
