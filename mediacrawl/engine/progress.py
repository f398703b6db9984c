"""The running totals of a run."""

import time
from collections import Counter
from dataclasses import dataclass, field

from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import UNFINISHED
from mediacrawl.store.history import Changes
from mediacrawl_extractors import Record


@dataclass
class Progress:
    """What this run has done so far. It may be read from any thread."""

    done: int = 0
    # Among those done, the records whose status is `error`.
    failed: int = 0
    queued: int = 0
    bytes: int = 0
    # Records that the output folder held already.
    earlier: int = 0
    # Set at the end: how many URLs or files the folder lists as skipped, by reason.
    skipped: dict[str, int] = field(default_factory=dict)
    # Set at the end: how many of those were cut off as traps, by their family and what it looks like.
    cut: dict[str, int] = field(default_factory=dict)
    # Set at the end: how many records are new, changed, gone and unchanged.
    changes: Changes = field(default_factory=Changes)
    # Records that wait for a slow stage, and the steps that each stage has done.
    in_stages: int = 0
    stage_steps: Counter[str] = field(default_factory=Counter)
    by_kind_and_status: Counter[tuple[str, str]] = field(default_factory=Counter)
    _began: float = field(default_factory=time.monotonic, repr=False)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def count(self, record: Record) -> None:
        self.done += 1
        self.failed += record.status == "error"
        self.bytes += 0 if record.parent else record.size or 0
        self.by_kind_and_status[record.kind, record.status] += 1

    def sum_up(self, store: Store) -> None:
        states = store.frontier.count_by_state()
        self.queued = sum(states.get(state, 0) for state in UNFINISHED)
        self.skipped.update(store.frontier.count_skipped().items())
        self.cut = store.frontier.count_cuts()
        self.changes = store.history.count()
