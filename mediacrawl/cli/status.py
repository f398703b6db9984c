"""The `status` command."""

import json
from argparse import Namespace
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any, get_args

from mediacrawl.cli.terminal import plural, show, table
from mediacrawl.jobs import SKIP_EXPLANATIONS
from mediacrawl.store.folder import Store, open_to_read
from mediacrawl.store.frontier import Entry
from mediacrawl.store.history import Changes
from mediacrawl.urls.files import name_of
from mediacrawl_extractors import KINDS, Status

FIRST_FEW = 10


def status(arguments: Namespace) -> None:
    with open_to_read(arguments.folder) as store:
        report = _report(store, -1 if arguments.all else FIRST_FEW)
    if arguments.json:
        show(json.dumps(report))
    else:
        _describe(report)


def _report(store: Store, limit: int) -> dict[str, Any]:
    records, frontier = store.records, store.frontier
    tally, states, run = list(records.tally()), frontier.count_by_state(), store.history.last_run()
    kinds: dict[str, dict[str, int]] = {}
    for row in tally:
        kinds.setdefault(row.kind, {})[row.status] = row.records
    return {
        "records": sum(row.records for row in tally),
        "gone": records.count_gone(),
        "queued": states.get("queued", 0) + states.get("active", 0),
        "last_run": run
        and {
            "began_at": datetime.fromtimestamp(run.began_at, UTC).isoformat(timespec="seconds"),
            "finished": run.state == "finished",
            "changes": store.history.count()._asdict(),
        },
        "kinds": kinds,
        "not_ok": {
            code: _group(count, ((row.source, row.message) for row in records.troubles(code, limit)))
            for code, count in records.count_troubles().items()
        },
        "noindex": _group(frontier.count_noindex(), ((entry.url, None) for entry in frontier.noindex(limit))),
        "skipped": {
            reason: _group(count, ((_name(entry), entry.detail) for entry in frontier.skipped(reason, limit)))
            for reason, count in frontier.count_skipped().items()
        },
    }


def _group(count: int, items: Iterable[tuple[str, str | None]]) -> dict[str, Any]:
    return {"count": count, "items": [{"source": source, "detail": detail} for source, detail in items]}


def _name(entry: Entry) -> str:
    return name_of(entry.url) if entry.role == "local" else entry.url


def _describe(report: dict[str, Any]) -> None:
    gone = f" ({report['gone']:,} of them gone)" if report["gone"] else ""
    queued = f"{report['queued']:,} still" if report["queued"] else "nothing"
    show(f"{plural(report['records'], 'record')}{gone}, {queued} queued")
    if run := report["last_run"]:
        began = datetime.fromisoformat(run["began_at"]).astimezone()
        state = "finished" if run["finished"] else "not finished"
        show(f"Last run, begun {began:%Y-%m-%d %H:%M} and {state}: {Changes(**run['changes'])}")
    if kinds := report["kinds"]:
        show(kinds_table({(kind, status): count for kind in kinds for status, count in kinds[kind].items()}))
    for code, group in report["not_ok"].items():
        _section(f"Not ok, {code}", group)
    if report["noindex"]["count"]:
        _section("No record, noindex", report["noindex"], "the site asks that it be left out")
    for reason, group in report["skipped"].items():
        _section(f"Skipped, {reason}", group, SKIP_EXPLANATIONS[reason])


def kinds_table(counts: Mapping[tuple[str, str], int]) -> str:
    """A row for each kind that occurs, and a column for each status."""
    kinds = [kind for kind in KINDS if any(kind == found for found, _ in counts)]
    statuses = [status for status in get_args(Status) if any(status == found for _, found in counts)]
    rows = [[kind, *(f"{counts.get((kind, status), 0):,}" for status in statuses)] for kind in kinds]
    return table([["kind", *statuses], *rows], numbers_from=1)


def _section(heading: str, group: dict[str, Any], explanation: str | None = None) -> None:
    show(f"\n{heading}: {group['count']:,}" + (f" ({explanation})" if explanation else ""))
    for item in group["items"]:
        show("  " + ": ".join(filter(None, item.values())).replace("\n", "\\n"))
    if (more := group["count"] - len(group["items"])) > 0:
        show(f"  and {more:,} more; --all lists them")
