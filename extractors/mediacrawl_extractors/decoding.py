"""Turns bytes into text."""

import re

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-32")
# Only charsets that someone chose. Servers put UTF-8 or Latin-1 on every file, whatever it holds.
CHOSEN_CHARSET = re.compile(
    r"charset=\W?(windows-125[013-8]|iso-8859-(?:1[03-6]|[2-9])|koi8-[ru]|gb(?:k|2312|18030)|big5|euc-jp|euc-kr)\b",
    re.IGNORECASE,
)


def decode_text(data: bytes, declared_type: str | None = None) -> str:
    """The text, in the encoding that the bytes turn out to have. A declared charset narrows the choice."""
    import chardet

    declared = CHOSEN_CHARSET.search(declared_type or "")
    found = chardet.detect(
        data,
        max_bytes=max(len(data), 1),
        include_encodings=(declared[1], *UNICODE) if declared else None,
        no_match_encoding=declared[1] if declared else "cp1252",
        prefer_superset=True,
        compat_names=False,
    )
    return data.decode(found["encoding"] or "utf-8", errors="replace")
