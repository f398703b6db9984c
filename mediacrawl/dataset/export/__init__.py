"""Writes a view of a folder's records: to a file in the format that its name ends in, or to a folder of files."""

import pkgutil
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from mediacrawl.dataset.export.card import Census, write_cards
from mediacrawl.dataset.export.folders import Folder
from mediacrawl.dataset.export.formats import FORMATS, Format, ending_of
from mediacrawl.dataset.export.sieve import Sieve
from mediacrawl.dataset.export.targets import Target, target_at
from mediacrawl.dataset.export.views import View, ViewOptions, view_named
from mediacrawl.dataset.filters import languages_of, names_in, query_of
from mediacrawl.errors import Error, UsageError
from mediacrawl.settings import Settings
from mediacrawl.store.folder import Store, open_to_read
from mediacrawl.store.queries import hold_still
from mediacrawl_extractors import CHUNK_SIZE, SMALLEST_CHUNK

Row = TypeVar("Row")
# What follows the dot in "v1.2" or "2026.05" is no ending.
ENDING = re.compile(r"\.\d?[a-z][a-z0-9]{0,7}", re.IGNORECASE)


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
    patience: float = Settings.patience,
    on_count: Callable[[int], None] = lambda count: None,
) -> int:
    """Returns how many rows or files were written. Each file, or the folder, appears whole or not at all."""
    folder, table, only = Path(folder), view_named(view), query_of(kinds, statuses, gone, since)
    target = target_at(file, patience)
    sieve = Sieve(languages_of(languages), duplicates, decoration, names_in(without_templates), per_template)
    form = _format_for(target, table, view)
    for flag, value, least in (("chunk-size", chunk_size, SMALLEST_CHUNK), ("shard-size", shard_size, 1)):
        if value is not None and value < least:
            raise UsageError(f"--{flag} must be at least {least}")
    if card and view != "records":
        raise UsageError("a card describes the view `records` alone")
    if shard_size and form is None:
        raise UsageError("--shard-size is for a table, not for a folder of files")
    for path in [target.path, *card_paths(target.path)] if card else [target.path]:
        target.check(path.name, is_folder=form is None)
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
            with target.scratch() as scratch:
                draft = scratch / target.path.name
                if form is None:
                    assert table.fill
                    for _ in counted(table.fill(records, Folder(draft, store))):
                        pass
                else:
                    rows = (row for record in records for row in table.rows_of(record, ViewOptions(chunk_size)))
                    shards = _write(counted(rows), table, form, draft, shard_size)
                    if card:
                        write_cards(census, form, draft, shards, *card_paths(draft))
                target.publish(scratch)
                # A reader that takes all shards must not get those of an earlier, longer export.
                number = len(shards) if shard_size else 0
                while number and target.remove(shard_path(target.path, number).name):
                    number += 1
        except OSError as error:
            raise Error(f"cannot write {file}: {error.strerror or error}") from error
    return count


def shard_path(file: Path, number: int) -> Path:
    ending = file.name[-len(ending_of(file) or "") :]
    return file.with_name(f"{file.name.removesuffix(ending)}-{number:05}{ending}")


def _format_for(target: Target, table: View, name: str) -> Format | None:
    """None for a folder."""
    ending = None if target.is_named_as_folder else ending_of(target.path)
    if ending and table.row:
        return FORMATS[ending]
    if ending:
        raise UsageError(f"the view {name} is a folder of files; give it a name without {ending}")
    if table.fill and (target.is_named_as_folder or not ENDING.fullmatch(target.path.suffix)):
        return None
    choices = [f"end in one of {', '.join(FORMATS)}"] * bool(table.row) + ["end in / for a folder"] * bool(table.fill)
    raise UsageError(f"cannot tell the format of {target.given}: its name must {', or '.join(choices)}")


def _write(rows: Iterator[Struct], table: View, form: Format, file: Path, shard_size: int | None) -> list[Path]:
    write = pkgutil.resolve_name(f"{__name__}.{form.writer}")
    shards: list[Path] = []
    first = list(islice(rows, 1))
    while first or not shards:
        shards.append(shard_path(file, len(shards)) if shard_size else file)
        write(chain(first, islice(rows, shard_size and shard_size - 1)), table, shards[-1])
        first = list(islice(rows, 1))
    return shards


def card_paths(file: Path) -> tuple[Path, Path]:
    """Where the Markdown and the Croissant go."""
    return file.with_name(f"{file.name}.card.md"), file.with_name(f"{file.name}.croissant.json")


def _is_analyzed(store: Store) -> bool:
    return any(record.rank is not None or record.duplicate_of for record in store.records)
