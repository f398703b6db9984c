"""Checks the filters of a search or an export."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import get_args

from mediacrawl.errors import UsageError
from mediacrawl.store.queries import Query
from mediacrawl_extractors import KINDS, Status


def query_of(kinds: Iterable[str], statuses: Iterable[str], gone: bool, since: str | datetime | None = None) -> Query:
    return Query(_among(kinds, KINDS, "kind"), _among(statuses, get_args(Status), "status"), _seconds(since), gone)


def check_page(limit: int, offset: int) -> None:
    if limit < 1 or offset < 0:
        raise UsageError("the limit must be at least 1" if limit < 1 else "the offset cannot be negative")


def languages_of(languages: Iterable[str]) -> list[str]:
    codes = names_in(languages)
    for code in codes:
        if not re.fullmatch("[a-z]{2}", code):
            raise UsageError(f"{code!r} is not a language code; give two letters (ISO 639-1), such as en or de")
    return codes


def names_in(given: Iterable[str]) -> list[str]:
    """Any of them may be a list as people type it."""
    return re.findall(r"[^\s,;]+", (given if isinstance(given, str) else ",".join(given)).lower())


def _among(given: Iterable[str], known: Sequence[str], noun: str) -> list[str]:
    names = names_in(given)
    for name in names:
        if name not in known:
            raise UsageError(f"{name!r} is not a {noun}; choose from {', '.join(known)}")
    return names


def _seconds(since: str | datetime | None) -> float | None:
    if since is None:
        return None
    try:
        return (datetime.fromisoformat(since.strip().upper()) if isinstance(since, str) else since).timestamp()
    except (ValueError, OverflowError, OSError):
        raise UsageError(f"{since!r} is not a date or time like 2026-05-01 or 2026-05-01T12:00Z") from None
