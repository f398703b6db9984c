"""Ranked full-text search of an output folder."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from mediacrawl.dataset.filters import check_page, query_of
from mediacrawl.errors import UsageError
from mediacrawl.store.folder import Store, open_to_read
from mediacrawl.store.passages import Span, best_matches
from mediacrawl.store.queries import Query, record_at
from mediacrawl.store.search_index import FIELDS, find, frames_with_text
from mediacrawl.store.words import HAN, HANGUL, expression, fold
from mediacrawl_extractors import Record

# A phrase in any quotation marks, or a word. A mark that is never closed is mere punctuation.
TERM = re.compile('["“”„«»「]([^"“”„«»「」]*)["“”«»」]|([^\\s"“”„«»「」,;，、；。]+)')
CHARACTER_PAIR = re.compile(f"(?=([{HAN}{HANGUL}]{{2}}))")
LONGEST_QUERY = 2000
# Characters of a snippet before its first match, and from there on.
LEAD, REACH = 60, 160


class Hit(Struct):
    id: str
    source: str
    kind: str
    title: str | None
    score: float
    snippet: str
    # Where the matches start and end in `snippet`, in code points.
    marks: list[Span]
    # The page, slide or sheet that the snippet is from, or the seconds at which it is spoken.
    page: int | None = None
    time: float | None = None
    # Where in the record's `text` the first match starts, if the snippet is from there.
    offset: int | None = None


class Hits(list[Hit]):
    # How many records match, beyond the limit too.
    total = 0
    # Whether no record has all the words, so that these have only some.
    some_words = False


def search(
    folder: Path | str,
    query: str,
    *,
    kinds: Iterable[str] = (),
    statuses: Iterable[str] = (),
    gone: bool = False,
    limit: int = 20,
    offset: int = 0,
) -> Hits:
    """The records with all the query's words, best first. If there are none, those with some."""
    only = query_of(kinds, statuses, gone)
    check_page(limit, offset)
    with open_to_read(Path(folder)) as store:
        return find_hits(store, query, only, limit, offset)


def find_hits(store: Store, query: str, only: Query, limit: int, offset: int) -> Hits:
    if len(query) > LONGEST_QUERY:
        raise UsageError(f"a query may have at most {LONGEST_QUERY:,} characters")
    terms, parts = _parse(query)
    if not terms:
        return Hits()
    queries = (expression(terms, "AND"), expression(parts, "OR"))
    found = find(store, queries, only, min(limit, sys.maxsize), min(offset, sys.maxsize))
    hits = Hits(_hit(record_at(store, position), score, terms, parts) for position, score in found.page)
    hits.total, hits.some_words = found.total, found.query > 0
    return hits


def _parse(query: str) -> tuple[list[str], list[str]]:
    """The words and phrases, and what will do instead: also pairs of characters where words are not spaced."""
    terms, pairs = [], []
    for phrase, word in TERM.findall(unicodedata.normalize("NFC", query)):
        if fold(phrase or word).strip():
            terms.append(phrase or word)
            pairs += CHARACTER_PAIR.findall(word)
    return list(dict.fromkeys(terms)), list(dict.fromkeys(terms + pairs))


def _hit(record: Record, score: float, terms: Sequence[str], parts: Sequence[str]) -> Hit:
    hit = Hit(record.id, record.source, record.kind, record.title, score, "", [])
    for phrases in (terms,) if parts == terms else (terms, parts):
        for name, (_, read) in FIELDS.items():
            if (text := read(record)) and (spans := best_matches(text, phrases)):
                spans = _densest(text, spans)
                hit.snippet, hit.marks = _snippet(text, spans)
                if name == "text":
                    _locate(hit, record, spans[0][0])
                elif name == "screen":
                    hit.time = _time_on_screen(record, spans[0][0])
                return hit
    hit.snippet, _ = _snippet(record.text or "", [(0, 0)])
    return hit


def _densest(text: str, spans: list[Span]) -> list[Span]:
    """The run of matches that shows the most different words in one snippet, and is the shortest to do so."""

    def merit(run: list[Span]) -> tuple[int, int]:
        firsts = {fold(text[start:end]): end for start, end in reversed(run)}
        return len(firsts), run[0][0] - max(firsts.values())

    runs = ([span for span in spans[at:] if span[0] < first + REACH] for at, (first, _) in enumerate(spans))
    return max(runs, key=merit)


def _snippet(text: str, spans: list[Span]) -> tuple[str, list[Span]]:
    """One line around the matches, cut between words where there are spaces."""
    first, last = spans[0][0], spans[-1][1]
    start, end = max(0, first - LEAD), max(last, first + REACH)
    if start:
        start = text.find(" ", start, first) + 1 or start
    if end < len(text) and (space := text.rfind(" ", last, end)) > 0:
        end = space

    def up_to(offset: int) -> str:
        return ("…" if start else "") + re.sub(r"\s+", " ", text[start:offset]).lstrip()

    marks = [(len(up_to(begin)), len(up_to(finish))) for begin, finish in spans]
    return up_to(end).rstrip() + ("…" if end < len(text) else ""), marks


def _locate(hit: Hit, record: Record, offset: int) -> None:
    hit.offset = offset
    for segment in record.segments:
        if segment.start <= offset < segment.end:
            hit.page = segment.number if hit.page is None else hit.page
            hit.time = segment.time if hit.time is None else hit.time


def _time_on_screen(record: Record, offset: int) -> float | None:
    """The keyframe's own time: a slide that builds up may not show the words at its start."""
    for frame in frames_with_text(record):
        offset -= len(frame.text or "") + len("\n\n")
        if offset < 0:
            return frame.time
    return None
