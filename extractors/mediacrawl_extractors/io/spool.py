"""Collects a stream of bytes so that memory does not depend on its length."""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO, Self

from mediacrawl_extractors.errors import StorageError, TooLarge
from mediacrawl_extractors.io.sizes import MB
from mediacrawl_extractors.source import Source

MOST_IN_MEMORY = 2 * MB


class Spool:
    """Holds its bytes in memory while they are few, then in a file under `folder` until it is closed."""

    def __init__(self, folder: str | None, limit: int, hashed: bool = True) -> None:
        self.folder = folder
        self.limit = limit
        self.hashed = hashed
        self.size = 0
        self._hash = hashlib.sha256()
        self._chunks: list[bytes] = []
        self._file: IO[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    @property
    def sha256(self) -> str:
        return self._hash.hexdigest()

    def write(self, chunk: bytes) -> None:
        self.size += len(chunk)
        if self.size > self.limit:
            raise TooLarge.over(self.limit)
        if self.hashed:
            self._hash.update(chunk)
        self._chunks.append(chunk)
        if self.size > MOST_IN_MEMORY:
            self._spill()

    def source(self, name: str, filename: str, declared_type: str | None = None, url: str | None = None) -> Source:
        data, path = (None, os.fsencode(self._file.name)) if self._file else (b"".join(self._chunks), None)
        return Source(name, data, path, declared_type, filename, url, sha256=self.sha256 if self.hashed else None)

    def clear(self) -> None:
        file, self._file, self._chunks, self.size = self._file, None, [], 0
        self._hash = hashlib.sha256()
        if file:
            with suppress(OSError):  # On a full disk, closing fails as the last write did.
                file.close()
            Path(file.name).unlink(missing_ok=True)

    def _spill(self) -> None:
        try:
            self._file = self._file or tempfile.NamedTemporaryFile(dir=self.folder, delete=False)  # noqa: SIM115
            self._file.writelines(self._chunks)
            self._file.flush()
        except OSError as error:
            raise StorageError(f"cannot write to {self.folder}: {error.strerror}") from error
        self._chunks.clear()
