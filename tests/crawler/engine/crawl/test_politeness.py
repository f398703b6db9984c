import time
from email.utils import formatdate

import pytest

from mediacrawl import Error, SiteRule
from mediacrawl.engine.crawl.scheduling.hosts import Host
from mediacrawl.urls import robots
from mediacrawl_extractors.model import new_record
from tests.crawler.sites import Answer, binary_tree, moved, page, sample, sequence, text, wait_until


@pytest.mark.parametrize("when", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)])
def test_retry_after_pauses_the_whole_host(serve, when):
    site = serve({"/": page("Home", "/a", "/b"), "/b": page("B")})
    site.routes["/a"] = lambda _: (
        page("A") if site.asked("/a")[1:] else Answer(status=429, headers={"Retry-After": when()})
    )
    assert {record.status for record in site.crawl(per_host=1, delay=0.1).values()} == {"ok"}
    assert site.asked("/b")[0].time - site.asked("/a")[0].time >= 1


def test_a_host_that_wants_a_day_is_left_for_the_next_run(serve):
    site = serve({"/": page("Home", "/a", "/b"), "/b": page("B")})
    site.routes["/a"] = sequence(Answer(status=503, headers={"Retry-After": "86400"}), page("A"))
    with pytest.raises(Error, match=r"unfinished(.|\n)*24 hours \(3 still queued"):
        site.crawl(per_host=1, delay=0.1)
    assert set(site.records()) == {"/"}
    assert set(site.crawl()) == {"/", "/a", "/b"}


def test_a_host_that_strains_gets_room_until_it_recovers():
    host = Host("a.test", chosen_delay=0.1, chosen_slots=4)
    for wait in (0.1, 0.1, 3, 4):
        host.answered(wait)
    assert (host.delay, host.slots) == (0.5, 1)
    for _ in range(30):
        host.answered(0.1)
    assert (host.delay, host.slots) == (0.1, 4)


def test_busy_answers_slow_the_crawl(serve):
    site = serve({"/": page("Home", "/a", "/b"), "/a": sequence(Answer(status=503), page("A")), "/b": page("B")})
    site.crawl(per_host=1)
    assert site.asked("/a")[1].time - site.asked("/a")[0].time >= 0.2


@pytest.mark.parametrize(
    ("answer", "allowed"), [(Answer(status=403), True), (moved("/rules"), False), (moved("/robots.txt"), True)]
)
def test_robots_txt_by_its_status(serve, answer, allowed):
    site = serve({"/": page("Home", "/a"), "/a": page("A"), "/robots.txt": answer})
    site.routes["/rules"] = text("User-agent: *\nDisallow: /a")
    assert ("/a" in site.crawl()) == allowed


def test_a_robots_txt_that_failed_is_asked_for_again_in_the_same_run(serve, monkeypatch):
    monkeypatch.setattr(robots, "UNAVAILABLE_LIFETIME", 0.2)
    other = serve(
        {"/robots.txt": sequence(*[Answer(status=500)] * 4, text("")), "/a.txt": text("Words")}, host="127.0.0.2"
    )
    site = serve({"/": page("Home", other.url + "/a.txt", "/slow")})
    site.routes["/slow"] = lambda _: wait_until(lambda: other.asked("/a.txt")) or page("Slow")
    assert other.url + "/a.txt" in site.crawl(allow_private=True)
    assert other.paths[:5] == ["/robots.txt"] * 5


def test_robots_txt_is_read_again_when_it_is_old(serve, monkeypatch):
    monkeypatch.setattr(robots, "LIFETIME", 0.5)
    site = serve(binary_tree(8) | {"/robots.txt": sequence(text("User-agent: *\nDisallow: /2"), text(""))})
    site.routes["/7"] = lambda _: time.sleep(0.6) or page("Late", "/5")
    assert "/2" in site.crawl()


@pytest.mark.parametrize(
    ("header", "noindex"),
    [
        ("NOINDEX, nofollow", True),
        ("none", True),
        ("mediacrawl: noindex", True),
        ("otherbot: nofollow, noindex", False),
        ("max-image-preview: none", False),
        ("unavailable_after: 25 Jun 2010 15:00:00 PST, noindex", True),
    ],
)
def test_x_robots_tag(header, noindex):
    record = new_record("a")
    robots.add_directives(record, [header])
    assert robots.forbids(record, "noindex") == noindex


def test_noindex_hides_a_page_and_nofollow_its_links_but_not_its_pictures(serve):
    site = serve({"/": page("Home", "/end", head='<meta name="robots" content="noindex">'), "/a.jpg": sample(".jpg")})
    site.routes["/end"] = page(
        "End", "/beyond", body='<img src="/a.jpg">', head='<meta name="robots" content="nofollow">'
    )
    assert set(site.crawl()) == {"/end", "/a.jpg"}


def test_a_site_rule_sets_the_pace(serve):
    site = serve(binary_tree(4))
    site.crawl(per_host=8, sites=[SiteRule(url=r"/\d$", delay=0.3)])
    assert site.asked("/4")[0].time - site.asked("/")[0].time >= 0.55
