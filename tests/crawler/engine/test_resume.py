import random
import signal
import sqlite3
import time
from contextlib import closing

import pytest

from tests.crawler.commands import run, snapshot, start
from tests.crawler.sites import binary_tree, page, wait_until


def crawl_command(site, delay):
    return "crawl", site.url, "-o", site.output, "--delay", delay


def test_kills_lose_nothing_and_double_nothing(serve):
    site = serve(binary_tree(300))
    for count in sorted(random.Random(1).sample(range(1, 280), 5)):
        process = start(*crawl_command(site, 0.005))
        wait_until(lambda count=count: len(site.requests) >= count)
        process.kill()
        process.wait()
    run(*crawl_command(site, 0))
    assert sorted(record["source"] for record in snapshot(site.output)) == sorted(site.url + p for p in site.routes)
    assert len(site.requests) < 600


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_the_snapshot_current(serve, stop):
    site = serve(binary_tree(2000))
    process = start(*crawl_command(site, 0.02))
    wait_until(lambda: len(site.requests) >= 20)
    process.send_signal(stop)
    assert process.wait() == 130
    assert 0 < len(snapshot(site.output)) == len(site.records()) < 2000


def test_a_folder_in_use_is_refused_but_can_be_read(serve):
    site = serve(binary_tree(2000))
    process = start(*crawl_command(site, 0.1))
    try:
        wait_until(lambda: len(site.requests) >= 3)
        assert "in use by another" in run(*crawl_command(site, 0), status=1).stderr
        assert "still queued" in run("status", site.output).stdout
    finally:
        process.kill()
        process.wait()


def test_a_folder_from_a_newer_version_is_left_untouched(serve):
    site = serve({"/": page("Home")})
    site.crawl()
    with closing(sqlite3.connect(site.output / "store.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    before = {path: path.read_bytes() for path in site.output.iterdir()}
    for command in (crawl_command(site, 0), ("status", site.output)):
        assert "newer mediacrawl" in run(*command, status=1).stderr
    assert {path: path.read_bytes() for path in site.output.iterdir()} == before


def test_someone_elses_records_are_not_overwritten(tmp_path):
    (tmp_path / "records.jsonl").write_text("mine")
    run("extract", __file__, "-o", tmp_path, status=2)
    assert (tmp_path / "records.jsonl").read_text() == "mine"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_second_signal_does_not_cut_the_snapshot_short(serve, stop):
    site = serve(binary_tree(2000))
    process = start(*crawl_command(site, 0.005))
    wait_until(lambda: len(site.requests) >= 50)
    for _ in range(2):
        process.send_signal(stop)
        time.sleep(0.005)
    assert process.wait() == 130
    assert 0 < len(snapshot(site.output)) == len(site.records())
