"""Brings seeds, links and the targets of redirects into the frontier."""

from collections import deque

from msgspec.structs import replace

from mediacrawl import urls
from mediacrawl.connectors import inventory_roles
from mediacrawl.engine.crawl.context import describe, offer_context, what_it_tells
from mediacrawl.engine.crawl.image_services import awaits_service, with_services
from mediacrawl.engine.crawl.results import Results
from mediacrawl.engine.crawl.scheduling.scheduler import Scheduler
from mediacrawl.engine.crawl.scope import Scope, is_inventory, likely_kind, role_of
from mediacrawl.hooks import HookError, blaming_hook
from mediacrawl.settings.site_rules import rule_for
from mediacrawl.settings.topic import Topic
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Embedding, Entry
from mediacrawl.urls.robots import forbids
from mediacrawl_extractors import Link, Problem, Record

# Where one URL is met in two roles, the one with more right to be fetched stays.
INVENTORY_RIGHT, LISTING_RIGHT = 0, 3
RIGHTS = {"page": 1, "file": 2, "seed": 4}
# What these lead to is part of the page, stands in for it, or lists the whole site.
NO_HOP = frozenset({"frame", "player", "refresh", *inventory_roles()})
EMBEDDINGS: dict[str, Embedding] = {"frame": "frame", "player": "player", "embed": "embed"}
# These are part of the page, so they are fetched even if it asks that its links be left alone.
EMBEDDED = ("image", "audio", "video", "track")
# A page with less text than this that refreshes to another is a redirect in all but name.
SIGNPOST_LENGTH = 300
# No better link brings back what was skipped for these reasons.
SETTLED = ("repeat", "withdrawn")
MOST_REMEMBERED = 100_000


class Links:
    def __init__(self, store: Store, scope: Scope, scheduler: Scheduler, results: Results) -> None:
        self.store, self.scope, self.scheduler = store, scope, scheduler
        self.contexts, self.hooks, self.topic = results.contexts, results.pipeline.hooks, Topic(scope.settings.topic)
        # The depth, priority and chain length at which each link was met. It keeps menus from SQLite.
        self._met: dict[int, tuple[int, float, float]] = {}
        # Fetched entries of which more is known now: that they are nearer a seed, or better described.
        self._revised: deque[Entry] = deque()
        self._unwanted_inventories = {role for role in inventory_roles() if not scope.wants_inventory(role)}
        self.idle_sources = store.sources.idle_ones()

    def follow(self, entry: Entry, record: Record, is_revisit: bool = False) -> None:
        record = with_services(record)
        if entry.role == "seed":
            self._widen_scope(entry.url, record)
        self.store.frontier.count_inbound(self._follow(entry, record))
        self.contexts.note_page(entry, record, is_revisit)
        self._pass_on_revisions()

    def admit(self, found: Entry) -> Entry:
        """Returns the frontier's entry for the URL, which may be an older one."""
        entry = self._admit(found)
        self._pass_on_revisions()
        return entry

    def take_over(self, entry: Entry, found: Entry) -> bool:
        """Gives another source's entry to the one that has found it, if that was named later or the other skips it."""
        yields = self.idle_sources.get(entry.source or 0)
        if yields is None or not (yields or entry.state == "skipped") or self.scope.objection(found):
            return False
        entry.source = found.source
        return True

    def _follow(self, entry: Entry, record: Record) -> list[str]:
        """Returns the URLs that were taken up."""
        brings_files, relevance = self.scope.brings_files(entry, record), self.topic.relevance(record)
        if len(self._met) > MOST_REMEMBERED:
            self._met.clear()
        followed = []
        nofollow, keeps_embedded = forbids(record, "nofollow"), not forbids(record, "noindex")
        is_seed = entry.role == "seed"
        for link, url in self._wanted_links(entry, record):
            depth = entry.depth + (link.role not in NO_HOP)
            priority = self.topic.priority(link, relevance, depth)
            is_forbidden = nofollow and not (link.role in EMBEDDED and keeps_embedded)
            if not is_forbidden:
                followed.append(url)
            is_signpost = is_seed and _is_signpost(record, link)
            key = hash((url, link.role, link.guessed, brings_files, is_signpost, is_forbidden, what_it_tells(link)))
            if (met := self._met.get(key)) and met[0] <= depth and met[1] >= priority and met[2] <= entry.chain_length:
                continue
            role = "seed" if is_signpost else role_of(link, url) if brings_files else "page"
            # An inventory lists everything, so it says nothing of how near a seed a known URL is.
            if is_inventory(entry.role) and (known := self.store.frontier.get(url)):
                depth = known.depth
            self._met[key] = depth, priority, entry.chain_length
            found = Entry(url, urls.split(url).host, role, depth, priority=priority, likely_kind=likely_kind(link, url))
            found.chain_length, found.chain_start, found.guessed = entry.chain_length, entry.chain_start, link.guessed
            found.source = entry.source
            found.embedded_as = EMBEDDINGS.get(link.role)
            if is_forbidden:
                self._list_forbidden(describe(found, link, record))
            else:
                self._admit(describe(found, link, record))
        return followed

    def _wanted_links(self, entry: Entry, record: Record) -> list[tuple[Link, str]]:
        """Each with its canonical URL."""
        settings = self.scope.settings
        unwanted = self._unwanted_inventories if record.kind == "html" else ()
        links = [
            (link, url) for link in record.links if link.role not in unwanted and (url := urls.canonical(link.url))
        ]
        if (rule := rule_for(settings.sites, entry.url, entry.depth)).follow is not None:
            links = [(link, url) for link, url in links if rule.follows(url) or role_of(link, url) == "file"]
        return [(link, url) for link, url in links if self._hook_allows(link, record)] if settings.hooks else links

    def _hook_allows(self, link: Link, page: Record) -> bool:
        try:
            with blaming_hook():
                return self.hooks.follow_link(link, page)
        except HookError as error:
            page.status, page.error = "error", Problem("hook", str(error))
            return False

    def _list_forbidden(self, found: Entry) -> None:
        if not self.scope.objection(found) and not self.store.frontier.get(found.url):
            self.store.frontier.skip(found, "nofollow")

    def _admit(self, found: Entry) -> Entry:
        if found.role == "seed":
            self._widen_scope(found.url)
        entry = self.store.frontier.get(found.url)
        if entry is None or entry.reason == "nofollow":
            found.id, found.state = (entry.id, entry.state) if entry else (None, found.state)
            self._queue(found)
            return found
        taken_over = self.take_over(entry, found)
        if entry.source in self.idle_sources:
            if offer_context(entry, found):
                self.store.frontier.save(entry)
                self.contexts.renew(entry)
            return entry
        nearer = found.depth < entry.depth
        stronger = _right(found) > _right(entry)
        redirected = found.hops > 0 and entry.state in ("queued", "skipped", "later")
        sooner = found.priority > entry.priority and entry.state == "queued"
        surer = _take_assurances(entry, found)
        if not (offer_context(entry, found) or nearer or stronger or redirected or sooner or surer or taken_over):
            return entry
        entry.depth, entry.priority = min(entry.depth, found.depth), max(entry.priority, found.priority)
        entry.role = found.role if stronger else entry.role
        if redirected:
            entry.hops, entry.request_url = found.hops, found.request_url
        if taken_over and entry.state != "skipped" and (entry.state != "done" or self.scope.settings.refresh):
            self._revised.append(replace(entry))
            self.scheduler.queue(entry)
        elif entry.state in ("skipped", "later") and entry.reason not in SETTLED and not _is_wrong_guess(entry):
            self._queue(entry)
        else:
            self.store.frontier.save(entry)
            if entry.state in ("done", "redirected"):
                self._revised.append(entry)
            elif entry.visited:
                self.contexts.renew(entry)  # It waits for a refresh, which may find it unchanged.
        return entry

    def _queue(self, entry: Entry) -> None:
        """A site's media list waits for its pages, and a size of a picture for the picture's service."""
        waits = (entry.guessed and is_inventory(entry.role) and not entry.hops) or awaits_service(entry)
        if waits and not self.scope.objection(entry):
            self.scheduler.defer(entry)
        else:
            self.scheduler.queue(entry)

    def _pass_on_revisions(self) -> None:
        while self._revised:
            entry = self._revised.popleft()
            if entry.target:
                self._admit(successor(entry, entry.target))
            elif record := self.store.records.extracted(entry):
                self.contexts.renew(entry)
                self._follow(entry, with_services(record))

    def _widen_scope(self, seed: str, record: Record | None = None) -> None:
        allowed, frontier = self.scope.allowed, self.store.frontier
        if not allowed.add(seed, [link.url for link in record.links] if record else None):
            return
        site = urls.site_of(urls.split(seed).host)
        hosts = frontier.hosts_skipped("scope") if allowed.scope == "domain" else []
        for host in {site, "www." + site, *(host for host in hosts if host.endswith("." + site))}:
            if frontier.reconsider(["scope", "player"], host):
                self.scheduler.hosts.wake(host)


def successor(entry: Entry, url: str) -> Entry:
    """A new entry for where this one redirects, which inherits how it was found."""
    return Entry(
        url,
        urls.split(url).host,
        entry.role,
        entry.depth,
        priority=entry.priority,
        found=entry.found,
        track=entry.track,
        guessed=entry.guessed,
        embedded_as=entry.embedded_as,
        chain_length=entry.chain_length,
        chain_start=entry.chain_start,
        source=entry.source,
    )


def _right(entry: Entry) -> int:
    return RIGHTS.get(entry.role, INVENTORY_RIGHT if is_inventory(entry.role) else LISTING_RIGHT)


def _take_assurances(entry: Entry, found: Entry) -> bool:
    """Doubts about a URL yield to a better link to it. Returns whether the entry changed."""
    if entry.visited:
        return False
    before = entry.guessed, entry.chain_length, entry.embedded_as
    entry.guessed = entry.guessed and found.guessed
    if found.embedded_as and entry.embedded_as in (None, "frame"):
        entry.embedded_as = found.embedded_as
    if found.chain_length < entry.chain_length:
        entry.chain_length, entry.chain_start = found.chain_length, found.chain_start
    return before != (entry.guessed, entry.chain_length, entry.embedded_as)


def _is_wrong_guess(entry: Entry) -> bool:
    return entry.reason == "guess" and entry.guessed


def _is_signpost(record: Record, link: Link) -> bool:
    return link.role == "refresh" and len(record.text or "") < SIGNPOST_LENGTH
