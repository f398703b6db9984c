"""Drives the coordinator over made-up sites, with no network, in any order of answers and with kills between."""

import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from mediacrawl import Settings
from mediacrawl.engine.crawl import Crawl
from mediacrawl.jobs import Extracted, Failed, ReadRobots, Redirected, RobotsRead
from mediacrawl.store.folder import open_to_write
from mediacrawl_extractors.model import new_record
from mediacrawl_extractors.model.links import Link

SIZE = 8
NODES = st.integers(0, SIZE - 1)
# Each node is a page with these links, or a redirect to that node.
SITES = st.lists(st.lists(NODES, max_size=3) | NODES, min_size=SIZE, max_size=SIZE)


def url(node):
    return f"http://site.test/{node}"


def answer(site, job):
    if isinstance(job, ReadRobots):
        return RobotsRead("")
    if "/sitemap" in job.url:
        return Failed("http", "HTTP 404", 404)
    node = site[int(job.url.rpartition("/")[2])]
    if isinstance(node, int):
        return Redirected(url(node))
    record = new_record(job.url)
    record.kind, record.text, record.links = "html", job.url, [Link(url(target), None, "link") for target in node]
    return Extracted([record])


def pages_within(site, depth):
    distances = {0: 0}
    for _ in range(SIZE):
        for node, distance in list(distances.items()):
            steps = [(site[node], 0)] if isinstance(site[node], int) else [(target, 1) for target in site[node]]
            for target, cost in steps:
                distances[target] = min(distances.get(target, SIZE), distance + cost)
    return {url(node): d for node, d in distances.items() if d <= depth and isinstance(site[node], list)}


def work(site, store, depth, chance):
    """Returns whether it got to the end."""
    store.frontier.resume()
    crawl, running = Crawl([url(0)], store, Settings(delay=0, per_host=4, depth=depth)), []
    list(crawl.prepare())
    while (running := running + list(iter(crawl.claim, None))) or crawl.pause() is not None:
        if not running:
            continue
        claim = running.pop(chance.randrange(len(running)))
        crawl.settle(claim, answer(site, claim.job))
        crawl.release(claim)
        if chance.random() < 0.6:
            store.commit()
        if chance.random() < 0.05:
            return False
    store.commit()
    assert store.frontier.queued == 0
    return True


@given(SITES, st.integers(0, 4), st.randoms(use_true_random=True))
def test_each_page_in_reach_has_one_record_at_its_true_depth(site, depth, chance):
    with tempfile.TemporaryDirectory() as folder:
        finished = False
        while not finished:
            with open_to_write(Path(folder)) as store:
                finished = work(site, store, depth, chance)
                pages = [(record.source, record.fetch.depth) for record in store.records if record.status == "ok"]
    assert sorted(pages) == sorted(pages_within(site, depth).items())
