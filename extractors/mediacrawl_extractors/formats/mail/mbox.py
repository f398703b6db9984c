"""Mailboxes in one text file. The `mailbox` module would index the whole file, and split it at any "From " line."""

import hashlib
import io
import re
from collections.abc import Iterator
from functools import partial
from typing import IO

from mediacrawl_extractors.detect.mail import message_starts
from mediacrawl_extractors.draft import Draft, Member
from mediacrawl_extractors.errors import Moved
from mediacrawl_extractors.formats.mail.eml.headers import header_text
from mediacrawl_extractors.formats.mail.folders import folder_of_mbox
from mediacrawl_extractors.io.sizes import MB
from mediacrawl_extractors.source import Slot, Source

HEADERS_SIZE = 256_000
HEADERS_END = re.compile(rb"\n\r?\n")
# Mail programs rewrite other headers, as when a message is marked as read.
LASTING_HEADER = re.compile(rb"^(?:message-id|date|from|subject):.*(?:\n[ \t].*)*", re.IGNORECASE | re.MULTILINE)
LABELS = re.compile(rb"^x-gmail-labels:(.*(?:\n[ \t].*)*)", re.IGNORECASE | re.MULTILINE)
LENGTH = re.compile(rb"\ncontent-length: *(\d{1,12})")
BOUNDARY = re.compile(rb'boundary="?([^\r\n";]+)')
# A message's last byte, and what follows it.
MESSAGE_END = re.compile(rb"(?s:.)[\r\n]*(?:(?<=\n)From |\Z)")
NEARBY, LONGEST_PASTE = 16_000, 256_000
ESCAPED = re.compile(rb"\n>(?=>*From )")


def read(source: Source, draft: Draft) -> None:
    for slot in () if source.is_shallow else slots(source, None):
        draft.embed(member_at(source, slot))


def slots(source: Source, after: list[int] | None) -> Iterator[Slot]:
    """A slot's place is where its "From " line starts, and where it ends."""
    with source.open() as file, source.open() as scanned:
        start = after[1] if after else max(source.read(100).find(b"From "), 0)
        for end in message_starts(scanned, start + 1):
            if end > start and (end == source.size or not _goes_on(file, start, end)):
                yield _slot(file, start, end, folder_of_mbox(source.name))
                start = end


def member_at(source: Source, slot: Slot) -> Member:
    start, end = slot.place
    return Member(slot.name, partial(_open, source, slot), end - start, "message/rfc822", folder=slot.folder)


def _goes_on(file: IO[bytes], start: int, end: int) -> bool:
    """Whether the message's length or its parts reach past `end`. Then a mail was pasted into its body there."""
    file.seek(start)
    head = file.read(min(end - start, NEARBY))
    body_start = blank.end() if (blank := HEADERS_END.search(head)) else 0
    headers = head[:body_start].lower()
    if (length := LENGTH.search(headers)) and (stated_end := start + body_start + int(length[1])) > end:
        file.seek(stated_end - 1)
        if MESSAGE_END.match(file.read(10)):
            return True
    if not (boundary := BOUNDARY.search(headers)):
        return False
    delimiter = b"\n--" + head[boundary.start(1) : boundary.end(1)]
    file.seek(tail := max(end - NEARBY, start))
    if delimiter + b"--" in file.read(end - tail):
        return False
    pasted, found, _ = file.read(LONGEST_PASTE).partition(delimiter)
    # If the message was cut short, a later one may have the same boundary.
    return bool(found) and not re.search(rb'=\s*"?' + re.escape(delimiter[3:]), pasted)


def _slot(file: IO[bytes], start: int, end: int, folder: str | None) -> Slot:
    file.seek(start)
    digest = hashlib.sha256(head := file.read(min(end - start, HEADERS_SIZE)))
    while chunk := file.read(min(end - file.tell(), MB)):
        digest.update(chunk)
    headers = HEADERS_END.split(head, 1)[0]
    # The name comes from its headers, not its position, so that it stays when earlier messages are deleted.
    name = hashlib.sha256(b"".join(LASTING_HEADER.findall(headers)) or headers).hexdigest()[:16]
    if labels := LABELS.search(headers):
        folder = header_text(labels[1].decode(errors="surrogateescape")) or folder
    return Slot(f"{name}.eml", [start, end], digest.hexdigest()[:16], folder)


def _open(source: Source, slot: Slot) -> IO[bytes]:
    start, end = slot.place
    with source.open() as file:
        file.seek(start)
        content = file.read(end - start)
    if not hashlib.sha256(content).hexdigest().startswith(slot.fingerprint):
        raise Moved
    # The blank line at its end belongs to the mailbox.
    content = content[:-2] if content.endswith(b"\n\r\n") else content[: -1 if content.endswith(b"\n\n") else None]
    return io.BytesIO(ESCAPED.sub(b"\n", content).partition(b"\n")[2])
