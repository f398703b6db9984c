"""Keeps what slow programs gave for a file, under the hash of its content."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any


@cache
def hash_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def cached(folder: Path, paths: list[Path], make: Callable[[list[Path]], Iterable[Any]]) -> Iterator[Any]:
    """`make` is called once, with the files that are new. Each result is kept as it comes, so a stop loses nothing."""
    folder.mkdir(parents=True, exist_ok=True)
    places = {path: folder / f"{hash_of(path)}{path.suffix}.json" for path in paths}
    if new := [path for path, place in places.items() if not place.exists()]:
        for path, result in zip(new, make(new), strict=True):
            (unfinished := places[path].with_suffix(".part")).write_text(json.dumps(result))
            unfinished.replace(places[path])
    return (json.loads(places[path].read_text()) for path in paths)
