"""Finds entry points. Every process asks at its start, and importlib.metadata is slow to say that there are none."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


def entry_points(group: str) -> Iterable["EntryPoint"]:
    if not any(_may_declare(Path(place), group) for place in sys.path):
        return ()
    from importlib import metadata

    return metadata.entry_points(group=group)


def _may_declare(place: Path, group: str) -> bool:
    try:
        names = os.listdir(place)  # noqa: PTH208 - a Path for each package would double the time.
    except OSError:
        return os.path.isfile(place)  # noqa: PTH113 - a ZIP file may hold packages too.
    for name in names:
        if name.lower().endswith((".dist-info", "egg-info")):
            with suppress(OSError):
                if group.encode() in place.joinpath(name, "entry_points.txt").read_bytes():
                    return True
    return False
