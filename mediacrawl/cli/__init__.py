"""The command line. Only the parser is imported at start-up; a command's module is imported when it runs."""

import gc
import os
import pkgutil
import signal
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path

from mediacrawl.cli.arguments import complete
from mediacrawl.cli.parser import make_parser, with_exclusions
from mediacrawl.cli.terminal import say
from mediacrawl.errors import Error, UsageError

FAILED, WRONG_USAGE, INTERRUPTED = 1, 2, 130
# The garbage collector's threshold. Records are many objects without cycles, so its usual 700 wastes time.
OBJECTS_PER_COLLECTION = 20_000


def main(argv: Sequence[str] | None = None) -> int:
    Error.on_command_line = True
    try:
        return _main(argv)
    finally:
        Error.on_command_line = False


def _main(argv: Sequence[str] | None) -> int:
    parser = make_parser()
    arguments, unknown = parser.parse_known_args(with_exclusions(sys.argv[1:] if argv is None else argv))
    if unknown:
        parser.error(
            f"unrecognized arguments: {' '.join(unknown)}; see `mediacrawl {arguments.command or 'COMMAND'} --help`"
        )
    if arguments.command is None:
        parser.print_help(sys.stderr)
        return WRONG_USAGE
    from mediacrawl.cli.logs import logging_to
    from mediacrawl.pool.launch import head_start

    # A shell starts a background job with SIGINT ignored, so it is set too.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        complete(arguments)
        early_worker = head_start(Path(arguments.paths[0]).suffix) if arguments.command == "extract" else nullcontext()
        with logging_to(arguments.log_file, arguments.verbose), early_worker:
            _load(arguments.handler)(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Without this, Python complains again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if arguments.verbose:
            import traceback

            traceback.print_exc()
        known = isinstance(error, Error | OSError)
        say(f"mediacrawl: {error}" if known else f"mediacrawl: unexpected {error!r}; --verbose shows where")
        return WRONG_USAGE if isinstance(error, UsageError) else FAILED
    return 0


def _load(handler: str) -> Callable[[Namespace], None]:
    """Imports a command with the garbage collector off, since it would take a tenth of a short run's time."""
    gc.disable()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    try:
        command: Callable[[Namespace], None] = pkgutil.resolve_name(f"mediacrawl.cli.{handler}")
        return command
    finally:
        gc.freeze()
        gc.enable()
