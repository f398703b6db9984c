"""Makes a record of another site's player, from what its own page and oEmbed say. Its recording is not fetched."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from ada_url import join_url
from msgspec import DecodeError, json

from mediacrawl import urls
from mediacrawl.jobs import Failed, Halt, now
from mediacrawl.loaders import walls
from mediacrawl.loaders.bodies import read_start
from mediacrawl.loaders.client import Client
from mediacrawl.loaders.faults import status_fault
from mediacrawl_extractors import MB, Fetch, Link, Problem, Record, Source, clean_line, clean_text, iso_date, new_record

LARGEST = 2 * MB
GONE_STATUSES = (404, 410)
DISCOVERY = 'link[type="application/json+oembed" i][href]'
# For players whose own pages do not name their oEmbed: the endpoint, and the address that it wants.
PROVIDERS = [
    (re.compile(r"https?://(?:www\.)?youtube(?:-nocookie)?\.com/embed/([\w-]{11})(?![\w-])"),
     "https://www.youtube.com/oembed", r"https://www.youtube.com/watch?v=\1"),
    (re.compile(r"https?://player\.vimeo\.com/video/\d+.*"), "https://vimeo.com/api/oembed.json", r"\g<0>"),
    (re.compile(r"https?://(?:www\.)?dailymotion\.com/embed/video/(\w+)"),
     "https://www.dailymotion.com/services/oembed", r"https://www.dailymotion.com/video/\1"),
    (re.compile(r"https?://open\.spotify\.com/embed/(\w+/\w+)"),
     "https://open.spotify.com/oembed", r"https://open.spotify.com/\1"),
]  # fmt: skip
PLAYS_SOUND = re.compile(r"soundcloud|spotify|bandcamp|mixcloud|podcast|podbean|libsyn|audio|\.fm/")

Extract = Callable[[Source], Awaitable[list[Record]]]


async def read_player(client: Client, url: str, extract: Extract) -> Record:
    """What the embedding page says of it is added by the coordinator, as for any file."""
    record = new_record(url)
    record.status, record.kind = "partial", "audio" if PLAYS_SOUND.search(url) else "video"
    record.error = Problem("player", "it is another site's player, whose recording is not fetched")
    record.fetch, endpoint = Fetch(None, now()), known_endpoint(url)
    try:
        page = await _get(client, url)
    except Halt as halt:
        if isinstance(halt.outcome, Failed) and (halt.outcome.transient or halt.outcome.http_status in GONE_STATUSES):
            raise
    else:
        record.fetch.status = 200
        if not walls.wall_in(page, 200):
            _take_page(record, (await extract(page))[0])
            endpoint = _discovered_endpoint(page) or endpoint
    if endpoint:
        with suppress(Halt, DecodeError, UnicodeError, RecursionError):
            _take_oembed(record, json.decode((await _get(client, endpoint)).read(), type=dict[str, Any]))
    return record


def known_endpoint(url: str) -> str | None:
    for player, endpoint, address in PROVIDERS:
        if found := player.match(url):
            return f"{endpoint}?{urlencode({'url': found.expand(address), 'format': 'json'})}"
    return None


async def _get(client: Client, url: str) -> Source:
    async with client.follow(url, decode=False) as response:
        if response.status != 200:
            raise Halt(status_fault(response))
        is_text = "html" in response.content_type or "json" in response.content_type or "text" in response.content_type
        content = await read_start(response, LARGEST) if is_text else b""
        return Source(url, content, declared_type=response.headers.get("Content-Type"), url=str(response.url))


def _discovered_endpoint(page: Source) -> str | None:
    if (tree := walls.parse(page)) and (link := tree.css_first(DISCOVERY)):
        with suppress(ValueError):
            return urls.canonical(join_url(page.url or page.name, link.attributes["href"] or ""))
    return None


def _take_page(record: Record, page: Record) -> None:
    """Its text is the player's buttons."""
    for name in ("title", "description", "authors", "keywords", "created", "license", "robots"):
        setattr(record, name, getattr(page, name))
    if {link.role for link in page.links} & {"audio", "video"} == {"audio"}:
        record.kind = "audio"


def _take_oembed(record: Record, answer: dict[str, Any]) -> None:
    """It knows the recording's own title, where the player's page may give only its site's name."""
    said = {name: value for name, value in answer.items() if isinstance(value, str)}
    record.title = clean_line(said.get("title")) or record.title
    record.description = clean_text(said.get("description", "")).strip() or record.description
    record.authors = [author] if (author := clean_line(said.get("author_name"))) else record.authors
    record.created = record.created or iso_date(said.get("upload_date"))
    record.kind = "video" if said.get("type") == "video" else record.kind
    if thumbnail := urls.canonical(said.get("thumbnail_url", "")):
        record.links.append(Link(thumbnail, None, "image"))
    record.raw["oembed"] = {name: value for name, value in answer.items() if isinstance(value, str | int | float)}
