"""Steers the work on an output folder from outside: the run that holds it, or else one that this starts."""

import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from os import fsdecode
from pathlib import Path
from typing import Any, Literal

from mediacrawl import api
from mediacrawl.engine.files.walk import check_root
from mediacrawl.engine.last_command import LastCommand, recall
from mediacrawl.engine.run import Run
from mediacrawl.errors import Error, UsageError
from mediacrawl.store import inbox
from mediacrawl.store.folder import is_in_use, open_to_read, open_to_write
from mediacrawl.urls.files import path_of
from mediacrawl.urls.seeds import parse_seeds
from mediacrawl.web import inputs

log = logging.getLogger(__name__)

WATCH_SECONDS = 0.2
State = Literal["idle", "running", "paused", "analyzing"]
Task = Callable[[], None]


class Control:
    """Its actions return at once, and raise UsageError with a message for the user where they cannot be done."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # When and why the last work that this started could not do its job.
        self._failure: tuple[float, str] | None = None
        self._run: Run | None = None
        self._doing: State = "idle"
        self._busy = threading.Lock()
        self._closed = threading.Event()

    def state(self) -> State:
        if self._doing == "analyzing" or not is_in_use(self.folder):
            return self._doing
        with open_to_read(self.folder) as store:
            return "paused" if store.fact("paused") == "yes" else "running"

    @property
    def failure(self) -> str | None:
        """Why the last work could not do its job. Any later run, from here or not, takes its place."""
        if self.state() != "idle":
            return None
        with open_to_read(self.folder) as store:
            run = store.history.last_run()
        if self._failure and self._failure[0] > (max(run.began_at, run.ended_at or 0) if run else 0):
            return self._failure[1]
        return run.cause if run else None

    def add(self, seeds: Sequence[str], paths: Sequence[Path] = (), choices: Mapping[str, Any] | None = None) -> None:
        """Seeds join a running crawl, under its settings. `choices` are settings for a run that this starts."""
        urls, roots = parse_seeds(seeds), [check_root(path, self.folder) for path in paths]
        if self.state() == "idle":
            tasks = [self._crawl(seeds, **choices or {})] if seeds else []
            self._start(tasks + ([self._extract(roots, **choices or {})] if roots else []))
            return
        with open_to_read(self.folder) as store:
            if roots or self._doing == "analyzing" or store.fact("last_kind") == "extract":
                raise UsageError("The folder is busy. Add this when the present work is done.")
        self._order(inbox.AddSeeds(urls))

    def remove(self, key: str) -> None:
        self._check_idle()
        with open_to_write(self.folder) as store:
            inputs.remove(store, key)

    def retry_failures(self) -> None:
        self._steer(inbox.RetryFailures(), retry_failed=True)

    def resume(self) -> None:
        self._steer(inbox.SetPaused(False))

    def pause(self) -> None:
        if self.state() in ("running", "paused"):
            self._order(inbox.SetPaused(True))

    def refresh(self) -> None:
        self._check_idle()
        self._start(self._carrying_on(refresh=True))

    def lift_limit(self) -> None:
        self._check_idle()
        self._start(self._carrying_on(limit=None))

    def analyze(self) -> None:
        from mediacrawl.dataset.analysis import analyze

        def task() -> None:
            analyze(self.folder)

        self._check_idle()
        self._start([task], "analyzing")

    def close(self) -> None:
        """Stops a run that this started, ready to resume."""
        self._closed.set()
        if self._run:
            self._run.close()

    def _check_idle(self) -> None:
        if self.state() != "idle":
            raise UsageError("The folder is busy. Do this when the present work is done.")

    def _steer(self, order: inbox.Order, **changes: Any) -> None:
        if self.state() in ("running", "paused"):
            self._order(order)
        else:
            self._start(self._carrying_on(**changes))

    def _carrying_on(self, **changes: Any) -> list[Task]:
        """A folder may have been filled by both commands."""
        with open_to_read(self.folder) as store:
            crawl, extract = recall(store, is_crawl=True), recall(store, is_crawl=False)
        tasks = [self._crawl([], **changes)] if crawl.seeds else []
        if extract.settings:
            # A disk that is not mounted now must not make its files gone.
            roots = [path for url in extract.paths if (path := Path(fsdecode(path_of(url)))).exists()]
            tasks.append(self._extract(roots, **changes))
        return tasks

    def _crawl(self, seeds: Sequence[str], **changes: Any) -> Task:
        command = self._command(is_crawl=True)
        settings = command.to_settings(**changes)
        return lambda: self._wait(api.crawl([*command.seeds, *seeds], self.folder, settings))

    def _extract(self, roots: Sequence[Path], **changes: Any) -> Task:
        settings = self._command(is_crawl=False).to_settings(**changes)
        return lambda: self._wait(api.extract(roots, self.folder, settings))

    def _command(self, is_crawl: bool) -> LastCommand:
        with open_to_read(self.folder) as store:
            command = recall(store, is_crawl)
        if command.lacks:
            raise UsageError(f"This work needs {', '.join(command.lacks)}, which is not stored. Run its command again.")
        return command

    def _wait(self, run: Run) -> None:
        self._run = run
        if not self._closed.is_set():
            run.wait()

    def _start(self, tasks: list[Task], doing: State = "running") -> None:
        if not self._busy.acquire(blocking=False):
            raise UsageError("The folder is busy. Do this when the present work is done.")
        self._doing, self._failure = doing, None
        threading.Thread(target=self._perform, args=(tasks,), daemon=True).start()

    def _perform(self, tasks: list[Task]) -> None:
        cause = None
        for task in tasks:
            try:
                task()
            except Exception as error:
                log.debug("the work stopped", exc_info=True)
                cause = str(error) if isinstance(error, Error) else f"unexpected {error!r}"
        self._failure = (time.time(), cause) if cause else None
        self._doing = "idle"
        self._busy.release()

    def _order(self, order: inbox.Order) -> None:
        inbox.post(self.folder, order)
        threading.Thread(target=self._see_through, daemon=True).start()

    def _see_through(self) -> None:
        """A run may end just as an order arrives. Then another is started for it."""
        while inbox.waiting(self.folder) and not self._closed.wait(WATCH_SECONDS):
            if self.state() == "idle" and (orders := list(inbox.peek(self.folder))):
                inbox.discard(self.folder)
                try:
                    if seeds := [url for order in orders if isinstance(order, inbox.AddSeeds) for url in order.urls]:
                        self.add(seeds)
                    elif inbox.RetryFailures() in orders:
                        self.retry_failures()
                except Error as error:
                    self._failure = time.time(), str(error)
