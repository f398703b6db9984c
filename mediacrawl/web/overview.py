"""The figures of the overview, and what they mean for the state of the folder."""

import threading
import time
from dataclasses import dataclass
from typing import Any

from mediacrawl.engine.last_command import recall
from mediacrawl.jobs import SkipReason
from mediacrawl.store import browse
from mediacrawl.store.folder import Store, open_to_read
from mediacrawl.store.history import Changes, RunInfo
from mediacrawl.web.cards import Card, card_of
from mediacrawl.web.control import Control, State
from mediacrawl.web.inputs import Input, inputs_of

LATEST = 6
# During a run, figures are reused for this many times as long as they took, so that watching barely slows it.
REUSE = 10
# What was left out for these reasons is missing, not unwanted.
MISSED: tuple[SkipReason, ...] = ("outage", "robots_unavailable", "sitemap")


@dataclass
class Figures:
    census: browse.Census
    skips: dict[SkipReason, int]
    waiting: int
    finished: int
    latest: list[Card]
    inputs: list[Input]
    run: RunInfo | None
    changes: Changes
    # The limit of records that has been reached, if one has.
    limit: int | None
    # The settings that the form shows.
    choices: dict[str, Any]

    @property
    def troubles(self) -> int:
        return self.census.statuses.total() - self.census.statuses["ok"]

    @property
    def missed(self) -> int:
        return sum(self.skips.get(reason, 0) for reason in MISSED)

    @property
    def unreachable(self) -> list[Input]:
        return [each for each in self.inputs if each.cause]

    @property
    def can_retry(self) -> bool:
        return self.troubles > self.census.statuses["unsupported"] or bool(self.missed or self.unreachable)

    @property
    def is_blank(self) -> bool:
        return not (self.inputs or self.census.kinds or self.waiting)

    @property
    def standing(self) -> str:
        """Of a folder that no run holds."""
        if self.unreachable or (self.run and self.run.state == "unfinished"):
            return "Unfinished"
        return "Stopped" if self.waiting or (self.run and self.run.state == "begun") else "Finished"


class Overview:
    def __init__(self, control: Control) -> None:
        self._control, self._counting = control, threading.Lock()
        self._figures: Figures | None = None
        self._expiry = 0.0

    def now(self) -> tuple[State, Figures]:
        state = self._control.state()
        with self._counting:
            if self._figures is None or state == "idle" or time.monotonic() >= self._expiry:
                began = time.monotonic()
                with open_to_read(self._control.folder) as store:
                    self._figures = _figures(store)
                self._expiry = began + (time.monotonic() - began) * REUSE
            return state, self._figures


def _figures(store: Store) -> Figures:
    entries, run = store.frontier.count_by_state(), store.history.last_run()
    last = recall(store, is_crawl=store.fact("last_kind") != "extract").settings
    waiting = entries.get("queued", 0) + entries.get("active", 0)
    is_limited = waiting and last.get("limit") and store.records.roots >= last["limit"]
    return Figures(
        census=browse.take_census(store),
        skips=store.frontier.count_skipped(),
        waiting=waiting,
        finished=entries.get("done", 0) + entries.get("failed", 0),
        latest=list(map(card_of, browse.latest(store, LATEST))),
        inputs=list(inputs_of(store)),
        run=run,
        changes=store.history.count(),
        limit=last["limit"] if is_limited else None,
        choices=recall(store, is_crawl=True).settings or last,
    )
