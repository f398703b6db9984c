"""The tables that can be exported. Each is a module here with a `VIEW`."""

import pkgutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct

from mediacrawl.dataset import VIEWS
from mediacrawl.dataset.export.columns import Column
from mediacrawl.dataset.export.folders import Folder
from mediacrawl.errors import UsageError
from mediacrawl.store.folder import Store
from mediacrawl.store.queries import Query, selected
from mediacrawl_extractors import CHUNK_SIZE, Record


class ViewOptions(NamedTuple):
    chunk_size: int = CHUNK_SIZE


class View(NamedTuple):
    # None for a view that is only a folder.
    row: type[Struct] | None
    # For CSV and .xlsx.
    columns: Mapping[str, Column]
    rows_of: Callable[[Record, ViewOptions], Iterable[Struct]] = lambda record, options: [record]
    records: Callable[[Store, Query], Iterable[Record]] = selected
    # Writes the view as a folder of files, and yields once for each.
    fill: Callable[[Iterable[Record], Folder], Iterator[None]] | None = None


def view_named(name: str) -> View:
    if name not in VIEWS:
        raise UsageError(f"{name!r} is not a view; choose from {', '.join(VIEWS)}")
    view: View = pkgutil.resolve_name(f"{__name__}.{name}:VIEW")
    return view
