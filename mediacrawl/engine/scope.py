"""Which links belong to the crawl."""

from mediacrawl import urls
from mediacrawl.config import Settings
from mediacrawl.jobs import SkipReason
from mediacrawl.store.frontier import Entry, Role
from mediacrawl_extractors.model import Link, Record
from mediacrawl_extractors.registry import formats_by_suffix

# The reasons that `objection` gives, which other seeds or settings can lift.
REASONS: tuple[SkipReason, ...] = ("scope", "depth")
MAY_BE_PAGES = ("link", "frame", "refresh", "canonical")


class Scope:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.sites: set[str] = set()

    @property
    def fingerprint(self) -> str:
        """Changes whenever `objection` might."""
        return repr((sorted(self.sites), self.settings.depth))

    def covers(self, entry: Entry) -> bool:
        """Whether pages are wanted from the entry's host."""
        return urls.site_of(entry.host) in self.sites

    def objection(self, entry: Entry) -> SkipReason | None:
        if len(entry.url) > urls.MAX_LENGTH:
            return "too_long"
        if entry.role != "page":
            return None
        # A link of the site's own that redirects elsewhere is often a download. Only asking can tell.
        if not self.covers(entry) and not entry.hops:
            return "scope"
        return "depth" if self._too_deep(entry) else None

    def brings_files(self, entry: Entry, record: Record) -> bool:
        """Only the crawl's pages, feeds and sitemaps do: documents citing documents would cross the web."""
        is_listing = record.kind in ("html", "feed") or record.raw.get("sitemap")
        is_ours = self.covers(entry) or (entry.role == "feed" and record.kind == "feed")
        return entry.role == "sitemap" or bool(is_listing and is_ours and not self._too_deep(entry))

    def _too_deep(self, entry: Entry) -> bool:
        return self.settings.depth is not None and entry.depth > self.settings.depth


def role_of(link: Link, url: str) -> Role:
    """What a page's link leads to, as far as its markup and its name tell."""
    if link.role == "feed" or link.role == "sitemap":
        return link.role
    if link.role not in MAY_BE_PAGES:
        return "file"
    _, dot, ending = urls.split(url).filename.rpartition(".")
    format = formats_by_suffix().get(dot + ending.lower())
    return "file" if format and format.kind != "html" else "page"
