"""Rereads tags that claim to be Latin-1: many hold the bytes of the tagger's own code page."""

import codecs
from collections.abc import Iterable

from mediacrawl_extractors.text.decoding import SYSTEM_ENCODINGS, encoding_of

# The lengths at which ID3v1 cuts a field, perhaps inside a character.
FULL_FIELD = (28, 30)
SAMPLE_SIZE = 10_000


def repairs(texts: Iterable[str]) -> dict[str, str]:
    """What each of one file's Latin-1 texts really says. ASCII ones are left out."""
    fields = {text: text.encode("latin-1") for text in texts if not text.isascii()}
    if not fields:
        return {}
    # Half a character is forgiven only at the very end.
    whole = [field for field in fields.values() if len(field) not in FULL_FIELD]
    cut = [field for field in fields.values() if len(field) in FULL_FIELD]
    decoder = codecs.getincrementaldecoder(encoding_of(b"\n".join(whole + cut[:1])[:SAMPLE_SIZE], SYSTEM_ENCODINGS))
    return {text: decoder("replace").decode(field) or text for text, field in fields.items()}
