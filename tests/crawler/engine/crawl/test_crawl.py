import gzip
import time

import pytest

import mediacrawl
from tests.crawler.sites import HANG_UP, Answer, binary_tree, moved, page, sample, sequence, text, wait_until


def test_pages_come_breadth_first(serve):
    site = serve(binary_tree(15))
    records = site.crawl(per_host=1)
    assert {path: record.fetch.depth for path, record in records.items()} == {
        "/" if n == 1 else f"/{n}": n.bit_length() - 1 for n in range(1, 16)
    }
    assert site.paths[:4] == ["/robots.txt", "/", "/2", "/3"]


def test_a_file_knows_where_it_was_found(serve):
    site = serve({"/": page("Home", body='<a href="/get?id=1">The report</a>'), "/get?id=1": sample(".pdf")})
    record = site.crawl()["/get?id=1"]
    assert (record.kind, record.status, record.fetch.status) == ("pdf", "ok", 200)
    assert (record.fetch.referrer, record.fetch.anchor) == (site.url + "/", "The report")


def test_depth_binds_pages_not_their_files_and_can_be_raised(serve):
    site = serve({"/": page("Home", "/a", "/a.pdf"), "/a": page("A", "/b"), "/b": page("B"), "/a.pdf": sample(".pdf")})
    assert set(site.crawl(depth=0)) == {"/", "/a.pdf"}
    assert site.skipped()["/a"] == "depth"
    assert set(site.crawl(depth=2)) >= set(site.routes)
    assert len(site.asked("/")) == 1


def test_depth_is_the_shortest_way_even_if_that_is_found_late(serve):
    def slow(_):
        while not site.asked("/target"):
            time.sleep(0.01)
        time.sleep(0.3)
        return page("Slow", "/target")

    site = serve({"/": page("Home", "/slow", "/a"), "/slow": slow, "/a": page("A", "/b"), "/b": page("B", "/target")})
    site.routes |= {"/target": page("Target", "/beyond"), "/beyond": page("Beyond")}
    records = site.crawl(depth=3)
    assert (records["/target"].fetch.depth, records["/beyond"].fetch.depth) == (2, 3)


def test_the_limit_is_exact_and_can_be_raised(serve):
    site = serve(binary_tree(40))
    assert len(site.crawl(limit=7, per_host=8)) == 7
    assert len(site.crawl(limit=12, per_host=8)) == 12
    assert len([path for path in site.paths if path[1:].isdigit()]) == 11


def test_other_hosts_give_files_but_no_pages(serve):
    other = serve({"/a.pdf": sample(".pdf"), "/blob": sample(".mp3"), "*": page("Elsewhere")}, host="127.0.0.2")
    site = serve({"/": page("Home", other.url + "/a.pdf", other.url + "/about", "/download", "/away")})
    site.routes |= {"/download": moved(other.url + "/blob"), "/away": moved(other.url + "/landing")}
    assert set(site.crawl(allow_private=True)) == {"/", other.url + "/a.pdf", other.url + "/blob"}
    assert not other.asked("/about")


def test_a_seeds_redirect_moves_the_scope(serve):
    new_home = serve(binary_tree(3), host="127.0.0.2")
    site = serve({"/": moved(new_home.url)})
    assert set(site.crawl(allow_private=True)) == {new_home.url + path for path in new_home.routes}


def test_a_target_lists_all_that_redirect_to_it(serve):
    site = serve({"/": page("Home", "/new", "/old"), "/new": page("New", "/older"), "/old": moved("/new", 301)})
    site.routes["/older"] = moved("old")
    records = site.crawl()
    assert set(records) == {"/", "/new"}
    assert records["/new"].fetch.redirects == [site.url + "/old", site.url + "/older"]
    assert len(site.asked("/new")) == len(site.asked("/old")) == 1


def test_a_redirect_to_set_a_cookie_is_no_loop(serve):
    site = serve({"/": lambda request: page("Home") if request.headers["Cookie"] else moved("/consent")})
    site.routes["/consent"] = moved("/", Set_Cookie="seen=1")
    assert {path: record.title for path, record in site.crawl().items()} == {"/": "Home"}


def test_pages_that_make_the_same_detour_for_a_cookie_are_all_fetched(serve):
    def guarded(request):
        return page(request.path) if "seen" in (request.headers["Cookie"] or "") else moved("/start")

    def start(_):
        wait_until(lambda: all(map(site.asked, pages)))
        return moved("/b", Set_Cookie="seen=1")

    pages = ["/a", "/b", "/c"]
    site = serve({"/": page("Home", *pages), "/start": start} | dict.fromkeys(pages, guarded))
    assert set(site.crawl()) == {"/", *pages}


def test_a_redirect_keeps_the_route_that_it_names(serve):
    site = serve({"/": page("Home", "/short"), "/short": moved("/app#/about"), "/app": page("App")})
    assert site.crawl(render="never")["/app#/about"].fetch.redirects == [site.url + "/short"]


def test_a_redirect_is_requested_as_the_server_spelled_it(serve):
    site = serve({"/": moved("/?utm_source=%7e"), "/?utm_source=%7e": page("Home")})
    assert site.crawl()["/"].title == "Home"


def test_circles_endless_chains_and_strange_redirects_end_in_one_record(serve):
    site = serve({"/": page("Home", "/a", "/n", "/odd"), "/a": moved("/b"), "/b": moved("/a")})
    site.routes |= {"/odd": moved("file:///etc/hostname"), "*": lambda request: moved(request.path + "n")}
    site.routes["/robots.txt"] = text("")
    codes = {path: record.error.code for path, record in site.crawl().items() if record.error}
    assert codes == {"/a": "redirect_loop", "/n": "redirect_loop", "/odd": "bad_redirect"}


def test_only_passing_faults_are_tried_again(serve):
    site = serve({"/": page("Home", "/flaky", "/down", "/missing"), "/down": Answer(status=500)})
    site.routes["/flaky"] = sequence(Answer(status=503), HANG_UP, page("Flaky"))
    records = site.crawl()
    assert records["/flaky"].status == "ok"
    assert (records["/down"].error.code, records["/down"].fetch.status) == ("http", 500)
    assert (len(site.asked("/down")), len(site.asked("/missing"))) == (4, 1)


def test_size_is_judged_after_decompression(serve):
    packed = Answer(gzip.compress(b"word " * 2_000_000), headers={"Content-Encoding": "gzip"})
    site = serve({"/": page("Home", "/packed"), "/packed": packed})
    assert site.crawl(max_size=1_000_000)["/packed"].error.code == "too_large"


@pytest.mark.embedded_only
def test_a_large_body_goes_through_a_file_that_is_then_removed(serve):
    body = b"A line of a long log file.\n" * 200_000
    site = serve({"/": Answer(body, type="text/plain")})
    record = site.crawl(keep_files=True)["/"]
    assert (site.output / record.assets[0].path).read_bytes() == body
    assert not (site.output / ".scratch").exists()


def test_robots_txt_is_read_once_and_holds_through_redirects(serve):
    site = serve({"/": page("Home", "/private/a", "/door", "/open"), "/door": moved("/private/b"), "/open": page("O")})
    site.routes["/robots.txt"] = text("\ufeffUser-agent: mediacrawl\nDisallow: /private")
    assert set(site.crawl()) == {"/", "/open"}
    assert site.skipped() == {"/private/a": "robots", "/private/b": "robots"}
    assert len(site.asked("/robots.txt")) == 1


def test_requests_keep_their_distance(serve):
    site = serve(binary_tree(6))
    began = time.monotonic()
    site.crawl(delay=0.2, per_host=8)
    assert all(request.time - began >= 0.2 * count for count, request in enumerate(site.requests))


def test_a_seed_that_failed_is_an_error_and_is_tried_again_next_time(serve):
    site = serve({})
    with pytest.raises(mediacrawl.Error, match=r"no seed could be fetched\n.*HTTP 404"):
        site.crawl()
    site.routes["/"] = page("Home")
    assert site.crawl()["/"].status == "ok"
