"""An output folder as the commands, the web page and other programs see it."""

import os
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from msgspec import Struct

from mediacrawl.api.commands import Command, commands_behind
from mediacrawl.api.search import search
from mediacrawl.api.sources import FolderSource, is_crawled, sources_of
from mediacrawl.api.status import Changes, ChangesPage, Figures, Report, RunInfo, changes_of, figures_of, report_of
from mediacrawl.dataset.filters import check_page
from mediacrawl.dataset.search import Hit, Hits
from mediacrawl.dataset.search.probes import picture_path
from mediacrawl.errors import UsageError
from mediacrawl.store import browse
from mediacrawl.store.assets import asset_file
from mediacrawl.store.browse import NOT_OK, Filter
from mediacrawl.store.folder import open_to_read, open_to_write
from mediacrawl.store.versions import EarlierVersion
from mediacrawl_extractors import Record

if TYPE_CHECKING:
    from mediacrawl.api.steering import Steering
    from mediacrawl.dataset.analysis import Summary

__all__ = ["NOT_OK", "EarlierVersion", "Filter", "Folder", "Hit", "RecordsPage", "SkippedUrl"]


class RecordsPage(Struct):
    # How many records match, beyond the limit too.
    total: int
    records: list[Record]


class SkippedUrl(Struct):
    url: str
    detail: str | None
    referrer: str | None


class Folder:
    """Each call opens the folder anew, so it works from any thread, and while a run writes the folder."""

    def __init__(self, path: str | os.PathLike[str], *, create: bool = False) -> None:
        """With `create`, a folder that is missing or empty becomes an output folder."""
        self.path = Path(path)
        is_new = create and (not self.path.exists() or (self.path.is_dir() and not any(self.path.iterdir())))
        with (open_to_write if is_new else open_to_read)(self.path):
            pass  # Refuses a wrong folder.

    @classmethod
    def emptied_for_demo(cls, path: Path, site: str) -> Self:
        """Clears an earlier demo's records. A folder that holds any others is refused."""
        with open_to_write(path) as store:
            earlier = store.fact("demo")
            if any(not (earlier and record.source.startswith(earlier)) for record in store.records):
                raise UsageError(f"{path} holds other records; give the demo a folder of its own")
            store.clear()
            store.set_fact("demo", site)
            store.commit()
        return cls(path)

    @cached_property
    def steering(self) -> "Steering":
        """Starts, pauses and resumes work in the background. Made on first use, since it imports the engine."""
        from mediacrawl.api.steering import Steering

        return Steering(self.path)

    def sources(self) -> list[FolderSource]:
        with open_to_read(self.path) as store:
            return sources_of(store, None)

    def has_crawled(self, seeds: Iterable[str]) -> bool:
        with open_to_read(self.path) as store:
            return all(is_crawled(store, seed) for seed in seeds)

    def commands_behind(self, records: Iterable[Record]) -> list[Command]:
        with open_to_read(self.path) as store:
            return list(commands_behind(store, records))

    def status(self, limit: int | None = 10) -> Report:
        """Lists at most `limit` URLs for each error code and each reason to skip."""
        with open_to_read(self.path) as store:
            return report_of(store, -1 if limit is None else limit)

    def figures(self) -> Figures:
        with open_to_read(self.path) as store:
            return figures_of(store)

    def changes(
        self, only: str | None = None, *, limit: int = 20, offset: int = 0, run: int | None = None
    ) -> ChangesPage:
        """What a run, by default the last, found new, changed or gone, or `only` one of these."""
        check_page(limit, offset)
        with open_to_read(self.path) as store:
            return changes_of(store, only, limit, offset, run)

    def runs(self, limit: int = 100) -> list[tuple[RunInfo, Changes]]:
        """The latest first, each with what it changed."""
        with open_to_read(self.path) as store:
            return store.history.runs(limit)

    def versions(self, id: str) -> list[EarlierVersion]:
        """What a record was before, oldest first."""
        with open_to_read(self.path) as store:
            return store.versions.of(id)

    def skipped(self, reason: str, *, limit: int = 20, offset: int = 0) -> list[SkippedUrl]:
        check_page(limit, offset)
        with open_to_read(self.path) as store:
            entries = islice(store.frontier.skipped(reason, offset + limit), offset, None)
            return [SkippedUrl(entry.url, entry.detail, entry.found.referrer) for entry in entries]

    def record(self, id: str) -> Record | None:
        return self.records_by_id([id]).get(id)

    def record_named(self, name: str) -> Record | None:
        """Finds a record by its id or its source."""
        with open_to_read(self.path) as store:
            return browse.named(store, name)

    def picture_of(self, record: Record, time: float = 0) -> Path | None:
        """A JPEG file: the keyframe for that time of a video, or else the record's thumbnail."""
        return asset_file(self.path, picture_path(record, time))

    def has_vectors(self) -> bool:
        """Whether it can be searched by meaning."""
        with open_to_read(self.path) as store:
            return bool(store.vectors.models())

    def count(self) -> int:
        """The number of records without their children, which is what --limit counts."""
        with open_to_read(self.path) as store:
            return store.records.roots

    def records_by_id(self, ids: Iterable[str]) -> dict[str, Record]:
        with open_to_read(self.path) as store:
            return {id: record for id in ids if (record := browse.find(store, id))}

    def browse(self, *, limit: int = 20, offset: int = 0, **traits: str) -> RecordsPage:
        """The records with these traits, which are fields of `Filter`, in the order in which they came."""
        check_page(limit, offset)
        wanted = browse.filter_of(traits)
        with open_to_read(self.path) as store:
            return RecordsPage(browse.count(store, wanted), list(browse.matching(store, wanted, limit, offset)))

    def search(self, query: str = "", **options: Any) -> Hits:
        """As `mediacrawl.search`."""
        return search(self.path, query, **options)

    def export(self, file: Path | str, **options: Any) -> int:
        """As `mediacrawl.export`."""
        from mediacrawl.dataset.export import export

        return export(self.path, file, **options)

    def export_as_file(self, into: Path, view: str, format: str, **options: Any) -> Path:
        """Writes one file into the folder `into`. `format` is its ending; a view that is a folder is zipped."""
        from mediacrawl.api.exports import export_as_file

        return export_as_file(self.path, into, view, format, **options)

    def analyze(self, labels: str | os.PathLike[str] | None = None, **options: Any) -> "Summary":
        """As `mediacrawl.analyze`."""
        from mediacrawl.dataset.analysis import analyze

        return analyze(self.path, labels, **options)
