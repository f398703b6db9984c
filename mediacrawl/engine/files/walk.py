"""Finds the files under the paths that the user gave."""

import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mediacrawl.errors import UsageError
from mediacrawl.jobs import Skipped
from mediacrawl.settings import Settings
from mediacrawl.store.folder import OWN_NAMES

VERSION_CONTROL = (".git", ".hg", ".svn")
# Word and its kin leave "~$" files beside open documents. Windows hides the two names, until they are copied elsewhere.
HIDDEN_STARTS, HIDDEN_NAMES = (".", "~$"), ("thumbs.db", "desktop.ini")
MAIL_SERVERS_FILE = re.compile(r"dovecot.*|courier.*|maildirfolder|maildirsize|subscriptions")


class Found(NamedTuple):
    path: Path
    # Why it is passed over, if it is.
    objection: Skipped | None = None


def check_root(path: str | os.PathLike[str], output: Path | None) -> Path:
    """The path made absolute, if it can be read at all."""
    root = Path(os.path.abspath(path))  # noqa: PTH100 - resolve() would rename what the user reaches by a link.
    if not os.path.lexists(root):
        advice = "; `mediacrawl crawl` fetches URLs" if "://" in os.fspath(path) else ""
        raise UsageError(f"no such file or folder: {os.fspath(path)}{advice}")
    if output:
        real, own = Path(os.path.realpath(root)), output.resolve()
        if real == own or any(real.is_relative_to(own / name) for name in OWN_NAMES):
            raise UsageError(f"{os.fspath(path)} belongs to the output folder, which is never read; choose another")
    return root


def walk(root: Path, output: Path, settings: Settings) -> Iterator[Found]:
    """In name order. What cannot be opened is yielded too, so that its record can say why."""
    own, waiting = output.resolve(), [root]
    while waiting:
        path = waiting.pop()
        is_folder = os.path.isdir(path)  # noqa: PTH112 - unlike Path's, these tests never raise.
        if is_folder and path.resolve() == own:
            continue
        if objection := None if path == root else _objection(path, is_folder, settings):
            yield Found(path, objection)
        elif is_folder:
            try:
                waiting += sorted(path.iterdir(), reverse=True)
            except OSError:
                yield Found(path)
        else:
            is_special = os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113
            yield Found(path, Skipped("not_a_file", "it is a pipe, socket or device") if is_special else None)


def _objection(path: Path, is_folder: bool, settings: Settings) -> Skipped | None:
    """Against what the user did not name."""
    if is_folder and path.is_symlink():
        return Skipped("not_a_file", "it is a link to a folder; name it to have it read")
    if is_folder and path.name in VERSION_CONTROL:
        return Skipped("not_a_file", "it is a version control system's own folder; name it to have it read")
    if not settings.hidden and _is_hidden(path):
        return Skipped("hidden")
    return None if is_folder or fits_patterns(path.as_posix(), settings) else Skipped("pattern")


def is_hidden_name(name: str) -> bool:
    return name.startswith(HIDDEN_STARTS) or name.lower() in HIDDEN_NAMES


def _is_hidden(path: Path) -> bool:
    if is_hidden_name(path.name):
        return not _is_maildir(path)
    if MAIL_SERVERS_FILE.fullmatch(path.name) and _is_maildir(path.parent):
        return True
    if sys.platform == "win32":
        with suppress(OSError):
            return bool(path.lstat().st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN)
    return False


def _is_maildir(folder: Path) -> bool:
    """The names of its folders, such as .Sent, start with a dot."""
    return any(os.path.isdir(folder / name) for name in ("cur", "new"))  # noqa: PTH112


def fits_patterns(path: str, settings: Settings) -> bool:
    is_included = not settings.include or any(re.search(pattern, path) for pattern in settings.include)
    return is_included and not any(re.search(pattern, path) for pattern in settings.exclude)
