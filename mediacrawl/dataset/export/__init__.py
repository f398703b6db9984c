"""Writes a folder's records to one file, in the format that its name ends in."""

import os
import pkgutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from mediacrawl.dataset.export.card import Census, write_cards
from mediacrawl.dataset.export.formats import format_of
from mediacrawl.dataset.export.views import ViewOptions, view_named
from mediacrawl.dataset.filters import languages_of, query_of
from mediacrawl.errors import Error, UsageError
from mediacrawl.store.folder import DATABASE, OWN_NAMES, Store, open_to_read
from mediacrawl.store.queries import hold_still
from mediacrawl_extractors.blocks.chunks import SMALLEST
from mediacrawl_extractors.model import CHUNK_SIZE


def export(
    folder: Path | str,
    file: Path | str,
    *,
    view: str = "records",
    kinds: Iterable[str] = (),
    statuses: Iterable[str] = (),
    languages: Iterable[str] = (),
    duplicates: bool = True,
    gone: bool = False,
    since: str | datetime | None = None,
    chunk_size: int = CHUNK_SIZE,
    card: bool = False,
    on_count: Callable[[int], None] = lambda count: None,
) -> int:
    """Returns how many rows were written. The file appears whole or not at all."""
    folder, file = Path(folder), Path(file)
    form, only, codes = format_of(file), query_of(kinds, statuses, gone, since), languages_of(languages)
    table = view_named(view)
    if chunk_size < SMALLEST:
        raise UsageError(f"the chunk size must be at least {SMALLEST}")
    if card and view != "records":
        raise UsageError("a card describes the view `records` alone")
    targets = [file, *card_paths(file)] if card else [file]
    for target in targets:
        _check_target(target)
    write = pkgutil.resolve_name(f"{__name__}.{form.writer}")
    with open_to_read(folder) as store:
        hold_still(store)
        if not duplicates and not _is_analyzed(store):
            raise UsageError(f"duplicates are not known yet: run `mediacrawl analyze {folder}` first")
        records = (
            record
            for record in table.records(store, only)
            if (not codes or record.language in codes) and (duplicates or not record.duplicate_of)
        )
        census, count = Census(), 0

        def rows() -> Iterator[Struct]:
            nonlocal count
            for record in records:
                if card:
                    census.note(record)
                for row in table.rows_of(record, ViewOptions(chunk_size)):
                    count += 1
                    on_count(count)
                    yield row

        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".export-", dir=file.parent) as scratch:
                drafts = [Path(scratch, target.name) for target in targets]
                write(rows(), table, drafts[0])
                if card:
                    write_cards(census, form, *drafts)
                for draft, target in zip(drafts, targets, strict=True):
                    with draft.open("r+b") as written:
                        os.fsync(written.fileno())
                    draft.replace(target)
        except OSError as error:
            raise Error(f"cannot write {file}: {error.strerror or error}") from error
    return count


def card_paths(file: Path) -> tuple[Path, Path]:
    """Where the Markdown and the Croissant go."""
    return file.with_name(f"{file.name}.card.md"), file.with_name(f"{file.name}.croissant.json")


def _check_target(target: Path) -> None:
    if target.is_dir():
        raise UsageError(f"{target} is a folder; name a file to write")
    real = target.resolve()
    for path in (real, *real.parents):
        # Any output folder is protected, not only this one.
        if path.name.lower() in OWN_NAMES and (path.parent / DATABASE).exists():
            raise UsageError(f"{target} is among the output folder's own files; choose another name")


def _is_analyzed(store: Store) -> bool:
    return any(record.rank is not None or record.duplicate_of for record in store.records)
