"""Which opt-outs hold for a resource beyond its own: its site's, its headers', and those of pages that show it."""

from mediacrawl import urls
from mediacrawl.engine.crawl.context.mentions import mentions_of
from mediacrawl.engine.crawl.scope import role_of
from mediacrawl.store.folder import Store
from mediacrawl.store.frontier import Entry
from mediacrawl.store.layers import OptOuts
from mediacrawl.urls.opt_outs import prevailing
from mediacrawl_extractors import NO_IMAGE_AI, Record

SHOWN = ("image", "audio", "video", "track", "embed")


def opt_outs_of(entry: Entry, record: Record, store: Store) -> OptOuts:
    signals = prevailing(_of_site(entry, store), (entry.signals or "").split(), record.robots)
    if record.kind not in ("html", "feed"):
        of_pages = {signal for mention in mentions_of(entry) for signal in mention.opt_out}
        signals |= of_pages if record.kind in ("image", "video") else of_pages - {NO_IMAGE_AI}
    return OptOuts(sorted(signals))


def passed_to_files(entry: Entry, page: Record, store: Store) -> dict[str, list[str]]:
    """The page's signals, by the URL of each file that it shows, or that it links to on its own site."""
    headers = (entry.signals or "").split()
    if not (with_site := sorted(prevailing(_of_site(entry, store), headers, page.robots).union(page.opt_out))):
        return {}
    own = sorted(prevailing((), headers, page.robots).union(page.opt_out))
    passed, here = {}, urls.split(entry.url)
    for link in page.links:
        if not (url := urls.canonical(link.url)):
            continue
        there, is_file = urls.split(url), role_of(link, url) == "file"
        if link.role in SHOWN or link.thumbnail or (is_file and urls.site_of(there.host) == urls.site_of(here.host)):
            # On the page's own origin, the site's rules say for themselves which files they cover.
            passed[link.url] = own if there.origin == here.origin else with_site
    return {url: signals for url, signals in passed.items() if signals}


def _of_site(entry: Entry, store: Store) -> set[str]:
    return store.site_signals.get(urls.split(entry.url).origin).of(entry.url)
