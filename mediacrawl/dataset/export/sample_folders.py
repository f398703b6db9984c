"""Samples under their own names, as a folder that Hugging Face's `datasets` opens."""

from collections.abc import Iterable

from msgspec import json
from msgspec.structs import replace

from mediacrawl.dataset.export.folders import ExportFolder
from mediacrawl.dataset.export.samples import Sample

# Without this front matter, `datasets` takes a subfolder with "test" or "dev" in its name for the only split.
CARD = """---
configs:
  - config_name: default
    data_files: "**"
---

Files exported by mediacrawl. `metadata.jsonl` has a line for each, with its source and any licence.

Files: {files:,}. Reserved from AI training or text mining, as `opt_out` says: {opted_out:,}.
"""


def write_folder(samples: Iterable[Sample], folder: ExportFolder) -> None:
    files = opted_out = 0
    with (folder.path / "metadata.jsonl").open("wb") as metadata:
        for sample in samples:
            if sample.number:
                place = folder.tree.place(sample.record, sample.tag + sample.file.suffix, keeps_own=False)
            else:
                place = folder.tree.place(replace(sample.record, mime=str(sample.facts["mime"])))
            folder.copy(sample.file, place)
            metadata.write(json.encode({"file_name": str(place), **sample.described()}) + b"\n")
            files, opted_out = files + 1, opted_out + bool(sample.record.opt_out)
    (folder.path / "README.md").write_text(CARD.format(files=files, opted_out=opted_out), "utf-8")
