"""A download that redirects to a signed address is one resource, under the address that was linked."""

import gzip
import itertools

import pytest

from mediacrawl import Hooks
from tests.crawler import commands
from tests.crawler.sites import Answer, moved, page, text, wait_until
from tests.crawler.urls.test_signed import QUERIES

KEY = "k3y0fth3us3r"


def all_that_is_kept(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return b"".join(gzip.decompress(each.read_bytes()) if each.suffix == ".gz" else each.read_bytes() for each in files)


class Downloads:
    """A site whose /get leads to a bucket on another host, where each signed address serves once."""

    def __init__(self, serve, query=QUERIES["S3 v4"], send=moved):
        self.edition, self.valid, numbers = 1, set(), itertools.count(1)

        def sign(_):
            self.valid.add(path := f"/v{(n := next(numbers))}/prices.csv?" + query.format(n, f"s1gnatur3{n}"))
            return send(self.bucket.url + path)

        self.site = serve({"/": page("Home", "/get"), "/get": sign})
        self.bucket = serve({"*": self.give}, host="127.0.0.2")

    def give(self, request):
        if request.path not in self.valid:
            return Answer(request.path.encode(), 403)
        self.valid.remove(request.path)
        if request.headers["If-None-Match"] == (etag := f'"{self.edition}"'):
            return Answer(status=304)
        return text(f"Edition,{self.edition}\nTea,2", ETag=etag, Content_Location=request.path)

    def crawl(self, **settings):
        return self.site.crawl(**{"allow_private": True, "refresh": True, "render": "never"} | settings)


@pytest.mark.parametrize(
    ("query", "send"),
    [
        (QUERIES["S3 v2"], lambda url: moved(url, 301)),
        (QUERIES["Azure"], moved),
        (QUERIES["CloudFront"], lambda url: Answer(b"It will begin soon.", headers={"Refresh": f"0; url={url}"})),
    ],
    ids=["permanent", "temporary", "refresh"],
)
@pytest.mark.embedded_only
def test_it_stays_one_record_and_no_signature_is_kept(serve, query, send):
    downloads = Downloads(serve, query, send)
    for downloads.edition, change in ((1, "new"), (1, None), (2, "changed")):
        records = downloads.crawl(warc=True)
        assert list(records) == ["/", "/get"]
        assert downloads.site.changes().get("/get") == change
    assert (records["/get"].filename, records["/get"].text.split()[1]) == ("prices.csv", "2")
    assert b"s1gnatur3" not in all_that_is_kept(downloads.site.output)


def test_several_hops_take_no_header_to_another_origin(serve):
    class Signing(Hooks):
        def prepare_request(self, request):
            request.headers["X-Hook"] = "mine"

    downloads = Downloads(serve)
    routes, first = downloads.site.routes, "/step?Expires=1&Signature=s1gnatur3"
    routes |= {"/get": moved("/latest"), "/latest": moved(first), first: moved("/last"), "/last": routes["/get"]}
    assert list(downloads.crawl(header=[f"X-Key: {KEY}"], hooks=Signing())) == ["/", "/latest"]
    assert downloads.site.asked("/last")[0].headers["X-Key"] == KEY
    assert {(each.headers["X-Key"], each.headers["X-Hook"]) for each in downloads.bucket.requests} == {(None, None)}


@pytest.mark.parametrize(("reason", "settings"), [("robots", {}), ("address", {"allow_private": False})])
def test_the_target_is_under_its_own_hosts_rules(serve, reason, settings):
    downloads = Downloads(serve)
    downloads.bucket.routes["/robots.txt"] = text("User-agent: *\nDisallow: /v")
    assert list(downloads.crawl(**settings)) == ["/"]
    assert downloads.site.skipped()["/get"] == reason
    assert set(downloads.bucket.paths) <= {"/robots.txt"}


def test_a_page_to_which_the_signed_address_sends_us_is_not_the_download(serve):
    downloads = Downloads(serve)
    downloads.site.routes["/login"] = page("Sign in")
    downloads.bucket.routes |= {"*": moved(downloads.site.url + "/login"), "/robots.txt": text("")}
    assert "/get" not in downloads.crawl()


@pytest.mark.embedded_only
def test_a_refusal_that_quotes_the_signature_is_not_kept(serve):
    downloads = Downloads(serve)
    downloads.bucket.routes["*"] = lambda request: Answer(request.path.encode(), 403)
    assert downloads.crawl(warc=True)["/get"].fetch.status == 403
    assert b"s1gnatur3" not in all_that_is_kept(downloads.site.output)


def test_a_killed_run_asks_for_a_new_signature(serve):
    downloads = Downloads(serve)

    def stall(_):
        wait_until(lambda: run.poll() is not None)
        return Answer(status=403)

    downloads.bucket.routes |= {"*": stall, "/robots.txt": text("")}
    run = commands.start("crawl", downloads.site.url, "-o", downloads.site.output, "--delay", 0, "--allow-private")
    wait_until(lambda: len(downloads.bucket.requests) > 1)
    run.kill()
    run.wait()
    downloads.valid.clear()
    downloads.bucket.routes["*"] = downloads.give
    assert downloads.crawl(refresh=False)["/get"].status == "ok"


def test_a_page_that_signs_its_links_anew_keeps_one_live_record(serve):
    numbers, links = itertools.count(1), []

    def home(_):
        links.append("/prices.txt?" + QUERIES["Google v4"].format(n := next(numbers), n))
        return page("Home", body=f'<a href="{links[-1]}" download>Prices</a>')

    site = serve({"/": home, "*": lambda got: text(edition) if got.path == links[-1] else Answer(status=403)})
    site.routes["/robots.txt"] = text("")
    for edition, is_news in (("One", True), ("One", False), ("Two", True), ("Two", False), ("Two", False)):
        records = site.crawl(refresh=True, render="never").values()
        assert [each.text for each in records if each.kind == "text" and not each.fetch.gone] == [edition]
        assert bool(site.changes()) == is_news
