"""The `export` command."""

import argparse
from pathlib import Path

from mediacrawl.api.exports import card_paths, ending_of, shard_path
from mediacrawl.api.folder import Folder
from mediacrawl.api.wording import plural
from mediacrawl.cli.display import working
from mediacrawl.cli.terminal import say


def export(arguments: argparse.Namespace) -> None:
    file = Path(arguments.file)

    def beside(path: Path) -> str:
        """The name of a file beside the target. It is joined as text, since Path would turn s3:// into s3:/."""
        return str(arguments.file.removesuffix(file.name) + path.name)

    nouns = {None: "file", ".tar": "sample"}
    noun = nouns.get(ending_of(file), "record" if arguments.view == "records" else "row")
    with working(f"Writing {arguments.file}") as reach:
        count = Folder(arguments.folder).export(
            arguments.file,
            view=arguments.view,
            gone=arguments.gone,
            kinds=arguments.kinds or (),
            statuses=arguments.status or (),
            languages=arguments.language or (),
            duplicates=not arguments.no_duplicates,
            since=arguments.since,
            opted_out=arguments.opted_out,
            types=arguments.types or (),
            min_side=arguments.min_side,
            max_side=arguments.max_side,
            jpeg=arguments.jpeg,
            min_length=arguments.min_length,
            max_length=arguments.max_length,
            chunk_size=arguments.chunk_size,
            vectors=arguments.vectors,
            decoration=not arguments.no_decoration,
            without_templates=arguments.no_template or (),
            per_template=arguments.per_template,
            shard_size=arguments.shard_size,
            card=arguments.card,
            patience=arguments.patience,
            on_count=lambda count: reach(plural(count, noun)),
        )
    target = f"shards from {beside(shard_path(file, 0))} on" if arguments.shard_size else arguments.file
    say(f"Wrote {plural(count, noun)} to {target}")
    if arguments.card:
        say("Its card is in {} and {}".format(*map(beside, card_paths(file))))
