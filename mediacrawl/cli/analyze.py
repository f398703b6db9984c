"""The `analyze` command."""

import argparse

from mediacrawl.api.folder import Folder
from mediacrawl.api.wording import plural
from mediacrawl.cli.display import working
from mediacrawl.cli.terminal import say, show, table

MOST_LISTED = 15


def analyze(arguments: argparse.Namespace) -> None:
    with working(f"Analyzing {arguments.folder}") as reach:
        summary = Folder(arguments.folder).analyze(
            arguments.labels, topic=arguments.topic, gone=arguments.gone, on_step=reach
        )
    show(f"{plural(summary.records, 'record')} in {arguments.folder}")
    _show_counts(plural(sum(summary.duplicates.values()), "duplicate"), summary.duplicates)
    show(f"\n{plural(summary.links, 'link')} between records")
    if summary.top_ranked:
        rows = [(top.source, f"{top.rank:.3g}", f"{top.inbound_links:,}") for top in summary.top_ranked]
        show(table([("highest ranked", "rank", "inbound"), *rows], numbers_from=1))
    for heading, sources in (("Best authorities", summary.top_authorities), ("Best hubs", summary.top_hubs)):
        if sources:
            show("\n  ".join([f"\n{heading}", *sources]))
    if summary.templates:
        wide = {
            f"{template}, on {plural(len(hosts), 'host')}: {', '.join(hosts[:3])}": pages
            for template, pages, hosts in summary.families
        }
        _show_counts(plural(summary.templates, "page template") + ("; these span hosts" if wide else ""), wide)
    if summary.clusters is not None:
        outside = plural(summary.records - sum(summary.clusters.values()), "record")
        _show_counts(f"{plural(len(summary.clusters), 'cluster')}; {outside} in none", summary.clusters)
    if labelling := summary.labelling:
        _show_counts(f"Labels, learnt from {plural(labelling.examples, 'example')}", labelling.classes)
        show(
            f"Cross-validated accuracy: {labelling.accuracy:.0%} in {labelling.folds} folds "
            f"(always guessing the commonest class: {labelling.baseline:.0%})"
        )
    for note in summary.notes:
        say(f"Note: {note}")


def _show_counts(heading: str, counts: dict[str, int]) -> None:
    show(f"\n{heading}")
    # The count comes first, since names in wide scripts would put it out of line.
    for name, count in list(counts.items())[:MOST_LISTED]:
        show(f"  {count:>7,}  {name}")
    if len(counts) > MOST_LISTED:
        show(f"  and {len(counts) - MOST_LISTED:,} more")
