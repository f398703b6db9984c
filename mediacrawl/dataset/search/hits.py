"""What a search gives: hits, each with its snippet and its page or moment."""

import re
from functools import cached_property

from msgspec import Struct

from mediacrawl.dataset.search.ranking import Ranked
from mediacrawl.dataset.search.syntax import ParsedQuery
from mediacrawl.places import Place, places_of
from mediacrawl.store.passages import Span, best_matches
from mediacrawl.store.search_index import FIELDS, frames_with_text
from mediacrawl.store.words import fold
from mediacrawl_extractors import Record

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
    # The whole passage, if passages were asked for.
    text: str | None = None


class Hits(list[Hit]):
    # How many match, beyond the limit too.
    total = 0
    # True if no hit has all the words or is sure to have their meaning, so that these are only the nearest.
    some_words = False


class HitBuilder:
    """Builds the hits of one record."""

    def __init__(self, record: Record, parsed: ParsedQuery) -> None:
        self._record, self._parsed = record, parsed

    def hit(self, ranked: Ranked) -> Hit:
        record = self._record
        hit = Hit(record.id, record.source, record.kind, record.title, ranked.score, "", [])
        if ranked.spot.place is not None:
            hit.text = self._places[ranked.spot.place].text
            self._show_place(hit, self._places[ranked.spot.place])
        elif ranked.nearest is None or ranked.has_all_words:
            # A title has no moment, so a video whose title matches still lands on the nearest keyframe.
            if not self._show_words(hit) and ranked.nearest is not None:
                hit.page, hit.time = self._places[ranked.nearest].page, self._places[ranked.nearest].time
        else:
            self._show_place(hit, self._places[ranked.nearest])
        return hit

    @cached_property
    def _places(self) -> list[Place]:
        return places_of(self._record)

    def _show_place(self, hit: Hit, place: Place) -> None:
        hit.offset, hit.page, hit.time = place.offset, place.page, place.time
        if not (spans := best_matches(place.text, self._parsed.parts) if self._parsed.parts else []):
            hit.snippet, _ = _snippet(place.text, [(0, 0)])
            return
        spans = _densest(place.text, spans)
        hit.snippet, hit.marks = _snippet(place.text, spans)
        if place.offset is not None:
            _locate(hit, self._record, place.offset + spans[0][0])

    def _show_words(self, hit: Hit) -> bool:
        """Sets the snippet from the best matches. Returns whether they are in the text or on screen."""
        record, terms, parts = self._record, self._parsed.terms, self._parsed.parts
        for phrases in filter(None, (terms,) if parts == terms else (terms, parts)):
            for name, (_, read) in FIELDS.items():
                if (text := read(record)) and (spans := best_matches(text, phrases)):
                    spans = _densest(text, spans)
                    hit.snippet, hit.marks = _snippet(text, spans)
                    if name == "text":
                        _locate(hit, record, spans[0][0])
                    elif name == "screen":
                        hit.time = _time_on_screen(record, spans[0][0])
                    return name in ("text", "screen")
        hit.snippet, _ = _snippet(record.text or "", [(0, 0)])
        return False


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
    hit.offset, hit.page, hit.time = offset, None, None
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
