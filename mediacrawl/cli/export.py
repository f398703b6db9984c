"""The `export` command."""

import argparse

from mediacrawl.cli.display import working
from mediacrawl.cli.terminal import plural, say
from mediacrawl.dataset.export import card_paths
from mediacrawl.dataset.export import export as export_folder


def export(arguments: argparse.Namespace) -> None:
    noun = "record" if arguments.view == "records" else "row"
    with working(f"Writing {arguments.file}") as reach:
        count = export_folder(
            arguments.folder,
            arguments.file,
            view=arguments.view,
            gone=arguments.gone,
            kinds=arguments.kinds or (),
            statuses=arguments.status or (),
            languages=arguments.language or (),
            duplicates=not arguments.no_duplicates,
            since=arguments.since,
            chunk_size=arguments.chunk_size,
            card=arguments.card,
            on_count=lambda count: reach(plural(count, noun)),
        )
    say(f"Wrote {plural(count, noun)} to {arguments.file}")
    if not count:
        say("The folder has none, or none passes the filters.")
    if arguments.card:
        say("Its card is in {} and {}".format(*card_paths(arguments.file)))
