"""The `prune` command."""

from argparse import Namespace

from mediacrawl.api import runs
from mediacrawl.api.wording import plural
from mediacrawl.cli.display import working
from mediacrawl.cli.terminal import say


def prune(arguments: Namespace) -> None:
    with working(f"Pruning {arguments.folder}"):
        pruned = runs.prune(arguments.folder)
    say(f"Deleted {plural(pruned.records, 'gone record')} and {plural(pruned.versions, 'earlier version')}")
