"""Reads the pages and files that --like names, each in a small run of its own."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from mediacrawl import urls
from mediacrawl.engine.files import Batch
from mediacrawl.engine.files.walk import check_root
from mediacrawl.engine.plan import Plan
from mediacrawl.engine.run import Run
from mediacrawl.errors import Error, UsageError
from mediacrawl.settings import Settings
from mediacrawl.urls.seeds import masked, parse_seed, parse_seeds
from mediacrawl_extractors import Record

# A folder of examples is read only this far.
MOST_FILES = 200
# These settings are reset for reading an example: they choose or keep things, or are for the seeds' origins.
RESET_SETTINGS = (
    "like", "topic", "kinds", "include", "exclude", "limit", "refresh", "warc", "keep_files", "screenshots", "figures",
    "transcribe", "picture_text", "embed", "whole_page", "cluster", "assets", "header", "hooks",
)  # fmt: skip


def is_page(example: str) -> bool:
    return example.strip().lower().startswith(("http://", "https://"))


def check_examples(examples: Sequence[str]) -> None:
    for example in examples:
        if is_page(example):
            parse_seed(example)
        elif not Path(example).expanduser().exists():
            raise UsageError(f"--like: there is no file {masked(example)!r}; for a web page, begin with https://")


def identity(examples: Sequence[str]) -> str:
    """A key that changes when the list or one of its files does. It holds no secrets."""
    files = (Path(example).expanduser() for example in examples if not is_page(example))
    pages = parse_seeds(filter(is_page, examples))
    return repr((pages, [(file.name, file.stat().st_size, file.stat().st_mtime) for file in files]))


def read_examples(settings: Settings, seeds: Sequence[str], make_crawl: Callable[..., Plan]) -> Iterator[Record]:
    plain = replace(settings, **{name: getattr(Settings, name) for name in RESET_SETTINGS})
    origins = {urls.split(url).origin for url in parse_seeds(seeds)}
    make_plan: Callable[..., Plan]
    for example in settings.like:
        if is_page(example):
            chosen = replace(plain, depth=0, exclude=".")  # Only a seed escapes that pattern.
            if urls.split(parse_seed(example)).origin in origins:
                chosen = replace(chosen, header=settings.header, hooks=settings.hooks)
            make_plan = partial(make_crawl, [example], settings=chosen)
        else:
            chosen = replace(plain, limit=MOST_FILES)
            make_plan = partial(Batch, [check_root(Path(example).expanduser(), None)], settings=chosen)
        yield from _with_words(make_plan, parse_seed(example) if is_page(example) else example)


def _with_words(make_plan: Callable[..., Plan], name: str) -> Iterator[Record]:
    cause, has_words = "it has no text, or says noindex", False
    try:
        for record in Run(lambda store: [make_plan(store)], None):
            cause = record.error.message if record.error else cause
            if record.text or record.title or record.description:
                has_words = True
                yield record
    except Error as error:
        cause = str(error).rpartition(f"{name}: ")[2]
    if not has_words:
        raise Error(f"--like: nothing can be learnt from {name}: {cause}")
