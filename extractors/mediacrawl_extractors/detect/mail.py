"""Recognizes mailboxes, and the files in which mail programs keep single messages."""

import os
import re
from collections.abc import Iterator
from typing import IO

from mediacrawl_extractors.io.sizes import MB
from mediacrawl_extractors.registry import EMLX, MAIL, MBOX
from mediacrawl_extractors.source import Source

# Not every program escapes a "From " in a body. So the line must have a date or one word only, and a header below it.
SEPARATOR = (
    rb"From (?:[^\s]{0,300} ?|(?=.{0,300}\d:\d\d)(?=.{0,300}\d{4}).{0,400}?)\r?\n(?:>From .{0,400}\n)?[!-9;-~]{1,80}:"
)
LATER_SEPARATOR, LONGEST_SEPARATOR = re.compile(rb"\n" + SEPARATOR), 1000
MBOX_START = re.compile(rb"(?:\xef\xbb\xbf)?[\r\n]{0,4}" + SEPARATOR)
EMLX_START = re.compile(rb"\d{2,10} *\r?\n(?=[!-9;-~]+:)")
EMLX_HEADER = re.compile(rb"^(?:message-id|mime-version|received|content-type):", re.IGNORECASE | re.MULTILINE)
MAILDIR_FILE = re.compile(r"([^/\\]*)[/\\](?:cur|new)[/\\]\d{9,}\.[^/\\]+\Z")


def mail_type(source: Source, head: bytes, hint: str | None) -> str | None:
    if first := MBOX_START.match(head):
        with source.open() as file:
            # One message is often saved with its "From " line.
            is_single = hint == MAIL and next(message_starts(file, first.end())) == source.size
        return MAIL if is_single else MBOX
    return EMLX if EMLX_START.match(head) and (hint == EMLX or EMLX_HEADER.search(head)) else None


def message_starts(file: IO[bytes], position: int) -> Iterator[int]:
    """The offsets of an mbox's separators beyond this one, and last that of its end."""
    end = file.seek(0, os.SEEK_END)
    for start in range(position, end, MB):
        file.seek(start)
        separators = LATER_SEPARATOR.finditer(file.read(MB + LONGEST_SEPARATOR))
        yield from (start + found.start() + 1 for found in separators if found.start() < MB)
    yield end
