"""Decodes a file that is all text."""

from mediacrawl_extractors.detect.textual import has_binary_stretch, wide_encoding
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.text.decoding import decode_text

BAD_ENCODING = ("encoding", "some of its bytes are not valid in its encoding")


def read_text(source: Source) -> tuple[str, bool]:
    """The text, and whether every byte could be decoded."""
    data = source.read()
    # A stray NUL would make a short file look like UTF-16.
    text = decode_text(data if wide_encoding(data) else data.replace(b"\0", b""), source.declared_type)
    # An 8-bit encoding has a character for any byte.
    if not wide_encoding(data) and has_binary_stretch(data):
        return text, False
    # A replacement character that the file itself holds is no loss of ours.
    return text, "\ufffd" not in text or "\ufffd".encode() in data
