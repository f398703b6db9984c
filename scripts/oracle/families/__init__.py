"""A module for each family of formats and its oracle. Each has a `FAMILY`, and is found by being in this folder."""

import pkgutil
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from scripts.oracle.comparison import Piece

# A record as JSON, with two more keys: "markdown", and "children", the records of the files inside it.
Record = dict[str, Any]


class Family:
    # In lower case, with the dot.
    suffixes: tuple[str, ...] = ()
    # What `run` gave is kept until this goes up.
    version = 1

    def run(self, paths: list[Path]) -> Iterator[Any]:
        """Yields, in order, what the oracle gives for each file as JSON values, or None if it cannot open it."""
        return ({} for _ in paths)

    def shown(self, given: Any, record: Record) -> Iterable[Piece]:
        """What a reader sees, made from what `run` gave. This is not cached, so it may change freely."""
        raise NotImplementedError

    def told(self, record: Record) -> str:
        """What the record says."""
        return record["text"] or ""

    def census(self, path: Path) -> Iterable[str]:
        """The names of the elements, properties or records in the file that our reader passes over."""
        return ()


def families() -> dict[str, Family]:
    return {it.name: import_module(f"{__name__}.{it.name}").FAMILY for it in pkgutil.iter_modules(__path__)}
