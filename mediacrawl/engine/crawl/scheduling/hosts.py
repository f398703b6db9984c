"""Decides which host may be asked next. Each has its own clock, so a slow one holds up no other."""

import heapq
import itertools
import time
from dataclasses import dataclass, field

from mediacrawl.engine.crawl.scheduling.health import Health
from mediacrawl.urls.robots import Rules

FIRST_STRAIN, MOST_STRAIN = 0.25, 10
# What is left of the strain after each good answer.
RECOVERY = 0.8
SLOW_SECONDS, SLOW_FACTOR = 1.0, 4


@dataclass
class Host:
    name: str
    # What the settings or a site rule allow. `delay` and `slots` may be gentler.
    chosen_delay: float
    chosen_slots: int
    crawl_delay: float = 0
    # The delay that its troubles have earned it.
    strain: float = 0
    usual_wait: float | None = None
    health: Health = field(default_factory=Health)
    # Why it is asked no more in this run. Its queue stays for the next.
    closed: str | None = None
    # Why it is being waited for.
    trouble: str | None = None
    in_flight: int = 0
    last_start: float = -float("inf")
    paused_until: float = 0
    # The end of the pause that it has asked for itself, which nothing shortens.
    retry_after: float = 0
    # By scheme: http and https have a robots.txt each.
    rules: dict[str, Rules] = field(default_factory=dict)
    # The schemes whose robots.txt has been read, and whose tdmrep.json is yet to be.
    owes_tdm_rules: set[str] = field(default_factory=set)
    # Whether a job is under way that all its others wait for: one of those files, or a probe.
    held: bool = False
    # Its pages whose links are not known yet, and whether each had been postponed.
    unread: dict[str, bool] = field(default_factory=dict)
    # Whether the first in its queue waits for one of them.
    waits_for_links: bool = False
    robots_attempts: int = 0
    in_line: bool = False

    @property
    def delay(self) -> float:
        return max(self.chosen_delay, self.crawl_delay, self.strain)

    @property
    def slots(self) -> int:
        return 1 if self.strain >= FIRST_STRAIN else self.chosen_slots

    @property
    def ready_at(self) -> float:
        return max(self.last_start + self.delay, self.paused_until)

    @property
    def is_busy(self) -> bool:
        return self.held or self.waits_for_links or bool(self.closed) or self.in_flight >= self.slots

    def strained(self) -> None:
        self.strain = min(max(2 * self.strain, 2 * self.chosen_delay, FIRST_STRAIN), MOST_STRAIN)

    def answered(self, wait: float) -> None:
        """An answer that takes far longer than usual is a sign of strain too."""
        usual = wait if self.usual_wait is None else self.usual_wait
        if wait > max(SLOW_SECONDS, SLOW_FACTOR * usual):
            self.strained()
        else:
            self.strain = self.strain * RECOVERY if self.strain > 0.01 else 0
        self.usual_wait = 0.9 * usual + 0.1 * wait

    def rest(self, seconds: float) -> None:
        self.paused_until = max(self.paused_until, time.monotonic() + seconds)


class Hosts:
    """Hosts that may have work stand in a line ordered by time. One that is busy rejoins it when it is released."""

    def __init__(self, delay: float, slots: int) -> None:
        self._delay, self._slots = delay, slots
        self._hosts: dict[str, Host] = {}
        self._line: list[tuple[float, int, Host]] = []
        self._arrivals = itertools.count()

    def __getitem__(self, name: str) -> Host:
        if name not in self._hosts:
            self._hosts[name] = Host(name, self._delay, self._slots)
        return self._hosts[name]

    def wake(self, name: str) -> None:
        """The host may have work."""
        host = self[name]
        if not host.in_line and not host.is_busy:
            host.in_line = True
            heapq.heappush(self._line, (max(host.ready_at, time.monotonic()), next(self._arrivals), host))

    def next_ready(self) -> Host | None:
        """Takes a host that may be asked now out of the line."""
        now = time.monotonic()
        while self._line and self._line[0][0] <= now:
            host = heapq.heappop(self._line)[2]
            host.in_line = False
            if host.ready_at <= now and not host.is_busy:
                return host
            self.wake(host.name)
        return None

    def start(self, host: Host) -> None:
        host.in_flight += 1
        host.last_start = time.monotonic()

    def release(self, host: Host) -> None:
        host.in_flight -= 1

    def try_again(self) -> None:
        """Ends our own waiting for the hosts that were down."""
        now = time.monotonic()
        self._line.clear()
        for host in self._hosts.values():
            was_in_line, host.in_line = host.in_line, False
            if host.retry_after <= now:
                host.closed, host.paused_until = None, 0
                host.rules = {scheme: rules for scheme, rules in host.rules.items() if not rules.unavailable}
            if was_in_line:
                self.wake(host.name)

    def closed(self) -> list[Host]:
        return [host for host in self._hosts.values() if host.closed]

    def next_time(self) -> float | None:
        return self._line[0][0] if self._line else None
