"""The tables that can be exported. Each is a module here with a `VIEW`."""

import pkgutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct

from mediacrawl.dataset import VIEWS
from mediacrawl.dataset.export.columns import Column
from mediacrawl.dataset.export.folders import ExportFolder
from mediacrawl.dataset.export.options import ViewOptions
from mediacrawl.dataset.export.samples import Maker
from mediacrawl.errors import UsageError
from mediacrawl.store.folder import Store
from mediacrawl.store.queries import Query, selected
from mediacrawl_extractors import Record


class View(NamedTuple):
    # None for a view that is only files.
    row: type[Struct] | None
    # For CSV and .xlsx.
    columns: Mapping[str, Column]
    rows_of: Callable[[Record, ViewOptions], Iterable[Struct]] = lambda record, options: [record]
    records: Callable[[Store, Query], Iterable[Record]] = selected
    # Writes the view as a folder of files, and yields once for each.
    fill: Callable[[Iterable[Record], ExportFolder], Iterator[None]] | None = None
    # For a view of media files, which go to a shard or a folder.
    samples: Maker | None = None
    # For a view whose flat columns depend on its rows.
    columns_for: Callable[[Iterable[Struct]], Mapping[str, Column]] | None = None
    # Whether it leaves out by default what has opted out.
    is_for_training: bool = False

    @property
    def can_be_folder(self) -> bool:
        return bool(self.fill or self.samples)


def view_named(name: str) -> View:
    if name not in VIEWS:
        raise UsageError(f"{name!r} is not a view; choose from {', '.join(VIEWS)}")
    view: View = pkgutil.resolve_name(f"{__name__}.{name}:VIEW")
    return view
