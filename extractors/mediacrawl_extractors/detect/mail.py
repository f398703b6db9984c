"""Recognizes mailboxes, and the files in which mail programs keep single messages."""

import os
import re
from collections.abc import Iterator
from typing import IO

from mediacrawl_extractors.io.sizes import MB
from mediacrawl_extractors.registry import EMLX, MAIL, MBOX
from mediacrawl_extractors.source import Source

# Not every program escapes a "From " in a body. So the line must be as a program writes it, and have a header below it.
DATED = rb"(?=.{0,300}\d{4})(?=.{0,300}(?:\d:\d\d:\d\d| (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) +\w+ +\d+ +\d+:\d\d)).{0,400}?"
UNDATED = rb"(?:[^\s@]{0,200}@\S{0,100}|-|MAILER-DAEMON)? ?"
SEPARATOR = rb"From (?:%b|%b)\r?\n(?:>From .{0,400}\n)?[!-9;-~]{1,80}:(?!//)" % (DATED, UNDATED)
# Git starts each patch with such a line, and patches are often pasted into a mail.
PATCH = re.compile(rb"\s*From [0-9a-f]{40,64} Mon Sep 17 00:00:00 2001")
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
    """The offset of each message's separator after `position`, and then the file's size."""
    file.seek(0)
    holds_patches = PATCH.match(file.read(LONGEST_SEPARATOR))
    end = file.seek(0, os.SEEK_END)
    for start in range(position, end, MB):
        file.seek(start)
        for found in LATER_SEPARATOR.finditer(file.read(MB + LONGEST_SEPARATOR)):
            if found.start() < MB and (holds_patches or not PATCH.match(found[0])):
                yield start + found.start() + 1
    yield end
