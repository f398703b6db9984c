"""Decides whether the rest of a broken download can be asked for, and whether an answer is that rest."""

import re
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple

import aiohttp

from mediacrawl.loaders.bodies import encodings

CONTENT_RANGE = re.compile(r"bytes[ =](\d{1,18})-(\d{1,18})/(\d{1,18})", re.IGNORECASE)


class Span(NamedTuple):
    first: int
    last: int
    total: int


def span_of(response: aiohttp.ClientResponse) -> Span | None:
    stated = CONTENT_RANGE.fullmatch(response.headers.get("Content-Range", "").strip())
    return Span(*map(int, stated.groups())) if stated else None


def strong_validator(response: aiohttp.ClientResponse) -> str | None:
    """What may go in If-Range (RFC 9110, 13.1.5). Compressed bytes can differ from one answer to the next."""
    if encodings(response):
        return None
    if etag := response.headers.get("ETag"):
        return etag if etag.isascii() and not etag.upper().startswith("W/") else None
    modified, sent = (response.headers.get(name, "") for name in ("Last-Modified", "Date"))
    try:
        changed_at, sent_at = parsedate_tz(modified), parsedate_tz(sent)
        # A file could change twice within the second that its date names.
        is_settled = changed_at and sent_at and mktime_tz(changed_at) < mktime_tz(sent_at)
    except (ValueError, OverflowError):
        return None
    return modified if is_settled and modified.isascii() else None


def continues(first: aiohttp.ClientResponse, rest: aiohttp.ClientResponse, offset: int, total: int | None) -> bool:
    """Some servers honour Range and ignore If-Range, so the validators are compared here too."""
    span, modified = span_of(rest), first.headers.get("Last-Modified")
    return (
        span is not None
        and offset == span.first <= span.last < span.total
        and total in (None, span.total)
        and rest.content_length in (None, span.last + 1 - span.first)
        and not encodings(rest)
        and rest.headers.get("ETag") == first.headers.get("ETag")
        and (modified is None or rest.headers.get("Last-Modified", modified) == modified)
    )
