import time

import pytest

import mediacrawl
from mediacrawl.web.control import Control
from mediacrawl.web.inputs import parse_typed
from tests.crawler.commands import start
from tests.crawler.sites import NOT_FOUND, binary_tree, page, sequence, wait_until


def test_orders_reach_a_running_crawl(serve):
    site, added = serve(binary_tree(3000)), serve({"/": page("Added")}, host="127.0.0.2")
    site.routes["/2"] = sequence(NOT_FOUND, page("Mended"))
    process = start("crawl", site.url, "-o", site.output, "--delay", 0.05, "--header", "X-Key: hush")
    control = Control(site.output)
    try:
        wait_until(lambda: site.asked("/7"))
        control.pause()
        wait_until(lambda: control.state() == "paused")
        time.sleep(0.3)
        count = len(site.requests)
        control.add([added.url])
        control.retry_failures()
        time.sleep(0.4)
        assert (len(site.requests), added.requests) == (count, [])
        control.resume()
        wait_until(lambda: added.url + "/" in site.records() and site.records()["/2"].status == "ok")
        assert added.asked("/")[0].headers["X-Key"] is None
    finally:
        process.kill()
        process.wait()
    with pytest.raises(mediacrawl.UsageError, match="needs header"):
        control.resume()


def test_an_order_starts_a_run_with_the_last_settings(serve):
    site, added = serve(binary_tree(7)), serve(binary_tree(7), host="127.0.0.2")
    site.crawl(depth=1)
    control = Control(site.output)
    assert control.state() == "idle"
    control.add([added.url])
    wait_until(lambda: added.requests and control.state() == "idle")
    assert (len(site.records()), control.failure) == (6, None)


@pytest.mark.parametrize("typed", ["this is no address", "http//host", "a.test and more", "http://me:hush@a.test/"])
def test_a_typo_or_a_secret_is_refused(typed):
    with pytest.raises(mediacrawl.UsageError, match="credentials" if "hush" in typed else typed):
        parse_typed(f"https://fine.test/\n{typed}")


def settled(control, action):
    action()
    wait_until(lambda: control.state() == "idle")


def test_no_action_raises_the_limit_unasked(serve):
    site = serve(binary_tree(12))
    site.crawl(limit=3)
    control = Control(site.output)
    for action in (control.retry_failures, control.resume, control.refresh, lambda: control.add([site.url + "/9"])):
        settled(control, action)
        assert len(site.records()) == 3
    settled(control, control.lift_limit)
    assert len(site.records()) == 12


def test_a_stopped_extract_resumes_after_a_seed_was_added(serve, tmp_path):
    site, files = serve({"/": page("Home")}), [tmp_path / f"{number}.txt" for number in range(3)]
    for file in files:
        file.write_text(f"Words of {file}")
    mediacrawl.extract(files, site.output, limit=1).wait()
    control = Control(site.output)
    settled(control, lambda: control.add([site.url]))
    settled(control, control.lift_limit)
    assert len(site.records()) == 4


def test_a_failure_is_shown_until_any_later_run(serve):
    site = serve({"/": NOT_FOUND})
    with pytest.raises(mediacrawl.Error):
        site.crawl()
    control = Control(site.output)
    settled(control, control.resume)
    assert site.url in control.failure
    site.routes["/"] = page("Home")
    site.crawl()
    assert control.failure is None
