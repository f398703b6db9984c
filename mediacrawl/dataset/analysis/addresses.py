"""Finds pages that name the same canonical URL and have nearly the same words."""

from mediacrawl import urls
from mediacrawl.dataset.analysis.words import tokens
from mediacrawl.store.analysis import Numbered
from mediacrawl_extractors import Record

# Sites give all their pages one canonical URL by mistake, so the texts must share this much of their words too.
LEAST_SHARED = 0.9


def address_copies(records: Numbered, numbers: list[int]) -> dict[int, int]:
    first_at: dict[int, int] = {}
    copies = {}
    for number in numbers:
        page = records[number]
        first = first_at.setdefault(hash(canonical_url(page)), number)
        if first != number and page.status == "ok" and _reads_alike(page, records[first]):
            copies[number] = first
    return copies


def canonical_url(page: Record) -> str:
    named = next((link.url for link in page.links if link.role == "canonical"), None)
    return (named and urls.canonical(named)) or page.source


def _reads_alike(one: Record, other: Record) -> bool:
    ours, theirs = (set(tokens(record.text or "")) for record in (one, other))
    has_own_figures = any(word.isdigit() for word in ours - theirs) and any(word.isdigit() for word in theirs - ours)
    is_shared = bool(ours) and len(ours & theirs) >= LEAST_SHARED * len(ours | theirs)
    return one.title == other.title and is_shared and not has_own_figures
