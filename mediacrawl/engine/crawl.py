"""The plan of a crawl: what each outcome means for the frontier and the records."""

from collections.abc import Iterator, Sequence

from mediacrawl import urls
from mediacrawl.config import Settings
from mediacrawl.engine import scope
from mediacrawl.engine.context import add_context, share_captions
from mediacrawl.engine.links import Links, successor
from mediacrawl.engine.plan import Claim
from mediacrawl.engine.scheduler import Scheduler
from mediacrawl.engine.sitemaps import Sitemaps, is_sitemap
from mediacrawl.errors import Error
from mediacrawl.jobs import Extracted, Failed, Outcome, ReadRobots, Redirected, RobotsRead, Skipped, explain_skip
from mediacrawl.robots import Rules
from mediacrawl.runner import now
from mediacrawl.seeds import parse_seed
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry, State
from mediacrawl_extractors.model import Fetch, Problem, Record, failed_record

MAX_REDIRECTS = 10
# A redirect's target goes first: it may be a signed URL that expires.
REDIRECT_PRIORITY = 1000


class Crawl:
    def __init__(self, seeds: Sequence[str], store: Store, settings: Settings) -> None:
        self.seeds, self.store, self.frontier = seeds, store, store.frontier
        self.start_urls = list(dict.fromkeys(map(parse_seed, seeds)))
        self.scope = scope.Scope(settings)
        self.scheduler = Scheduler(store.frontier, self.scope, settings)
        self.links = Links(store, self.scope, self.scheduler)
        self.sitemaps = Sitemaps(store.frontier, self.links)
        self._under_way = 0

    def prepare(self) -> Iterator[None]:
        hosts = [entry.host for entry in self.frontier.seeds()] + [urls.split(seed).host for seed in self.start_urls]
        self.scope.sites.update(map(urls.site_of, hosts))
        self.frontier.reconsider(["robots", "robots_unavailable", "address", "sitemap"])
        if self.store.fact("scope") != self.scope.fingerprint:
            self.frontier.reconsider(scope.REASONS)
            self.store.set_fact("scope", self.scope.fingerprint)
        for seed in self.start_urls:
            self.links.admit(Entry(seed, urls.split(seed).host, "seed"))
        self.scheduler.wake_all()
        yield

    def claim(self) -> Claim | None:
        claim = self.scheduler.claim()
        is_idle = claim is None and not self._under_way and self.pause() is None
        # A sitemap has no place in a crawl that counts hops.
        if is_idle and self.scope.settings.depth is None and self.sitemaps.queue_waiting():
            self.scheduler.wake_all()
            claim = self.scheduler.claim()
        self._under_way += claim is not None
        return claim

    def pause(self) -> float | None:
        return self.scheduler.pause()

    def release(self, claim: Claim) -> None:
        self.scheduler.release(claim)

    def settle(self, claim: Claim, outcome: Outcome) -> list[Record]:
        self._under_way -= 1
        if isinstance(claim.job, ReadRobots):
            self.scheduler.settle_robots(claim.job.origin, outcome)
            if isinstance(outcome, RobotsRead) and self.scope.covers(claim.entry):
                self.sitemaps.note(claim.job.origin, Rules(outcome.text).sitemaps)
            return []
        # It may have been found again, nearer a seed, while its job ran.
        entry = self.frontier.get(claim.entry.url) or claim.entry
        match outcome:
            case Extracted(records) if is_sitemap(entry, records):
                self.sitemaps.read(entry, records)
            case Extracted(records):
                self._keep(entry, records, "done")
                share_captions(entry, records[0], self.store)
                self.links.follow(entry, records[0])
                return records
            case Failed() if not self.scheduler.retry(entry, outcome):
                return self._fail(entry, outcome)
            case Redirected(location):
                return self._redirect(entry, location)
            case Skipped("scope") if entry.role == "sitemap":
                return self._fail(entry, Failed("corrupt", "it is a web page"))
            case Skipped(reason, detail):
                entry.hops = 0
                self.frontier.skip(entry, reason, detail)
        return []

    def conclude(self) -> None:
        ends = [entry for seed in self.start_urls if (entry := self.frontier.end_of_chain(seed))]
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
        add_context(entry, records[0], self.store)
        entry.target = entry.request_url = None
        self.frontier.save(entry, state)
        self.store.records.replace(entry, records)

    def _fail(self, entry: Entry, failure: Failed) -> list[Record]:
        if entry.role == "sitemap":
            self.sitemaps.give_up(entry, failure)
            return []
        record = failed_record(entry.url, Problem(failure.code, failure.message))
        record.fetch = Fetch(failure.http_status, now())
        entry.hops = 0
        self._keep(entry, [record], "failed")
        return [record]

    def _redirect(self, entry: Entry, location: str) -> list[Record]:
        url = urls.canonical(location) or location
        if entry.role == "sitemap" and not entry.found.referrer and "sitemap" not in url.lower():
            # Many sites send whatever they lack to their front page.
            return self._fail(entry, Failed("http", "it is not there"))
        entry.target = url
        self.frontier.save(entry, "redirected")
        self.store.records.replace(entry, [])
        sources = self.frontier.redirecting_to(url)
        if entry.hops >= MAX_REDIRECTS:
            first = self.frontier.get(sources[0]) or entry
            return self._fail(first, Failed("redirect_loop", f"more than {MAX_REDIRECTS} redirects"))
        found = successor(entry, url)
        found.priority, found.request_url, found.hops = REDIRECT_PRIORITY, location, entry.hops + 1
        target = self.links.admit(found)
        if url in sources:
            # A circle may yet end: many sites redirect to set a cookie, and then back.
            target.request_url, target.hops, target.attempts = location, found.hops, 0
            self.scheduler.queue(target)
        elif (end := self.frontier.end_of_chain(url)) and (record := self.store.records.own(end)):
            add_context(end, record, self.store)
            self.store.records.amend(end, record)
        return []
