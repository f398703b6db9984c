"""What is known of a page's requests, without a browser."""

import asyncio
import math
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediacrawl.rendering import transfers
from mediacrawl.rendering.purposes import is_same_site
from mediacrawl.rendering.traffic import Traffic


def test_a_page_is_given_time_to_show_an_answer_that_has_just_come():
    traffic = Traffic("http://a.test/")
    for path, is_content in (("analytics/hit", False), ("prices", True)):
        with traffic.awaiting(object(), transfers.Request(f"http://a.test/{path}", "Fetch")):
            assert traffic.awaits_content(0) == is_content
        assert (traffic.awaits_content(0), traffic.awaits_content(math.inf)) == (False, is_content)


@settings(max_examples=30)
@given(st.lists(st.integers(0, 6), max_size=30))
def test_the_cache_holds_the_most_lately_used_that_fit(asked):
    def download(client, request, scratch):
        downloads.append(request.url)
        return SimpleNamespace(reply=asyncio.create_task(asyncio.sleep(0, transfers.Reply(200))))

    async def ask():
        cache, held = transfers.Transfers(None, None, capacity=3 * transfers.ENTRY_BYTES), []
        for url in map(str, asked):
            downloads.clear()
            await asyncio.gather(*(cache.begin(transfers.Request(url, "Script")).reply for _ in range(2)))
            assert downloads == ([] if url in held else [url])
            held = [*(other for other in held if other != url), url][-3:]

    downloads = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(transfers, "Transfer", download)
        asyncio.run(ask())


@pytest.mark.parametrize(
    ("asked", "page", "is_same"),
    [
        ("api.example.org", "example.org:8080", True),
        ("api.abc.de", "www.abc.de", True),
        ("api.example.co.uk", "www.example.co.uk", True),
        ("adverts.co.uk", "www.example.co.uk", False),
        ("other.github.io", "example.github.io", False),
        ("127.0.0.1:81", "127.0.0.1:82", True),
        ("127.0.0.2", "127.0.0.1", False),
        ("localhost:81", "localhost", True),
    ],
)
def test_a_site_is_its_registered_domain(asked, page, is_same):
    assert is_same_site(f"https://{asked}/data", f"https://{page}/") == is_same
