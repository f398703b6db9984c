"""The `status` command."""

import time
from argparse import Namespace
from collections.abc import Iterable, Mapping
from typing import get_args

from mediacrawl.cli.terminal import plural, show, table
from mediacrawl.jobs import SKIP_EXPLANATIONS
from mediacrawl.store.folder import open_to_read
from mediacrawl.store.frontier import Entry
from mediacrawl.urls.files import name_of
from mediacrawl_extractors.kinds import KINDS
from mediacrawl_extractors.model import Status

FIRST_FEW = 10


def status(arguments: Namespace) -> None:
    limit = -1 if arguments.all else FIRST_FEW
    with open_to_read(arguments.folder) as store:
        counts = {(row.kind, row.status): row.records for row in store.records.tally()}
        states = store.frontier.count_by_state()
        queued = states.get("queued", 0) + states.get("active", 0)
        gone = f" ({count:,} of them gone)" if (count := store.records.count_gone()) else ""
        show(f"{plural(sum(counts.values()), 'record')}{gone}, {f'{queued:,} still' if queued else 'nothing'} queued")
        if run := store.history.last_run():
            began = time.strftime("%Y-%m-%d %H:%M", time.localtime(run.began_at))
            state = "finished" if run.state == "finished" else "not finished"
            show(f"Last run, begun {began} and {state}: {store.history.count()}")
        if counts:
            show(kinds_table(counts))
        for code, count in store.records.count_troubles().items():
            lines = (f"{row.source}: {row.message}" for row in store.records.troubles(code, limit))
            _section(f"Not ok, {code}: {count:,}", lines, count)
        if count := store.frontier.count_noindex():
            lines = (entry.url for entry in store.frontier.noindex(limit))
            _section(f"No record, noindex: {count:,} (the site asks that it be left out)", lines, count)
        for reason, count in store.frontier.count_skipped().items():
            lines = (_skipped_line(entry) for entry in store.frontier.skipped(reason, limit))
            _section(f"Skipped, {reason}: {count:,} ({SKIP_EXPLANATIONS[reason]})", lines, count)


def kinds_table(counts: Mapping[tuple[str, str], int]) -> str:
    """A row for each kind that occurs, and a column for each status."""
    kinds = [kind for kind in KINDS if any(kind == found for found, _ in counts)]
    statuses = [status for status in get_args(Status) if any(status == found for _, found in counts)]
    rows = [[kind, *(f"{counts.get((kind, status), 0):,}" for status in statuses)] for kind in kinds]
    return table([["kind", *statuses], *rows], numbers_from=1)


def _skipped_line(entry: Entry) -> str:
    name = name_of(entry.url) if entry.role == "local" else entry.url
    return f"{name}: {entry.detail}" if entry.detail else name


def _section(heading: str, lines: Iterable[str], count: int) -> None:
    show(f"\n{heading}")
    for line in lines:
        show("  " + line.replace("\n", "\\n"))
        count -= 1
    if count > 0:
        show(f"  and {count:,} more; --all lists them")
