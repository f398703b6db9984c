"""Where an export goes: to this machine, or to S3. It is written in a scratch folder first, and then published."""

import os
import re
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from mediacrawl.dataset.export.drafts import drafts_folder
from mediacrawl.dataset.export.formats import FORMATS, ending_of
from mediacrawl.errors import Error, UsageError
from mediacrawl.store.folder import DATABASE, OWN_NAMES
from mediacrawl_extractors import UNKNOWN, StorageError, formats_by_suffix


class Target(ABC):
    """Its methods take the name of the target, or of a file beside it."""

    def __init__(self, given: str) -> None:
        self.given, self.path = given, Path(given).absolute()
        self.is_named_as_folder = given.endswith(("/", os.sep))

    @abstractmethod
    def check(self, name: str, is_folder: bool) -> None:
        """Refuses a place that must not be written."""

    @abstractmethod
    def scratch(self) -> AbstractContextManager[Path]: ...

    @abstractmethod
    def publish(self, scratch: Path) -> None: ...

    @abstractmethod
    def remove(self, name: str) -> bool:
        """Returns whether there was such a file."""


def target_at(place: Path | str, patience: float) -> Target:
    # A Path has made one slash of a URL's two.
    url = re.match(r"([a-z][a-z0-9]+)://?(.*)", os.fspath(place), re.DOTALL)
    if url and url[1] != "s3":
        raise UsageError(f"cannot write to {place}: name a file, a folder or an s3:// URL")
    return InBucket(f"s3://{url[2]}", patience) if url else OnDisk(os.fspath(place))


class OnDisk(Target):
    def check(self, name: str, is_folder: bool) -> None:
        target = self.path.parent / name
        if is_folder and target.exists() and (not target.is_dir() or any(target.iterdir()) or target.samefile(".")):
            raise UsageError(f"{target} is in use; name a new or empty folder")
        if target.is_dir() and not is_folder:
            raise UsageError(f"{target} is a folder; name a file to write")
        real = target.resolve()
        for path in (real, *real.parents):
            # Any output folder is protected, not only this one.
            if path.name.lower() in OWN_NAMES and (path.parent / DATABASE).exists():
                raise UsageError(f"{target} is among the output folder's own files; choose another name")

    def scratch(self) -> AbstractContextManager[Path]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return drafts_folder(self.path.parent)

    def publish(self, scratch: Path) -> None:
        for draft in sorted(scratch.iterdir()):
            target = self.path.parent / draft.name
            if draft.is_file():
                with draft.open("r+b") as written:
                    os.fsync(written.fileno())
            elif target.is_dir():
                target.rmdir()
            draft.replace(target)

    def remove(self, name: str) -> bool:
        if is_there := (file := self.path.parent / name).is_file():
            file.unlink()
        return is_there


class InBucket(Target):
    def __init__(self, url: str, patience: float) -> None:
        from mediacrawl.runner.s3 import Bucket

        super().__init__(url)
        self._bucket = Bucket(url, patience)
        self._parent = self._bucket.url.removesuffix(self.path.name)
        self.is_named_as_folder |= self._parent == "s3://"

    def check(self, name: str, is_folder: bool) -> None:
        with _as_error():
            if is_folder and any(self._bucket.under(self._parent + name)):
                raise UsageError(f"{self.given} is in use; name a prefix that has no objects")

    def scratch(self) -> AbstractContextManager[Path]:
        return drafts_folder(Path(tempfile.gettempdir()))

    def publish(self, scratch: Path) -> None:
        with _as_error():
            for file in sorted(filter(Path.is_file, scratch.rglob("*"))):
                self._bucket.write(self._parent + file.relative_to(scratch).as_posix(), file, _mime_of(file))

    def remove(self, name: str) -> bool:
        with _as_error():
            if is_there := bool(self._bucket.find(self._parent + name)):
                self._bucket.delete(self._parent + name)
        return is_there


def _mime_of(file: Path) -> str:
    format = formats_by_suffix().get(file.suffix.lower()) or FORMATS.get(ending_of(file) or "")
    return format.mime if format else UNKNOWN


@contextmanager
def _as_error() -> Iterator[None]:
    try:
        yield
    except StorageError as error:
        raise Error(str(error)) from error
