"""The plan of a crawl: what each outcome means for the frontier."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mediacrawl import urls
from mediacrawl.connectors import CONNECTORS, inventory_roles
from mediacrawl.engine.crawl import scope
from mediacrawl.engine.crawl.given import join_rows
from mediacrawl.engine.crawl.links import Links, successor
from mediacrawl.engine.crawl.listings import Listings, inventory_of
from mediacrawl.engine.crawl.results import Results
from mediacrawl.engine.crawl.scheduling.scheduler import Scheduler
from mediacrawl.engine.crawl.scope import is_inventory
from mediacrawl.engine.crawl.seeds import Seeds, has_login
from mediacrawl.engine.crawl.topic import examples
from mediacrawl.engine.crawl.traps import Traps
from mediacrawl.engine.crawl.traps.session_ids import SessionIds
from mediacrawl.engine.crawl.walls.answers import Answer, Answers
from mediacrawl.engine.crawl.walls.redirects import Redirects
from mediacrawl.engine.lost_assets import queue_for_lost_assets
from mediacrawl.engine.plan import Claim
from mediacrawl.engine.vetting import vet_history
from mediacrawl.errors import Error, Unfinished
from mediacrawl.jobs import (
    Download,
    Extracted,
    Failed,
    Outcome,
    Probe,
    ReadRobots,
    ReadTdmRules,
    Redirected,
    Returned,
    RobotsRead,
    Skipped,
    SkipReason,
    Unchanged,
)
from mediacrawl.settings import Settings
from mediacrawl.settings.topic import Topic
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry
from mediacrawl.store.inbox import AddSeeds, RetryFailures
from mediacrawl.urls.opt_outs import preferences_in, reservations_in
from mediacrawl.urls.robots import Rules, forbids
from mediacrawl.urls.seed_lists import SeedList
from mediacrawl_extractors import Problem, Record, failed_record

log = logging.getLogger(__name__)

# A redirect's target goes first: it may be a signed URL that expires.
REDIRECT_PRIORITY = 1000
MOST_SHOWN = 10
# The failures that show a guess to be wrong. What is too large, say, is there all the same.
NOT_THERE = ("http", "network", "timeout", "redirect_loop")
# Any run may find these lifted.
TRANSIENT_REASONS: tuple[SkipReason, ...] = (
    "robots",
    "robots_unavailable",
    "address",
    "sitemap",
    "catalogue",
    "outage",
)


class Crawl:
    def __init__(
        self,
        seeds: Sequence[str],
        store: Store,
        settings: Settings,
        is_named: bool = True,
        lists: Sequence[SeedList] = (),
    ) -> None:
        self.store, self.frontier, self.settings = store, store.frontier, settings
        self.start_urls = Seeds(seeds, lists, store, settings, is_named)
        self.seeds = seeds = self.start_urls.for_client
        self.follows_up = not settings.refresh and (settings.retry_failed or self.start_urls.are_known)
        self.scope, self.results = scope.Scope(settings, has_login(seeds, settings)), Results(store, settings)
        self.traps = Traps(store, may_cut=not settings.follow_traps)
        self.scheduler = Scheduler(store, self.scope, self.traps, self.results)
        self.links = Links(store, self.scope, self.scheduler, self.results)
        self.listings = Listings(store, self.links)
        self.answers, self.redirects = Answers(store, self.results), Redirects(store, self.results)
        self.session_ids = SessionIds()
        self._under_way: Counter[str] = Counter()
        self._detours: set[str] = set()
        self._host_troubles = store.outages.of_hosts()

    def prepare(self) -> Iterator[None]:
        if self.settings.like:
            yield from self._learn_topic()
        self.start_urls.allow_sites(self.scope.allowed)
        self.frontier.reconsider(TRANSIENT_REASONS)
        if self.store.sources.swap_scope(self.scope.fingerprint):
            self.frontier.reconsider(scope.REASONS)
        self.frontier.queue_by_reading(self.results.staleness.lacks_wanted)
        queue_for_lost_assets(self.store, self.settings, local=False)
        if self.settings.refresh:
            self.frontier.queue_fetched(later_roles=inventory_roles())
            self.store.sources.begin_refresh()
        if self.settings.retry_failed:
            self.frontier.queue_failures(local=False)
            self.frontier.reconsider(["guess"])
        yield from self.start_urls.admit(self.links)
        for url in self.start_urls.served_before():
            self.scheduler.hosts[urls.split(url).host].health.served(url, is_page=True)
        self.answers.unproven = self.store.records.hosts_with_content_queued()
        self.scheduler.revisits_only = self.settings.limit is not None and self.store.records.any_queued()
        self.scheduler.wake_all()
        yield

    def _learn_topic(self) -> Iterator[None]:
        """The words are kept, so that a resumed crawl need not read the examples again."""
        from mediacrawl.engine.crawl.topic.learning import learn_topic

        if self.store.fact("examples") != (identity := examples.identity(self.settings.like)):
            records = []
            for record in examples.read_examples(self.settings, self.seeds, Crawl):
                records.append(record)
                yield
            if not (learnt := learn_topic(records)):
                raise Error("--like: the examples hold only common words")
            self.store.set_fact("learnt_topic", learnt)
            self.store.set_fact("examples", identity)
        topic = " ".join(filter(None, [self.settings.topic, self.store.fact("learnt_topic")]))
        log.warning("the topic, learnt from --like: %s", topic)
        self.links.topic = Topic(self.settings.topic, self.store.fact("learnt_topic"))
        self.start_urls.remember(replace(self.settings, topic=topic, like=()))

    def obey(self, order: AddSeeds | RetryFailures) -> None:
        if isinstance(order, RetryFailures):
            self.frontier.queue_failures(local=False)
            self.frontier.reconsider([*TRANSIENT_REASONS, "guess"])
            self.scheduler.hosts.try_again()
        else:
            for url in order.urls:
                self.scheduler.politeness.trust(url)
            self.start_urls.add(order.urls, self.links)
        self.scheduler.wake_all()

    def counted(self) -> int | None:
        return None if self.scheduler.revisits_only else self.store.records.roots

    def twin(self, sha256: str) -> list[Record]:
        return self.results.twin(sha256)

    def claim(self) -> Claim | None:
        claim = self.scheduler.claim()
        if claim:
            self._under_way[claim.entry.host] += 1
        return claim

    def pause(self) -> float | None:
        pause = self.scheduler.pause()
        if pause is None and not self._under_way and (self.scheduler.any_later or self.scheduler.revisits_only):
            self.scheduler.any_later = self.scheduler.revisits_only = False
            self.answers.unproven.clear()
            site_maps = [name for name, connector in CONNECTORS.items() if connector.is_site_map]
            self.frontier.queue_later(except_roles=() if self.settings.depth is None else site_maps)
            self.scheduler.wake_all()
            return self.scheduler.pause()
        return pause

    def release(self, claim: Claim) -> None:
        self.scheduler.release(claim)

    def settle(self, claim: Claim, outcome: Outcome) -> list[Record]:
        records, host = self._settle(claim, outcome), claim.entry.host
        self._note_trouble(host)
        self._under_way[host] -= 1
        if not self._under_way[host]:
            del self._under_way[host]
            if self.settings.depth is None and not self.scheduler.revisits_only and self.listings.queue_if_idle(host):
                self.scheduler.hosts.wake(host)
        return records

    def _note_trouble(self, name: str) -> None:
        """For those who watch the folder."""
        host = self.scheduler.hosts[name]
        if (trouble := host.closed or host.trouble or "") != self._host_troubles.get(name, ""):
            self._host_troubles[name] = trouble
            self.store.outages.note_host(name, trouble)

    def settle_held(self) -> list[Record]:
        answers = self.answers.release(lambda host: host not in self._under_way and not self.frontier.has_queued(host))
        return [
            record
            for claim, outcome in answers
            for record in self._take(self.frontier.latest(claim.entry), claim, outcome)
        ]

    def _settle(self, claim: Claim, outcome: Outcome) -> list[Record]:
        if isinstance(claim.job, ReadTdmRules):
            self.scheduler.politeness.settle_tdm_rules(self.scheduler.hosts[claim.entry.host], outcome)
            if isinstance(outcome, RobotsRead) and (reservations := reservations_in(outcome.text)) is not None:
                self.results.contexts.note_site(claim.job.origin, reservations=reservations)
            return []
        if isinstance(claim.job, ReadRobots):
            self._settle_robots(claim.job.origin, claim.entry, outcome)
            return []
        if isinstance(claim.job, Probe):
            self.scheduler.politeness.settle_probe(self.scheduler.hosts[claim.entry.host], outcome)
            return []
        if isinstance(outcome, Extracted):
            self.session_ids.strip_links(outcome.records[0])
        if first := self.scheduler.second_looks.pop(claim, None):
            self.scheduler.adapt(claim.entry, outcome)
            if isinstance(outcome, Extracted):
                self.traps.compare(first, outcome.records[0])
                self._queue_to_render(self.store.unrendered.take(claim.entry.host, outcome.to_render))
            return []
        entry = self.frontier.latest(claim.entry)
        self.scheduler.adapt(entry, outcome)
        if entry.visited and isinstance(outcome, Extracted | Unchanged):
            self.answers.note_check(entry, outcome)
        match outcome:
            case Extracted() if not self.answers.withholds(entry, Answer(claim, outcome)):
                return self._take(entry, claim, outcome)
            case Unchanged():
                self.results.confirm(entry, outcome)
            case Returned():
                entry.attempts = max(entry.attempts - 1, 0)
                self.scheduler.queue(entry)
            case Failed() if not self.scheduler.retry(entry, outcome):
                return self._fail(entry, outcome)
            case Redirected(location) if self.results.is_turned_away(entry, outcome):
                return self._fail(entry, Failed("http", f"it redirects to {location.partition('?')[0]} for now"))
            case Redirected():
                return self._redirect(entry, outcome)
            case Skipped("scope") if is_inventory(entry.role):
                return self._fail(entry, Failed("corrupt", "it is a web page"))
            case Skipped(reason, detail):
                entry.hops = 0
                self.results.forget_failure(entry)
                self.frontier.skip(entry, reason, detail)
        return []

    def _take(self, entry: Entry, claim: Claim, outcome: Extracted) -> list[Record]:
        records, connector = outcome.records, self.listings.connector_for(entry, outcome.records)
        entry.signals = " ".join(outcome.signals) or None
        if connector and connector.is_inventory:
            self.results.forget_failure(entry)
            self.start_urls.any_fetched |= entry.role == "seed" and bool(records[0].links)
            self.listings.read_inventory(entry, connector, records)
            return []
        if connector and (file := connector.stands_for(records[0])):
            entry.role = entry.role if entry.role == "seed" else "file"
            kept = self._redirect(entry, Redirected(file, permanent=True))
            self.listings.follow(entry, connector, records)
            return kept
        if _is_open_guess(entry) and entry.likely_kind and records[0].kind == "html":
            self.frontier.skip(entry, "guess", "it is a web page")
            return []
        self.store.unrendered.note(entry, outcome.unrendered)
        self._queue_to_render(self.store.unrendered.take(entry.host, outcome.to_render))
        is_revisit = entry.visited
        self.start_urls.any_fetched |= entry.role == "seed"
        if sameness := self._learn(entry, records[0]):
            self.links.follow(entry, records[0])
            self.frontier.skip(entry, "filter", sameness)
            return []
        self.results.close(entry, records[0], outcome.version)
        if entry.needs_rendering and isinstance(claim.job, Download) and claim.job.rendered_length is None:
            self._queue_to_render([entry.url])  # That became known while its job ran.
        if connector:
            self.listings.follow(entry, connector, records, is_revisit)
        else:
            self.links.follow(entry, records[0], is_revisit)
        return self.results.keep(entry, records)

    def _queue_to_render(self, pages: Sequence[str]) -> None:
        for entry in filter(None, map(self.frontier.get, pages)):
            entry.version, entry.needs_rendering = None, True
            if entry.state == "done" or entry.reason == "filter":
                entry.attempts = 0
                self.scheduler.queue(entry)
            else:
                self.frontier.save(entry)

    def _settle_robots(self, origin: str, entry: Entry, outcome: Outcome) -> None:
        is_final = self.scheduler.politeness.settle_robots(origin, outcome)
        # A page in its place may be a wall, which withdraws nothing.
        if isinstance(outcome, RobotsRead) and not outcome.text.lstrip().startswith("<"):
            self.results.contexts.note_site(origin, preferences=preferences_in(outcome.text))
        if isinstance(outcome, RobotsRead) and self.scope.allowed.has_host(entry.host):
            self.listings.look_for(origin, Rules(outcome.text), entry.source)
        elif isinstance(outcome, Failed) and outcome.unreachable and is_final:
            self.start_urls.fall_back(origin, self.links)

    def wind_up(self) -> Iterator[list[Record]]:
        return join_rows(self.store, self.results)

    def conclude(self) -> None:
        self.listings.withdraw_deleted()
        if any(entry.role == "seed" for entry in self.redirects.settle()):
            self.start_urls.any_fetched = False
        vet_history(self.results.pipeline)
        self.store.commit()
        self.start_urls.check_any_fetched()
        self.start_urls.warn_of_directives()
        waiting = {host.closed: self.frontier.count_queued(host.name) for host in self.scheduler.hosts.closed()}
        if causes := [f"{cause} ({count:,} still queued)" for cause, count in waiting.items() if count]:
            summary = "the crawl is unfinished; the same command continues it"
            raise Unfinished("\n  ".join([summary, *causes[:MOST_SHOWN]]))

    def _learn(self, entry: Entry, record: Record) -> str | None:
        """Returns why it needs no record, if it only repeats another page."""
        entry.noindex = forbids(record, "noindex")
        if record.kind == "html":
            self.scheduler.noindex.observe(entry)
        revived = self.traps.observe(entry, record)
        verdict = self.scheduler.filters.observe(entry, record, is_fresh=not entry.chain_length)
        for spared in (*revived, *verdict.revived):
            self.scheduler.queue(spared)
        return verdict.sameness

    def _fail(self, entry: Entry, failure: Failed) -> list[Record]:
        if inventory := inventory_of(entry):
            self.listings.fail(entry, inventory, failure)
            return []
        self._learn(entry, failed_record(entry.url, Problem(failure.code, failure.message)))
        if _is_open_guess(entry) and failure.code in NOT_THERE:
            self.frontier.skip(entry, "guess", failure.message)
            return []
        return self.results.fail(entry, failure)

    def _redirect(self, entry: Entry, redirect: Redirected) -> list[Record]:
        url = self.session_ids.strip(urls.canonical(redirect.location) or redirect.location, entry.url)
        if is_inventory(entry.role) and not entry.found.referrer and not CONNECTORS[entry.role].may_be_at(url):
            return self._fail(entry, Failed("http", "it is not there"))
        if url != entry.url:
            self.results.forget_failure(entry)
        entry.target, entry.is_moved = url, redirect.permanent
        self.frontier.save(entry, "redirected")
        sources = self.frontier.redirecting_to(url)
        if entry.hops >= urls.MAX_REDIRECTS:
            first = self.frontier.get(sources[0]) or entry
            return self._fail(first, Failed("redirect_loop", f"more than {urls.MAX_REDIRECTS} redirects"))
        found = successor(entry, url)
        found.priority, found.request_url, found.hops = REDIRECT_PRIORITY, redirect.location, entry.hops + 1
        self.redirects.note(entry, target := self.links.admit(found))
        # A circle may yet end: many sites redirect to set a cookie, and then back.
        goes_round = url in sources or (url in self._detours and target.state == "redirected")
        if goes_round:
            self._ask_again(target, redirect.location, found.hops)
        if entry.url in self._detours or (url in sources and url != entry.url and not redirect.permanent):
            self._note_detour(entry)
        end = None if goes_round else self.frontier.end_of_chain(url)
        return self.results.contexts.renew(end) if end else []

    def _note_detour(self, detour: Entry) -> None:
        """It sends each visitor back to where they came from, so the others that were sent there have not moved."""
        self._detours.add(detour.url)
        for other in map(self.frontier.get, self.frontier.redirecting_to(detour.url)):
            is_waiting = other and other.state == "redirected" and other.target == detour.url and not other.is_moved
            if other and is_waiting:
                self._ask_again(other, other.request_url, max(other.hops, detour.hops) + 1)

    def _ask_again(self, entry: Entry, spelling: str | None, hops: int) -> None:
        entry.request_url, entry.hops, entry.attempts = spelling, hops, 0
        self.scheduler.queue(entry)


def _is_open_guess(entry: Entry) -> bool:
    return entry.guessed and not entry.visited
