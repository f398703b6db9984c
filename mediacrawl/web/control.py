"""Steers the work on an output folder from outside: the run that holds it, or else one that this starts."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from mediacrawl import api
from mediacrawl.engine.last_command import LastCommand, recall
from mediacrawl.engine.run import Run
from mediacrawl.errors import Error, UsageError
from mediacrawl.store import inbox
from mediacrawl.store.folder import is_in_use, open_to_read
from mediacrawl.urls.seeds import has_secrets, parse_seeds

WATCH_SECONDS = 0.2


class Control:
    """Its actions return at once, and raise UsageError with a message for the user where they cannot be done."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Why the last run that this started could not do its job.
        self.failure: str | None = None
        self._run: Run | None = None
        self._busy = threading.Lock()
        self._closed = threading.Event()

    def state(self) -> Literal["idle", "running", "paused"]:
        if not is_in_use(self.folder):
            return "running" if self._busy.locked() else "idle"
        with open_to_read(self.folder) as store:
            return "paused" if store.fact("paused") == "yes" else "running"

    def add_seeds(self, typed: Sequence[str]) -> None:
        if not (urls := parse_seeds(typed)):
            raise UsageError("no URL was given")
        if any(map(has_secrets, typed)):
            raise UsageError("a URL with credentials can be given only on the command line")
        if is_in_use(self.folder) and not self._last_command().seeds:
            raise UsageError("local files are being read into this folder; add seeds when that is done")
        self._order(inbox.AddSeeds(urls))

    def retry_failures(self) -> None:
        self._order(inbox.RetryFailures())

    def pause(self) -> None:
        if self.state() != "idle":
            self._order(inbox.SetPaused(True))

    def resume(self) -> None:
        self._order(inbox.SetPaused(False))

    def close(self) -> None:
        """Stops a run that this started, ready to resume."""
        self._closed.set()
        if self._run:
            self._run.close()

    def _last_command(self) -> LastCommand:
        with open_to_read(self.folder) as store:
            return recall(store) or LastCommand([], {"sites": []}, [])

    def _order(self, order: inbox.Order) -> None:
        if not is_in_use(self.folder):
            self._check_can_start()
        inbox.post(self.folder, order)
        threading.Thread(target=self._see_through, daemon=True).start()

    def _check_can_start(self) -> None:
        if lacks := self._last_command().lacks:
            raise UsageError(f"this work needs {', '.join(lacks)}, which is not stored; run its command again first")

    def _see_through(self) -> None:
        """A run may end just as an order arrives, so this watches until some run has taken it."""
        while inbox.waiting(self.folder) and not self._closed.is_set():
            if not is_in_use(self.folder) and self._busy.acquire(blocking=False):
                try:
                    self._carry_on()
                except Error as error:
                    self.failure = str(error)
                    inbox.discard(self.folder)
                finally:
                    self._busy.release()
            self._closed.wait(WATCH_SECONDS)

    def _carry_on(self) -> None:
        self._check_can_start()
        command, self.failure = self._last_command(), None
        with open_to_read(self.folder) as store:
            done = store.records.roots
        # A limit that was reached allows as many again, or nothing could be done.
        limit = command.settings.get("limit")
        settings = command.to_settings(limit=limit + done if limit and done >= limit else limit)
        seeds = command.seeds + [
            url for order in inbox.peek(self.folder) if isinstance(order, inbox.AddSeeds) for url in order.urls
        ]
        self._run = api.crawl(seeds, self.folder, settings) if seeds else api.extract([], self.folder, settings)
        self._run.wait()
