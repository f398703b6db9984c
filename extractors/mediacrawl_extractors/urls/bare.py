"""Finds the URLs that are written out in running text."""

import re
from collections.abc import Iterator

# Chinese and Japanese leave no space after a URL, so their punctuation ends it, as quotation marks and dashes do.
CHARACTER = r"""[^\s<>()\[\]"`«»“”„—…\u200b\u3001-\u3003\u3008-\u301f\uff01-\uff65]"""
# Brackets belong to it only in pairs, and square ones only in a parameter's name or an IPv6 address.
PIECE = rf"[a-z\d/]++|{CHARACTER}|\({CHARACTER}*+\)|\[[\w-]*+\](?=[=\[])|(?<=//)\[[\da-f:]++\]"
# Their words may also follow a host or a file's name with nothing between.
LAST_PIECE = r"(?:\.[a-z][a-z\d]{1,4}|:\d{2,5})(?=[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af])"
URL = re.compile(rf"https?://(?:(?!{LAST_PIECE}|\*\*)(?:{PIECE}))++(?:{LAST_PIECE})?", re.IGNORECASE)
CLOSING_MARKS = ".,;:!?*_~'’|\\،؛؟।"


def bare_urls(text: str) -> Iterator[str]:
    done = 0
    while (mark := text.find("://", done)) >= 0:
        start, url = bare_url_at(text, mark, len(text))
        done = max(mark + 1, start + len(url))
        if url:
            yield url


def bare_url_at(text: str, mark: int, end: int) -> tuple[int, str]:
    """The start and the spelling of the URL whose "://" is at `mark`. It is empty if there is none."""
    start = max(0, mark - len("https" if text[mark - 1] in "sS" else "http"))
    found = URL.match(text, start, end)
    return start, found[0].rstrip(CLOSING_MARKS) if found else ""
