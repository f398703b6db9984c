import asyncio
import base64
import json
import sys
import time
from contextlib import closing, contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

import mediacrawl
from mediacrawl.mcp.tools import PAGE_SIZE, Tools, pages_of
from tests.crawler.sites import page, sample_path


@contextmanager
def tools_for(path, **options):
    folder = mediacrawl.Folder(path, create=True)
    with mediacrawl.Session() as session, closing(folder.steering):
        yield Tools(folder, session, **options)


def ended(tools):
    while (status := json.loads(tools.status()))["state"] != "idle":
        time.sleep(0.05)
    return status


def test_the_official_client_searches_reads_and_looks(tmp_path):
    (allowed := tmp_path / "allowed").mkdir()
    (allowed / "long.txt").write_text("A sentence that fills the page.\n\n" * 500 + "The very end.")
    (secret := tmp_path / "secret.txt").write_text("The vault's code")
    (allowed / "link.txt").symlink_to(secret)
    (note := tmp_path / "note.txt").write_text("Puffins nest on the cliff.")
    mediacrawl.extract([note, sample_path(".mp4")], tmp_path / "out").wait()
    arguments = ["-m", "mediacrawl", "mcp", str(tmp_path / "out"), "--allow", str(allowed)]

    async def use():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:

            async def call(name, fails=False, **arguments):
                result = await client.call_tool(name, arguments)
                assert result.is_error == fails, result
                return result.content[0]

            listed = {tool.name for tool in (await client.list_tools()).tools}
            assert listed == {"search", "read", "keyframe", "crawl", "status"}
            [hit] = json.loads((await call("search", query="puffin")).text)["hits"]
            assert (hit["source"], hit["text"]) == (str(note), "Puffins nest on the cliff.")
            assert "Puffins nest" in (await call("read", source=hit["id"])).text
            assert "Page: 1 of 2" in (await call("read", source=str(allowed / "long.txt"))).text
            assert "The very end." in (await call("read", source=str(allowed / "long.txt"), page=2)).text
            for outside in (secret, allowed / "link.txt", allowed / ".." / "secret.txt", f"file://{secret}", allowed):
                assert "no file in an allowed folder" in (await call("read", fails=True, source=str(outside))).text
            frame = await call("keyframe", source=str(sample_path(".mp4")), time=1)
            assert base64.b64decode(frame.data).startswith(b"\xff\xd8")

    asyncio.run(use())


def test_no_private_address_is_reached_even_as_a_seed(tmp_path, serve):
    site = serve({"/": page("Intranet")})
    # What the user allowed for one crawl is not lent to the agent's.
    mediacrawl.crawl(serve({"/": page("Other")}).url, tmp_path / "out", allow_private=True, delay=0).wait()
    with tools_for(tmp_path / "out") as tools:
        for url in (site.url, site.url.replace("127.0.0.1", "localhost")):
            with pytest.raises(mediacrawl.Error, match="private address"):
                tools.read(url)
        tools.crawl(site.url)
        assert "private address" in ended(tools)["sources"][-1]["cause"]
    assert not site.requests


def test_a_crawl_is_bounded_where_the_user_allows_it(tmp_path, serve):
    site = serve({"/": page("Home", "/a", "/b", "/c")} | {f"/{name}": page(name) for name in "abc"})
    with tools_for(tmp_path / "out", private=True) as tools:
        assert "Title: b" in tools.read(site.url + "/b")
        with pytest.raises(mediacrawl.UsageError, match="limit"):
            tools.crawl(site.url, limit=10**6)
        tools.crawl(site.url, limit=2)
        assert ended(tools)["records"] == 2


@settings(max_examples=30)
@given(st.lists(st.tuples(st.sampled_from(["a", "a ", "b\n", "\n\n"]), st.integers(0, 9000)), max_size=6))
def test_pages_are_the_whole_text(runs):
    pages = pages_of(text := "".join(piece * times for piece, times in runs))
    assert ("".join(pages), max(map(len, pages)) <= PAGE_SIZE) == (text, True)
