import time

import pytest

import mediacrawl
from mediacrawl.web.control import Control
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
        control.add_seeds([added.url])
        control.retry_failures()
        time.sleep(0.4)
        assert (len(site.requests), added.requests) == (count, [])
        control.resume()
        wait_until(lambda: added.url + "/" in site.records() and site.records()["/2"].status == "ok")
        assert added.asked("/")[0].headers["X-Key"] is None
    finally:
        process.kill()
        process.wait()
    with pytest.raises(mediacrawl.UsageError, match="needs --header"):
        control.resume()


def test_an_order_starts_a_run_with_the_last_settings(serve):
    site, added = serve(binary_tree(7)), serve(binary_tree(7), host="127.0.0.2")
    site.crawl(depth=1)
    control = Control(site.output)
    assert control.state() == "idle"
    control.add_seeds([added.url])
    wait_until(lambda: added.requests and control.state() == "idle")
    assert (len(site.records()), control.failure) == (6, None)


def test_a_seed_with_credentials_is_refused(serve):
    site = serve({"/": page("Home")})
    site.crawl()
    with pytest.raises(mediacrawl.UsageError, match="credentials"):
        Control(site.output).add_seeds([site.url.replace("//", "//me:hush@")])
