import time

import pytest

import mediacrawl
from mediacrawl.web.actions import parse_typed
from tests.crawler.commands import start
from tests.crawler.sites import NOT_FOUND, binary_tree, page, sequence, wait_until


def test_orders_reach_a_running_crawl(serve):
    site, added = serve(binary_tree(3000)), serve({"/": page("Added")}, host="127.0.0.2")
    site.routes["/2"] = sequence(NOT_FOUND, page("Mended"))
    process = start("crawl", site.url, "-o", site.output, "--delay", 0.05, "--header", "X-Key: hush")
    try:
        wait_until(lambda: site.asked("/7"))
        steering = mediacrawl.Folder(site.output).steering
        steering.pause()
        wait_until(lambda: steering.state() == "paused")
        time.sleep(0.3)
        count = len(site.requests)
        steering.add([added.url])
        steering.retry_failures()
        time.sleep(0.4)
        assert (len(site.requests), added.requests) == (count, [])
        steering.resume()
        wait_until(lambda: added.url + "/" in site.records() and site.records()["/2"].status == "ok")
        assert added.asked("/")[0].headers["X-Key"] is None
    finally:
        process.kill()
        process.wait()
    settled(steering, steering.resume)
    assert [sentence.partition(",")[0] for sentence in steering.left_out] == [f"{site.url}/ needs --header"]


def test_an_order_starts_a_run_with_the_last_settings(serve):
    site, added = serve(binary_tree(7)), serve(binary_tree(7), host="127.0.0.2")
    site.crawl(depth=1)
    steering = mediacrawl.Folder(site.output).steering
    assert steering.state() == "idle"
    steering.add(added.url)
    wait_until(lambda: added.requests and steering.state() == "idle")
    assert (len(site.records()), steering.failure) == (6, None)


@pytest.mark.parametrize("typed", ["this is no address", "http//host", "a.test and more", "http://me:hush@a.test/"])
def test_a_typo_or_a_secret_is_refused(typed):
    with pytest.raises(mediacrawl.UsageError, match="credentials" if "hush" in typed else typed):
        parse_typed(f"https://fine.test/\n{typed}")


def settled(steering, action):
    action()
    wait_until(lambda: steering.state() == "idle")


def test_no_action_raises_the_limit_unasked(serve):
    site = serve(binary_tree(12))
    site.crawl(limit=3)
    steering = mediacrawl.Folder(site.output).steering
    for action in (steering.retry_failures, steering.resume, steering.refresh, lambda: steering.add([site.url + "/9"])):
        settled(steering, action)
        assert len(site.records()) == 3
    settled(steering, steering.lift_limit)
    assert len(site.records()) == 12


def test_a_stopped_extract_resumes_after_a_seed_was_added(serve, tmp_path):
    site, files = serve({"/": page("Home")}), [tmp_path / f"{number}.txt" for number in range(3)]
    for file in files:
        file.write_text(f"Words of {file}")
    mediacrawl.extract(files, site.output, limit=1).wait()
    steering = mediacrawl.Folder(site.output).steering
    settled(steering, lambda: steering.add([site.url]))
    settled(steering, steering.lift_limit)
    assert len(site.records()) == 4


def test_a_failure_is_shown_until_any_later_run(serve):
    site = serve({"/": NOT_FOUND})
    with pytest.raises(mediacrawl.Error):
        site.crawl()
    steering = mediacrawl.Folder(site.output).steering
    settled(steering, steering.resume)
    assert site.url in steering.failure
    site.routes["/"] = page("Home")
    site.crawl()
    assert steering.failure is None
