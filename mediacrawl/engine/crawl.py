"""The plan of a crawl: what each outcome means for the frontier and the records."""

from collections.abc import Iterator, Sequence

from mediacrawl import urls
from mediacrawl.config import Settings
from mediacrawl.engine import scope
from mediacrawl.engine.links import Links
from mediacrawl.engine.plan import Claim
from mediacrawl.engine.scheduler import Scheduler
from mediacrawl.errors import Error
from mediacrawl.jobs import Extracted, Failed, Outcome, ReadRobots, Redirected, Skipped, explain_skip
from mediacrawl.runner import now
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry, State
from mediacrawl_extractors.model import Fetch, Problem, Record, failed_record

MAX_REDIRECTS = 10
# A redirect's target goes first: it may be a signed URL that expires.
REDIRECT_PRIORITY = 1000


class Crawl:
    def __init__(self, seeds: Sequence[str], store: Store, settings: Settings) -> None:
        self.seeds, self.store, self.frontier = seeds, store, store.frontier
        self.scope = scope.Scope(settings)
        self.scheduler = Scheduler(store.frontier, self.scope, settings)
        self.links = Links(store, self.scope, self.scheduler)

    def prepare(self) -> Iterator[None]:
        hosts = [entry.host for entry in self.frontier.seeds()] + [urls.split(seed).host for seed in self.seeds]
        self.scope.sites.update(map(urls.site_of, hosts))
        self.frontier.reconsider(["robots", "robots_unavailable", "address"])
        if self.store.fact("scope") != self.scope.fingerprint:
            self.frontier.reconsider(scope.REASONS)
            self.store.set_fact("scope", self.scope.fingerprint)
        for seed in self.seeds:
            self.links.admit(Entry(seed, urls.split(seed).host, "seed"))
        self.scheduler.wake_all()
        yield

    def claim(self) -> Claim | None:
        return self.scheduler.claim()

    def pause(self) -> float | None:
        return self.scheduler.pause()

    def release(self, claim: Claim) -> None:
        self.scheduler.release(claim)

    def settle(self, claim: Claim, outcome: Outcome) -> list[Record]:
        if isinstance(claim.job, ReadRobots):
            self.scheduler.settle_robots(claim.job.origin, outcome)
            return []
        # It may have been found again, nearer a seed, while its job ran.
        entry = self.frontier.get(claim.entry.url) or claim.entry
        match outcome:
            case Extracted(records):
                self._keep(entry, records, "done")
                self.links.follow(entry, records[0])
                return records
            case Failed() if not self.scheduler.retry(entry, outcome):
                return self._fail(entry, outcome)
            case Redirected(location):
                return self._redirect(entry, location)
            case Skipped(reason, detail):
                entry.hops = 0
                self.frontier.skip(entry, reason, detail)
        return []

    def conclude(self) -> None:
        ends = [self._end_of_chain(seed) for seed in self.seeds]
        # One that is still queued was held back by --limit.
        if not any(entry.state in ("done", "queued") for entry in ends):
            causes = [f"{entry.url}: {self._cause(entry)}" for entry in ends[:5]]
            raise Error("\n  ".join(["no seed could be fetched", *causes]))

    def _cause(self, entry: Entry) -> str:
        if entry.reason:
            return explain_skip(entry.reason, entry.detail)
        record = self.store.records.own(entry)
        return record.error.message if record and record.error else "it redirects in a circle"

    def _keep(self, entry: Entry, records: list[Record], state: State) -> None:
        fetch = records[0].fetch = records[0].fetch or Fetch()
        fetch.depth, fetch.referrer, fetch.anchor = entry.depth, entry.referrer, entry.anchor
        fetch.redirects = [url for url in self.frontier.redirecting_to(entry.url) if url != entry.url]
        entry.target = entry.request_url = None
        self.frontier.save(entry, state)
        self.store.records.replace(entry, records)

    def _fail(self, entry: Entry, failure: Failed) -> list[Record]:
        record = failed_record(entry.url, Problem(failure.code, failure.message))
        record.fetch = Fetch(failure.http_status, now())
        entry.hops = 0
        self._keep(entry, [record], "failed")
        return [record]

    def _redirect(self, entry: Entry, location: str) -> list[Record]:
        url = urls.canonical(location) or location
        entry.target = url
        self.frontier.save(entry, "redirected")
        self.store.records.replace(entry, [])
        sources = self.frontier.redirecting_to(url)
        if entry.hops >= MAX_REDIRECTS:
            first = self.frontier.get(sources[0]) or entry
            return self._fail(first, Failed("redirect_loop", f"more than {MAX_REDIRECTS} redirects"))
        found = Entry(url, urls.split(url).host, entry.role, entry.depth, priority=REDIRECT_PRIORITY)
        found.referrer, found.anchor = entry.referrer, entry.anchor
        found.request_url, found.hops = location, entry.hops + 1
        target = self.links.admit(found)
        if url in sources:
            # A circle may yet end: many sites redirect to set a cookie, and then back.
            target.request_url, target.hops, target.attempts = location, found.hops, 0
            self.scheduler.queue(target)
        elif (end := self._end_of_chain(url)) and (record := self.store.records.own(end)) and record.fetch:
            record.fetch.redirects = self.frontier.redirecting_to(end.url)
            self.store.records.amend(end, record)
        return []

    def _end_of_chain(self, url: str) -> Entry:
        passed = set()
        while True:
            entry = self.frontier.get(url)
            assert entry
            passed.add(url)
            if entry.target is None or entry.target in passed or not self.frontier.get(entry.target):
                return entry
            url = entry.target
