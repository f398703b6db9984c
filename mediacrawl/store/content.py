"""Tells a change in a resource's content from one in its bytes alone, such as a form's token or a timestamp."""

import re

from mediacrawl.urls.volatile import steady_form
from mediacrawl_extractors import Facts, Link, Record

# Servers make these anew for each request.
GENERATED = ("html", "feed")
# These hold the time at which they were saved, and pictures that their text says nothing of.
DOCUMENTS = ("pdf", "document", "spreadsheet", "presentation", "diagram")
# Bytes: room for another timestamp, but not for another picture.
SAVING_SLACK = 128
WORD = re.compile(r"\w+")


def has_same_bytes(old: Record, new: Record) -> bool:
    """A rendered page's own bytes say little of what it shows."""
    is_rendered = any(record.fetch and record.fetch.rendered for record in (old, new))
    return old.sha256 == new.sha256 and (old.sha256 is not None or old.size == new.size) and not is_rendered


def is_read_again(old: Record, new: Record) -> bool:
    """The same bytes, though a browser may have run them this time."""
    return old.sha256 is not None and old.sha256 == new.sha256 and not (old.fetch and old.fetch.rendered)


def has_same_content(old: Record, new: Record) -> bool:
    if has_same_bytes(old, new):
        return True
    if old.kind != new.kind or _wording(old) != _wording(new):
        return False
    if new.kind in GENERATED:
        return not _swaps_a_link(old, new) and _facts_given(old) == _facts_given(new)
    return new.kind in DOCUMENTS and bool(new.text) and abs((old.size or 0) - (new.size or 0)) <= SAVING_SLACK


def _wording(record: Record) -> tuple[object, ...]:
    """Without spaces and line breaks, which are the reader's choice."""
    text = ["".join((words or "").split()) for words in (record.text, record.hidden)]
    return text, record.title, record.description, record.authors, record.keywords, record.license, record.fields


def _facts_given(record: Record) -> list[Facts]:
    return [link.facts for link in record.links if link.facts]


def _is_passing(link: Link) -> bool:
    """Scripts name teasers and adverts, which change from one request to the next."""
    return link.guessed and link.role in ("image", "link") and not link.thumbnail


def _swaps_a_link(old: Record, new: Record) -> bool:
    """Whether a link of the main text, a download or a described picture or recording came, went or leads elsewhere."""
    before, after = (
        {
            (steady_form(link.url), link.role, link.text or link.caption or "")
            for link in record.links
            if not _is_passing(link)
        }
        for record in (old, new)
    )
    words = set(WORD.findall(new.text or "")) if before != after else set()
    return any(
        role in ("audio", "video", "download", "player")
        or (role == "image" and bool(text))
        or (role == "link" and bool(named := WORD.findall(text)) and words.issuperset(named))
        for _, role, text in before ^ after
    )
