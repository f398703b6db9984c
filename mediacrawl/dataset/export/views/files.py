"""The kept originals under their own names, as a folder that Hugging Face's `datasets` opens."""

import logging
from collections.abc import Iterable, Iterator

from msgspec import json

from mediacrawl.dataset.export.columns import COLUMNS
from mediacrawl.dataset.export.folders import Folder
from mediacrawl.dataset.export.views import View
from mediacrawl_extractors import Record

DESCRIBED = (
    "id", "source", "kind", "mime", "title", "authors", "description", "caption", "anchor", "referrer", "license",
    "language", "text",
)  # fmt: skip
# Without it, a folder with a word like "test" or "dev" in its name would be taken for the only split.
CARD = """---
configs:
  - config_name: default
    data_files: "**"
---

Original files, exported by mediacrawl. `metadata.jsonl` has a line for each, with its source and any licence.
"""

log = logging.getLogger(__name__)


def _fill(records: Iterable[Record], folder: Folder) -> Iterator[None]:
    lacking = 0
    (folder.path / "README.md").write_text(CARD, "utf-8")
    with (folder.path / "metadata.jsonl").open("wb") as metadata:
        for record in records:
            if original := folder.asset(next((it.path for it in record.assets if it.role == "original"), None)):
                folder.copy(original, place := folder.tree.place(record))
                # Readers take a column's type from its first rows, so none may be null.
                facts = {name: COLUMNS[name].read(record) or "" for name in DESCRIBED}
                metadata.write(json.encode({"file_name": str(place), **facts}) + b"\n")
                yield
            else:
                lacking += record.sha256 is not None
    if lacking:
        log.warning("%d records have no original in the folder. Run their command again with --keep-files.", lacking)


VIEW = View(None, {}, fill=_fill)
