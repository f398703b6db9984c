"""Writes the files that records point to, named by their content so that writing twice is harmless."""

import hashlib
import io
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, cast

from mediacrawl_extractors.errors import StorageError
from mediacrawl_extractors.model import Asset, Record
from mediacrawl_extractors.model.blocks import Block
from mediacrawl_extractors.model.media import Keyframe

ASSETS = "assets"
# Unfinished files wait here, on the same disk, so that a rename can publish them whole.
SCRATCH = ".scratch"
# The inputs of slow stages wait here. Unlike scratch files, they outlast a kill.
PENDING = ".pending"


def pending_folder(scratch: str | Path) -> Path:
    return Path(scratch).with_name(PENDING)


def sha256_of(content: BinaryIO) -> str:
    return hashlib.file_digest(cast("io.BufferedIOBase", content), "sha256").hexdigest()


def save_asset(folder: str, content: BinaryIO, suffix: str, sha256: str | None = None) -> str:
    """Returns the asset's path relative to `folder`."""
    digest = sha256 or sha256_of(content)
    relative = f"{ASSETS}/{digest[:2]}/{digest[:32]}{suffix}"
    target, unfinished = Path(folder, relative), Path(folder, SCRATCH, f"{os.getpid()}-{digest}")
    if target.exists():
        return relative
    try:
        for path in (target, unfinished):
            path.parent.mkdir(parents=True, exist_ok=True)
        content.seek(0)
        with unfinished.open("wb") as copy:
            shutil.copyfileobj(content, copy)
        unfinished.replace(target)
    except OSError as error:
        # Another worker may have saved the same content, and Windows will not replace a file that is open.
        if not target.exists():
            raise StorageError(f"cannot write to {folder}: {error.strerror}") from error
    return relative


def asset_holders(records: Sequence[Record]) -> Iterator[Asset | Keyframe | Block]:
    for record in records:
        yield from record.assets
        yield from record.video.keyframes if record.video else ()
        yield from (block for block in record.blocks if block.path)
