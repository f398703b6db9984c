"""Turns queued entries into jobs, as robots.txt and each host's pace allow."""

import heapq
import time

from mediacrawl import urls
from mediacrawl.config import Settings
from mediacrawl.engine.hosts import Host, Hosts
from mediacrawl.engine.plan import Claim
from mediacrawl.engine.scope import Scope
from mediacrawl.jobs import Download, Failed, Outcome, ReadRobots, RobotsRead, Skipped
from mediacrawl.robots import Rules
from mediacrawl.store.frontier import LOCAL_HOST, Entry, Frontier

MAX_ATTEMPTS = 4
FIRST_BACKOFF = 1.0
TRACK_WAIT = 0.5


class Scheduler:
    def __init__(self, frontier: Frontier, scope: Scope, settings: Settings) -> None:
        self.frontier, self.scope, self.settings = frontier, scope, settings
        self.hosts = Hosts(settings.delay, settings.per_host)
        self._retries: list[tuple[float, str]] = []
        # Origins that the address policy refuses, each with its message.
        self._refused: dict[str, str | None] = {}

    def wake_all(self) -> None:
        for host in self.frontier.queued_hosts():
            if host != LOCAL_HOST:
                self.hosts.wake(host)

    def queue(self, entry: Entry) -> None:
        """Queues the entry, or notes why it will not be fetched."""
        if reason := self.scope.objection(entry):
            self.frontier.skip(entry, reason)
        else:
            self.frontier.queue(entry)
            self.hosts.wake(entry.host)

    def claim(self) -> Claim | None:
        while self._retries and self._retries[0][0] <= time.monotonic():
            if entry := self.frontier.get(heapq.heappop(self._retries)[1]):
                self.queue(entry)
        while host := self.hosts.next_ready():
            if claim := self._claim_on(host):
                self.hosts.start(host)
                self._wake_if_needed(host)
                return claim
        return None

    def pause(self) -> float | None:
        times = [at for at in (self.hosts.next_time(), self._retries[0][0] if self._retries else None) if at]
        return max(0.0, min(times) - time.monotonic()) if times else None

    def release(self, claim: Claim) -> None:
        host = self.hosts[claim.entry.host]
        self.hosts.release(host)
        self._wake_if_needed(host)

    def retry(self, entry: Entry, failure: Failed) -> bool:
        """Plans another try, if the failure deserves one."""
        if failure.retry_after:
            self.hosts[entry.host].rest(failure.retry_after)
        if not failure.passing or entry.attempts >= MAX_ATTEMPTS:
            return False
        heapq.heappush(self._retries, (time.monotonic() + _backoff(entry.attempts), entry.url))
        return True

    def settle_robots(self, origin: str, outcome: Outcome) -> None:
        scheme, name, _ = urls.split(origin)
        host = self.hosts[name]
        host.reading_robots = False
        host.robots_attempts += 1
        match outcome:
            case Failed(passing=True) if host.robots_attempts < MAX_ATTEMPTS:
                host.rest(outcome.retry_after or _backoff(host.robots_attempts))
                return
            case Failed():
                host.rules[scheme] = Rules(unavailable=outcome.message)
            case Skipped():
                self._refused[origin] = outcome.detail
            case RobotsRead(text):
                if scheme in host.rules and host.rules[scheme].unavailable:
                    self.frontier.reconsider(["robots_unavailable"], name)
                host.rules[scheme] = Rules(text)
                host.delay = max(self.settings.delay, host.rules[scheme].crawl_delay)
        host.robots_attempts = 0

    def _wake_if_needed(self, host: Host) -> None:
        # An idle host in the line would keep a finished crawl waiting for its delay.
        if not host.in_line and not host.is_busy and self.frontier.first_queued(host.name):
            self.hosts.wake(host.name)

    def _claim_on(self, host: Host) -> Claim | None:
        while entry := self.frontier.first_queued(host.name):
            parts = urls.split(entry.url)
            rules = host.rules.get(parts.scheme)
            if reason := self.scope.objection(entry):  # An earlier run, with other settings, may have queued it.
                self.frontier.skip(entry, reason)
            elif parts.origin in self._refused:
                self.frontier.skip(entry, "address", self._refused[parts.origin])
            elif rules is None or rules.expired:
                host.reading_robots = True
                return Claim(ReadRobots(parts.origin), entry)
            elif not rules.allow(entry.url):
                self.frontier.skip(entry, "robots_unavailable" if rules.unavailable else "robots", rules.unavailable)
            elif self._awaits_track(entry):
                self.frontier.save(entry, "active")
                heapq.heappush(self._retries, (time.monotonic() + TRACK_WAIT, entry.url))
            else:
                entry.attempts += 1
                self.frontier.save(entry, "active")
                accept_page = entry.role != "sitemap" and self.scope.covers(entry)
                return Claim(Download(entry.url, entry.request_url or entry.url, accept_page), entry)
        return None

    def _awaits_track(self, entry: Entry) -> bool:
        """A video's captions go first, so that its record is whole when it is first handed on."""
        track = self.frontier.end_of_chain(entry.track) if entry.track else None
        return track is not None and track.track is None and track.state in ("queued", "active")


def _backoff(attempts: int) -> float:
    return FIRST_BACKOFF * 2.0 ** (attempts - 1)
