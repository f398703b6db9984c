"""Where a page shows a size or a tile of a IIIF picture, the crawl asks the picture's service for the largest."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from msgspec.structs import replace

from mediacrawl.store.frontier import Entry, Frontier
from mediacrawl_extractors import Link, Record, service_of, shows_whole_picture

HINTS = ("manifest", "iiif", "/default.", "/color.", "/gray.", "/info.json")
MANIFEST = re.compile(r"[^?#]*(?:iiif[^?#]*/(?:manifest|collection)(?:\.json)?|/manifest\.json|/info\.json)")
IN_VIEWER = re.compile(r"[?&#](?:manifest|iiif-content)=(https?(?::|%3A)[^&#]+)")


def with_services(record: Record) -> Record:
    """A copy that also links to the services and manifests which its links imply."""
    addresses = " ".join([link.url for link in record.links])
    if record.catalogue or not any(hint in addresses for hint in HINTS):
        return record
    return replace(record, links=[implied for link in record.links for implied in _implied(link)])


def _implied(link: Link) -> Iterator[Link]:
    if link.role in ("link", "download") and MANIFEST.fullmatch(link.url):
        link = replace(link, role="image" if link.url.endswith("/info.json") else "iiif")
    elif service := service_of(link.url):
        yield replace(link, url=service, role="image", guessed=True)
    elif found := IN_VIEWER.search(link.url):
        yield Link(unquote(found[1]) if "%3A" in found[1][:8] else found[1], link.text, "iiif", guessed=True)
    yield link


def awaits_service(entry: Entry) -> bool:
    return entry.role == "file" and not (entry.hops or entry.visited) and service_of(entry.url) is not None


def larger_picture(entry: Entry, frontier: Frontier) -> str | None:
    """The URL that makes this size or tile needless. If the service has failed, there is none."""
    end = frontier.end_of_chain(service_of(entry.url) or "") if awaits_service(entry) else None
    if end is None or end.url == entry.url:
        return None
    # If only the largest size is missing, a smaller one takes its place, but no tile does.
    is_needed = end.state in ("failed", "skipped") and (not service_of(end.url) or shows_whole_picture(entry.url))
    return None if is_needed or (end.state == "done" and end.url.endswith("/info.json")) else end.url
