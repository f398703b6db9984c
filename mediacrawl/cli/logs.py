"""Sends the `mediacrawl` logger to standard error and to a log file."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from mediacrawl.cli.terminal import harmless, say
from mediacrawl.errors import Error, UsageError
from mediacrawl_extractors import MB

FILE_BYTES, OLD_FILES = 10 * MB, 5
LINE_BREAKS = str.maketrans({"\n": "\\n", "\u2028": "\\u2028", "\u2029": "\\u2029"})

log = logging.getLogger("mediacrawl")


class OneLine(logging.Formatter):
    """Fetched text in a message cannot begin a line of its own."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        return harmless(super().formatMessage(record)).translate(LINE_BREAKS)

    def formatException(self, ei: "logging._SysExcInfoType") -> str:
        return "\n".join("    " + harmless(line) for line in super().formatException(ei).splitlines())


class Screen(logging.Handler):
    """Looks standard error up each time, since the live display replaces it to print above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            say(self.format(record))


class LogFile(RotatingFileHandler):
    has_failed = False

    def handleError(self, record: logging.LogRecord) -> None:
        if not self.has_failed:
            say(f"mediacrawl: lines are missing from {self.baseFilename}: {sys.exception()}")
        self.has_failed = True


@contextmanager
def logging_to(path: Path | None, verbose: bool) -> Iterator[None]:
    screen = Screen(logging.DEBUG if verbose else logging.WARNING)
    screen.setFormatter(OneLine("%(name)s: %(message)s" if verbose else "mediacrawl: %(message)s"))
    file = _open(path) if path else None
    handlers = [screen, file] if file else [screen]
    level_before = log.level
    log.setLevel(min(handler.level for handler in handlers))
    for handler in handlers:
        log.addHandler(handler)
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        # The command line tells the screen itself.
        log.removeHandler(screen)
        if file:
            log.error("the run stopped: %s", error if isinstance(error, Error | OSError) else type(error).__name__)
        raise
    finally:
        log.setLevel(level_before)
        for handler in handlers:
            log.removeHandler(handler)
            with suppress(OSError):
                handler.close()


def _open(path: Path) -> logging.Handler:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = LogFile(path, maxBytes=FILE_BYTES, backupCount=OLD_FILES, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"cannot write the log to {path}: {error.strerror}") from None
    file.setLevel(logging.INFO)
    file.setFormatter(OneLine("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    return file
