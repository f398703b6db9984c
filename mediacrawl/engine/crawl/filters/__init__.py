"""Learns which parameters of a query lead to something new, and stops the others. See docs/internals/methods.md."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from mediacrawl import urls
from mediacrawl.engine.crawl.context.mentions import mentions_of
from mediacrawl.engine.crawl.filters.steps import (
    Pair,
    Step,
    filters_in,
    in_any_order,
    list_of,
    step_between,
    without_state,
)
from mediacrawl.engine.crawl.filters.views import Shown, View, kind_of
from mediacrawl.engine.crawl.scope import Scope, role_of
from mediacrawl.store.families import Tally
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry
from mediacrawl.urls.robots import forbids
from mediacrawl_extractors import Record

# How many tries in a row may give nothing before a parameter stops. Each try that gave something earns more.
EARNED = 3
# In combination with another that gave nothing, with a value that has been tried, or with one that has not.
COMBINATIONS, VALUES = 5, 300
# Turning the pages under it. Each page of the list that had something new earns more.
TURNS = 10
# On the host's other lists, after which each further list gets only a few tries.
ELSEWHERE, SPOT_CHECKS = 30, 2
# Tries that gave the very same items in another order, and pages that ask for no record. `nofollow` counts thrice.
REORDERINGS, UNLISTED = 3, 9
# It takes so many times that to stop a tool's address that has a new value in it too.
MANY_TIMES = 3
# A parameter that gave something so often, and nearly always, names pages, as an id does. They are not compared.
ESTABLISHED, ESTABLISHED_SHARE = 8, 0.9
# With fewer new words a page is still a view of its list, which only says "sorted by" or "no results".
OWN_WORDS = 6
# Priorities. Filters wait for the list's own pages, so that what those show is not put down to them.
AFTER_PAGES, AFTER_FILTERS = -1000.0, -2000.0
MOST_LISTS = 64


class Verdict(NamedTuple):
    # Stopped entries that deserve another chance.
    revived: Sequence[Entry] = ()
    # Why the page needs no record: it has exactly the items of the page that links to it.
    sameness: str | None = None


class Filters:
    def __init__(self, store: Store, scope: Scope) -> None:
        self.store, self.families, self.scope = store, store.families, scope
        self.may_stop = not scope.settings.follow_traps
        self._shown = lru_cache(MOST_LISTS)(lambda list: Shown())
        # It keeps the pages of an ordinary site from SQLite, and is emptied whenever a step is counted.
        self._is_established = lru_cache(MOST_LISTS)(self._are_established)
        self._view_of = lru_cache(MOST_LISTS)(self._read_view)

    def priority(self, entry: Entry) -> float:
        """The highest that the entry deserves."""
        if not _is_judged(entry):
            return math.inf
        referrer = entry.found.referrer or ""
        if (step := _step_to(entry)) is None:
            return AFTER_FILTERS if self._is_view(referrer) else math.inf
        if self._is_established(step.host, step.names, step.kept):
            return math.inf
        if self._is_view(referrer):
            return AFTER_FILTERS if step.changed else AFTER_PAGES if step.kept else math.inf
        page = self._view_of(referrer) if step.changed else None
        return AFTER_PAGES if page and page.has_pager else math.inf

    def is_on_trial(self, entry: Entry) -> bool:
        """Whether the pages under way may show it to be needless."""
        if entry.priority != AFTER_FILTERS or not self.may_stop or (step := _step_to(entry)) is None:
            return False
        tallies = (self.families.tally(f"{step.list}?{name}&") for name in step.names)
        return any(tally.dull or not tally.fresh for tally in tallies)

    def objection(self, entry: Entry) -> str | None:
        """The evidence that the entry is not worth fetching. Asked as it is about to be claimed."""
        if not (self.may_stop and _is_judged(entry)) or entry.needs_rendering:
            return None
        page, step = entry.found.referrer or "", _step_to(entry)
        if step and self._is_established(step.host, step.names, step.kept):
            return None
        if tool := self._against_tools(entry, step, MANY_TIMES * UNLISTED):
            return tool
        if step is None:
            return self._against_by_product(entry, page)
        if self.families.has_mark(f"fetched {in_any_order(entry.url)}"):
            return f"{step.list}?… with the same parameters has been fetched"
        if not step.changed:
            return self._against_turning(step) if step.turns_page and self._is_view(page) else None
        causes = {pair: self._against(step, page, *pair) for pair in sorted(step.changed)}
        # A new value, such as an id, may come with a needless parameter at its side.
        if any(not cause and not self._was_tried(step.host, *pair) for pair, cause in causes.items()):
            return None
        return self._against_tools(entry, step, UNLISTED) or next(filter(None, causes.values()), None)

    def observe(self, entry: Entry, record: Record, is_fresh: bool) -> Verdict:
        """Comes before the page's links are admitted. `is_fresh` is the quick verdict that chains go by."""
        if "?" not in entry.url or entry.visited or not (referrer := entry.found.referrer) or record.status == "error":
            return Verdict()
        if (step := _step_to(entry)) and is_fresh and self._is_established(step.host, step.names, step.kept):
            return Verdict()
        if record.kind == "html":
            self._count_tools(entry, step, record)
        if step:
            return self._observe_step(step, View(entry.url, record), referrer, is_fresh)
        if name := self._by_product(entry, referrer):
            # An export adds a word or two of its own, such as the time that it took.
            gains = self._shown_with(referrer).add(View(entry.url, record)) > 2 if record.text else is_fresh
            if not gains:
                self.families.mark(f"view {entry.url}")
            return Verdict(self._note_and_revive(name, gains, entry.host, _repeats(name)))
        return Verdict()

    def _observe_step(self, step: Step, view: View, referrer: str, is_fresh: bool) -> Verdict:
        record, shown, was_view = view.record, self._shown_with(referrer), self._is_view(referrer)
        words = shown.add(view) if record.kind == "html" and not forbids(record, "noindex") else 0
        has_files = self._has_new_links(view, self._view_of(referrer)) or (record.kind != "html" and is_fresh)
        self.families.mark(f"fetched {in_any_order(view.url)}")
        if not has_files and words < OWN_WORDS:
            self.families.mark(f"view {view.url}")
        for item in view.items_with_state if has_files else ():
            self.families.mark(f"item {item}")
        revived = self._count(step, referrer, gains := bool(words or has_files), was_view)
        may_repeat = self.may_stop and step.changed and view.has_filters and record.status == "ok"
        if gains or not (may_repeat and view.content in shown.texts):
            shown.keep(view)
            return Verdict(revived)
        for name in step.names if hash(record.text) != shown.texts[view.content] else ():
            self._note(f"{step.host}?{name} reorders", gains=False)
        return Verdict(revived, f"{step.host}: pages with the very items of another")

    def _against_tools(self, entry: Entry, step: Step | None, tries: int) -> str | None:
        for name, value in sorted(_set_by(entry, step)):
            if _is_spent(self.families.tally(f"{entry.host}?{name}={value}"), tries):
                return f"{entry.host}/…?{name}={value} gives only pages that say noindex"
        return None

    def _against_by_product(self, entry: Entry, page: str) -> str | None:
        if not (name := self._by_product(entry, page)):
            return None
        if entry.role == "page" and self._is_known_without_state(entry.url, page):
            return f"{list_of(page)}: links that only repeat its filters"
        return _repeats(name) if _is_spent(self.families.tally(name), COMBINATIONS) else None

    def _against(self, step: Step, page: str, name: str, value: str) -> str | None:
        tally = self.families.tally
        on_host, view = tally(f"{step.host}?{name}"), self._view_of(page)
        # Another order may bring other items to the first pages of a longer list.
        is_whole = view is None or not view.has_pager
        if is_whole and not on_host.fresh and tally(f"{step.host}?{name} reorders").pages >= REORDERINGS:
            return f"{step.host}/…?{name}= only reorders"
        if not self._is_view(page):
            here = tally(f"{step.list}?{name} on {page}")
            is_spent = here.dull >= SPOT_CHECKS and _is_spent(on_host, ELSEWHERE + here.pages)
        elif self._was_tried(step.list, name, value):
            is_spent = _is_spent(tally(f"{step.list}?{name}&"), COMBINATIONS)
        else:
            is_spent = _is_spent(on_host, VALUES)
        return _gave_nothing(step.host, name) if is_spent else None

    def _against_turning(self, step: Step) -> str | None:
        """A filter cannot show more pages of known items than the list has had."""
        tally = self.families.tally
        names = [name for name in sorted(step.kept) if tally(f"{step.host}?{name}").pages]
        turns = COMBINATIONS if len(names) > 1 else TURNS + tally(f"{step.list}?").fresh
        spent = (name for name in names if _is_spent(tally(f"{step.list}?{name}&page"), turns))
        return next((_gave_nothing(step.host, name) for name in spent), None)

    def _count(self, step: Step, referrer: str, gains: bool, was_view: bool) -> list[Entry]:
        """A gain may be due to any parameter of the URL. Only those that it sets are to blame for none."""
        revived: list[Entry] = []
        self._is_established.cache_clear()
        self._note(f"{step.list}?", gains)
        for name in step.names:
            is_repeat = all(self._was_tried(step.list, *pair) for pair in step.changed)
            if gains or (was_view and is_repeat):
                self._note(f"{step.list}?{name}&", gains)
            if not was_view:
                self._note(f"{step.list}?{name} on {referrer}", gains)
            revived += self._note_and_revive(f"{step.host}?{name}", gains, step.host, _gave_nothing(step.host, name))
        for name, value in step.changed:
            self.families.mark(f"tried {step.list}?{name}={value}")
            self.families.mark(f"tried {step.host}?{name}={value}")
        for name in step.kept - step.names:
            if gains and was_view:
                self._note(f"{step.list}?{name}&", gains)
            if step.turns_page and not step.changed:
                self._note(f"{step.list}?{name}&page", gains)
        return revived

    def _count_tools(self, entry: Entry, step: Step | None, record: Record) -> None:
        """A page that gets no record is worth only its links."""
        gains = not forbids(record, "noindex") or self._has_new_links(View(entry.url, record), None)
        for name, value in _set_by(entry, step):
            self._note(f"{entry.host}?{name}={value}", gains, weight=3 if forbids(record, "nofollow") else 1)

    def _note(self, name: str, gains: bool, weight: int = 1) -> int:
        """Returns how many tries in a row had given nothing before."""
        tally = self.families.tally(name)
        self.families.save(Tally(name, tally.pages + 1, tally.fresh + gains, 0 if gains else tally.dull + weight))
        return tally.dull

    def _note_and_revive(self, name: str, gains: bool, host: str, evidence: str) -> list[Entry]:
        return (
            self.store.frontier.stopped_by(host, evidence) if self._note(name, gains) >= COMBINATIONS and gains else []
        )

    def _has_new_links(self, view: View, referrer: View | None) -> bool:
        """Any item that the crawl has not met, and would follow."""
        tools = view.tools & referrer.tools if referrer else ()
        for url, link in () if forbids(view.record, "nofollow") else view.items:
            if link.decoration or kind_of(url, link) in tools or self.store.frontier.get(url):
                continue
            found = Entry(url, urls.split(url).host, role_of(link, url), guessed=link.guessed)
            if not (self.scope.objection(found) or self._is_known_without_state(url, view.url)):
                return True
        return False

    def _is_known_without_state(self, url: str, page: str) -> bool:
        """Many lists hand their query on to their items. One may be known with less of it, or none."""
        if (bare := without_state(url, page)) == url:
            return False
        known = self.store.frontier.get(bare)
        is_listed = bool(filters_in(page)) and self.families.has_mark(f"item {bare}")
        return is_listed or (known is not None and known.state != "skipped")

    def _by_product(self, entry: Entry, referrer: str) -> str | None:
        """The name of its kind, if it is an export or a tool of a view, or a pixel that counts each page's visits."""
        if self._is_view(referrer):
            return f"{list_of(entry.url)}?… from the filters of {list_of(referrer)}"
        is_pixel = entry.likely_kind == "image" and any(mention.decoration for mention in mentions_of(entry))
        return f"{list_of(entry.url)}?…" if is_pixel else None

    def _shown_with(self, url: str) -> Shown:
        """What the page's list has shown, the page included."""
        if url not in (shown := self._shown(list_of(url))).pages and (view := self._view_of(url)):
            shown.add(view)
            shown.keep(view)
        return shown

    def _are_established(self, host: str, names: frozenset[str], kept: frozenset[str]) -> bool:
        """Never in a combination, which may give nothing although each of its filters gave much."""
        tallies = [self.families.tally(f"{host}?{name}") for name in names]
        if not tallies or any(tally.fresh < max(ESTABLISHED, ESTABLISHED_SHARE * tally.pages) for tally in tallies):
            return False
        return not any(self.families.tally(f"{host}?{name}").pages for name in kept)

    def _is_view(self, url: str | None) -> bool:
        """Whether it only showed what its list had shown before."""
        return "?" in (url or "") and self.families.has_mark(f"view {url}")

    def _was_tried(self, place: str, name: str, value: str) -> bool:
        return self.families.has_mark(f"tried {place}?{name}={value}")

    def _read_view(self, url: str) -> View | None:
        entry = self.store.frontier.get(url)
        record = self.store.records.extracted(entry) if entry else None
        return View(url, record) if record else None


def _is_judged(entry: Entry) -> bool:
    return "?" in entry.url and not entry.hops and entry.role in ("page", "file")


def _step_to(entry: Entry) -> Step | None:
    if "?" not in entry.url or entry.role != "page" or not entry.found.referrer:
        return None
    return step_between(entry.found.referrer, entry.url, entry.found.anchor)


def _set_by(entry: Entry, step: Step | None) -> frozenset[Pair]:
    return step.changed if step else filters_in(entry.url) if entry.role == "page" else frozenset()


def _repeats(name: str) -> str:
    return f"{name} only repeats what is known"


def _is_spent(tally: Tally, tries: int) -> bool:
    return tally.dull >= tries + EARNED * tally.fresh


def _gave_nothing(host: str, name: str) -> str:
    return f"{host}/…?{name}= only narrows or reorders what is known"
