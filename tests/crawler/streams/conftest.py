"""Reads a stream in the test's own process."""

import asyncio

import pytest

from mediacrawl import Settings
from mediacrawl.loaders.client import Client
from mediacrawl.streams import fetching, read_stream
from mediacrawl_extractors.dispatch import extract
from mediacrawl_extractors.source import ReadOptions, Source
from tests.crawler.streams.playlists import (
    SEGMENTS,
    InProcess,
)


@pytest.fixture
def read(serve, monkeypatch):
    """Reads a stream whose first playlist is at the site's root, and keeps the site as `read.site`."""
    monkeypatch.setattr(fetching, "PAUSES", (0, 0, 0))

    async def fetch(url, playlist, options):
        client, source = Client(Settings(delay=0), [url]), Source(url, playlist.body, url=url)
        try:
            return await read_stream(client, InProcess(), options, source, extract(source)[0])
        finally:
            await client.close()

    def read(playlist, routes=None, **options):
        read.site = serve(SEGMENTS | (routes or {}))
        return asyncio.run(fetch(read.site.url + "/film.m3u8", playlist, ReadOptions(**options)))

    return read
