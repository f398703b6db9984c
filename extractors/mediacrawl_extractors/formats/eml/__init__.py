"""Internet mail, and web pages saved as MHTML."""

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.eml.headers import parse, read_headers
from mediacrawl_extractors.formats.eml.parts import read_parts
from mediacrawl_extractors.source import Source


def read(source: Source, draft: Draft) -> None:
    data = source.read()
    message = parse(data)
    read_headers(message, draft.record)
    read_parts(message, draft)
    if not message.get_payload() and not data.endswith((b"\n", b"\r")):
        draft.missing("corrupt", "it is cut short: it ends within its headers")
