"""Prints messages and tables. Control characters are escaped, so fetched text cannot steer the terminal."""

import re
import sys
from collections.abc import Sequence

# Control characters, surrogates, and the marks that reverse the direction of text.
UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    return UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(message: str = "") -> None:
    """Progress and messages go to standard error."""
    print(harmless(message), file=sys.stderr, flush=True)


def show(text: str = "") -> None:
    """What a command was asked for goes to standard output."""
    encoding = sys.stdout.encoding
    print(harmless(text).encode(encoding, "backslashreplace").decode(encoding))


def table(rows: Sequence[Sequence[str]], numbers_from: int | None = None) -> str:
    """Aligned columns, those from `numbers_from` on to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    first_number = len(widths) if numbers_from is None else numbers_from

    def line(row: Sequence[str]) -> str:
        cells = (cell.ljust(widths[at]) if at < first_number else cell.rjust(widths[at]) for at, cell in enumerate(row))
        return ("  " + "  ".join(cells)).rstrip()

    return "\n".join(map(line, rows))
