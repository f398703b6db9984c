"""Writes a view of a folder's records: to a file in the format that its name ends in, or to a folder of files."""

import os
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from mediacrawl.dataset.export.card import Census, write_cards
from mediacrawl.dataset.export.drafts import drafts_folder
from mediacrawl.dataset.export.folders import Folder
from mediacrawl.dataset.export.formats import FORMATS, Format, ending_of
from mediacrawl.dataset.export.sieve import Sieve
from mediacrawl.dataset.export.views import View, ViewOptions, view_named
from mediacrawl.dataset.filters import languages_of, names_in, query_of
from mediacrawl.errors import Error, UsageError
from mediacrawl.store.folder import DATABASE, OWN_NAMES, Store, open_to_read
from mediacrawl.store.queries import hold_still
from mediacrawl_extractors import CHUNK_SIZE, SMALLEST_CHUNK

Row = TypeVar("Row")


def export(
    folder: Path | str,
    file: Path | str,
    *,
    view: str = "records",
    kinds: Iterable[str] = (),
    statuses: Iterable[str] = (),
    languages: Iterable[str] = (),
    duplicates: bool = True,
    decoration: bool = True,
    without_templates: Iterable[str] = (),
    per_template: int | None = None,
    gone: bool = False,
    since: str | datetime | None = None,
    chunk_size: int = CHUNK_SIZE,
    shard_size: int | None = None,
    card: bool = False,
    on_count: Callable[[int], None] = lambda count: None,
) -> int:
    """Returns how many rows or files were written. Each file, or the folder, appears whole or not at all."""
    folder, file, table, only = Path(folder), Path(file), view_named(view), query_of(kinds, statuses, gone, since)
    sieve = Sieve(languages_of(languages), duplicates, decoration, names_in(without_templates), per_template)
    form = _format_for(file, table, view)
    for flag, value, least in (("chunk-size", chunk_size, SMALLEST_CHUNK), ("shard-size", shard_size, 1)):
        if value is not None and value < least:
            raise UsageError(f"--{flag} must be at least {least}")
    if card and view != "records":
        raise UsageError("a card describes the view `records` alone")
    if shard_size and form is None:
        raise UsageError("--shard-size is for a table, not for a folder of files")
    for target in [file, *card_paths(file)] if card else [file]:
        _check_target(target, is_folder=form is None)
    census, count = Census(), 0

    def counted(rows: Iterable[Row]) -> Iterator[Row]:
        nonlocal count
        for count, row in enumerate(rows, 1):
            on_count(count)
            yield row

    with open_to_read(folder) as store:
        hold_still(store)
        if sieve.needs_analysis and not _is_analyzed(store):
            raise UsageError(f"duplicates and templates are not known yet: run `mediacrawl analyze {folder}` first")
        records = sieve.sift(table.records(store, only))
        records = map(census.noting, records) if card else records
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with drafts_folder(file.parent) as scratch:
                draft = scratch / file.absolute().name
                if form is None:
                    assert table.fill
                    for _ in counted(table.fill(records, Folder(draft, store))):
                        pass
                else:
                    rows = (row for record in records for row in table.rows_of(record, ViewOptions(chunk_size)))
                    shards = _write(counted(rows), table, form, draft, shard_size)
                    if card:
                        write_cards(census, form, draft, shards, *card_paths(draft))
                _publish(scratch, file, len(shards) if shard_size else 0)
        except OSError as error:
            raise Error(f"cannot write {file}: {error.strerror or error}") from error
    return count


def shard_path(file: Path, number: int) -> Path:
    ending = file.name[-len(ending_of(file) or "") :]
    return file.with_name(f"{file.name.removesuffix(ending)}-{number:05}{ending}")


def _format_for(file: Path, table: View, name: str) -> Format | None:
    """None for a folder."""
    ending = ending_of(file)
    if ending and table.row:
        return FORMATS[ending]
    if table.fill and not ending:
        return None
    if ending:
        raise UsageError(f"the view {name} is a folder of files; give it a name without {ending}")
    raise UsageError(f"cannot tell the format of {file}: its name must end in one of {', '.join(FORMATS)}")


def _write(rows: Iterator[Struct], table: View, form: Format, file: Path, shard_size: int | None) -> list[Path]:
    write = pkgutil.resolve_name(f"{__name__}.{form.writer}")
    shards: list[Path] = []
    first = list(islice(rows, 1))
    while first or not shards:
        shards.append(shard_path(file, len(shards)) if shard_size else file)
        write(chain(first, islice(rows, shard_size and shard_size - 1)), table, shards[-1])
        first = list(islice(rows, 1))
    return shards


def _publish(scratch: Path, file: Path, shards: int) -> None:
    for draft in sorted(scratch.iterdir()):
        target = file.parent / draft.name
        if draft.is_file():
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
        elif target.is_dir():
            target.rmdir()
        draft.replace(target)
    # A reader that takes all shards must not get those of an earlier, longer export.
    number = shards
    while shards and (left_over := shard_path(file, number)).is_file():
        left_over.unlink()
        number += 1


def card_paths(file: Path) -> tuple[Path, Path]:
    """Where the Markdown and the Croissant go."""
    return file.with_name(f"{file.name}.card.md"), file.with_name(f"{file.name}.croissant.json")


def _check_target(target: Path, is_folder: bool) -> None:
    if is_folder and target.exists() and (not target.is_dir() or any(target.iterdir()) or target.samefile(".")):
        raise UsageError(f"{target} is in use; name a new or empty folder")
    if target.is_dir() and not is_folder:
        raise UsageError(f"{target} is a folder; name a file to write")
    real = target.resolve()
    for path in (real, *real.parents):
        # Any output folder is protected, not only this one.
        if path.name.lower() in OWN_NAMES and (path.parent / DATABASE).exists():
            raise UsageError(f"{target} is among the output folder's own files; choose another name")


def _is_analyzed(store: Store) -> bool:
    return any(record.rank is not None or record.duplicate_of for record in store.records)
