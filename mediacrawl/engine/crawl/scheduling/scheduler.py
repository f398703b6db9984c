"""Turns queued entries into jobs, as robots.txt and each host's pace allow."""

import heapq
import logging
import time

from msgspec.structs import replace

from mediacrawl import urls
from mediacrawl.connectors.base import Cursor
from mediacrawl.engine.crawl.filters import Filters
from mediacrawl.engine.crawl.image_services import larger_picture
from mediacrawl.engine.crawl.results import Results
from mediacrawl.engine.crawl.scheduling import noindex
from mediacrawl.engine.crawl.scheduling.hosts import Host, Hosts
from mediacrawl.engine.crawl.scheduling.politeness import MAX_ATTEMPTS, Politeness
from mediacrawl.engine.crawl.scope import Scope, is_inventory
from mediacrawl.engine.crawl.scope.actions import switches_language
from mediacrawl.engine.crawl.traps import Traps
from mediacrawl.engine.crawl.traps.novelty import Novelty
from mediacrawl.engine.plan import Claim
from mediacrawl.jobs import Download, Failed, Outcome, Probe, ReadRobots, ReadTdmRules, Skipped
from mediacrawl.settings.site_rules import rule_for
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import LOCAL_HOST, Entry

log = logging.getLogger(__name__)

FIRST_BACKOFF = 1.0
TRACK_WAIT = 0.5
AFTER_ALL_PAGES = noindex.PRIORITY
# Skipping is quick, but a million skips in a row would keep the loop from everything else.
MOST_SKIPS_AT_ONCE = 2000


class Scheduler:
    def __init__(self, store: Store, scope: Scope, traps: Traps, results: Results) -> None:
        self.store, self.frontier, self.scope, self.traps, self.results = store, store.frontier, scope, traps, results
        self.settings, self.filters = scope.settings, Filters(store, scope)
        self.hosts = Hosts(self.settings.delay, self.settings.per_host)
        self.politeness = Politeness(self.frontier, self.hosts, _backoff, self.settings.patience)
        # While this is set, an entry without a record waits for later.
        self.revisits_only = False
        # Whether any entry may wait in the state "later".
        self.any_later = True
        self.noindex = noindex.NoindexFamilies()
        # Jobs that fetch a page again only to compare it, with what it was the first time.
        self.second_looks: dict[Claim, Novelty] = {}
        self._retries: list[tuple[float, str]] = []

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
            self.hosts[entry.host].waits_for_links = False
            self.hosts.wake(entry.host)

    def defer(self, entry: Entry) -> None:
        """It is queued when all else is done."""
        entry.reason = entry.detail = None
        self.frontier.save(entry, "later")
        self.any_later = True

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
        host = self.hosts[entry.host]
        host.unread.pop(entry.url, None)
        host.waits_for_links = False
        self.politeness.adapt(entry, outcome)
        self._wake_if_needed(host)

    def retry(self, entry: Entry, failure: Failed) -> bool:
        """Plans another try, if the failure deserves one."""
        if not failure.transient or entry.attempts >= MAX_ATTEMPTS:
            return False
        log.info("will try again: %s: %s", entry.url, failure.message)
        heapq.heappush(self._retries, (time.monotonic() + _backoff(entry.attempts), entry.url))
        return True

    def _queue_due(self) -> None:
        now = time.monotonic()
        while self._retries and self._retries[0][0] <= now:
            if entry := self.frontier.get(heapq.heappop(self._retries)[1]):
                self.queue(entry)
        self.politeness.give_second_chances(now)

    def _wake_if_needed(self, host: Host) -> bool:
        # An idle host in the line would keep a finished crawl waiting for its delay.
        is_needed = not host.in_line and not host.is_busy and self.frontier.has_queued(host.name)
        if is_needed:
            self.hosts.wake(host.name)
        return is_needed

    def _claim_on(self, host: Host) -> Claim | None:
        if (first := self.traps.second_looks.pop(host.name, None)) and (entry := self.frontier.get(first.url)):
            claim = Claim(replace(self._job(entry, host), known=None), entry)
            self.second_looks[claim] = first
            return claim
        for _ in range(MOST_SKIPS_AT_ONCE):
            if (entry := self.frontier.first_queued(host.name)) is None:
                break
            parts = urls.split(entry.url)
            rules = host.rules.get(parts.scheme)
            if (priority := self._deserved_priority(entry)) < entry.priority:
                entry.priority = priority
                self.frontier.save(entry)
            elif self._awaits_links(entry, host):
                host.waits_for_links = True
                break
            elif objection := self._objection(entry):
                self.frontier.skip(entry, objection.reason, objection.detail)
            elif self.revisits_only and not self.store.records.exist_for(entry):
                self.frontier.save(entry, "later")
            elif rules is None or rules.expired:
                host.held = True
                return Claim(ReadRobots(parts.origin, parts.origin in self.politeness.trusted), entry)
            elif not (rules.allow(entry.url) or self.scope.wants_player(entry)):
                self.frontier.skip(entry, "robots_unavailable" if rules.unavailable else "robots", rules.unavailable)
            elif parts.scheme in host.owes_tdm_rules and not self.scope.wants_player(entry):
                host.owes_tdm_rules.remove(parts.scheme)
                if rules.allow((job := ReadTdmRules(parts.origin, parts.origin in self.politeness.trusted)).url):
                    host.held = True
                    return Claim(job, entry)
            elif host.health.needs_probe(is_last_try=entry.attempts >= MAX_ATTEMPTS - 1):
                host.held = True
                return Claim(self._probe(host, parts.origin), entry)
            elif self._awaits_track(entry):
                self.frontier.save(entry, "active")
                heapq.heappush(self._retries, (time.monotonic() + TRACK_WAIT, entry.url))
            else:
                return Claim(self._download(entry, host), entry)
        return None

    def _deserved_priority(self, entry: Entry) -> float:
        if switches_language(entry):
            return min(entry.priority, AFTER_ALL_PAGES)
        if entry.visited:
            return entry.priority
        is_news = not is_postponed(entry) and self.noindex.holds(entry)
        return min(
            self.traps.priority(entry), self.filters.priority(entry), entry.priority + noindex.PRIORITY * is_news
        )

    def _awaits_links(self, entry: Entry, host: Host) -> bool:
        """What is postponed gives way to the links that pages under way may bring."""
        if not (host.unread and is_postponed(entry)):
            return False
        return self.traps.is_deep(entry) or self.filters.is_on_trial(entry) or not all(host.unread.values())

    def _objection(self, entry: Entry) -> Skipped | None:
        if reason := self.scope.objection(entry):  # An earlier run, with other settings, may have queued it.
            return Skipped(reason)
        if not entry.visited and (evidence := self.filters.objection(entry)):
            return Skipped("filter", evidence)
        if not entry.visited and (trap := self.traps.objection(entry)):
            return Skipped("trap", trap)
        if larger := larger_picture(entry, self.frontier):
            return Skipped("smaller", larger)
        return self.politeness.refused.get(urls.split(entry.url).origin)

    def _probe(self, host: Host, origin: str) -> Probe:
        url = host.health.canary
        rules = host.rules.get(urls.split(url).scheme) if url else None
        url = url if url and rules and rules.allow(url) else origin + "/robots.txt"
        return Probe(url, urls.split(url).origin in self.politeness.trusted)

    def _download(self, entry: Entry, host: Host) -> Download:
        entry.attempts += 1
        self.frontier.save(entry, "active")
        if entry.role in ("seed", "page"):
            host.unread[entry.url] = is_postponed(entry)
        return self._job(entry, host)

    def _job(self, entry: Entry, host: Host) -> Download:
        rule = rule_for(self.settings.sites, entry.url, entry.depth)
        host.chosen_delay = self.settings.delay if rule.delay is None else rule.delay
        host.chosen_slots = rule.per_host or self.settings.per_host
        accept_page = not is_inventory(entry.role) and self.scope.covers(entry)
        known = self.results.known_version(entry)
        request_url = (entry.cursor and Cursor.of(entry.cursor).url) or entry.request_url or entry.url
        return Download(
            entry.url,
            request_url,
            accept_page,
            entry.depth,
            host.delay,
            host.slots,
            known,
            urls.split(entry.url).origin in self.politeness.trusted,
            self.results.rendered_length(entry),
            self.scope.wants_player(entry),
            entry.found.referrer,
            entry.role == "page" and not entry.guessed,
        )

    def _awaits_track(self, entry: Entry) -> bool:
        """A video's captions go first, so that its record is whole when it is first handed on."""
        track = self.frontier.end_of_chain(entry.track) if entry.track else None
        if track is None or track.track or self.hosts[track.host].closed:
            return False
        return track.state in ("queued", "active")


def is_postponed(entry: Entry) -> bool:
    return entry.priority < noindex.PRIORITY / 2


def _backoff(attempts: int) -> float:
    return FIRST_BACKOFF * 2.0 ** (attempts - 1)
