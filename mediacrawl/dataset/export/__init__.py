"""Writes a view of a folder's records: to a file in the format that its name ends in, or to a folder of files."""

import logging
import pkgutil
import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from datetime import datetime
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Literal, TypeVar

from msgspec import Struct

from mediacrawl.dataset.export.card import CardCounts, write_cards
from mediacrawl.dataset.export.chunk_vectors import ChunkVectors
from mediacrawl.dataset.export.folders import ExportFolder
from mediacrawl.dataset.export.formats import FORMATS, Format, ending_of
from mediacrawl.dataset.export.options import ViewOptions
from mediacrawl.dataset.export.record_filter import RecordFilter
from mediacrawl.dataset.export.sample_folders import write_folder
from mediacrawl.dataset.export.samples import Sample, SampleFactory
from mediacrawl.dataset.export.targets import Target, target_at
from mediacrawl.dataset.export.views import View, view_named
from mediacrawl.dataset.export.views.chunks import WITH_VECTORS
from mediacrawl.dataset.filters import languages_of, names_in, query_of
from mediacrawl.errors import Error, UsageError
from mediacrawl.settings import Settings
from mediacrawl.store.folder import Store, open_to_read
from mediacrawl.store.queries import hold_still
from mediacrawl_extractors import CHUNK_SIZE, Record

log = logging.getLogger(__name__)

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
    opted_out: Literal["keep", "drop"] | None = None,
    types: Iterable[str] = (),
    min_side: int = 0,
    max_side: int | None = None,
    jpeg: bool = False,
    min_length: float = 0,
    max_length: float | None = None,
    chunk_size: int = CHUNK_SIZE,
    vectors: bool = False,
    shard_size: int | None = None,
    card: bool = False,
    patience: float = Settings.patience,
    on_count: Callable[[int], None] = lambda count: None,
) -> int:
    """Returns how many rows or files were written. Each file, or the folder, appears whole or not at all."""
    folder, table, only = Path(folder), view_named(view), query_of(kinds, statuses, gone, since)
    target = target_at(file, patience)
    form = _format_for(target, table, view)
    maker = table.samples if form is None or form.has_samples else None
    options = ViewOptions(chunk_size, names_in(types), max_side, jpeg, min_length, max_length)
    options.check(view, has_samples=bool(maker))
    for flag, value, least in (("shard-size", shard_size, 1), ("min-side", min_side, 0)):
        if value is not None and value < least:
            raise UsageError(f"--{flag} must be at least {least}")
    if opted_out not in ("keep", "drop", None):
        raise UsageError("--opted-out must be keep or drop")
    if vectors and view != "chunks":
        raise UsageError("--vectors is for --view chunks")
    if card and view != "records":
        raise UsageError("a card describes the view `records` alone")
    if shard_size and form is None:
        raise UsageError("--shard-size is for a table or a .tar, not for a folder of files")
    for path in [target.path, *card_paths(target.path)] if card else [target.path]:
        target.check(path.name, is_folder=form is None)
    is_for_training = table.is_for_training or (form and form.has_samples)
    keeps_opted_out = opted_out == "keep" if opted_out else not is_for_training
    filters = (languages_of(languages), duplicates, decoration, names_in(without_templates), per_template)
    census, count, endings = CardCounts(), 0, set[str]()

    def counted(rows: Iterable[Row]) -> Iterator[Row]:
        nonlocal count
        for count, row in enumerate(rows, 1):
            on_count(count)
            if isinstance(row, Sample):
                endings.add(row.file.suffix)
            yield row

    def rows_of(records: Iterable[Record]) -> Iterator[Struct]:
        return (row for record in records for row in table.rows_of(record, options))

    with open_to_read(folder) as store:
        hold_still(store)
        if vectors:
            table, options = WITH_VECTORS, options._replace(vectors=ChunkVectors(store.vectors))
        records = RecordFilter(partial(table.records, store, only), *filters, keeps_opted_out, min_side)
        if records.needs_analysis and not _is_analyzed(store):
            raise UsageError(f"duplicates and templates are not known yet: run `mediacrawl analyze {folder}` first")
        if table.columns_for and form and form.is_flat:
            table = table._replace(columns=table.columns_for(rows_of(records)))
        try:
            with target.scratch() as scratch:
                draft, shards = scratch / target.path.name, []
                if maker:
                    factory = SampleFactory(folder, scratch, options, records.left_out)
                    with closing(factory.samples(records, maker)) as made:
                        if form:
                            shards = _write(counted(made), table, form, draft, shard_size)
                        else:
                            write_folder(counted(made), ExportFolder(draft, store))
                elif form:
                    rows = rows_of(map(census.noting, records) if card else records)
                    shards = _write(counted(rows), table, form, draft, shard_size)
                    if card:
                        write_cards(census, form, draft, shards, *card_paths(draft))
                elif table.fill:
                    deque(counted(table.fill(records, ExportFolder(draft, store))), maxlen=0)
                target.publish(scratch)
                # A reader that takes all shards must not get those of an earlier, longer export.
                number = len(shards) if shard_size else 0
                while number and target.remove(shard_path(target.path, number).name):
                    number += 1
        except OSError as error:
            raise Error(f"cannot write {file}: {error.strerror or error}") from error
    _report(count, records.left_out, endings if form else ())
    return count


def _report(count: int, left_out: Counter[str], endings: Collection[str]) -> None:
    for reason, number in left_out.items():
        log.warning("left out %s: %s", reason, f"{number:,}")
    if not count:
        log.warning("the export is empty%s", "" if left_out else ": the folder has none, or none passes the filters")
    if len(endings) > 1:
        advice = "Hugging Face's `datasets` needs one ending: choose one kind with --kinds, and for pictures add --jpeg"
        log.warning("the samples end in %s. %s", ", ".join(sorted(endings)), advice)


def shard_path(file: Path, number: int) -> Path:
    ending = file.name[-len(ending_of(file) or "") :]
    return file.with_name(f"{file.name.removesuffix(ending)}-{number:05}{ending}")


def _format_for(target: Target, table: View, name: str) -> Format | None:
    """None for a folder."""
    ending = None if target.is_named_as_folder else ending_of(target.path)
    endings = [each for each, form in FORMATS.items() if (table.samples if form.has_samples else table.row)]
    if ending in endings:
        return FORMATS[ending]
    if ending == ".tar":
        raise UsageError("a .tar is a shard of media files: choose --view files, keyframes or clips")
    if ending:
        raise UsageError(f"the view {name} is a folder of files or a .tar; give it a name without {ending}")
    if table.can_be_folder and (target.is_named_as_folder or not ENDING.fullmatch(target.path.suffix)):
        return None
    choices = [f"end in one of {', '.join(endings)}"] + ["end in / for a folder"] * table.can_be_folder
    raise UsageError(f"cannot tell the format of {target.given}: its name must {', or '.join(choices)}")


def _write(rows: Iterator[Row], table: View, form: Format, file: Path, shard_size: int | None) -> list[Path]:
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
