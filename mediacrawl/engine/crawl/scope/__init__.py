"""Which links belong to the crawl."""

import re
from functools import lru_cache

from mediacrawl import urls
from mediacrawl.connectors import CONNECTORS, inventory_roles, recognize
from mediacrawl.engine.crawl.scope.actions import acts
from mediacrawl.engine.crawl.scope.allowed_sites import AllowedSites
from mediacrawl.jobs import SkipReason
from mediacrawl.settings import Settings
from mediacrawl.store.frontier import Entry, Role
from mediacrawl_extractors import MANIFESTS, Format, Kind, Link, Record, formats_by_suffix

# The reasons that other seeds or settings can lift.
REASONS: tuple[SkipReason, ...] = ("scope", "player", "depth", "pattern", "kind", "action", "trap", "filter")
MAY_BE_PAGES = ("link", "frame", "player", "refresh", "canonical")
# Feeds and sitemaps go by these names.
MAY_BE_LISTINGS = ("application/xml", "application/gzip")
INVENTORIES = frozenset(inventory_roles())


class Scope:
    def __init__(self, settings: Settings, has_login: bool = False) -> None:
        self.settings, self.has_login = settings, has_login
        self.allowed = AllowedSites(settings.scope)
        self._include = [re.compile(pattern) for pattern in settings.include]
        self._exclude = [re.compile(pattern) for pattern in settings.exclude]

    @property
    def fingerprint(self) -> str:
        """Changes whenever one of `REASONS` might be lifted."""
        names = ("scope", "depth", "include", "exclude", "kinds", "follow_traps", "follow_actions", "players")
        return repr((self.allowed.fingerprint, self.has_login, [getattr(self.settings, name) for name in names]))

    def covers(self, entry: Entry) -> bool:
        """Whether a page is wanted at the entry's address. A frame may lie in any folder, and an embed anywhere."""
        if entry.embedded_as == "embed":
            return True
        is_anywhere = entry.embedded_as is not None or entry.role == "seed"
        return self.allowed.has_host(entry.host) and (is_anywhere or self.allowed.has_path(entry.url))

    def wants_player(self, entry: Entry) -> bool:
        return self.settings.players and entry.embedded_as == "player" and not self.covers(entry)

    def objection(self, entry: Entry) -> SkipReason | None:
        if len(entry.url) > urls.MAX_LENGTH:
            return "too_long"
        if entry.role == "seed" or (is_inventory(entry.role) and CONNECTORS[entry.role].is_site_map):
            return None
        if is_inventory(entry.role):
            return "pattern" if self._is_excluded(entry) else None
        if not self._fits_patterns(entry):
            return "pattern"
        if self.settings.kinds and entry.likely_kind and entry.likely_kind not in self.settings.kinds:
            return "kind"
        # A link of the site's own that redirects elsewhere is often a download. Only asking can tell.
        if entry.role == "page" and not (self.covers(entry) or entry.hops or self.wants_player(entry)):
            return "player" if entry.embedded_as == "player" else "scope"
        if not self.settings.follow_actions and acts(entry, self.has_login):
            return "action"
        return "depth" if entry.role == "page" and self._too_deep(entry) else None

    def brings_files(self, entry: Entry, record: Record) -> bool:
        """Only the crawl's pages, listings and data do: documents citing documents would cross the web."""
        if is_inventory(entry.role):
            # A sitemap lists the files of the whole site, not those of one folder.
            return self.settings.scope != "path" or not CONNECTORS[entry.role].is_site_map
        if (connector := recognize([record])) and connector.is_one_work(record):
            return True
        is_data = record.kind == "text" and any(link.guessed or link.role == "catalogue" for link in record.links)
        # A page's own feed may be kept on another host.
        is_ours = self.allowed.has_host(entry.host) or (connector and connector.name == entry.role)
        return bool((record.kind == "html" or connector or is_data) and is_ours and not self._too_deep(entry))

    def wants_inventory(self, role: Role) -> bool:
        """For one that a page names. It lists the whole site, and says nothing of depth."""
        return self.settings.depth is None and (self.settings.scope != "path" or CONNECTORS[role].is_site_map)

    def _is_excluded(self, entry: Entry) -> bool:
        return any(pattern.search(entry.url) for pattern in self._exclude)

    def _fits_patterns(self, entry: Entry) -> bool:
        if self._is_excluded(entry):
            return False
        # Where an included link redirects is included too.
        return not self._include or entry.hops > 0 or any(pattern.search(entry.url) for pattern in self._include)

    def _too_deep(self, entry: Entry) -> bool:
        return self.settings.depth is not None and entry.depth > self.settings.depth


def is_inventory(role: Role) -> bool:
    return role in INVENTORIES


def role_of(link: Link, url: str) -> Role:
    """What a page's link leads to, as far as its markup and its name tell."""
    if link.role in CONNECTORS:
        return link.role
    if link.role not in MAY_BE_PAGES:
        return "file"
    format = _format_by_name(url)
    return "file" if format and format.kind != "html" else "page"


def likely_kind(link: Link, url: str) -> Kind | None:
    """What the link plainly leads to. None also for what may lead on, and for captions, which others need."""
    format = _format_by_name(url)
    if link.role in (*CONNECTORS, "track") or (format and (format.kind == "feed" or format.mime in MANIFESTS)):
        return None
    if link.role == "image" or link.role == "audio":
        return link.role
    if format is None or format.kind == "html" or format.mime in MAY_BE_LISTINGS:
        return "video" if link.role == "video" else None
    return format.kind


@lru_cache(maxsize=20_000)
def _format_by_name(url: str) -> Format | None:
    return formats_by_suffix().get(urls.split(url).suffix)
