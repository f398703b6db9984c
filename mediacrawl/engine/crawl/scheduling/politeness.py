"""What each host has told us, by its robots.txt and by its answers, about how it may be asked."""

import logging
import time
from collections import deque
from collections.abc import Callable

from mediacrawl import urls
from mediacrawl.engine.crawl.scheduling.hosts import Host, Hosts
from mediacrawl.jobs import Extracted, Failed, Outcome, Returned, RobotsRead, Skipped, Unchanged
from mediacrawl.store.frontier import Entry, Frontier
from mediacrawl.urls import robots

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 4
STRAIN_STATUSES = (429, 502, 503, 504)
# A host that asks for a longer pause is left until the next run.
LONGEST_PAUSE = 3600
NOTEWORTHY_PAUSE = 10
LONGEST_PROBE_PAUSE = 30
# What may be the host's failure rather than ours or a hook's.
HOST_FAULTS = ("network", "timeout", "http")


class Politeness:
    def __init__(self, frontier: Frontier, hosts: Hosts, backoff: Callable[[int], float], patience: float) -> None:
        self.frontier, self.hosts, self._backoff, self._patience = frontier, hosts, backoff, patience
        # When to ask again for a robots.txt that could not be had. The run does not wait for these.
        self._second_chances: deque[tuple[float, str]] = deque()
        # Origins that the address policy refuses.
        self.refused: dict[str, Skipped] = {}
        self.trusted: set[str] = set()

    def trust(self, seed: str) -> None:
        """For a seed that is added during the run."""
        parts = urls.split(seed)
        self.trusted.add(parts.origin)
        self.refused.pop(parts.origin, None)
        self.frontier.reconsider(["address"], parts.host)

    def adapt(self, entry: Entry, outcome: Outcome) -> None:
        """Slows down for a host that strains, and speeds up again as it recovers."""
        if isinstance(outcome, Returned):
            return
        host = self.hosts[entry.host]
        if isinstance(outcome, Extracted | Unchanged):
            host.answered(outcome.wait)
            host.health.served(entry.url, is_page=entry.role in ("seed", "page"))
        if not self._is_hosts_fault(host, outcome):
            self._note_answer(host)
        elif isinstance(outcome, Failed):
            outcome.transient = True
            host.health.failed(entry.url)
            self._obey_retry_after(host, outcome)
            # One URL that fails again says nothing new about its host.
            if entry.attempts == 1 and (outcome.http_status in STRAIN_STATUSES or outcome.code == "timeout"):
                host.strained()

    def settle_probe(self, host: Host, outcome: Outcome) -> None:
        host.held = False
        if isinstance(outcome, Failed) and self._is_hosts_fault(host, outcome):
            self._wait_for(host, outcome)
        else:
            self._note_answer(host)

    def settle_robots(self, origin: str, outcome: Outcome) -> bool:
        """Returns False if it is about to be asked for again."""
        scheme, name, _ = urls.split(origin)
        host = self.hosts[name]
        host.held = False
        host.robots_attempts += 1
        match outcome:
            case Failed(transient=True) if host.robots_attempts < MAX_ATTEMPTS:
                host.rest(self._backoff(host.robots_attempts))
                self._obey_retry_after(host, outcome)
                return False
            # A site that has only ever served http is not down because it lacks https.
            case Failed() if (host.health.canary or "").startswith(f"{scheme}:") and self._is_hosts_fault(
                host, outcome
            ):
                self._wait_for(host, outcome)
                return False
            case Failed():
                host.rules[scheme] = robots.Rules(unavailable=outcome.message)
                self._second_chances.append((time.monotonic() + robots.UNAVAILABLE_LIFETIME, name))
            case Skipped():
                self.refused[origin] = Skipped("address", outcome.detail)
            case RobotsRead(text):
                if scheme in host.rules:
                    self.frontier.reconsider(["robots", "robots_unavailable"], name)
                host.rules[scheme] = robots.Rules(text)
                host.owes_tdm_rules.add(scheme)
                host.crawl_delay = max(rules.crawl_delay for rules in host.rules.values())
                if host.crawl_delay >= NOTEWORTHY_PAUSE:
                    log.warning("%s asks for %g s between requests", name, host.crawl_delay)
        host.robots_attempts = 0
        return True

    def settle_tdm_rules(self, host: Host, outcome: Outcome) -> None:
        """TDMRep takes a failure to mean that there are none, so they are not asked for again."""
        host.held = False
        if isinstance(outcome, Failed):
            log.info("the tdmrep.json of %s could not be had: %s", host.name, outcome.message)
            self._obey_retry_after(host, outcome)

    def give_second_chances(self, now: float) -> None:
        while self._second_chances and self._second_chances[0][0] < now:
            if self.frontier.reconsider(["robots_unavailable"], name := self._second_chances.popleft()[1]):
                self.hosts.wake(name)

    def _is_hosts_fault(self, host: Host, outcome: Outcome) -> bool:
        """A name that is not found is final, unless it was found before."""
        if not isinstance(outcome, Failed) or outcome.code not in HOST_FAULTS:
            return False
        return outcome.transient or (outcome.code == "network" and host.health.canary is not None)

    def _note_answer(self, host: Host) -> None:
        if host.health.down_since:
            log.warning("%s is back", host.name)
            host.strain = 0
        if host.retry_after <= time.monotonic():
            host.trouble = None
        for entry in filter(None, map(self.frontier.get, host.health.answered())):
            entry.attempts = 0
            self.frontier.save(entry)

    def _wait_for(self, host: Host, failure: Failed) -> None:
        seconds_left = self._patience - host.health.probe_failed()
        host.trouble = f"{host.name} is down: {failure.message}"
        if seconds_left <= 0:
            host.closed = host.trouble
            return
        if host.health.failed_probes == 1:
            log.warning("%s is down (%s); waiting up to %g s for it", host.name, failure.message, self._patience)
        host.rest(min(self._backoff(min(host.health.failed_probes, 20)), LONGEST_PROBE_PAUSE, seconds_left))
        self._obey_retry_after(host, failure)

    def _obey_retry_after(self, host: Host, failure: Failed) -> None:
        seconds = failure.retry_after or 0
        host.retry_after = max(host.retry_after, time.monotonic() + seconds)
        if seconds >= NOTEWORTHY_PAUSE:
            host.trouble = f"{host.name} asks to be left alone for {seconds:.0f} s"
            log.warning("%s", host.trouble)
        if seconds > LONGEST_PAUSE:
            host.closed = f"{host.name} asked to be left alone for {seconds / 3600:.0f} hours"
        else:
            host.rest(seconds)
