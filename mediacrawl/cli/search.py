"""The `search` command."""

import argparse
import json

from msgspec import to_builtins

from mediacrawl.api.folder import Folder, Hit
from mediacrawl.api.wording import page_noun, plural
from mediacrawl.cli.display import working
from mediacrawl.cli.terminal import say, show


def search(arguments: argparse.Namespace) -> None:
    with working("Searching. A first search also makes the index"):
        hits = Folder(arguments.folder).search(
            " ".join(arguments.query or ()),
            like=arguments.like,
            passages=arguments.passages,
            kinds=arguments.kinds or (),
            statuses=arguments.status or (),
            gone=arguments.gone,
            limit=arguments.limit,
        )
    if not hits:
        say("Nothing found.")
    elif hits.some_words:
        say(f"No {'passage' if arguments.passages else 'record'} has all the words. These are the nearest.")
    for hit in hits:
        show(json.dumps(to_builtins(hit)) if arguments.json else _described(hit))
    if hits:
        more = f", of which {len(hits):,} are shown; --limit shows more" if hits.total > len(hits) else ""
        say(plural(hits.total, "hit") + more)


def _described(hit: Hit) -> str:
    facts = [hit.kind]
    if hit.page is not None:
        facts.append(f"{page_noun(hit.kind)} {hit.page}")
    if hit.time is not None:
        minutes, seconds = divmod(int(hit.time), 60)
        facts.append(f"at {minutes // 60}:{minutes % 60:02}:{seconds:02}")
    lines = [f"{hit.title or 'Untitled'} ({', '.join(facts)})", hit.source, hit.snippet]
    return "\n  ".join(line.replace("\n", " ") for line in lines if line) + "\n"
