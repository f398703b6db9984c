import resource

import pytest

import mediacrawl
from tests.crawler.commands import run, snapshot
from tests.crawler.sites import NOT_FOUND, Answer, binary_tree, moved, page, sequence, shell, text, words
from tests.extractors.archives import zipped


def tagged(answer, **validator):
    """Answers 304 to a request that names its ETag or its Last-Modified."""
    [(name, value)] = validator.items()
    answer.headers[name.replace("_", "-")] = value
    conditions = ("If-None-Match", "If-Modified-Since")
    return lambda request: Answer(status=304) if value in map(request.headers.get, conditions) else answer


def counted(tmp_path):
    """A file whose extraction leaves a mark."""
    return Answer(f"UNRULY\nbehave\n{tmp_path / 'mark'}".encode(), type="application/octet-stream")


def new_sources(site, **settings):
    run = mediacrawl.crawl(site.url, site.output, mediacrawl.Settings(delay=0, **settings))
    return {record.source.removeprefix(site.url) for record in run}


def test_only_what_changed_gets_a_new_record(serve):
    site = serve({"/": tagged(page("Home", "/dated", "/plain", "/box.zip"), ETag='"1"'), "/plain": page("Plain")})
    site.routes["/dated"] = tagged(page("Dated"), Last_Modified="Tue, 01 Oct 2024 10:00:00 GMT")
    site.routes["/box.zip"] = Answer(zipped({"old.txt": "Old words"}))
    site.crawl()
    site.routes["/box.zip"] = Answer(zipped({"new.txt": "New words"}))
    assert new_sources(site, refresh=True) == {"/box.zip", "/box.zip!/new.txt"}
    members = {
        record.text: bool(record.fetch and record.fetch.gone)
        for record in mediacrawl.read(site.output)
        if record.parent
    }
    assert members == {"New words": False, "Old words": True}
    assert site.asked("/dated")[1].headers["If-Modified-Since"]


def test_a_removed_resource_is_gone_until_it_returns(serve):
    box = Answer(zipped({"a.txt": "Words"}))
    site = serve({"/": page("Home", "/box.zip"), "/box.zip": sequence(box, NOT_FOUND, box)})
    site.crawl()
    for gone in (True, False):
        site.crawl(refresh=True)
        records = [record for record in mediacrawl.read(site.output) if "box" in record.source]
        assert [(record.status, bool(record.fetch and record.fetch.gone)) for record in records] == [("ok", gone)] * 2


@pytest.mark.parametrize("trouble", [Answer(status=500), Answer(status=403), moved("/sign-in")])
def test_content_outlives_an_outage(serve, trouble):
    site = serve({"/": page("Home", "/a"), "/a": page("A"), "/sign-in": page("Sign in")})
    before = site.crawl()["/a"]
    site.routes["/a"] = trouble
    after = site.crawl(refresh=True)["/a"]
    assert (after.status, after.text) == ("ok", before.text)


def test_a_page_that_moved_for_good_has_one_live_record(serve):
    site = serve({"/": page("Home", "/a"), "/a": sequence(page("A"), moved("/b", 301)), "/b": page("A")})
    site.crawl()
    assert {path: it.fetch.gone for path, it in site.crawl(refresh=True).items()} == {
        "/": False,
        "/a": True,
        "/b": False,
    }


def test_a_rendered_page_is_rendered_again(serve, browser):
    site = serve({"/": tagged(shell("fetch('/data').then(r => r.text()).then(t => app.append(t))"), ETag='"1"')})
    for day in ("Monday", "Tuesday"):
        site.routes["/data"] = text(f"{day} {words(day)}")
        assert day in site.crawl(refresh=True)["/"].text


def test_a_refresh_revisits_within_its_limit(serve):
    site = serve(binary_tree(20))
    site.crawl(limit=3)
    site.routes["/2"] = page("Changed", "/19")
    records = site.crawl(limit=3, refresh=True)
    assert (len(records), records["/2"].title) == (3, "Changed")


def test_a_refresh_that_was_stopped_goes_on(serve):
    site = serve(binary_tree(30))
    site.crawl()
    site.routes["/"] = page("Node 1", "/2", "/3", body="Changed")
    with site.holding("/15"):
        for _ in mediacrawl.crawl(site.url, site.output, delay=0, refresh=True):
            break
    before = len(site.asked("/15"))
    site.crawl(refresh=True)
    assert len(site.asked("/")) == 2 and len(site.asked("/15")) > before


def test_retry_failed_asks_only_for_failures(serve):
    site = serve({"/": page("Home", "/a", "/b"), "/a": sequence(NOT_FOUND, page("A")), "/b": page("B")})
    assert site.crawl()["/a"].status == site.crawl()["/a"].status == "error"
    assert new_sources(site, retry_failed=True) == {"/a"}
    assert (site.records()["/a"].status, len(site.asked("/b"))) == ("ok", 1)


@pytest.mark.embedded_only
def test_the_same_bytes_are_extracted_once(serve, unruly_format, tmp_path):
    site = serve({"/": page("Home", "/a"), "/a": counted(tmp_path), "/b": counted(tmp_path)})
    first = site.crawl()["/a"]
    (tmp_path / "mark").unlink()
    site.routes["/"] = page("Home", "/a", "/b")
    copy = site.crawl(refresh=True)["/b"]
    assert not (tmp_path / "mark").exists()
    assert (copy.text, copy.fetch.referrer) == (first.text, site.url + "/")
    assert copy.id != first.id


def test_copies_have_children_of_their_own(serve):
    box = Answer(zipped({"a.txt": "Words"}))
    site = serve({"/": page("Home", "/1.zip", "/2.zip"), "/1.zip": box, "/2.zip": box})
    records = site.crawl()
    parents = {record.source: record.parent for record in mediacrawl.read(site.output) if record.parent}
    assert parents == {f"{site.url}/{n}.zip!/a.txt": records[f"/{n}.zip"].id for n in (1, 2)}


@pytest.mark.parametrize("big_file", [False, True])
def test_a_disk_that_fills_stops_the_run_ready_to_resume(serve, big_file):
    site = serve(binary_tree(300))
    if big_file:
        site.routes |= {"/": page("Home", "/big", "/2", "/3"), "/big": Answer(bytes(range(256)) * 20_000)}
    command = ("crawl", site.url, "-o", site.output, "--delay", 0)
    cramped = run(*command, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000)))
    assert "cannot" in cramped.stderr
    run(*command)
    assert len(snapshot(site.output)) == len(site.routes)
