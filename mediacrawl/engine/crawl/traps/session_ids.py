"""Learns whether a parameter such as `sid` holds a host's session id or names its content."""

import re

from mediacrawl import urls
from mediacrawl_extractors import Record

PARAMETER = re.compile(rf"(?<=[?&])({urls.POSSIBLE_SESSION_ID})(?:&|(?=#)|$)", re.IGNORECASE)
# A page gives its session id to this share of its links to its own host, or to links with so many different paths.
MOST_LINKS, MANY_PATHS = 0.75, 4


class SessionIds:
    def __init__(self) -> None:
        # Each host with the name of its parameter.
        self._known: set[tuple[str, str]] = set()

    def strip_links(self, page: Record) -> None:
        carriers = [(link, found) for link in page.links if "?" in link.url and (found := PARAMETER.search(link.url))]
        if not carriers:
            return
        host, origin = urls.split(page.source).host, urls.split(page.source).origin + "/"
        own = [found for _, found in carriers if found.string.startswith(origin)]
        # Ids of content differ from link to link, or are in the page's own address.
        if len(pairs := {found[1] for found in own}) == 1 and (pair := pairs.pop()) not in page.source:
            targets = {urls.split(found.string) for found in own}
            pages = {urls.split(link.url) for link in page.links if link.role == "link" and link.url.startswith(origin)}
            is_on_most = len(targets) > 1 and len(targets) >= MOST_LINKS * len(pages)
            if is_on_most or len({target.path for target in targets}) >= MANY_PATHS:
                self._known.add((host, pair.partition("=")[0]))
        for link, _ in carriers:
            link.url = self.strip(link.url)

    def strip(self, url: str, redirected_from: str | None = None) -> str:
        """An address that redirects to itself with the parameter added has been given a session."""
        if not (found := PARAMETER.search(url)):
            return url
        bare = re.sub(r"[?&](?=#|$)", "", url[: found.start()] + url[found.end() :], count=1)
        is_session = bare == redirected_from or (urls.split(url).host, found[1].partition("=")[0]) in self._known
        return bare if is_session else url
