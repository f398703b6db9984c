"""WebDataset: a tar in which the members of one sample follow each other, and share their name up to the first dot."""

import io
import tarfile
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from msgspec import json

from mediacrawl.dataset.export.samples import Sample
from mediacrawl.dataset.export.views import View


def write_shard(samples: Iterable[Sample], view: View, path: Path) -> None:
    with tarfile.open(path, "w") as shard:
        for sample in samples:
            key, ending = sample.record.id + sample.tag, sample.file.suffix
            with sample.file.open("rb") as content:
                _add(shard, key + (f".original{ending}" if ending in (".txt", ".json") else ending), content)
            _add(shard, f"{key}.txt", io.BytesIO(sample.text.encode()))
            _add(shard, f"{key}.json", io.BytesIO(json.encode(sample.described())))


def _add(shard: tarfile.TarFile, name: str, content: BinaryIO) -> None:
    """Without a time or an owner, the same samples give the same bytes."""
    member = tarfile.TarInfo(name)
    member.size = content.seek(0, io.SEEK_END)
    content.seek(0)
    shard.addfile(member, content)
