"""Ranks records or their places by words and by meaning, and fuses the two."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from mediacrawl.dataset.search.probes import without_stop_words
from mediacrawl.dataset.search.syntax import ParsedQuery, has_digit
from mediacrawl.store.search_index import Index, Spot
from mediacrawl.store.words import expression

if TYPE_CHECKING:
    from mediacrawl.encoders.models import Probe

# How many of the best by words, and by each model, are fused.
DEPTH = 100
# The score of the best match that has all the words. A sure match by meaning scores 1.
WORDS_WEIGHT = 1.5
# Of a long query, this many words count as all.
ENOUGH_WORDS = 4
# A query with at most this many words, and this many matches, is likely a name.
FEW = 3


class Ranked(NamedTuple):
    spot: Spot
    score: float
    # The number of the place that is nearest in meaning.
    nearest: int | None = None
    has_all_words: bool = True


class Ranking(NamedTuple):
    best: list[Ranked]
    total: int
    # No hit has all the words, and none is surely alike in meaning.
    some_words: bool


def rank(index: Index, parsed: ParsedQuery, probes: "dict[str, Probe]", count: int) -> Ranking:
    """Gives the best `count` hits."""
    query, total, has_all = "", 0, False
    for query, has_all in _queries(index, parsed, probes):  # noqa: B007 - the last pair is the result.
        if total := index.count(query):
            break
    by_words = index.best(query, max(count, DEPTH) if probes else count) if total else []
    by_meaning = _by_meaning(index, probes)
    if not by_meaning:
        return Ranking([Ranked(*match) for match in by_words[:count]], total, bool(total) and not has_all)
    also_by_words = index.among(query, list(by_meaning)) if total else set()
    fused = {spot: it._replace(has_all_words=has_all and spot in also_by_words) for spot, it in by_meaning.items()}
    is_exact = has_all and _is_name_or_number(parsed, total)
    weight = WORDS_WEIGHT
    if by_words and not has_all:
        weight *= _share_of_words(index, parsed, probes, by_words[0][0])
    lead = max(it.score for it in fused.values())
    for number, (spot, score) in enumerate(by_words):
        share, known = weight * score / by_words[0][1], fused.get(spot, Ranked(spot, 0))
        if is_exact:
            fused[spot] = known._replace(score=lead + share)
        elif number < DEPTH or spot not in fused:  # Or else a later page would rank the earlier ones anew.
            fused[spot] = known._replace(score=known.score + share)
    best = sorted(fused.values(), key=lambda it: (-it.score, it.spot))
    is_doubtful = lead < 1 and not (has_all and total)
    return Ranking(best[:count], total + len(by_meaning) - len(also_by_words), is_doubtful)


def _queries(index: Index, parsed: ParsedQuery, probes: "dict[str, Probe]") -> Iterator[tuple[str, bool]]:
    """The full-text queries to try, strictest first, each with whether it asks for all the words."""
    if parsed.groups:
        yield " AND ".join(f"({expression(group, 'OR')})" for group in parsed.groups), True
    parts = index.without_commonest(parsed.parts)
    if not probes and parts:
        yield expression(parts, "OR"), False
    # Where there are hits by meaning, a match of stop words alone is only noise.
    elif telling := without_stop_words(parts, probes):
        yield f"({expression(telling, 'OR')}) AND ({expression(parts, 'OR')})", False


def _by_meaning(index: Index, probes: "dict[str, Probe]") -> dict[Spot, Ranked]:
    """Each model's cosines are put on one scale, from 0 where a hit begins to 1 where it is sure."""
    found: dict[Spot, Ranked] = {}
    for label, probe in probes.items():
        own: dict[Spot, Ranked] = {}
        for cosine, spot, place in index.nearest(label, probe.vector, probe.least):
            if len(own) < DEPTH:
                own.setdefault(spot, Ranked(spot, (cosine - probe.least) / (probe.sure - probe.least), place))
        found |= {spot: it for spot, it in own.items() if spot not in found or it.score > found[spot].score}
    return found


def _share_of_words(index: Index, parsed: ParsedQuery, probes: "dict[str, Probe]", spot: Spot) -> float:
    """The share of the query's words that a hit has. One word of four must not outrank a picture that shows all."""
    telling = without_stop_words(parsed.parts, probes)
    matched = sum(index.matches(expression([term], "OR"), spot) for term in telling)
    return min(1, matched / min(len(telling), ENOUGH_WORDS))


def _is_name_or_number(parsed: ParsedQuery, matches: int) -> bool:
    terms = parsed.terms
    return any(map(has_digit, terms)) or all(term[0].isupper() for term in terms) or max(len(terms), matches) <= FEW
