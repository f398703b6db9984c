"""Internet mail, and web pages saved as MHTML."""

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.formats.eml.headers import parse, read_headers
from mediacrawl_extractors.formats.eml.parts import read_parts
from mediacrawl_extractors.source import Source


def read(source: Source, draft: Draft) -> None:
    message = parse(source.read())
    read_headers(message, draft.record)
    read_parts(message, draft)
