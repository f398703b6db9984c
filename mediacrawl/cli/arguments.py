"""Completes and checks the parsed arguments."""

import argparse

from mediacrawl.errors import UsageError
from mediacrawl.settings import LOCAL_GROUPS, OPTIONS, Settings

FILE_ENDINGS = (".json", ".jsonl", ".jsonl.gz", ".csv", ".xlsx", ".parquet")


def complete(arguments: argparse.Namespace) -> None:
    """Takes from the --config file what the command line leaves open."""
    if arguments.config:
        from mediacrawl.settings.toml_file import read_config

        config, given = read_config(arguments.config), vars(arguments)
        has_seeds = given.get("urls") or given.get("seeds")
        for name, value in config.arguments.items():
            if name in given and not given[name] and not (has_seeds and name in ("urls", "seeds")):
                given[name] = value
        for name, value in config.settings.items():
            if arguments.command == "crawl" or (name in OPTIONS and OPTIONS[name].group in LOCAL_GROUPS):
                given.setdefault(name, value)
    output = vars(arguments).get("output")
    if output and output.name.lower().endswith(FILE_ENDINGS) and not output.is_dir():
        raise UsageError(
            f"-o names a folder, and {output} looks like a file. For one file, leave -o out and add "
            "`> records.jsonl`, or give -o a folder and then run `mediacrawl export`"
        )
    if arguments.command == "crawl" and not (arguments.urls or arguments.seeds):
        raise UsageError("no URL to start from: give one, or a file of them with --seeds")
    if arguments.command == "search" and not (arguments.query or arguments.like):
        raise UsageError("search needs a QUERY, or --like")
    if arguments.command == "extract" and not arguments.paths:
        raise UsageError("extract needs a PATH: a file or folder to read")


def settings_from(arguments: argparse.Namespace) -> Settings:
    return Settings(**{name: value for name, value in vars(arguments).items() if name in OPTIONS or name == "sites"})
