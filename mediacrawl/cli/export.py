"""The `export` command."""

import argparse

from mediacrawl.cli.display import working
from mediacrawl.cli.terminal import plural, say
from mediacrawl.dataset.export import card_paths
from mediacrawl.dataset.export import export as export_folder


def export(arguments: argparse.Namespace) -> None:
    with working(f"Writing {arguments.file}") as reach:
        count = export_folder(
            arguments.folder,
            arguments.file,
            kinds=arguments.kinds or (),
            statuses=arguments.status or (),
            languages=arguments.language or (),
            duplicates=not arguments.no_duplicates,
            since=arguments.since,
            card=arguments.card,
            on_count=lambda count: reach(plural(count, "record")),
        )
    say(f"Wrote {plural(count, 'record')} to {arguments.file}")
    if not count:
        say("The folder is empty, or no record passes the filters.")
    if arguments.card:
        say("Its card is in {} and {}".format(*card_paths(arguments.file)))
