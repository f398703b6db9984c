"""Finds the files under the paths that the user gave."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mediacrawl.errors import UsageError
from mediacrawl.store.folder import OWN_NAMES

VERSION_CONTROL = (".git", ".hg", ".svn")


class Found(NamedTuple):
    path: Path
    # Why it is passed over, if it is.
    objection: str | None = None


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


def walk(root: Path, output: Path) -> Iterator[Found]:
    """In name order. What cannot be opened is yielded too, so that its record can say why."""
    own, waiting = output.resolve(), [root]
    while waiting:
        path = waiting.pop()
        if not os.path.isdir(path):  # noqa: PTH112 - unlike Path's, these tests never raise.
            is_special = os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113
            yield Found(path, "it is a pipe, socket or device" if is_special else None)
        elif path != root and path.is_symlink():
            yield Found(path, "it is a link to a folder; name it to have it read")
        elif path != root and path.name in VERSION_CONTROL:
            yield Found(path, "it is a version control system's own folder; name it to have it read")
        elif path.resolve() != own:
            try:
                waiting += sorted(path.iterdir(), reverse=True)
            except OSError:
                yield Found(path)
