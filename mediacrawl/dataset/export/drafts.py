"""The hidden folder in which an export is written before it takes its place."""

import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

NAME = re.compile(r"\.export-[0-9a-f]{32}")


@contextmanager
def drafts_folder(parent: Path) -> Iterator[Path]:
    """First removes those that killed exports have left. A running export holds a lock beside its folder."""
    for name in {found[0] for path in parent.glob(".export-*") if (found := NAME.match(path.name))}:
        # A lock that is held raises TimeoutError, which is an OSError.
        with suppress(OSError), _removed_afterwards(parent / name, patience=0):
            pass
    with _removed_afterwards(folder := parent / f".export-{uuid.uuid4().hex}"):
        folder.mkdir(mode=0o700)
        yield folder


@contextmanager
def _removed_afterwards(folder: Path, patience: float = 5) -> Iterator[None]:
    lock = Path(f"{folder}.lock")
    with FileLock(lock, timeout=patience):
        try:
            yield
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):
                lock.unlink()
