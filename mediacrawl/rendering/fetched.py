"""Finds the addresses in the JSON that a page has fetched."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

from ada_url import join_url
from msgspec.structs import replace

from mediacrawl import urls
from mediacrawl.rendering import media
from mediacrawl.rendering.purposes import is_same_site
from mediacrawl_extractors import Link, links_in_data, may_be_iiif

JSON = re.compile(rb"(\xef\xbb\xbf)?\s*[\[{]")
BUCKET = b"<ListBucketResult"
PLAIN_STRING = re.compile(r':\s*"([^"\\<>&]{16,200})')
MOST_STRINGS = 200


def links_in(data: Mapping[str, Sequence[bytes]], page_url: str, markup: str) -> Iterator[Link]:
    for url, bodies in data.items():
        # The crawl reads a catalogue itself, and whole.
        if any(BUCKET in body[:200] for body in bodies):
            yield Link(url, None, "catalogue", guessed=True)
        for text in (body.decode(errors="replace") for body in bodies if JSON.match(body)):
            if may_be_iiif(text):
                yield Link(url, None, "image" if url.endswith("/info.json") else "iiif", guessed=True)
                continue
            # Another site's answer is likely an advert's, unless the page shows some of it.
            strings = islice(PLAIN_STRING.finditer(text), MOST_STRINGS)
            if is_same_site(url, page_url) or any(found[1] in markup for found in strings):
                yield from _resolved(text, url, page_url)


def _resolved(text: str, data_url: str, page_url: str) -> Iterator[Link]:
    is_apart = urls.split(data_url).origin != urls.split(page_url).origin
    for link in links_in_data(text):
        # A file may lie on the page's host, or on the data's.
        for base in (page_url, data_url) if is_apart and link.role != "link" else (page_url,):
            with suppress(ValueError):
                if urls.canonical(url := join_url(base, link.url)) and media.is_resource(url, media.type_by_name(url)):
                    yield replace(link, url=url, track=link.track and join_url(base, link.track))
