"""A host that goes down postpones a crawl. It does not end it, and costs no record."""

import time

import pytest

import mediacrawl
from mediacrawl.store import inbox
from tests.crawler.commands import run
from tests.crawler.sites import HANG_UP, NOT_FOUND, Answer, binary_tree, page, wait_until


def chain(length):
    return {f"/{n or ''}": page(f"Page {n}", *[f"/{n + 1}"][: length - n - 1]) for n in range(length)}


def failing(serve, pages, answer, is_down):
    """Its robots.txt is always served, as by a front server whose site is down behind it."""
    site = serve({"/robots.txt": NOT_FOUND})
    site.routes["*"] = lambda request: answer if is_down(site) else pages.get(request.path, NOT_FOUND)
    return site


@pytest.mark.parametrize("pages", [binary_tree(60), chain(12)], ids=["tree", "chain"])
@pytest.mark.parametrize("answer", [HANG_UP, Answer(status=500)], ids=["dropped", "500"])
def test_an_outage_is_waited_for(serve, pages, answer):
    site = failing(
        serve, pages, answer, lambda site: site.requests[8:] and time.monotonic() < site.requests[8].time + 1
    )
    assert {path: record.status for path, record in site.crawl(patience=60).items()} == dict.fromkeys(pages, "ok")


def test_a_host_that_stays_down_keeps_its_queue_while_others_go_on(serve):
    pages, down = binary_tree(40), [True]
    site = failing(serve, pages, HANG_UP, lambda site: down and len(site.requests) > 10)
    other = serve(binary_tree(30), host="127.0.0.2")
    command = ("crawl", site.url, other.url, "-o", site.output, "--delay", 0, "--patience", 0)
    assert "unfinished" in run(*command, status=1).stderr
    assert {record.status for record in site.records().values()} == {"ok"}
    assert other.url + "/30" in site.records()
    assert "not finished" in run("status", site.output).stdout
    with pytest.raises(mediacrawl.Error, match="unfinished"):
        site.crawl()
    down.clear()
    run(*command)
    assert list(site.changes().values()) == ["new"] * 70


def test_a_site_that_is_down_from_the_start_leaves_a_refresh_unfinished(serve):
    site = serve(binary_tree(5))
    before = site.crawl()
    site.routes = {"*": HANG_UP}
    with pytest.raises(mediacrawl.Error, match="unfinished"):
        site.crawl(refresh=True)
    assert site.records() == before


def test_broken_pages_on_a_sound_host_are_errors(serve):
    broken = {f"/{n}": Answer(status=500) for n in range(12)}
    site = serve({"/": page("Home", *broken)} | broken)
    assert [path for path, record in site.crawl().items() if record.status == "ok"] == ["/"]
    assert {len(site.asked(path)) for path in broken} == {4}


def test_a_seed_that_was_added_during_a_run_is_kept_when_it_restarts(serve):
    site, other = serve(binary_tree(30)), serve(binary_tree(30), host="127.0.0.2")
    with site.holding("/3"), mediacrawl.crawl(site.url, site.output, mediacrawl.Settings(delay=0)) as first:
        next(records := iter(first))
        inbox.post(site.output, inbox.AddSeeds([other.url + "/"]))
        wait_until(lambda: next(records).source.startswith(other.url))
    assert len(site.crawl()) == 60
