"""The commands and their arguments."""

import argparse
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from mediacrawl import __version__
from mediacrawl.api import VIEWS
from mediacrawl.errors import UsageError
from mediacrawl.settings import CRAWL_GROUPS, LOCAL_GROUPS, OPTIONS, Option, Settings, flag_of, parse_size
from mediacrawl.web import MAX_UPLOAD
from mediacrawl_extractors import format_size

DESCRIPTION = (
    "Crawl a site or read a folder, and get one JSON record for each page,\ndocument, picture, recording and video."
)
EXAMPLES = """examples:
  mediacrawl demo
  mediacrawl crawl example.org -o out --depth 2
  mediacrawl extract ~/Documents > records.jsonl
  mediacrawl search out solar eclipse
  mediacrawl export out dataset.parquet

`mediacrawl COMMAND --help` lists a command's options."""
OUTPUT_HELP = "keep records and assets here, and resume from here (default: JSON Lines on standard output)"


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "mediacrawl", description=DESCRIPTION, epilog=EXAMPLES, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--version", action="version", version=f"mediacrawl {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")

    def command(name: str, handler: str, operands: str, summary: str) -> argparse.ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}."
        usage = f"%(prog)s [options] {operands}".rstrip()
        added = commands.add_parser(name, help=summary, usage=usage, description=description, allow_abbrev=False)
        added.add_argument("-v", "--verbose", action="store_true", help="show what happens, and tracebacks")
        added.set_defaults(handler=handler, config=None, log_file=None)
        return added

    demo = command("demo", "demo:demo", "", "serve the bundled sample site on loopback, crawl it, and show the result")
    _add_output(demo, "keep the result here (default: mediacrawl-demo)")

    crawl = command(
        "crawl", "runs:crawl", "URL...", "crawl sites: their pages, and the documents and media that those point to"
    )
    crawl.add_argument("urls", nargs="*", metavar="URL", help="where to start; the scheme may be left out")
    crawl.add_argument(
        "--seeds", type=Path, metavar="FILE", help="more URLs: one a line, or a table; - is standard input"
    )
    _add_output(crawl, OUTPUT_HELP)
    _add_files(crawl)
    _add_settings(crawl, CRAWL_GROUPS)

    extract = command("extract", "runs:extract", "PATH...", "read local files and folders, or objects in S3")
    extract.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a file, a folder with all below it, s3://bucket/prefix, or - for standard input",
    )
    _add_output(extract, OUTPUT_HELP)
    _add_files(extract)
    _add_settings(extract, LOCAL_GROUPS)

    status = command(
        "status", "status:status", "DIR", "count an output folder's records, and say what failed or was skipped"
    )
    _add_folder(status)
    status.add_argument("--all", action="store_true", help="list every URL, not the first few for each reason")
    status.add_argument("--json", action="store_true", help="print the same as one JSON object")

    analyze = command(
        "analyze",
        "analyze:analyze",
        "DIR",
        "find duplicates in an output folder, and rank, cluster and label its records",
    )
    _add_folder(analyze)
    analyze.add_argument("--topic", metavar="WORDS", help="for hubs and authorities, favour links with these words")
    _add_gone(analyze)
    analyze.add_argument(
        "--labels", type=Path, metavar="FILE", help="a CSV of some sources and their classes; the rest are classified"
    )

    search = command("search", "search:search", "DIR QUERY...", "search an output folder's records, best first")
    _add_folder(search)
    query = search.add_argument("query", nargs="+", metavar="QUERY", help='words, "a phrase", this OR that, -unwanted')
    query.required = False  # With nargs="*", no option could stand before it.
    search.add_argument("--like", metavar="FILE_OR_ID", help="in place of a query: records like this file or record")
    search.add_argument("--passages", action="store_true", help="a hit for each passage, not each record")
    _add_filters(search)
    search.add_argument("--limit", type=int, default=20, metavar="N", help="most hits (default: 20)")
    search.add_argument("--json", action="store_true", help="print a line of JSON for each hit")

    export = command(
        "export",
        "export:export",
        "DIR FILE",
        "write an output folder's records, or a view of them, to a file or a folder",
    )
    _add_folder(export)
    _add_export_options(export)

    _add_folder(command("prune", "prune:prune", "DIR", "delete for good what is gone, and earlier versions"))

    serve = command("serve", "serve:serve", "DIR", "show an output folder on a web page, or start a new one there")
    _add_folder(serve)
    serve.add_argument(
        "--host", default="127.0.0.1", metavar="ADDRESS", help="any but loopback needs a token (default: 127.0.0.1)"
    )
    serve.add_argument(
        "--port", type=int, metavar="N", help="0 takes any free one (default: 8765, or any if that is taken)"
    )

    serve.add_argument(
        "--max-upload", type=_explained(parse_size), default=MAX_UPLOAD, metavar="SIZE",
        help=f"largest file that the JSON API takes (default: {format_size(MAX_UPLOAD)})",
    )  # fmt: skip

    mcp = command(
        "mcp", "mcp:mcp", "[DIR]", "let an agent search, read and crawl, over MCP on standard input and output"
    )
    mcp.add_argument(
        "folder", nargs="?", type=Path, metavar="DIR", help="an output folder, or a new one (default: a temporary one)"
    )
    mcp.add_argument(
        "--allow", action="append", default=[], type=Path, metavar="FOLDER", help="let it read files here; repeatable"
    )
    mcp.add_argument("--allow-private", action="store_true", help="let it reach private and loopback addresses")

    command("schema", "schema:schema", "", "print the record's JSON Schema")
    return parser


def with_exclusions(argv: Sequence[str]) -> list[str]:
    """Puts a space before each -word of a search, so that argparse does not take it for an option."""
    return [f" {word}" if argv[0] == "search" and re.match(r"-(?![hv]$)[^-\d]", word) else word for word in argv]


def _add_export_options(export: argparse.ArgumentParser) -> None:
    export.add_argument(
        "file",
        metavar="FILE",
        help=".jsonl, .jsonl.gz, .csv, .xlsx, .parquet or .tar; or a new folder; here or at s3://…",
    )
    export.add_argument("--view", choices=VIEWS, default="records", help="what a row stands for (default: records)")
    export.add_argument(
        "--chunk-size", type=int, default=2000, metavar="N", help="most characters in a chunk (default: 2000)"
    )
    export.add_argument("--vectors", action="store_true", help="give each chunk its vector, after --embed")
    _add_filters(export)
    export.add_argument("--language", metavar="LIST", help="only these languages, such as en,de")
    export.add_argument("--no-duplicates", action="store_true", help="leave out what analyze marked as a duplicate")
    export.add_argument("--no-decoration", action="store_true", help="leave out logos, icons, spacers and counters")
    export.add_argument("--no-template", metavar="LIST", help="leave out the pages of these templates")
    export.add_argument("--per-template", type=int, metavar="N", help="at most this many pages of each template")
    export.add_argument(
        "--opted-out", choices=("keep", "drop"),
        help="records reserved from AI training or text mining (default: drop for .tar and clips, else keep)",
    )  # fmt: skip
    export.add_argument("--types", metavar="LIST", help="only entities of these schema.org types, such as Product")
    export.add_argument("--min-side", type=int, default=0, metavar="N", help="leave out smaller pictures and videos")
    export.add_argument("--max-side", type=int, metavar="N", help="scale down larger pictures and videos")
    export.add_argument("--jpeg", action="store_true", help="write every picture as JPEG")
    export.add_argument("--min-length", type=float, default=0, metavar="S", help="least seconds in a clip")
    export.add_argument("--max-length", type=float, metavar="S", help="most seconds in a clip")
    export.add_argument("--shard-size", type=int, metavar="N", help="write numbered files of this many rows each")
    export.add_argument(
        "--since", metavar="TIME", help="only records whose content changed since then, such as 2026-05-01T12:00Z"
    )
    export.add_argument("--card", action="store_true", help="also write a dataset card, in Markdown and as Croissant")
    export.add_argument(
        "--patience", type=float, default=Settings.patience, metavar="S",
        help=f"seconds to wait for S3 when it is down (default: {Settings.patience})",
    )  # fmt: skip


def _add_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="a TOML file of options and site rules; the command line wins"
    )
    parser.add_argument("--log-file", type=Path, metavar="FILE", help="log each outcome here; old logs are rotated")


def _add_filters(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kinds", metavar="LIST", help="only these kinds, such as pdf,video")
    parser.add_argument("--status", metavar="LIST", help="only these statuses, such as ok,partial")
    _add_gone(parser)


def _add_gone(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--gone", action="store_true", help="include records whose resource has been removed")


def _add_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="an output folder: the -o of a crawl or an extract")


def _add_output(parser: argparse.ArgumentParser, help: str) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help=help)


def _add_settings(parser: argparse.ArgumentParser, groups: Iterable[str]) -> None:
    sections = {group: parser.add_argument_group(group) for group in groups}
    for name, how in OPTIONS.items():
        if how.group in sections:
            details = _argument_details(how, getattr(Settings, name))
            sections[how.group].add_argument(flag_of(name), default=argparse.SUPPRESS, **details)
            if getattr(Settings, name) is False:
                # Turns off what a --config file turns on.
                hidden = argparse.SUPPRESS
                parser.add_argument(flag_of(f"no_{name}"), dest=name, action="store_false", default=hidden, help=hidden)


def _argument_details(how: Option, default: Any) -> dict[str, Any]:
    if default is False:
        return {"action": "store_true", "help": how.help}
    if default == ():
        return {"action": "append", "type": _explained(how.parse), "metavar": how.metavar, "help": how.help}
    shown = format_size(default) if default and how.parse is parse_size else default
    help = how.help if default is None else f"{how.help} (default: {shown})"
    return {"type": _explained(how.parse), "metavar": how.metavar, "choices": how.choices, "help": help}


def _explained(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    def parse_or_explain(text: str) -> Any:
        try:
            return parse(text)
        except UsageError as error:
            raise argparse.ArgumentTypeError(str(error)) from None
        except ValueError:
            raise argparse.ArgumentTypeError(f"{text!r} is not a {'whole ' if parse is int else ''}number") from None

    return parse_or_explain
