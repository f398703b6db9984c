"""Decides what becomes of a record whose address redirects, once it is known where that leads."""

import logging
from typing import NamedTuple

from mediacrawl.engine.crawl.results import GONE_STATUSES, Results
from mediacrawl.engine.crawl.walls.evidence import MANY, Group, Groups, Suspect
from mediacrawl.engine.crawl.walls.word_sets import WordSet, are_alike
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry

log = logging.getLogger(__name__)


class Redirect(NamedTuple):
    entry: Entry
    end: Entry


class Redirects:
    """A redirect is judged only after it is followed, since many sites send a visitor away for a cookie and back."""

    def __init__(self, store: Store, results: Results) -> None:
        self._store, self._frontier, self._results = store, store.frontier, results
        # The URLs that were first fetched because something that had content now leads there.
        self._newcomers: set[str] = set()

    def note(self, entry: Entry, target: Entry) -> None:
        if (entry.visited or entry.url in self._newcomers) and not target.visited:
            self._newcomers.add(target.url)

    def settle(self) -> list[Entry]:
        """Call it when nothing else is queued. Returns the entries that have met a wall."""
        groups: Groups[Redirect] = Groups()
        for entry in self._frontier.redirected_with_content():
            if suspect := self._examine(entry):
                group, earlier = groups.add(suspect), self._store.outages.of(entry)
                group.is_wall |= bool(earlier and earlier.answer and are_alike(suspect.now.core, earlier.answer))
        walled: list[Entry] = []
        for group in groups.all:
            if self._is_wall(group):
                self._treat_as_wall(group)
                walled += [suspect.case.entry for suspect in group.waiting]
            else:
                for suspect in group.waiting:
                    self._results.vacate(suspect.case.entry)
        return walled

    def _examine(self, entry: Entry) -> Suspect[Redirect] | None:
        """Settles a redirect that can be judged alone. Returns a suspect if it must be compared with others."""
        old, end = self._store.records.own(entry), self._frontier.end_of_chain(entry.url)
        assert old and end
        new = stored.extracted if (stored := self._store.records.own(end)) and not stored.gone else None
        failure = new.error if new and new.status == "error" else None
        is_missing = bool(failure and new and new.fetch and new.fetch.status in GONE_STATUSES)
        before = WordSet.of(old.extracted)
        now = WordSet.of(new) if new and not failure else WordSet.standing_for(end.url.partition("?")[0])
        if old.gone or old.extracted.status == "error" or is_missing or before.is_kept_in(now):
            self._results.vacate(entry)
        elif failure or end.reason in ("outage", "robots_unavailable"):
            cause = failure.message if failure else end.detail
            self._results.wait_out(entry, f"it redirects to {end.url.partition('?')[0]}: {cause}")
        elif end.state in ("done", "failed", "skipped", "redirected"):
            return Suspect(before, now, Redirect(entry, end))
        return None

    def _is_wall(self, group: Group[Redirect]) -> bool:
        cases = [suspect.case for suspect in group.waiting]
        has_seed = any(case.entry.role == "seed" for case in cases)
        if not (group.is_wall or (has_seed and group.size > 1)):
            return False
        if not all(case.entry.is_moved for case in cases):
            return True
        # A site that is rebuilt sends its old addresses to a page that it had before, or to one with new content.
        ends = {case.end.url for case in cases}
        is_to_known_page = not has_seed and ends.isdisjoint(self._newcomers) and cases[0].end.visited
        return not is_to_known_page and self._store.history.count().new - len(ends) < max(MANY, len(cases) / 2)

    def _treat_as_wall(self, group: Group[Redirect]) -> None:
        first = group.first.case
        cause = f"it redirects to {first.end.url.partition('?')[0]}, as others do"
        log.warning("%s: %s, so the stored records stay", first.entry.url, cause)
        for suspect in group.waiting:
            url = suspect.case.entry.target
            self._results.wait_out(suspect.case.entry, cause, suspect.now.core)
            # The wall itself is no part of the site.
            while url in self._newcomers and (passed := self._frontier.get(url or "")):
                if id := self._store.records.own_id(passed):
                    self._store.records.erase(id)
                self._frontier.forget(passed)
                url = passed.target
