"""Postpones what looks endless, and cuts it off once that is shown. See docs/internals/methods.md."""

import math
import re
import time
from collections import Counter
from functools import lru_cache

from mediacrawl.connectors import recognize
from mediacrawl.engine.crawl.traps.novelty import Memory, Novelty
from mediacrawl.engine.crawl.traps.shapes import Shape, Trait, shape_of
from mediacrawl.store.families import Chain, Tally
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry
from mediacrawl.urls.robots import forbids
from mediacrawl_extractors import Record

# The length at which a chain of empty pages counts as endless. Every second fresh page of the family earns one more.
PATIENCE: dict[Trait, int] = {"plain": 200, "query": 100, "token": 100, "dated": 100, "looping": 20}
MOST_EARNED = 300
SECTION_PATIENCE = 150
# What is left for the other chains of a series, once two chains' worth of its pages have said nothing.
LAST_PATIENCE = 8
# A maze may be wide without any long chain. So many empty pages in a row are evidence too.
MOST_EMPTY = 3000
# After so many empty pages in a row, what such pages link to is postponed.
SUSPICIOUS = 10
# Until a family has this many pages, its section answers for it, and its host for that.
YOUNG = 5
# What a page takes off its chain's length. Stray numbers are common, so figures only make up for some empty pages.
FRESH, FIGURES, NO_STEP, INDEX, EMPTY = math.inf, 10.0, 0.0, -0.2, -1.0
# Figures can be computed for ever. They count only within so many hops of a seed, and years from now.
FURTHEST_FIGURES, YEARS_AHEAD = 20_000, 10
YEAR = re.compile(r"(?<![\d.])2\d{3}(?=[-/]\d)|(?<=year=)\d{4,6}")
# A host's pages, and its exports, get a second look after so many pages without new words, and again at each doubling.
FIRST_SECOND_LOOK, LARGEST_SECOND_LOOK = 32, 2_000_000
# Priorities, far below any that a topic gives.
POSTPONED, ENDLESS = -1e6, -2e6
# From this length on a chain is followed a page at a time, so that a maze is not explored many times over.
DEEP = 4
LOOKS: dict[Trait, str] = {
    "plain": "an endless series",
    "query": "endless variations of a query",
    "token": "endless made-up addresses",
    "dated": "an endless calendar",
    "looping": "a path that repeats itself",
}


class Traps:
    def __init__(self, store: Store, may_cut: bool = True) -> None:
        self.store, self.families, self.may_cut = store, store.families, may_cut
        self._memory = Memory(self.families)
        self._token_minted_by = lru_cache(1000)(self._read_minted_token)
        self._wordless: Counter[str] = Counter()
        self._next_look: dict[tuple[str, str], int] = {}
        # By host: a page to fetch once more, to see which of its figures and addresses change by themselves.
        self.second_looks: dict[str, Novelty] = {}

    def priority(self, entry: Entry) -> float:
        """The highest that the entry deserves. The longest chain goes first: only its end shows whether it has one."""
        if entry.chain_start is None or entry.role != "page" or entry.hops:
            return math.inf
        chain, shape = self.families.chain(entry.chain_start), shape_of(entry.url)
        if chain.endless and not (self.may_cut and self._is_too_long(entry, chain)):
            # If anything along it is worth having, it is likeliest near the start.
            return ENDLESS - entry.chain_length
        if self._judge_of(shape).dull < SUSPICIOUS:
            return math.inf
        return POSTPONED + entry.chain_length - chain.credit + self._continues(entry) / 2

    def is_deep(self, entry: Entry) -> bool:
        return POSTPONED + DEEP <= entry.priority < POSTPONED / 2 and not entry.visited

    def objection(self, entry: Entry) -> str | None:
        """The evidence that the entry is not worth fetching. Asked as it is about to be claimed."""
        if entry.role != "page":
            return None
        shape = shape_of(entry.url)
        if self.may_cut and self._is_under_another_session(entry, shape):
            return f"{shape.family} looks like a session id: these pages were fetched under another"
        if entry.chain_start is None:
            return None
        chain, judge = self.families.chain(entry.chain_start), self._judge_of(shape)
        is_too_long = self._is_too_long(entry, chain)
        is_too_wide = entry.chain_length >= 2 and judge.dull >= MOST_EMPTY
        is_spent = judge.dull >= _patience(shape, judge)
        is_series = judge.name == shape.family and shape.trait in ("plain", "dated")
        is_one_more = judge.endless and not chain.credit and entry.chain_length >= LAST_PATIENCE * is_series
        if is_too_long or is_too_wide or (is_spent and is_one_more):
            self._condemn(chain, judge, is_too_long)
        elif not (is_spent and chain.endless):
            return None
        looks = LOOKS[shape.trait] if judge.name == shape.family else "a maze"
        return f"{judge.name} looks like {looks}" if self.may_cut else None

    def observe(self, entry: Entry, record: Record) -> list[Entry]:
        """Sets the chain that a fetched entry's links continue. Returns the cut entries that deserve another chance."""
        shape = shape_of(entry.url)
        worth = self._worth(entry, record)
        if entry.visited and worth <= 0:
            return []  # It was compared with itself, so the first verdict stands.
        for name in shape.groups:
            self._count(tally := self.families.tally(name), worth)
            if tally.pages > YOUNG:
                break
        if shape.alias and shape.alias != shape.family and entry.role == "page":
            self._count(self.families.tally(shape.alias), worth)
        revived = self._credit(entry, worth) if worth > 0 else []
        entry.chain_length = max(entry.chain_length - worth, 0)
        entry.chain_start = (entry.chain_start or entry.id) if entry.chain_length else None
        return revived

    def compare(self, first: Novelty, again: Record) -> None:
        if first.is_rendered == (second := Novelty(first.url, again, self._memory)).is_rendered:
            first.note_noise(second)

    def _worth(self, entry: Entry, record: Record) -> float:
        page = Novelty(entry.url, record, self._memory)
        if page.shape.trait == "looping" and entry.role == "page" and _is_deeper(entry):
            return EMPTY  # It is no real place, whatever it says.
        if page.is_only_bytes:
            return FRESH if page.has_bytes() or entry.role == "seed" else EMPTY
        is_given = entry.role == "seed" or bool((listing := recognize([record])) and listing.is_inventory)
        if forbids(record, "noindex") and not is_given:
            return EMPTY
        has_words = page.has_words()
        self._wordless[page.host] += not has_words
        has_files = page.has_files(is_needed=not has_words)
        if is_given or has_words or has_files or page.counts_to_an_end():
            if has_files:
                self._doubt(page)
            return NO_STEP if page.shape.trait == "looping" and entry.role == "page" else FRESH
        predecessor = entry.found.referrer if self._continues(entry) else None
        if entry.depth < FURTHEST_FIGURES and not _is_far_ahead(page) and page.has_figures(predecessor):
            self._doubt(page)
            return FIGURES
        return INDEX if page.shape.trait != "dated" and predecessor and page.has_items() else EMPTY

    def _doubt(self, page: Novelty) -> None:
        """The page is new only by its figures or addresses."""
        count, source = self._wordless[page.host], (page.host, page.record.kind)
        is_cheap = page.record.kind in ("html", "text", "feed") and (page.record.size or 0) < LARGEST_SECOND_LOOK
        if is_cheap and count >= self._next_look.get(source, FIRST_SECOND_LOOK) and page.host not in self.second_looks:
            self.second_looks[page.host], self._next_look[source] = page, 2 * count

    def _count(self, tally: Tally, worth: float) -> None:
        tally.pages += 1
        tally.fresh += worth > 0
        self._weigh(tally, worth)

    def _weigh(self, tally: Tally, worth: float) -> None:
        tally.dull = int(max(tally.dull - worth, 0)) if worth > 0 else tally.dull + 1
        tally.endless = tally.endless and tally.dull > 0
        self.families.save(tally)

    def _credit(self, entry: Entry, worth: float) -> list[Entry]:
        """A listing is worth what it leads to."""
        if entry.chain_start is None or not entry.found.referrer or (worth < FRESH and self._continues(entry)):
            return []
        if not self._continues(entry):
            self._weigh(self._judge_of(shape_of(entry.found.referrer)), worth)
        chain = self.families.chain(entry.chain_start)
        if entry.chain_length <= chain.credit:
            return []
        self.families.save_chain(Chain(chain.start, min(entry.chain_length, chain.credit + worth)))
        return self.store.frontier.cut_from(chain.start) if chain.endless else []

    def _condemn(self, chain: Chain, judge: Tally, looks_nearby: bool) -> None:
        if not chain.endless:
            chain.endless = True
            self.families.save_chain(chain)
        if not judge.endless:
            # Only one way has been tried so far, so the pages nearest the start get their turn.
            judge.endless, judge.dull = True, 0 if looks_nearby else judge.dull
            self.families.save(judge)

    def _is_too_long(self, entry: Entry, chain: Chain) -> bool:
        shape = shape_of(entry.url)
        return entry.chain_length - chain.credit >= _patience(shape, self._judge_of(shape))

    def _is_under_another_session(self, entry: Entry, shape: Shape) -> bool:
        """Whether its token was made for one page's links, and content has been seen not to vary with such tokens."""
        if shape.alias is None or (whole := self.families.tally(shape.family)).pages - whole.fresh < PATIENCE["token"]:
            return False
        page = self.families.tally(shape.alias)
        if not page.pages or page.fresh > 1 or whole.fresh < page.fresh + YOUNG:
            return False
        return self._token_minted_by(entry.found.referrer or "") == shape.token

    def _read_minted_token(self, url: str) -> str | None:
        entry = self.store.frontier.get(url)
        record = self.store.records.extracted(entry) if entry else None
        return Novelty(url, record, self._memory).minted_token if record else None

    def _judge_of(self, shape: Shape) -> Tally:
        for name in shape.groups:
            if (tally := self.families.tally(name)).pages >= YOUNG:
                break
        return tally

    def _continues(self, entry: Entry) -> bool:
        """Whether a page of its own family led to it."""
        return bool(entry.found.referrer) and shape_of(entry.found.referrer).family == shape_of(entry.url).family


def _patience(shape: Shape, judge: Tally) -> int:
    given = PATIENCE[shape.trait] if judge.name == shape.family else SECTION_PATIENCE
    return given + min(judge.fresh // 2, MOST_EARNED)


def _is_deeper(entry: Entry) -> bool:
    return entry.found.referrer is not None and entry.url.count("/") > entry.found.referrer.count("/")


def _is_far_ahead(page: Novelty) -> bool:
    years = YEAR.findall(page.target) if page.shape.trait == "dated" else []
    return bool(years) and min(map(int, years)) > time.gmtime().tm_year + YEARS_AHEAD
