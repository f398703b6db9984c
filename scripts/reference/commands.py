"""The command reference. It reads the parser's actions, since argparse's own help varies with terminal and Python."""

import re
from argparse import SUPPRESS, Action, ArgumentParser, _HelpAction, _SubParsersAction
from collections.abc import Iterator

from mediacrawl.cli.parser import make_parser
from scripts.reference.markdown import document, table

EXIT_STATUSES = (
    ("0", "The command did its job, even if some resources failed"),
    ("1", "It could not: no seed could be fetched, say, a host stayed down, or the disk is full"),
    ("2", "Wrong usage"),
    ("130", "Stopped by Ctrl-C or SIGTERM"),
)
VARIABLES = (
    ("`MEDIACRAWL_BROWSER`", "The Chromium, Chrome or Edge to use, in place of the one that is found"),
    ("`MEDIACRAWL_TESSERACT`", "The Tesseract to use, in place of the one on `PATH`"),
    ("`HTTP_PROXY` and the like", "See [Proxies](../guide/access.md#proxies)"),
    ("`AWS_ACCESS_KEY_ID` and the like", "See [S3](../guide/cluster.md#s3)"),
)

Row = tuple[str, str]


def page() -> str:
    [choice] = [action for action in make_parser()._actions if isinstance(action, _SubParsersAction)]
    commands: dict[str, ArgumentParser] = choice.choices
    first, *others = map(_rows, commands.values())
    common = [row for row in first if all(row in rows for rows in others)]
    crawling = _rows(commands["crawl"])
    blocks = [
        "# Commands",
        " · ".join(f"[{name}](#{name})" for name in commands),
        "Results go to standard output, and progress and messages to standard error. Every command takes `--help` and:",
        table(("Option", "Meaning"), common),
    ]
    for name, parser in commands.items():
        rows = [row for row in _rows(parser) if row not in common]
        blocks += [f"## {name}", f"`{' '.join(_usage(parser))}`", parser.description or ""]
        shared = [row for row in rows if row in crawling] if name == "extract" else []
        if name == "crawl":
            blocks += _by_group(parser, common)
        elif rows:
            blocks.append(table(("Argument", "Meaning"), [row for row in rows if row not in shared]))
        if shared:
            flags = ", ".join(f"`{flag}`" for spelling, _ in shared for flag in re.findall(r"--[\w-]+", spelling))
            blocks.append(f"It also takes these options of `crawl`: {flags}.")
    blocks += ["## Exit status", table(("Status", "Meaning"), EXIT_STATUSES)]
    return document(*blocks, "## Environment", table(("Variable", "Meaning"), VARIABLES))


def _usage(parser: ArgumentParser) -> Iterator[str]:
    yield from (parser.prog, "[options]")
    yield from (_spelling(action) for action in parser._actions if not action.option_strings)


def _by_group(parser: ArgumentParser, left_out: list[Row]) -> Iterator[str]:
    positionals, plain, *named = parser._action_groups
    rows = _described(positionals._group_actions + plain._group_actions)
    yield table(("Argument", "Meaning"), [row for row in rows if row not in left_out])
    for group in named:
        yield f"### {(group.title or '').capitalize()}"
        yield table(("Option", "Meaning"), _described(group._group_actions))


def _rows(parser: ArgumentParser) -> list[Row]:
    return _described(parser._actions)


def _described(actions: list[Action]) -> list[Row]:
    shown = [action for action in actions if action.help != SUPPRESS and not isinstance(action, _HelpAction)]
    return [(f"`{_spelling(action)}`", (action.help or "").replace("*", r"\*")) for action in shown]


def _spelling(action: Action) -> str:
    value = str(action.metavar or "|".join(action.choices or ()) or action.dest.upper())
    if not action.option_strings:
        return value + ("..." if action.nargs in ("*", "+") else "")
    return ", ".join(action.option_strings) + ("" if action.nargs == 0 else f" {value}")
