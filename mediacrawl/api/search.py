"""`mediacrawl.search`, and the examples of --like."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from mediacrawl.dataset.filters import check_page, query_of
from mediacrawl.dataset.search import Example, Hits, find_hits
from mediacrawl.dataset.search.probes import picture_path
from mediacrawl.errors import Error, UsageError
from mediacrawl.store import browse
from mediacrawl.store.folder import Store, open_to_read

__all__ = ["picture_path", "search"]


def search(
    folder: Path | str,
    query: str = "",
    *,
    like: str | os.PathLike[str] | None = None,
    passages: bool = False,
    kinds: Iterable[str] = (),
    statuses: Iterable[str] = (),
    gone: bool = False,
    limit: int = 20,
    offset: int = 0,
    **traits: str,
) -> Hits:
    """The records that fit the query, best first; or with `passages`, each place in them.

    `like` takes the query's place. It is a record's id or source, or a local file.
    `traits` are fields of `Filter`.
    """
    only, wanted = query_of(kinds, statuses, gone), browse.filter_of(traits)
    check_page(limit, offset)
    if query and like:
        raise UsageError("give a query or --like, not both")
    with open_to_read(Path(folder)) as store:
        # The index knows only kinds and statuses, so it is given the records that pass the other filters.
        only = only._replace(positions=browse.positions(store, wanted) if any(wanted) else None)
        if not like:
            return find_hits(store, query, only, passages, limit, offset)
        with _example(store, os.fspath(like)) as example:
            return find_hits(store, example, only, passages, limit, offset)


@contextmanager
def _example(store: Store, name: str) -> Iterator[Example]:
    if record := browse.named(store, name):
        yield Example(record, store.folder)
        return
    if not (path := Path(name).expanduser()).is_file():
        raise UsageError(f"--like: there is no record and no file {name!r}")
    from mediacrawl.api.runs import extract

    with TemporaryDirectory(prefix="mediacrawl-") as scratch:
        record, *_ = extract(path, scratch)
        if record.error and record.status in ("error", "unsupported"):
            raise Error(f"--like: {name} cannot be read: {record.error.message}")
        yield Example(record, Path(scratch))
