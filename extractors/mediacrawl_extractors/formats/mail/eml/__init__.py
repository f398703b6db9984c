"""Internet mail, and web pages saved as MHTML."""

import re

from mediacrawl_extractors.detect.textual import wide_encoding
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.mail.eml.headers import parse, read_headers
from mediacrawl_extractors.formats.mail.eml.parts import ends_early, read_parts
from mediacrawl_extractors.formats.mail.folders import folder_of_message
from mediacrawl_extractors.source import Source

HEADERS_END = re.compile(rb"\n\r?\n|\r\r|[\r\n]\Z")


def read(source: Source, draft: Draft) -> None:
    data = source.read()
    # As Notepad and PowerShell save it.
    if encoding := wide_encoding(data):
        data = data.decode(encoding, "replace").encode()
    read_message(data, source.name, draft)


def read_message(data: bytes, path: str, draft: Draft) -> None:
    message = parse(data)
    read_headers(message, draft.record)
    if draft.record.mail:
        draft.record.mail.folder = folder_of_message(path)
    read_parts(message, draft)
    if not HEADERS_END.search(data) and not draft.has_text:
        draft.missing("corrupt", "it is cut short: it ends within its headers")
    elif ends_early(message):
        draft.missing("corrupt", "it is cut short: its body never ends")
