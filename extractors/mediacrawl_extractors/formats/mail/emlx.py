"""Apple Mail's .emlx files: a line with the message's length, the message, and a property list."""

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.mail.eml import read_message
from mediacrawl_extractors.source import Source

KEPT_ELSEWHERE = b"\nX-Apple-Content-Length:"


def read(source: Source, draft: Draft) -> None:
    count, _, rest = source.read().partition(b"\n")
    # The count is wrong once the line ends have been converted.
    message, notes, _ = rest.rpartition(b"<?xml") if b"</plist>" in rest[-100:] else (rest[: int(count)], b"", b"")
    if KEPT_ELSEWHERE in message:
        draft.missing("external", "Apple Mail keeps its attachments as files of their own, under Attachments")
    if not notes and len(message) < int(count):
        draft.missing("corrupt", "it is cut short")
    read_message(message, source.name, draft)
