"""Turns bytes into text. This is the one place that asks chardet which encoding they have."""

import codecs
import re
from collections.abc import Iterable, Sequence
from itertools import islice

from w3lib.encoding import http_content_type_encoding, resolve_encoding

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-32")
# What a computer writes when nobody chose an encoding, the likeliest first.
SYSTEM_ENCODINGS = (
    "cp1252", "utf-8", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "cp932", "cp949",
    "gb18030", "big5", "koi8-r", "iso8859-2", "iso2022_jp_ext",
)  # fmt: skip
# Labels under which mailers write another encoding than Python means by them.
ALIASES = {"iso-2022-jp": "iso2022_jp_ext", "iso2022_jp": "iso2022_jp_ext", "unicode-1-1-utf-7": "utf-7"}
# A few words fit many encodings about equally well. To beat the expected one, another must score so many times as
# much, and so much more.
LEAD_FACTOR, LEAD_MARGIN = 2, 0.01
# From the start of a word that has a byte outside ASCII, to the end of its phrase.
TELLING = re.compile(rb'[A-Za-z]{0,20}+[\x80-\xff][^\0-\x1f<>"]*')
# Fewer bytes outside ASCII than this are no reason to doubt the likely encoding.
MOST_PHRASES, ENOUGH_BYTES = 100, 30
# Mailers write these by default, whatever the text holds.
ASCII_LABELS = ("us-ascii", "ascii")
JAPANESE_ESCAPE = b"\x1b$B"
ERRORS = "mediacrawl.replace"


def decode_text(data: bytes, declared_type: str | None = None) -> str:
    """A file's text. Servers declare UTF-8 or Latin-1 for every file, so only another charset narrows the choice."""
    declared = _named(http_content_type_encoding(declared_type))
    chosen = (declared, *UNICODE) if declared and declared not in ("utf-8", "cp1252") else ()
    return data.decode(encoding_of(data, chosen), ERRORS)


def decode_labelled(data: bytes, label: str | None) -> str:
    """Text that its writer labelled, as in mail. The label holds unless the bytes are plainly Unicode."""
    if JAPANESE_ESCAPE in data and data.isascii():
        label = "iso-2022-jp"
    named = _named(label) if data.isascii() or (label or "").lower() not in ASCII_LABELS else None
    chosen = (named, *UNICODE) if named and named != "utf-8" else SYSTEM_ENCODINGS
    # Encodings of seven bits, such as UTF-7, would pass for UTF-8.
    return data.decode(chosen[0] if named and data.isascii() else encoding_of(data, chosen), ERRORS)


def shared_encoding(strings: Iterable[bytes], likely: str | None) -> str | None:
    """The encoding of unlabelled strings from one writer. One name is too short to tell it, but many together do."""
    phrases = (found[0] for each in strings if not each.isascii() for found in TELLING.finditer(each))
    sample = b"\n".join(islice(phrases, MOST_PHRASES))
    named = None if (likely or "").lower() in ASCII_LABELS else _named(likely)
    if named not in (None, "utf-8") and sum(byte > 0x7F for byte in sample) < ENOUGH_BYTES:
        return named
    return encoding_of(sample, (named, *SYSTEM_ENCODINGS) if named else SYSTEM_ENCODINGS) if sample else None


def encoding_of(data: bytes, candidates: Sequence[str] = ()) -> str:
    """The encoding that fits best: any at all, or one of the candidates, of which the first is expected."""
    import chardet

    expected = candidates[0] if candidates else None
    ranked = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=max(len(data), 1),
        include_encodings=candidates or None,
        no_match_encoding=expected or "cp1252",
        empty_input_encoding=expected or "utf-8",
        prefer_superset=True,
        compat_names=False,
    )
    best, score = ranked[0]["encoding"] or expected or "utf-8", ranked[0]["confidence"]
    rival = next((each["confidence"] for each in ranked if each["encoding"] == expected), 0)
    return expected if expected and score < LEAD_FACTOR * rival + LEAD_MARGIN else best


def _named(label: str | None) -> str | None:
    """The encoding that a browser takes the label to mean, or else Python."""
    from chardet.registry import lookup_encoding

    name = (label or "").lower()
    return ALIASES.get(name) or lookup_encoding(resolve_encoding(name) or name) or lookup_encoding(name)


def _replace(error: UnicodeError) -> tuple[str, int]:
    """Windows puts its own Japanese signs, such as ① and 髙, into ISO-2022-JP too. Python knows them only in cp932."""
    assert isinstance(error, UnicodeDecodeError)
    if error.encoding.startswith("iso2022_jp") and error.end - error.start == 2:
        row, cell = (byte - 0x21 for byte in error.object[error.start : error.end])
        if 0 <= row < 94 and 0 <= cell < 94:
            lead, trail = divmod(row * 94 + cell, 188)
            pair = bytes([lead + (0x81 if lead < 0x1F else 0xC1), trail + (0x40 if trail < 0x3F else 0x41)])
            return pair.decode("cp932", "replace")[0], error.end
    return "\ufffd", error.end


codecs.register_error(ERRORS, _replace)
