"""How the frontier spells a local file: escaped, since a file's name need not be valid text."""

import os
from pathlib import Path
from urllib.parse import quote_from_bytes, unquote_to_bytes


def file_url(path: Path) -> str:
    return "file:" + quote_from_bytes(os.fsencode(path), safe=os.sep)


def path_of(url: str) -> bytes:
    return unquote_to_bytes(url.removeprefix("file:"))


def name_of(url: str) -> str:
    """The path as a record's `source` gives it."""
    return url if url.startswith("s3:") else path_of(url).decode(errors="backslashreplace")
