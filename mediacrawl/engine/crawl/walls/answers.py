"""Holds back an answer that keeps little of the stored content, until its host's other answers show what it is."""

import logging
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from mediacrawl.engine.crawl.results import Results
from mediacrawl.engine.crawl.walls.evidence import MOST_GROUPS, Group, Groups, Suspect
from mediacrawl.engine.crawl.walls.word_sets import WordSet, are_alike
from mediacrawl.engine.plan import Claim
from mediacrawl.jobs import Extracted, Unchanged
from mediacrawl.store.content import is_read_again
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry
from mediacrawl_extractors import Record

log = logging.getLogger(__name__)

# Of all hosts together.
MOST_HELD = 1000


class Answer(NamedTuple):
    claim: Claim
    outcome: Extracted


class Answers:
    """An answer is held in memory and its entry stays active, so after a stop it is fetched again."""

    def __init__(self, store: Store, results: Results) -> None:
        self._store, self._results = store, results
        self._groups: dict[str, Groups[Answer]] = {}
        # By host: the words of the walls that it has shown, and how many of its records have been checked.
        self._walls: dict[str, list[frozenset[int]]] = {}
        self._checked: Counter[str] = Counter()
        # Hosts whose stored content is to be fetched again. Until some of it answers, a wall would not show.
        self.unproven: set[str] = set()
        # By host: the answers that came before then, from addresses with no stored content.
        self._early: dict[str, list[Answer]] = {}

    def note_check(self, entry: Entry, outcome: Extracted | Unchanged) -> None:
        self._checked[entry.host] += 1
        if isinstance(outcome, Unchanged):
            self.unproven.discard(entry.host)

    def withholds(self, entry: Entry, answer: Answer) -> bool:
        """Whether the answer is a wall's, or may yet turn out to be."""
        new, *children = answer.outcome.records
        old = stored.extracted if entry.visited and (stored := self._store.records.own(entry)) else None
        if children or new.status == "error":
            return False
        if old and old.status != "error":
            self.unproven.discard(entry.host)
        elif entry.host in self.unproven:
            self._early.setdefault(entry.host, []).append(answer)
            return True
        elif entry.host not in self._walls and entry.host not in self._groups:
            return False
        now = WordSet.of(new)
        is_known_wall = any(are_alike(now.core, wall) for wall in self._walls.get(entry.host, ()))
        if old is None or old.status == "error":
            if is_known_wall:
                self._store.frontier.skip(entry, "outage", _cause(new))
            elif entry.host in self._groups and (undecided := self._groups[entry.host].like(now)):
                # With no stored content to lose it is no evidence of a wall, but it is settled with the group.
                undecided.waiting.append(Suspect(now, now, answer))
                return True
            return is_known_wall
        if is_read_again(old, new) or (before := WordSet.of(old)).is_kept_in(now):
            return False
        group = self._groups.setdefault(entry.host, Groups()).add(Suspect(before, now, answer))
        earlier = self._store.outages.of(entry)
        if _has_turned_into_page(old, new) or (earlier and earlier.answer and are_alike(now.core, earlier.answer)):
            group.is_wall = True
        if group.is_wall:
            self._treat_as_wall(entry.host, group)
        return True

    def release(self, is_idle: Callable[[str], bool]) -> list[Answer]:
        """Gives back the held answers of hosts that have nothing left to fetch, and the oldest if too many are held."""
        released = self._release_early(is_idle)
        share = max(min(MOST_HELD // (len(self._groups) or 1), MOST_GROUPS), 10)
        for host, groups in list(self._groups.items()):
            keep = 0 if is_idle(host) else share
            while len(groups.all) > keep:
                group = groups.all.pop(0)
                # A site may have only two pages. If all that were checked now say the same, that is a wall too.
                if group.size > 1 and len(group.waiting) >= self._checked[host]:
                    self._treat_as_wall(host, group)
                released += [suspect.case for suspect in group.waiting]
            if not groups.all:
                del self._groups[host]
        return released

    def _release_early(self, is_idle: Callable[[str], bool]) -> list[Answer]:
        released, share = [], MOST_HELD // (len(self._early) or 1)
        for host in list(self._early):
            if host not in self.unproven or len(self._early[host]) > share or is_idle(host):
                self.unproven.discard(host)
                for early in self._early.pop(host):
                    if not self.withholds(self._store.frontier.latest(early.claim.entry), early):
                        released.append(early)
        return released

    def _treat_as_wall(self, host: str, group: Group[Answer]) -> None:
        cause = _cause(group.first.case.outcome.records[0])
        if host not in self._walls:
            log.warning("%s: %s, so the stored records stay", host, cause)
        walls = self._walls.setdefault(host, [])
        if group.size > 1 and group.first.now.core not in walls:
            walls.append(group.first.now.core)
        for suspect in group.waiting:
            self._results.wait_out(self._store.frontier.latest(suspect.case.claim.entry), cause, suspect.now.core)
        group.waiting.clear()


def _cause(wall: Record) -> str:
    name = wall.title or (wall.text or "")[:60] or wall.mime
    return f"“{name}” answers in place of the content"


def _has_turned_into_page(old: Record, new: Record) -> bool:
    return old.kind != new.kind and (new.kind == "html" or (new.kind == "text" and old.kind not in ("html", "feed")))
