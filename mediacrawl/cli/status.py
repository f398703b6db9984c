"""The `status` command."""

import json
from argparse import Namespace
from datetime import datetime

from msgspec import to_builtins

from mediacrawl.api.folder import Folder
from mediacrawl.api.status import SKIP_EXPLANATIONS, Changes, Group, Report
from mediacrawl.api.wording import plural
from mediacrawl.cli.display import kinds_table
from mediacrawl.cli.terminal import show


def status(arguments: Namespace) -> None:
    folder = Folder(arguments.folder)
    report = folder.status(limit=None) if arguments.all else folder.status()
    if arguments.json:
        show(json.dumps(to_builtins(report)))
    else:
        _describe(report)


def _describe(report: Report) -> None:
    gone = f" ({report.gone:,} of them gone)" if report.gone else ""
    queued = f"{report.queued:,} still" if report.queued else "nothing"
    show(f"{plural(report.records, 'record')}{gone}, {queued} queued")
    if report.versions:
        show(f"{plural(report.versions, 'earlier version')} kept")
    if run := report.last_run:
        began = datetime.fromisoformat(run.began_at).astimezone()
        state = "finished" if run.finished else "not finished"
        show(f"Last run, begun {began:%Y-%m-%d %H:%M} and {state}: {Changes(**run.changes)}")
    if kinds := report.kinds:
        show(kinds_table({(kind, status): count for kind in kinds for status, count in kinds[kind].items()}))
    for code, group in report.not_ok.items():
        _section(f"Not ok, {code}", group)
    if report.noindex.count:
        _section("No record, noindex", report.noindex, "the site asks that it be left out")
    for reason, group in report.skipped.items():
        _section(f"Skipped, {reason}", group, SKIP_EXPLANATIONS[reason])


def _section(heading: str, group: Group, explanation: str | None = None) -> None:
    show(f"\n{heading}: {group.count:,}" + (f" ({explanation})" if explanation else ""))
    for item in group.items:
        show("  " + ": ".join(filter(None, (item.source, item.detail))).replace("\n", "\\n"))
    if (more := group.count - len(group.items)) > 0:
        show(f"  and {more:,} more; --all lists them")
