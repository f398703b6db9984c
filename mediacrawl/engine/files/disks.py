"""Tells files that were deleted from those on a disk that is not mounted."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from mediacrawl.store.directories import Directories, Directory
from mediacrawl.store.folder import Store
from mediacrawl.urls.files import file_url


class Disks:
    """Serves one walk of one root."""

    def __init__(self, store: Store, root: Path) -> None:
        self._directories, self._root = Directories(store), root
        self._noted: set[Path] = set()
        self._is_away = cache(self._is_away_now)

    def note(self, file: Path) -> None:
        """Of each file that is found."""
        for folder in file.parents:
            if folder in self._noted:
                break
            self._noted.add(folder)
            with suppress(OSError):
                self._directories.put(file_url(folder), _facts_of(folder))

    def away_at(self, file: Path) -> Path | None:
        """For a file that is missing: the folder at which its disk should be, if that seems to be why."""
        return next(filter(self._is_away, file.parents), None)

    def _is_away_now(self, folder: Path) -> bool:
        if folder in self._noted:
            return False
        before = self._directories.get(file_url(folder))
        if before and before.is_mount and not os.path.ismount(os.path.realpath(folder)):
            return True
        if folder == self._root and not os.path.lexists(folder):
            return True
        try:
            # A folder that someone has emptied is still the same folder.
            is_another = before is not None and before.inode != _facts_of(folder).inode
            return (folder == self._root or is_another) and not any(folder.iterdir())
        except OSError:
            return False


def _facts_of(folder: Path) -> Directory:
    return Directory(str(folder.stat().st_ino), os.path.ismount(os.path.realpath(folder)))
