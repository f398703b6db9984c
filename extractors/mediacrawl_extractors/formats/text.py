"""Plain text, in any common encoding."""

from mediacrawl_extractors.decoding import decode_text
from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.source import Source


def read(source: Source, draft: Draft) -> None:
    text = decode_text(source.read(), source.declared_type)
    draft.write(text)
    # A replacement character that the file itself holds is no loss of ours.
    if "\ufffd" in text and "\ufffd".encode() not in source.read():
        draft.missing("encoding", "some of its bytes are not valid in its encoding")
