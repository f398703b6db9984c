"""Ranked search of an output folder, by words and, where it has vectors, by meaning."""

import sys
from functools import lru_cache

from mediacrawl.dataset.search.hits import Hit, HitBuilder, Hits
from mediacrawl.dataset.search.probes import Example, probes_for, probes_like, telling_words
from mediacrawl.dataset.search.ranking import rank
from mediacrawl.dataset.search.syntax import ParsedQuery, parse
from mediacrawl.store.folder import Store
from mediacrawl.store.queries import Query, position_of, record_at
from mediacrawl.store.search_index import Selection, consult

__all__ = ["Example", "Hit", "Hits", "find_hits"]


def find_hits(store: Store, wanted: str | Example, only: Query, passages: bool, limit: int, offset: int) -> Hits:
    if isinstance(wanted, str):
        parsed = parse(wanted)
        probes, itself = probes_for(store, parsed.gist), None
    else:
        parsed = ParsedQuery([], telling_words(wanted.record), [])
        probes, itself = probes_like(store, wanted), position_of(store, wanted.record.id)
    if not (parsed.parts or probes):
        return Hits()
    selection = Selection(passages, only, parsed.excluded, itself)
    ranking = consult(store, selection, lambda index: rank(index, parsed, probes, min(offset + limit, sys.maxsize)))
    builder_at = lru_cache(8)(lambda position: HitBuilder(record_at(store, position), parsed))
    hits = Hits(builder_at(ranked.spot.position).hit(ranked) for ranked in ranking.best[offset:])
    hits.total, hits.some_words = ranking.total, ranking.some_words and bool(parsed.groups)
    return hits
