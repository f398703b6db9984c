"""The folder that a message is in, where only the path of its file tells."""

import re
from contextlib import suppress

from mediacrawl_extractors.detect.mail import MAILDIR_FILE

# Apple Mail and Thunderbird make a directory with such an ending for each folder.
DIRECTORY = re.compile(r"([^/\\]+)\.(?:mbox|imapmbox|sbd)(?=[/\\])")
IMAP_ESCAPE = re.compile(r"&([\w+,]*)-", re.ASCII)


def folder_of_message(path: str) -> str | None:
    if not (found := MAILDIR_FILE.search(path)):
        return "/".join(DIRECTORY.findall(path)) or None if path.endswith(".emlx") else None
    name = found[1]
    if name.lower().lstrip(".") in ("maildir", "") or name.endswith("!"):
        return "Inbox"
    return IMAP_ESCAPE.sub(_unescaped, name[1:].replace(".", "/") if name.startswith(".") else name)


def folder_of_mbox(path: str) -> str | None:
    if path.startswith("sha256:") and "!/" not in path:
        return None  # Bytes without a name.
    above, name = DIRECTORY.findall(path), re.sub(r"(?s).*[/\\]|\.mbo?x\Z", "", path)
    return "/".join(above if above and name == "mbox" else [*above, name])


def _unescaped(escape: re.Match[str]) -> str:
    """IMAP's variant of UTF-7."""
    with suppress(UnicodeError):
        return f"+{escape[1].replace(',', '/')}-".encode().decode("utf-7") if escape[1] else "&"
    return escape[0]
