"""Reads cookies.txt, the Netscape format in which browsers' exporters save cookies."""

import re
import time
from pathlib import Path

from mediacrawl.errors import UsageError
from mediacrawl.loaders.jar import Cookie
from mediacrawl_extractors import decode_text

HTTP_ONLY = "#httponly_"
# Tabs become spaces when a file is pasted, and editors trim the tab before an empty value.
LINE = re.compile(
    r"(?P<domain>[\w.-]+|\[?[\da-f:]+\]?)(?::\d+)?\s+(?P<subdomains>true|false)\s+(?P<path>/[^\x00-\x1f\x7f]*?)\s+"
    r"(?P<secure>true|false)(?:\t(?=\t)|\s+(?P<expiry>-?\d+(?:\.\d*)?))(?: *\t *| +)(?P<name>[^\x00-\x20\x7f;=]*)"
    r"(?:\s+(?P<value>[^\x00-\x1f\x7f]*))?",
    re.IGNORECASE,
)


def read_cookies(path: str | Path) -> list[Cookie]:
    """Each cookie that has not expired. No message quotes the file, which is a secret."""
    try:
        text = decode_text(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise UsageError(f"--cookies: cannot read {path}: {error.strerror}") from error
    if not text.strip():
        raise UsageError(f"--cookies: {path} is empty")
    cookies = []
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1):
        http_only = line.lower().startswith(HTTP_ONLY)
        if not line or (line.startswith("#") and not http_only):
            continue
        if not (fields := LINE.fullmatch(line[len(HTTP_ONLY) :] if http_only else line)):
            raise UsageError(
                f"--cookies: {path}, line {number}, is not in the Netscape format of cookies.txt, which has seven "
                "fields with tabs between: domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name, value"
            )
        # A session cookie has no expiry, or 0, or -1.
        if fields["name"] and not 0 < float(fields["expiry"] or 0) < time.time():
            cookies.append(_cookie(fields, http_only))
    return cookies


def _cookie(fields: re.Match[str], http_only: bool) -> Cookie:
    host = fields["domain"].strip(".[]").lower()
    domain = f"[{host}]" if ":" in host else "." + host if fields["subdomains"].upper() == "TRUE" else host
    return Cookie(
        fields["name"], fields["value"] or "", domain, fields["path"], fields["secure"].upper() == "TRUE", http_only
    )
