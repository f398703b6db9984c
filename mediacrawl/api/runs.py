"""Starts a crawl or an extract, and reads what they stored."""

import hashlib
import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import IO, Any, cast

from mediacrawl.api.plans import with_other_sources
from mediacrawl.engine.progress import Progress
from mediacrawl.engine.run import Run
from mediacrawl.errors import Error, UsageError
from mediacrawl.hooks import load_hooks
from mediacrawl.runner.s3 import Bucket, is_s3
from mediacrawl.runner.stages import prepare_stages
from mediacrawl.settings import PASSWORD_VARIABLE, Settings, flag_of
from mediacrawl.store import pruning
from mediacrawl.store.folder import SNAPSHOT, open_to_read, open_to_write
from mediacrawl.store.pruning import Pruned
from mediacrawl.urls.files import file_url, name_of
from mediacrawl_extractors import MB, STREAMED, Record, Source, Spool, StorageError, TooLarge

__all__ = ["SNAPSHOT", "Progress", "Pruned", "Run", "crawl", "extract", "prune", "read"]

StrPath = str | os.PathLike[str]
DEFAULTS = Settings()


def crawl(
    seeds: StrPath | Iterable[StrPath], output: StrPath | None = None, settings: Settings = DEFAULTS, **options: Any
) -> Run:
    """Crawls from one URL or several. With `output` the records are kept there, and the same call resumes.

    A `Path` in place of a URL is a file of seeds, as --seeds takes it.
    `options` are fields of `Settings`, and win over `settings`.
    """
    from mediacrawl.engine.crawl import Crawl
    from mediacrawl.engine.crawl.topic.examples import check_examples
    from mediacrawl.loaders import check_access
    from mediacrawl.settings.topic import Topic
    from mediacrawl.urls.seed_lists import SeedList
    from mediacrawl.urls.seeds import parse_seeds

    settings = _with(settings, options)
    if settings.login and not settings.login_password:
        settings = replace(settings, login_password=os.environ.get(PASSWORD_VARIABLE))
    given = [seeds] if isinstance(seeds, str | os.PathLike) else list(seeds)
    lists = [SeedList(Path(each), settings.url_column) for each in given if not isinstance(each, str)]
    typed = [each for each in given if isinstance(each, str)] + [seed for each in lists for seed in each.with_secrets]
    if not parse_seeds(typed) and not lists:
        raise UsageError("no URL to start from")
    if settings.login and not any(isinstance(each, str) for each in given):
        raise UsageError("--login needs the site's URL as its first seed, beside --seeds")
    # A mistake in these is reported before the output folder is touched.
    check_access(settings)
    Topic(settings.topic)
    check_examples(settings.like)
    load_hooks(settings.hooks)
    folder = _folder(output, settings)
    _prepare_stages(settings)
    return Run(lambda store: with_other_sources(Crawl(typed, store, settings, lists=lists), store), folder)


def extract(
    what: StrPath | Iterable[StrPath | IO[bytes]] | bytes | IO[bytes],
    output: StrPath | None = None,
    settings: Settings = DEFAULTS,
    *,
    name: str | None = None,
    **options: Any,
) -> Run:
    """Reads files and folders, bytes or an open binary file. Only an s3:// URL makes it touch the network.

    With `output` the records are kept there, and the same call again reads only what changed.
    For bytes and an open file, `name` becomes the record's source and hints at the type.
    """
    from mediacrawl.engine.files import Batch
    from mediacrawl.engine.files.walk import check_root

    settings = _with(settings, options)
    folder = _folder(output, settings)
    load_hooks(settings.hooks)

    def as_input(given: StrPath | bytes | IO[bytes]) -> Path | str | Source:
        if isinstance(given, bytes):
            return Source(name or f"sha256:{hashlib.sha256(given).hexdigest()}", given, filename=name or "")
        if isinstance(given, str) and is_s3(given):
            return Bucket(given, settings.patience).url
        if isinstance(given, str | os.PathLike):
            return check_root(given, folder)
        spool = copies.enter_context(Spool(tempfile.gettempdir(), max(settings.max_size or 0, STREAMED)))
        return _spooled(given, spool, name)

    is_one = isinstance(what, str | bytes | os.PathLike) or hasattr(what, "read")
    with ExitStack() as copies:
        inputs = list(map(as_input, cast(Iterable[Any], [what] if is_one else what)))
        _prepare_stages(settings)
        run = Run(lambda store: with_other_sources(Batch(inputs, store, settings), store), folder)
        # The copy of an open file lasts as long as its run.
        weakref.finalize(run, copies.pop_all().close)
    return run


def read(output: StrPath) -> Iterator[Record]:
    """Every record in an output folder, even one that a run is writing."""
    with open_to_read(Path(output)) as store:
        yield from store.records


def prune(output: StrPath) -> Pruned:
    """Deletes for good the records that are gone, all earlier versions, and the assets that only those used."""
    with open_to_read(Path(output)):
        pass  # Refuses a wrong folder, rather than making it.
    with open_to_write(Path(output)) as store, store.ending_in_snapshot():
        return pruning.prune(store)


def _spooled(file: IO[bytes], spool: Spool, name: str | None) -> Source:
    """Reads the file at once, since it may be closed before the run starts. A large one is copied to the disk."""
    if isinstance(file.read(0), str):
        raise UsageError('the file is open as text; open it with "rb"')
    own_name = getattr(file, "name", None)
    is_named = isinstance(own_name, str) and own_name != "<stdin>"
    filename = name or (name_of(file_url(Path(Path(str(own_name)).name))) if is_named else "")
    try:
        while chunk := file.read(MB):
            spool.write(chunk)
    except (StorageError, TooLarge) as error:
        raise Error(f"cannot read {filename or 'the file'}: {error}") from error
    return spool.source(name or f"sha256:{spool.sha256}", filename)


def _with(settings: Settings, options: dict[str, Any]) -> Settings:
    for name in options.keys() - vars(settings).keys():
        nearest = "".join(f"; the nearest is {each}" for each in get_close_matches(name, vars(settings), n=1))
        raise UsageError(f"{name} is not a setting{nearest}")
    return replace(settings, **options) if options else settings


def _prepare_stages(settings: Settings) -> None:
    """Before any work, so that a missing model stops the run at once. A cluster's workers get their own."""
    if not settings.cluster:
        prepare_stages(settings)


def _folder(output: StrPath | None, settings: Settings) -> Path | None:
    for name in ("warc", "embed") if settings.assets else ("warc", "embed", "keep_files", "screenshots"):
        if output is None and getattr(settings, name):
            raise UsageError(f"{flag_of(name)} needs an output folder (-o) to write to")
    return None if output is None else Path(output).absolute()
