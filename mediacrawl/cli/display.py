"""Shows progress: live on a terminal, in plain lines elsewhere."""

import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, get_args

from mediacrawl.cli.terminal import harmless, say, table
from mediacrawl_extractors import KINDS, Status, format_size

if TYPE_CHECKING:
    from mediacrawl.api.runs import Progress

PLAIN_LINE_SECONDS = 5


def showing(progress: "Progress", records_on_screen: bool) -> AbstractContextManager[None]:
    # A line that redraws itself would cut through records that are printed to the same screen.
    if records_on_screen or not sys.stderr.isatty():
        return _plain(lambda: describe(progress))
    return _live(lambda: describe(progress), lambda: _share_done(progress))


@contextmanager
def working(task: str) -> Iterator[Callable[[str], None]]:
    """For work of unknown length. Yields a function that takes the step it has come to."""
    began, doing = time.monotonic(), task

    def reach(step: str) -> None:
        nonlocal doing
        doing = f"{task}: {step}"

    display = _live if sys.stderr.isatty() else _plain
    with display(lambda: f"{doing} ({time.monotonic() - began:.0f} s)"):
        yield reach


def _share_done(progress: "Progress") -> float:
    return progress.done / (progress.done + progress.queued + progress.in_stages or 1)


def describe(progress: "Progress") -> str:
    seconds = max(progress.seconds, 0.001)
    steps = "".join(f", {count:,} steps of {name} done" for name, count in list(progress.stage_steps.items()))
    stages = f"; {progress.in_stages:,} in slow stages{steps}" if progress.in_stages else ""
    return (
        f"{progress.done:,} done, {progress.queued:,} queued, {progress.failed:,} failed, "
        f"{format_size(progress.bytes)}, {progress.done / seconds:,.1f}/s{stages}"
    )


def kinds_table(counts: Mapping[tuple[str, str], int]) -> str:
    """A row for each kind that occurs, and a column for each status."""
    kinds = [kind for kind in KINDS if any(kind == found for found, _ in counts)]
    statuses = [status for status in get_args(Status) if any(status == found for _, found in counts)]
    rows = [[kind, *(f"{counts.get((kind, status), 0):,}" for status in statuses)] for kind in kinds]
    return table([["kind", *statuses], *rows], numbers_from=1)


@contextmanager
def _plain(words: Callable[[], str]) -> Iterator[None]:
    ended = threading.Event()

    def report() -> None:
        while not ended.wait(PLAIN_LINE_SECONDS):
            say(words())

    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


@contextmanager
def _live(words: Callable[[], str], share_done: Callable[[], float] | None = None) -> Iterator[None]:
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.spinner import Spinner
    from rich.table import Table
    from rich.text import Text

    spinner = Spinner("dots", style="cyan")

    def line() -> Table:
        grid = Table.grid(padding=(0, 1))
        bars = [ProgressBar(1, share_done(), width=20, complete_style="cyan")] if share_done else []
        grid.add_row(spinner, *bars, Text(harmless(words())))
        return grid

    console = Console(stderr=True)
    with Live(console=console, get_renderable=line, refresh_per_second=8, transient=True, redirect_stdout=False):
        yield
