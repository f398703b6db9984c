"""Brings seeds, links and the targets of redirects into the frontier."""

from collections import deque

from mediacrawl import urls
from mediacrawl.engine.scheduler import Scheduler
from mediacrawl.engine.scope import Scope, role_of
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry
from mediacrawl_extractors.model import Record

# A seed is wanted whatever it is, and a file wherever it is.
CLAIM_TO_BE_FETCHED = {"page": 0, "file": 1, "seed": 2}
MOST_REMEMBERED = 100_000


class Links:
    def __init__(self, store: Store, scope: Scope, scheduler: Scheduler) -> None:
        self.store, self.scope, self.scheduler = store, scope, scheduler
        # The least depth at which each link was met. Menus repeat on every page, and this keeps them from SQLite.
        self._met: dict[tuple[str, str], int] = {}
        # Fetched pages that turned out to be nearer a seed than was thought, as then are their links.
        self._nearer: deque[Entry] = deque()

    def follow(self, entry: Entry, record: Record) -> None:
        self._follow(entry, record)
        self._pass_on_depths()

    def admit(self, found: Entry) -> Entry:
        """Returns the frontier's entry for the URL, which may be an older one."""
        entry = self._admit(found)
        self._pass_on_depths()
        return entry

    def _follow(self, entry: Entry, record: Record) -> None:
        brings_files, depth = self.scope.brings_files(entry, record), entry.depth + 1
        if len(self._met) > MOST_REMEMBERED:
            self._met.clear()
        for link in record.links:
            if (url := urls.canonical(link.url)) is None:
                continue
            role = role_of(link, url) if brings_files else "page"
            if self._met.get((url, role), depth + 1) > depth:
                self._met[url, role] = depth
                host = urls.split(url).host
                self._admit(Entry(url, host, role, depth, priority=-depth, referrer=entry.url, anchor=link.text))

    def _admit(self, found: Entry) -> Entry:
        if found.role == "seed":
            self._widen_scope(found.host)
        entry = self.store.frontier.get(found.url)
        if entry is None:
            self.scheduler.queue(found)
            return found
        nearer = found.depth < entry.depth
        stronger = CLAIM_TO_BE_FETCHED[found.role] > CLAIM_TO_BE_FETCHED[entry.role]
        redirected = found.hops > 0 and entry.state in ("queued", "skipped")
        if not (nearer or stronger or redirected):
            return entry
        entry.depth, entry.priority = min(entry.depth, found.depth), max(entry.priority, found.priority)
        entry.role = found.role if stronger else entry.role
        if redirected:
            entry.hops, entry.request_url = found.hops, found.request_url
        if entry.state == "skipped":
            self.scheduler.queue(entry)
        else:
            self.store.frontier.save(entry)
            if entry.state in ("done", "redirected"):
                self._nearer.append(entry)
        return entry

    def _pass_on_depths(self) -> None:
        while self._nearer:
            entry = self._nearer.popleft()
            if entry.target:
                self._admit(Entry(entry.target, urls.split(entry.target).host, entry.role, entry.depth))
            elif (record := self.store.records.own(entry)) and record.fetch:
                record.fetch.depth = entry.depth
                self.store.records.amend(entry, record)
                self._follow(entry, record)

    def _widen_scope(self, host: str) -> None:
        if (site := urls.site_of(host)) not in self.scope.sites:
            self.scope.sites.add(site)
            for spelling in (site, "www." + site):
                if self.store.frontier.reconsider(["scope"], spelling):
                    self.scheduler.hosts.wake(spelling)
