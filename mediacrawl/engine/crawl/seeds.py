"""Where a crawl starts, and whether it could."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from mediacrawl import urls
from mediacrawl.engine.commands import are_known, options_of
from mediacrawl.engine.crawl.given import ROWS_PER_STEP, end_of_row
from mediacrawl.engine.crawl.links import Links
from mediacrawl.engine.crawl.scope.allowed_sites import AllowedSites
from mediacrawl.errors import NoSeedFetched
from mediacrawl.jobs import explain_skip
from mediacrawl.settings import Settings
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry
from mediacrawl.urls.robots import forbids
from mediacrawl.urls.seed_lists import SeedList, is_list
from mediacrawl.urls.seeds import has_secrets, over_http, parse_seed, parse_seeds, plain_alternative

log = logging.getLogger(__name__)

MOST_CAUSES_SHOWN = 5
# So many noindex pages for each record are worth a warning.
MOSTLY = 3
LOGIN_HEADER = re.compile(r"[^:]*(?:auth|cookie|token|key|session)", re.IGNORECASE)


class Seeds:
    def __init__(
        self, seeds: Sequence[str], lists: Sequence[SeedList], store: Store, settings: Settings, is_named: bool
    ) -> None:
        """Makes them the active sources. If the user has named them, they take these settings for their own.

        A list that the store has already is among the `seeds`, by its address.
        """
        self._lists = [*filter(is_list, seeds), *(each.address for each in lists)]
        seeds = [seed for seed in seeds if not is_list(seed)]
        self.store, self.settings, self.urls = store, settings, parse_seeds(seeds)
        self.any_fetched = False
        self._has_secrets = any(map(has_secrets, seeds))
        self.are_known = not is_named or are_known(store, self._addresses, options_of(settings, self._has_secrets))
        if is_named:
            self.remember(settings)
        for each in lists:
            store.seed_rows.fill(each)
        store.work_on(self._addresses)
        self.for_client: Sequence[str] = [*seeds, *{urls.split(url).origin + "/" for url, _ in self._listed()}]
        # By origin: each seed whose https was a guess, with its http form. Secrets are never sent on a second guess.
        self._guesses: dict[str, dict[str, str]] = {}
        for typed in () if settings.header or settings.cookies or settings.login else seeds:
            if plain := plain_alternative(typed):
                url = parse_seed(typed)
                self._guesses.setdefault(urls.split(url).origin, {})[url] = plain

    @property
    def _addresses(self) -> list[str]:
        return self.urls + self._lists

    def _listed(self) -> Iterator[tuple[str, int]]:
        """The URLs in the lists, each with its source."""
        return chain.from_iterable(map(self.store.seed_rows.urls_of, self._lists))

    def _all_urls(self) -> Iterator[str]:
        return chain(self.urls, (url for url, _ in self._listed()))

    def _ends(self) -> Iterator[Entry]:
        return filter(None, (end_of_row(self.store, url) for url in self._all_urls()))

    def remember(self, settings: Settings) -> None:
        self.settings = settings
        self.store.sources.name(self._addresses, options_of(settings, self._has_secrets))

    def allow_sites(self, allowed: AllowedSites) -> None:
        """For the seeds, and where they have redirected."""
        for url in self._all_urls():
            allowed.add(url)
        for entry in self.store.frontier.seeds():
            allowed.add(entry.url)
            if allowed.scope == "path" and (record := self.store.records.extracted(entry)) and record.sha256:
                allowed.add(entry.url, (link.url for link in record.links))

    def admit(self, links: Links) -> Iterator[None]:
        if links.scope.has_login or self.settings.retry_failed:
            self._queue_walled(links)
        for url in self.urls:
            links.admit(self._entry(url, url))
        for count, (url, source) in enumerate(self._listed(), 1):
            links.admit(Entry(url, urls.split(url).host, "seed", source=source))
            if count % ROWS_PER_STEP == 0:
                yield

    def add(self, seeds: Sequence[str], links: Links) -> None:
        """They join the run under its settings, but are sent neither its headers nor its login."""
        new = [url for url in seeds if url not in self.urls]
        self.store.sources.name(new, options_of(replace(self.settings, header=(), login=None)))
        self.store.sources.activate(new, only=False)
        self.store.frontier.unpark()
        links.idle_sources = self.store.sources.idle_ones()
        self.urls += new
        for url in seeds:
            links.admit(self._entry(url, url))

    def served_before(self) -> Iterator[str]:
        """The seeds, or where they lead, that have given content in an earlier run."""
        own = ((entry, self.store.records.extracted(entry)) for entry in self.store.frontier.seeds() if entry.visited)
        return (entry.url for entry, record in own if record and record.sha256)

    def fall_back(self, origin: str, links: Links) -> None:
        """Nothing takes connections at the origin, so its guessed seeds that it never served are tried over http."""
        guesses = self._guesses.pop(origin, {})
        unserved = [url for url in guesses if (entry := self.store.frontier.get(url)) and not entry.visited]
        is_secret = self.settings.header or self.settings.cookies
        listed = [] if is_secret else self.store.seed_rows.unserved_guesses(origin)
        if unserved or listed:
            log.warning("%s takes no connection; trying http", origin)
        for url in unserved:
            links.admit(self._entry(guesses[url], url))
            self.urls.append(guesses[url])
        for url, source in listed:
            links.admit(Entry(over_http(url), urls.split(url).host, "seed", source=source))

    def check_any_fetched(self) -> None:
        if self.any_fetched:
            return
        # One that still waits was held back by --limit.
        if not any(entry.state in ("done", "queued", "later") or entry.reason == "kind" for entry in self._ends()):
            causes = [f"{entry.url}: {self._cause(entry)}" for entry in islice(self._ends(), MOST_CAUSES_SHOWN)]
            raise NoSeedFetched("\n  ".join(["no seed could be fetched", *causes]))

    def warn_of_directives(self) -> None:
        """Says so where the site's own wishes have left little or nothing to record."""
        frontier, records = self.store.frontier, self.store.records.roots
        if (noindex := frontier.count_noindex()) > records * MOSTLY:
            pages = "1 page says" if noindex == 1 else f"{noindex:,} pages say"
            log.warning("%s noindex, and such pages get no record", pages)
        if not self.any_fetched or "nofollow" not in frontier.count_skipped():
            return
        ends = self._ends()
        closed = (entry for entry in ends if (own := self.store.records.extracted(entry)) and forbids(own, "nofollow"))
        for entry in islice(closed, MOST_CAUSES_SHOWN):
            log.warning("%s says nofollow, so its links were not followed", entry.url)

    def _queue_walled(self, links: Links) -> None:
        """What met a login wall gets another try. The wall that it was redirected to is no part of the site."""
        frontier, records = self.store.frontier, self.store.records
        for trouble in list(records.troubles("login")):
            if (wall := frontier.get(trouble.source)) is None or wall.source in links.idle_sources:
                continue
            sources = [entry for url in frontier.redirecting_to(wall.url) if (entry := frontier.get(url))]
            # A teaser before a paywall is content, and stays.
            if sources and trouble.status == "error" and wall.url not in self.urls and (id := records.own_id(wall)):
                records.erase(id)
                frontier.save(wall, "failed")
                frontier.forget(wall)
            elif wall.state != "queued":
                sources.append(wall)
            for entry in sources:
                entry.attempts = 0
                links.scheduler.queue(entry)

    def _entry(self, url: str, source: str) -> Entry:
        return Entry(url, urls.split(url).host, "seed", source=self.store.sources.id_of(source))

    def _cause(self, entry: Entry) -> str:
        if entry.reason:
            return explain_skip(entry.reason, entry.detail)
        if ((stored := self.store.records.own(entry)) and stored.gone) or self.store.records.were_dropped(entry):
            return "it is gone"
        record = self.store.records.extracted(entry)
        return record.error.message if record and record.error else "it redirects in a circle"


def has_login(seeds: Sequence[str], settings: Settings) -> bool:
    has_secret = any(map(LOGIN_HEADER.match, settings.header)) or any(map(has_secrets, seeds))
    return bool(settings.login or settings.cookies) or has_secret
