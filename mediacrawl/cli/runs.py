"""The `crawl` and `extract` commands."""

import os
import sys
from argparse import Namespace
from dataclasses import replace
from getpass import getpass
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from msgspec import json

from mediacrawl.api import runs
from mediacrawl.api.runs import SNAPSHOT, Progress, Run
from mediacrawl.api.wording import plural
from mediacrawl.cli.arguments import settings_from
from mediacrawl.cli.display import kinds_table, showing
from mediacrawl.cli.terminal import say
from mediacrawl.errors import Unfinished
from mediacrawl.invocation import command_line
from mediacrawl.settings import PASSWORD_VARIABLE
from mediacrawl_extractors import CONTENT_FIELDS, Record, format_size

MOST_TROUBLES_SHOWN = 20
MOST_CUTS_SHOWN = 5


def crawl(arguments: Namespace) -> None:
    seeds = arguments.urls + ([arguments.seeds] if arguments.seeds else [])
    settings = settings_from(arguments)
    if settings.login and not os.environ.get(PASSWORD_VARIABLE) and sys.stdin.isatty():
        settings = replace(settings, login_password=getpass(f"Password for {settings.login}: "))
    run = runs.crawl(seeds, arguments.output, settings)
    watch(run, arguments.output, settings.format)
    if run.progress.earlier and not (run.progress.done or run.progress.queued or settings.refresh):
        say("Nothing was left to fetch. --refresh looks for changes, and --retry-failed tries failures again.")


def extract(arguments: Namespace) -> None:
    settings = settings_from(arguments)
    if settings.format == "markdown" and not arguments.output:
        settings = replace(settings, wanted_fields=CONTENT_FIELDS)
    inputs = [sys.stdin.buffer if path == "-" else path for path in dict.fromkeys(arguments.paths)]
    watch(runs.extract(inputs, arguments.output, settings), arguments.output, settings.format)


def watch(run: Run, output: Path | None, format: str = "jsonl") -> None:
    """Does the run, showing its progress and then its summary."""
    troubles = 0
    try:
        with showing(run.progress, records_on_screen=not output and sys.stdout.isatty()), run:
            for record in run:
                if not output:
                    sys.stdout.buffer.write(json.encode(record) + b"\n" if format == "jsonl" else _markdown(record))
                    sys.stdout.buffer.flush()
                if record.error:
                    troubles += 1
                    if troubles <= MOST_TROUBLES_SHOWN:
                        say(f"{record.status}: {record.source}: {record.error.message}")
                    elif troubles == MOST_TROUBLES_SHOWN + 1:
                        say("Further problems are not shown here; each is in its record.")
    except KeyboardInterrupt:
        _summarize(run.progress, output)
        say("Stopped. The same command resumes it." if output else "Stopped.")
        raise
    except Unfinished:
        _summarize(run.progress, output)
        raise
    _summarize(run.progress, output)


def _markdown(record: Record) -> bytes:
    """The record's Markdown, under an HTML comment that names its source."""
    markdown = record.markdown()
    source = quote(record.source, safe="%/:=&?~#+!$,;'@*[] ").replace("--", "-%2D")
    return f"<!-- {source} -->\n\n{markdown}\n\n".encode() if markdown else b""


def _summarize(progress: Progress, output: Path | None) -> None:
    earlier = f"; the folder held {plural(progress.earlier, 'resource')} before" if progress.earlier else ""
    say(f"{plural(progress.done, 'record')} from {format_size(progress.bytes)} in {progress.seconds:.1f} s{earlier}")
    if progress.done:
        say(kinds_table(progress.by_kind_and_status))
    if progress.earlier and any(progress.changes):
        say(f"Changes: {progress.changes}")
    if progress.skipped:
        say("Skipped: " + ", ".join(f"{count:,} {reason}" for reason, count in progress.skipped.items()))
    if progress.cut:
        say("Cut off, since they went on without saying anything new (--follow-traps goes on):")
        for evidence, count in islice(progress.cut.items(), MOST_CUTS_SHOWN):
            say(f"  {evidence} ({plural(count, 'URL')})")
        if (more := len(progress.cut) - MOST_CUTS_SHOWN) > 0:
            say(f"  and {more:,} more")
    if progress.queued:
        say(f"Still queued: {progress.queued:,}")
    if output:
        say(f"Records: {output / SNAPSHOT}")
        say(f"Details: {command_line('status', output)}")
