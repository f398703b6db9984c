"""Controls the work on an output folder: sends orders to the run that holds it, or else starts a run."""

import logging
import threading
import time
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

from mediacrawl.api import sources
from mediacrawl.api.commands import Command, Login, can_join, commands_to_add, commands_to_carry_on, remember
from mediacrawl.api.plans import plan_of
from mediacrawl.api.status import last_failure
from mediacrawl.engine.files.walk import check_root
from mediacrawl.engine.run import Run
from mediacrawl.errors import Error, UsageError
from mediacrawl.store import inbox
from mediacrawl.store.folder import is_in_use, open_to_read, open_to_write
from mediacrawl.urls.seeds import parse_seeds

log = logging.getLogger(__name__)

WATCH_SECONDS = 0.2
BUSY = "The folder is busy. Do this when the present work is done."
State = Literal["idle", "running", "paused", "analyzing"]
Task = Callable[[], None]


class Steering:
    """Its actions return at once, and raise UsageError with a message for the user where they cannot be done."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # The time and cause of the last failure of work that was started here.
        self._failure: tuple[float, str] | None = None
        # A sentence for each source that the last action had to leave out.
        self.left_out: list[str] = []
        # By seed. Logins are never stored, so they last only as long as this object.
        self._logins: dict[str, Login] = {}
        self._run: Run | None = None
        self._doing: State = "idle"
        self._busy = threading.Lock()
        self._closed = threading.Event()

    def state(self) -> State:
        if self._doing == "analyzing" or not is_in_use(self._folder):
            return self._doing
        with open_to_read(self._folder) as store:
            return "paused" if store.fact("paused") == "yes" else "running"

    @property
    def failure(self) -> str | None:
        """Why the last work failed. Any later run clears it, whoever starts that run."""
        if self.state() != "idle":
            return None
        with open_to_read(self._folder) as store:
            return last_failure(store, self._failure)

    def add(
        self, seeds: str | Sequence[str], paths: Sequence[Path] = (), choices: Mapping[str, Any] | None = None
    ) -> None:
        """`choices` are their settings. Seeds join a running crawl if it has the same."""
        seeds = [seeds] if isinstance(seeds, str) else seeds
        urls, roots = parse_seeds(seeds), [check_root(path, self._folder) for path in paths]
        choices = choices or {}
        if choices.get("login") and (len(urls) != 1 or not choices.get("login_password")):
            raise UsageError("A login is for one site, and needs its password.")
        if self.state() == "idle":
            self._add_and_start(seeds, roots, choices)
            return
        with open_to_read(self._folder) as store:
            if roots or self._doing == "analyzing" or sources.is_extracting(store):
                raise UsageError("The folder is busy. Add this when the present work is done.")
            if not can_join(store, choices):
                raise UsageError("The running crawl has other options. Choose those, or add this when it is done.")
        self._order(inbox.AddSeeds(urls))

    def start_crawl(self, seeds: Sequence[str], **choices: Any) -> None:
        """Unlike `add`, it never joins a running crawl, so its settings always hold."""
        parse_seeds(seeds)
        self._check_idle()
        self._add_and_start(seeds, (), choices)

    def remove(self, key: str) -> None:
        self._check_idle()
        with open_to_write(self._folder) as store:
            sources.remove(store, key)
        self._logins.pop(key, None)
        self._failure, self.left_out = None, []

    def retry_failures(self) -> None:
        """A run retries the sources that it is working on at once. The others follow when it ends."""
        if self.state() in ("running", "paused"):
            with open_to_read(self._folder) as store:
                failing = {each.key for each in sources.sources_of(store, None) if each.cause or each.failures}
                if others := failing & sources.idle_addresses(store):
                    threading.Thread(target=self._retry_when_idle, args=(others,), daemon=True).start()
        self._steer(inbox.RetryFailures(), retry_failed=True)

    def resume(self) -> None:
        self._steer(inbox.SetPaused(False))

    def pause(self) -> None:
        if self.state() in ("running", "paused"):
            self._order(inbox.SetPaused(True))

    def refresh(self) -> None:
        self._check_idle()
        self._carry_on(refresh=True)

    def lift_limit(self) -> None:
        self._check_idle()
        self._carry_on(limit=None)

    def analyze(self) -> None:
        from mediacrawl.dataset.analysis import analyze

        def task() -> None:
            analyze(self._folder)

        self._check_idle()
        self._start(task, "analyzing")

    def close(self) -> None:
        """Stops a run that this started, ready to resume."""
        self._closed.set()
        if self._run:
            self._run.close()

    def _check_idle(self) -> None:
        if self.state() != "idle":
            raise UsageError(BUSY)

    def _steer(self, order: inbox.Order, **changes: Any) -> None:
        if self.state() in ("running", "paused"):
            self._order(order)
        else:
            self._carry_on(**changes)

    def _add_and_start(self, seeds: Sequence[str], roots: Sequence[Path], choices: Mapping[str, Any]) -> None:
        with open_to_write(self._folder) as store:
            commands = list(commands_to_add(store, seeds, roots, **choices))
            remember(store, commands)
        if user := choices.get("login"):
            self._logins[parse_seeds(seeds)[0]] = Login(user, choices["login_password"])
        self.left_out = []
        self._start_runs(commands, is_named=True)

    def _carry_on(self, only: Container[str] | None = None, **changes: Any) -> None:
        with open_to_read(self._folder) as store:
            commands, left_out = commands_to_carry_on(store, self._logins, only, **changes)
        if not commands:
            raise UsageError(" ".join(left_out) or "The folder has no source. Add one first.")
        self._start_runs(commands, is_named="limit" in changes)
        self.left_out = left_out

    def _retry_when_idle(self, addresses: set[str]) -> None:
        while not self._closed.wait(WATCH_SECONDS):
            if self.state() == "idle":
                try:
                    self._carry_on(addresses, retry_failed=True)
                except UsageError as error:
                    if self.state() != "idle":
                        continue
                    self.left_out = [str(error)]
                return

    def _start_runs(self, commands: Iterable[Command], is_named: bool) -> None:
        """Starts the commands as one run, so that their changes are listed together."""
        self._start(partial(self._do, list(commands), is_named))

    def _do(self, commands: list[Command], is_named: bool) -> None:
        self._run = run = Run(
            lambda store: (plan_of(each, store, is_named) for each in commands), self._folder.absolute()
        )
        if not self._closed.is_set():
            run.wait()

    def _start(self, task: Task, doing: State = "running") -> None:
        if not self._busy.acquire(blocking=False):
            raise UsageError(BUSY)
        self._doing, self._failure = doing, None
        threading.Thread(target=self._perform, args=(task,), daemon=True).start()

    def _perform(self, task: Task) -> None:
        try:
            task()
        except Exception as error:
            log.debug("the work stopped", exc_info=True)
            self._failure = time.time(), str(error) if isinstance(error, Error) else f"unexpected {error!r}"
        self._doing = "idle"
        self._busy.release()

    def _order(self, order: inbox.Order) -> None:
        inbox.post(self._folder, order)
        threading.Thread(target=self._take_over_orders, daemon=True).start()

    def _take_over_orders(self) -> None:
        """A run may end just before it takes an order. This then starts a new run for the order."""
        while inbox.waiting(self._folder) and not self._closed.wait(WATCH_SECONDS):
            if self.state() == "idle" and (orders := list(inbox.peek(self._folder))):
                inbox.discard(self._folder)
                try:
                    if seeds := [url for order in orders if isinstance(order, inbox.AddSeeds) for url in order.urls]:
                        self.add(seeds)
                    elif inbox.RetryFailures() in orders:
                        self.retry_failures()
                except Error as error:
                    self._failure = time.time(), str(error)
