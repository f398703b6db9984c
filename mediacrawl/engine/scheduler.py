"""Turns queued entries into jobs, as robots.txt and each host's pace allow."""

import heapq
import logging
import time
from collections import deque

from mediacrawl import robots, urls
from mediacrawl.engine.hosts import Host, Hosts
from mediacrawl.engine.ledger import Ledger
from mediacrawl.engine.plan import Claim
from mediacrawl.engine.scope import Scope
from mediacrawl.engine.traps import Traps
from mediacrawl.jobs import Download, Extracted, Failed, Outcome, ReadRobots, RobotsRead, Skipped, Unchanged
from mediacrawl.sites import rule_for
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import LOCAL_HOST, Entry

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 4
FIRST_BACKOFF = 1.0
TRACK_WAIT = 0.5
STRAIN_STATUSES = (429, 502, 503, 504)
# A host that asks for a longer pause is left until the next run.
LONGEST_PAUSE = 3600
NOTEWORTHY_PAUSE = 10
# Skipping is quick, but a million skips in a row would keep the loop from everything else.
MOST_SKIPS_AT_ONCE = 2000


class Scheduler:
    def __init__(self, store: Store, scope: Scope, traps: Traps, ledger: Ledger) -> None:
        self.store, self.frontier, self.scope, self.traps, self.ledger = store, store.frontier, scope, traps, ledger
        self.settings = scope.settings
        self.hosts = Hosts(self.settings.delay, self.settings.per_host)
        # While this is set, an entry without a record waits for later.
        self.revisits_only = False
        self._retries: list[tuple[float, str]] = []
        # When to ask again for a robots.txt that could not be had. The run does not wait for these.
        self._second_chances: deque[tuple[float, str]] = deque()
        # Origins that the address policy refuses.
        self._refused: dict[str, Skipped] = {}
        self._trusted: set[str] = set()

    def trust(self, seed: str) -> None:
        """For a seed that is added during the run."""
        parts = urls.split(seed)
        self._trusted.add(parts.origin)
        self._refused.pop(parts.origin, None)
        self.frontier.reconsider(["address"], parts.host)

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
        self._queue_due()
        while host := self.hosts.next_ready():
            claim = self._claim_on(host)
            if claim:
                self.hosts.start(host)
            if self._wake_if_needed(host) or claim:
                return claim
        return None

    def pause(self) -> float | None:
        times = [at for at in (self.hosts.next_time(), self._retries[0][0] if self._retries else None) if at]
        return max(0.0, min(times) - time.monotonic()) if times else None

    def release(self, claim: Claim) -> None:
        host = self.hosts[claim.entry.host]
        self.hosts.release(host)
        self._wake_if_needed(host)

    def adapt(self, entry: Entry, outcome: Outcome) -> None:
        """Slows down for a host that strains, and speeds up again as it recovers."""
        host = self.hosts[entry.host]
        if isinstance(outcome, Extracted | Unchanged):
            host.answered(outcome.wait)
        elif isinstance(outcome, Failed) and outcome.passing:
            self._obey_retry_after(host, outcome)
            # One URL that fails again says nothing new about its host.
            if entry.attempts == 1 and (outcome.http_status in STRAIN_STATUSES or outcome.code == "timeout"):
                host.strained()
        self._wake_if_needed(host)

    def retry(self, entry: Entry, failure: Failed) -> bool:
        """Plans another try, if the failure deserves one."""
        if not failure.passing or entry.attempts >= MAX_ATTEMPTS:
            return False
        log.info("will try again: %s: %s", entry.url, failure.message)
        heapq.heappush(self._retries, (time.monotonic() + _backoff(entry.attempts), entry.url))
        return True

    def settle_robots(self, origin: str, outcome: Outcome) -> None:
        scheme, name, _ = urls.split(origin)
        host = self.hosts[name]
        host.reading_robots = False
        host.robots_attempts += 1
        match outcome:
            case Failed(passing=True) if host.robots_attempts < MAX_ATTEMPTS:
                host.rest(_backoff(host.robots_attempts))
                self._obey_retry_after(host, outcome)
                return
            case Failed():
                host.rules[scheme] = robots.Rules(unavailable=outcome.message)
                self._second_chances.append((time.monotonic() + robots.UNAVAILABLE_LIFETIME, name))
            case Skipped():
                self._refused[origin] = Skipped("address", outcome.detail)
            case RobotsRead(text):
                if scheme in host.rules:
                    self.frontier.reconsider(["robots", "robots_unavailable"], name)
                host.rules[scheme] = robots.Rules(text)
                host.crawl_delay = host.rules[scheme].crawl_delay
                if host.crawl_delay >= NOTEWORTHY_PAUSE:
                    log.warning("%s asks for %g s between requests", name, host.crawl_delay)
        host.robots_attempts = 0

    def _obey_retry_after(self, host: Host, failure: Failed) -> None:
        seconds = failure.retry_after or 0
        if seconds >= NOTEWORTHY_PAUSE:
            log.warning("%s asks to be left alone for %.0f s", host.name, seconds)
        if seconds > LONGEST_PAUSE:
            host.closed = f"{host.name} asked to be left alone for {seconds / 3600:.0f} hours"
        else:
            host.rest(seconds)

    def _queue_due(self) -> None:
        now = time.monotonic()
        while self._retries and self._retries[0][0] <= now:
            if entry := self.frontier.get(heapq.heappop(self._retries)[1]):
                self.queue(entry)
        while self._second_chances and self._second_chances[0][0] < now:
            if self.frontier.reconsider(["robots_unavailable"], name := self._second_chances.popleft()[1]):
                self.hosts.wake(name)

    def _wake_if_needed(self, host: Host) -> bool:
        # An idle host in the line would keep a finished crawl waiting for its delay.
        is_needed = not host.in_line and not host.is_busy and self.frontier.first_queued(host.name) is not None
        if is_needed:
            self.hosts.wake(host.name)
        return is_needed

    def _claim_on(self, host: Host) -> Claim | None:
        for _ in range(MOST_SKIPS_AT_ONCE):
            if (entry := self.frontier.first_queued(host.name)) is None:
                break
            parts = urls.split(entry.url)
            rules = host.rules.get(parts.scheme)
            if objection := self._objection(entry, host):
                self.frontier.skip(entry, objection.reason, objection.detail)
            elif self.revisits_only and not self.store.records.exist_for(entry):
                self.frontier.save(entry, "later")
            elif rules is None or rules.expired:
                host.reading_robots = True
                return Claim(ReadRobots(parts.origin, parts.origin in self._trusted), entry)
            elif not rules.allow(entry.url):
                self.frontier.skip(entry, "robots_unavailable" if rules.unavailable else "robots", rules.unavailable)
            elif self._awaits_track(entry):
                self.frontier.save(entry, "active")
                heapq.heappush(self._retries, (time.monotonic() + TRACK_WAIT, entry.url))
            else:
                return Claim(self._download(entry, host), entry)
        return None

    def _objection(self, entry: Entry, host: Host) -> Skipped | None:
        if reason := self.scope.objection(entry):  # An earlier run, with other settings, may have queued it.
            return Skipped(reason)
        if host.closed:
            return Skipped("outage", host.closed)
        # An entry has options once it has been fetched, and then it is only being revisited.
        if entry.options is None and (trap := self.traps.objection(entry)):
            return Skipped("trap", trap)
        return self._refused.get(urls.split(entry.url).origin)

    def _download(self, entry: Entry, host: Host) -> Download:
        entry.attempts += 1
        self.frontier.save(entry, "active")
        rule = rule_for(self.settings.sites, entry.url, entry.depth)
        host.chosen_delay = self.settings.delay if rule.delay is None else rule.delay
        host.chosen_slots = rule.per_host or self.settings.per_host
        accept_page = entry.role != "sitemap" and self.scope.covers(entry)
        known = self.ledger.known_version(entry)
        return Download(
            entry.url,
            entry.request_url or entry.url,
            accept_page,
            entry.depth,
            host.delay,
            host.slots,
            known,
            urls.split(entry.url).origin in self._trusted,
        )

    def _awaits_track(self, entry: Entry) -> bool:
        """A video's captions go first, so that its record is whole when it is first handed on."""
        track = self.frontier.end_of_chain(entry.track) if entry.track else None
        return track is not None and track.track is None and track.state in ("queued", "active")


def _backoff(attempts: int) -> float:
    return FIRST_BACKOFF * 2.0 ** (attempts - 1)
