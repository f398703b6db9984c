"""Brings seeds, links and the targets of redirects into the frontier."""

from collections import deque

from mediacrawl import urls
from mediacrawl.engine.context import add_context, describe, offer_context
from mediacrawl.engine.scheduler import Scheduler
from mediacrawl.engine.scope import Scope, role_of
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry
from mediacrawl_extractors.model import Link, Record

# Where one URL is met in two roles, the one with more right to be fetched stays.
RIGHT_TO_BE_FETCHED = {"sitemap": 0, "page": 1, "file": 2, "feed": 3, "seed": 4}
# What these lead to is part of the page or sitemap, or stands in for it.
NO_HOP = ("frame", "refresh", "sitemap")
# A page with less text than this that refreshes to another is a redirect in all but name.
SIGNPOST_LENGTH = 300
MOST_REMEMBERED = 100_000


class Links:
    def __init__(self, store: Store, scope: Scope, scheduler: Scheduler) -> None:
        self.store, self.scope, self.scheduler = store, scope, scheduler
        # The least depth at which each link was met. Menus repeat on every page, and this keeps them from SQLite.
        self._met: dict[tuple[object, ...], int] = {}
        # Fetched entries of which more is known now: that they are nearer a seed, or better described.
        self._revised: deque[Entry] = deque()

    def follow(self, entry: Entry, record: Record) -> None:
        self._follow(entry, record)
        self._pass_on_revisions()

    def admit(self, found: Entry) -> Entry:
        """Returns the frontier's entry for the URL, which may be an older one."""
        entry = self._admit(found)
        self._pass_on_revisions()
        return entry

    def _follow(self, entry: Entry, record: Record) -> None:
        brings_files = self.scope.brings_files(entry, record)
        if len(self._met) > MOST_REMEMBERED:
            self._met.clear()
        for link in record.links:
            if (url := urls.canonical(link.url)) is None:
                continue
            if link.role == "sitemap" and record.kind == "html" and self.scope.settings.depth is not None:
                continue
            role = role_of(link, url) if brings_files else "page"
            depth = entry.depth + (link.role not in NO_HOP)
            if _is_moved_seed(entry, record, link):
                role = "seed"
            key = (url, role, bool(link.text), bool(link.caption), bool(link.date), bool(link.track))
            if self._met.get(key, depth + 1) <= depth:
                continue
            # A sitemap lists everything, so it says nothing of how near a seed a known URL is.
            if entry.role == "sitemap" and (known := self.store.frontier.get(url)):
                depth = known.depth
            self._met[key] = depth
            self._admit(describe(Entry(url, urls.split(url).host, role, depth, priority=-depth), link, record))

    def _admit(self, found: Entry) -> Entry:
        if found.role == "seed":
            self._widen_scope(found.host)
        entry = self.store.frontier.get(found.url)
        if entry is None:
            self.scheduler.queue(found)
            return found
        nearer = found.depth < entry.depth
        stronger = RIGHT_TO_BE_FETCHED[found.role] > RIGHT_TO_BE_FETCHED[entry.role]
        redirected = found.hops > 0 and entry.state in ("queued", "skipped", "later")
        if not (offer_context(entry, found) or nearer or stronger or redirected):
            return entry
        entry.depth, entry.priority = min(entry.depth, found.depth), max(entry.priority, found.priority)
        entry.role = found.role if stronger else entry.role
        if redirected:
            entry.hops, entry.request_url = found.hops, found.request_url
        if entry.state in ("skipped", "later"):
            self.scheduler.queue(entry)
        else:
            self.store.frontier.save(entry)
            if entry.state in ("done", "redirected"):
                self._revised.append(entry)
        return entry

    def _pass_on_revisions(self) -> None:
        while self._revised:
            entry = self._revised.popleft()
            if entry.target:
                self._admit(successor(entry, entry.target))
            elif record := self.store.records.own(entry):
                add_context(entry, record, self.store)
                self.store.records.amend(entry, record)
                self._follow(entry, record)

    def _widen_scope(self, host: str) -> None:
        if (site := urls.site_of(host)) not in self.scope.sites:
            self.scope.sites.add(site)
            for spelling in (site, "www." + site):
                if self.store.frontier.reconsider(["scope"], spelling):
                    self.scheduler.hosts.wake(spelling)


def successor(entry: Entry, url: str) -> Entry:
    """A new entry for where this one redirects, which inherits how it was found."""
    return Entry(url, urls.split(url).host, entry.role, entry.depth, found=entry.found, track=entry.track)


def _is_moved_seed(entry: Entry, record: Record, link: Link) -> bool:
    return link.role == "refresh" and entry.role == "seed" and len(record.text or "") < SIGNPOST_LENGTH
