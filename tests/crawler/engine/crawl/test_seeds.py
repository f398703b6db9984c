import socket

import pytest

import mediacrawl
from mediacrawl.engine.crawl import seeds as crawl_seeds
from mediacrawl.errors import Error
from mediacrawl.urls import seeds
from tests.crawler.sites import page


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (" a.test/docs?page=2", "http://a.test/docs?page=2"),
        ("https://a.test/", None),
        ("a.test:443", None),
        ("//a.test:443", None),
        ("localhost:8000", None),
        ("me:secret@a.test", None),
        ("a.test/?token=secret", None),
    ],
)
def test_only_a_guessed_https_has_a_plain_alternative(typed, plain):
    assert seeds.plain_alternative(typed) == plain


@pytest.fixture
def site(serve, monkeypatch):
    """Stands in for port 80 of any seed, which is taken for a public one."""
    site = serve({"/": page("Home", "/a"), "/a": page("A")})
    monkeypatch.setattr(seeds, "_is_usually_plain", lambda _: False)
    monkeypatch.setattr(crawl_seeds, "plain_alternative", lambda url: seeds.plain_alternative(url) and site.url + "/")
    return site


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def crawl(typed, site, **settings):
    mediacrawl.crawl(typed, site.output, mediacrawl.Settings(delay=0, timeout=2, allow_private=True, **settings)).wait()


def test_a_site_without_https_is_crawled_over_http(site, closed_port):
    for _ in range(2):
        crawl(closed_port, site)
        assert set(site.records()) == {"/", "/a"}
    assert len(site.asked("/")) == 1


def test_no_fallback_carries_a_header(site, closed_port):
    with pytest.raises(Error, match="cannot connect"):
        crawl(closed_port, site, header=["Authorization: secret"])
    assert not site.requests


def test_no_fallback_follows_a_failed_handshake(site):
    with pytest.raises(Error, match="no secure connection"):
        crawl(site.url.removeprefix("http://"), site)
    assert not site.requests
