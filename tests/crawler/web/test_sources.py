"""Several sources, and what goes wrong with them, as the page shows and steers them."""

import html
import re

import pytest

import mediacrawl
from mediacrawl.store.folder import open_to_write
from tests.crawler.serving import showing
from tests.crawler.sites import HANG_UP, NOT_FOUND, Answer, binary_tree, page, wait_until


def seen(client, path="/"):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", client.get(path).text)).split())


def settle(client):
    wait_until(lambda: re.search("Finished|Unfinished|Stopped", seen(client, "/live")))
    return seen(client)


@pytest.fixture
def notes(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "a.txt").write_text("Some words")
    return tmp_path / "notes"


def test_a_folder_typed_with_a_site_outlasts_a_stop(serve, notes):
    site = serve(binary_tree(500))
    site.crawl(depth=0, delay=0.05, workers=1)
    with showing(site.output) as client:
        client.post("/actions/seeds", seeds=f"{site.url}\n{notes}", scope="host")
        wait_until(lambda: site.asked("/2"))
    with showing(site.output) as client:
        client.post("/actions/remove", key=site.url + "/")
        assert re.search(f"Stopped .*{notes} waiting", seen(client))
        client.post("/actions/resume")
        assert re.search(f"Finished .*{notes} read", settle(client))
        notes.rename(notes.with_name("moved"))
        assert "it is not there now" in seen(client)
        client.post("/actions/refresh")
        assert not re.search("same command|Nothing has gone wrong", settle(client))
        client.post("/actions/remove", key=mediacrawl.Folder(site.output).sources()[0].key)
        assert not re.search("Retry|stopped|Unfinished", seen(client))


def test_a_host_that_goes_down_is_shown_and_retried_during_the_run(serve):
    slow, failing = serve(binary_tree(3000)), serve(binary_tree(30), host="127.0.0.2")
    slow.crawl(depth=0, delay=0.05, patience=0.1, workers=1)
    routes = failing.routes
    with showing(slow.output) as client:
        client.post("/actions/seeds", seeds=f"{slow.url} {failing.url}", scope="host")
        wait_until(lambda: failing.asked("/2"))
        failing.routes = {"*": HANG_UP}
        wait_until(lambda: "is down" in seen(client))
        assert "Nothing has gone wrong" not in seen(client)
        assert "other options" in client.post("/actions/seeds", seeds=f"{slow.url}/9", scope="path").text
        failing.routes = routes
        client.post("/actions/retry")
        wait_until(lambda: re.search(f"Running .*{failing.url}/ crawled", seen(client)))


@pytest.mark.parametrize("depth", [None, 1], ids=["in the same run", "with other options"])
def test_retry_during_a_run_reaches_a_site_that_was_down(serve, depth):
    slow, down = serve(binary_tree(3000)), serve({"*": HANG_UP}, host="127.0.0.2")
    slow.crawl(depth=0, delay=0.05, workers=1)
    with showing(slow.output) as client:
        if depth:
            client.post("/actions/seeds", seeds=down.url, scope="host", depth=depth)
            settle(client)
        client.post("/actions/seeds", seeds=slow.url if depth else f"{slow.url} {down.url}", scope="host")
        wait_until(lambda: slow.asked("/2") and "unreachable" in seen(client))
        down.routes = {"/": page("Back")}
        client.post("/actions/retry")
        if depth:
            slow.routes = {"*": page("The end")}
        wait_until(lambda: down.asked("/"))


def test_a_source_that_is_added_again_keeps_its_own_options(serve):
    site = serve({"*": page("Any")})
    site.crawl("/a", delay=0.02, workers=1)
    site.crawl("/b", delay=0.03, workers=1)
    with showing(site.output) as client:
        client.post("/actions/seeds", seeds=f"{site.url}/a", scope="host", keep_files="on")
        assert re.search("/a crawled .*--delay=0.02 .*--keep-files .*/b crawled .*--delay=0.03", settle(client))


def test_a_removed_seed_takes_its_error_along(serve):
    site = serve({"/": NOT_FOUND})
    with pytest.raises(mediacrawl.Error):
        site.crawl()
    with showing(site.output) as client:
        assert "Retry" in seen(client)
        client.post("/actions/remove", key=site.url + "/")
        assert not re.search(f"Retry|stopped|{site.url}", seen(client))
        assert "No records yet" in seen(client, "/problems")
        assert "no source" in client.post("/actions/retry").text


def test_refresh_does_what_it_can_and_changes_shows_every_run(serve, notes):
    site = serve({"/": page("Home")})
    site.crawl(header=["X-Key: hush"], depth=2)
    (notes / "b.txt").write_text("The fee is 10 euros.")
    mediacrawl.extract(notes, site.output, keep_files=True, workers=1).wait()
    (notes / "a.txt").rename(notes / "c.txt")
    (notes / "b.txt").write_text("The fee is 12 euros.")
    with showing(site.output) as client:
        client.post("/actions/refresh")
        overview = settle(client)
        assert f"Left as it was: {site.url}/ needs --header" in overview
        assert re.search("--depth=2 .*--keep-files", overview)
        assert "hush" not in overview
        assert re.search("1 new .*c.txt .*1 changed .*b.txt .*1 gone .*a.txt", seen(client, "/changes"))
        assert "Home" in seen(client, "/changes?run=1")
        pages = [client.get(url) for url in re.findall('href="(/records/.*?)"', client.get("/changes").text)]
        assert [each.status for each in pages] == [200] * 3
        assert "<del>10</del><ins>12</ins>" in pages[1].text


def test_a_login_is_used_again_but_never_stored(serve):
    def members(request):
        form = '<form method="post" action="/in"><input name="user"><input type="password" name="word"></form>'
        is_in = "member=yes" in (request.headers["Cookie"] or "")
        return page("Members") if is_in else Answer(f"<title>Log in</title>{form}".encode(), type="text/html")

    site = serve({"/": members, "/in": Answer(b"", 302, headers={"Location": "/", "Set-Cookie": "member=yes"})})
    with open_to_write(site.output):
        pass
    with showing(site.output) as client:
        client.post("/actions/seeds", seeds=site.url, scope="host", login="ann", password="open-sesame")
        assert "Members" in settle(client)
        client.post("/actions/refresh")
        assert "Left as it was" not in settle(client)
        assert len(site.asked("/in")) == 2
    assert not any(b"open-sesame" in file.read_bytes() for file in site.output.rglob("*") if file.is_file())
    with showing(site.output) as client:
        assert "again with its login" in client.post("/actions/refresh").text


def test_mistakes_are_explained(tmp_path, notes):
    mediacrawl.extract(notes, tmp_path / "out").wait()
    with showing(tmp_path / "out") as client:
        for typed, advice in {"~Documents": "~/Documents", "127.0.0.1:99999": "ports end at 65535"}.items():
            answer = client.post("/actions/seeds", seeds=typed)
            assert (answer.status, advice in answer.text) == (400, True)
        for view, format in (("files", "zip"), ("clips", "tar")):
            assert "Keep the files" in client.post("/export", view=view, format=format).text
        assert client.get("/export").status == 303
