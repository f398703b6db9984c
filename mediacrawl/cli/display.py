"""Shows a run's progress: live on a terminal, in plain lines elsewhere."""

import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from mediacrawl.cli.terminal import say
from mediacrawl.engine.progress import Progress
from mediacrawl_extractors.sizes import format_size

PLAIN_LINE_SECONDS = 5


def showing(progress: Progress, records_on_screen: bool) -> AbstractContextManager[None]:
    # A line that redraws itself would cut through records that are printed to the same screen.
    return _live(progress) if sys.stderr.isatty() and not records_on_screen else _plain(progress)


def describe(progress: Progress) -> str:
    seconds = max(progress.seconds, 0.001)
    return (
        f"{progress.done:,} done, {progress.queued:,} queued, {progress.failed:,} failed, "
        f"{format_size(progress.bytes)}, {progress.done / seconds:,.1f}/s"
    )


@contextmanager
def _plain(progress: Progress) -> Iterator[None]:
    ended = threading.Event()

    def report() -> None:
        while not ended.wait(PLAIN_LINE_SECONDS):
            say(describe(progress))

    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


@contextmanager
def _live(progress: Progress) -> Iterator[None]:
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.spinner import Spinner
    from rich.table import Table

    spinner = Spinner("dots", style="cyan")

    def line() -> Table:
        grid = Table.grid(padding=(0, 1))
        bar = ProgressBar(progress.done + progress.queued or None, progress.done, width=20, complete_style="cyan")
        grid.add_row(spinner, bar, describe(progress))
        return grid

    console = Console(stderr=True)
    with Live(console=console, get_renderable=line, refresh_per_second=8, transient=True, redirect_stdout=False):
        yield
