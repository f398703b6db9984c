import csv
import json
import socket

import pytest
from pyarrow import parquet

import mediacrawl
from tests.crawler.commands import run
from tests.crawler.sites import moved, page, text


@pytest.fixture
def crawl(tmp_path):
    def crawl_table(rows, name="list.csv", **options):
        with (tmp_path / name).open("w", newline="") as file:
            csv.writer(file).writerows([("n", "url"), *rows])
        return list(mediacrawl.crawl(tmp_path / name, tmp_path / "out", delay=0, patience=0, depth=0, **options))

    return crawl_table


def joined(records, site):
    return {record.source.removeprefix(site.url): [row["n"] for row in record.given] for record in records}


def test_every_row_joins_back(serve, crawl, tmp_path):
    routes = {"/a": text("A"), "/old": moved("/older"), "/older": moved("/a"), "/away": moved("/private")}
    routes |= {"/robots.txt": text("User-agent: *\nDisallow: /private"), "/shy": text("S", X_Robots_Tag="noindex")}
    site = serve(routes | {"/copy": text("A")})
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        dead = f"http://127.0.0.1:{deaf.getsockname()[1]}/x"
        paths = ["/a", "/a?utm_source=x", "/copy", "/lost", "/private", "/away", "/shy", "/old"]
        handed_on = crawl(enumerate([*(site.url + path for path in paths), dead]))
    stored = list(mediacrawl.read(tmp_path / "out"))
    expected = {"/a": ["0", "1", "7"], "/copy": ["2"], "/lost": ["3"], "/private": ["4", "5"], "/shy": ["6"]}
    assert joined(stored, site) == joined(handed_on, site) == expected | {dead: ["8"]}
    assert [record.error.code for record in stored if record.source.endswith("private")] == ["skipped"]
    assert not site.asked("/private") and len(site.asked("/a")) == 1

    mediacrawl.export(tmp_path / "out", tmp_path / "all.parquet")
    rows = [
        json.loads(row) for rows in parquet.read_table(tmp_path / "all.parquet")["given"].to_pylist() for row in rows
    ]
    assert sorted(row["n"] for row in rows) == list("012345678")


def test_an_edited_table_replaces_its_rows_and_another_adds_to_them(serve, crawl, tmp_path):
    site = serve({"/a": text("A"), "/b": text("B"), "/c": text("C")})
    a, b, c = (site.url + path for path in site.routes)
    crawl([("a", a), ("b", b)])
    assert crawl([("a", a), ("b", b)]) == []
    crawl([("new", a), ("b", b), ("c", c)])
    crawl([("b", b), ("other", c)], name="other.csv")
    assert joined(mediacrawl.read(tmp_path / "out"), site) == {"/a": ["new"], "/b": ["b"], "/c": ["c", "other"]}
    assert len(site.asked("/a")) == 1
    names = [source.name for source in mediacrawl.Folder(tmp_path / "out").sources()]
    assert names == [str(tmp_path / "list.csv"), str(tmp_path / "other.csv")]


def test_a_table_is_refreshed_without_its_file(serve, crawl, tmp_path):
    site, other = serve({"/a": text("A")}), serve({"/": page("Other")})
    crawl([("a", site.url + "/a")])
    (tmp_path / "list.csv").unlink()
    site.routes["/a"] = text("Changed")
    [record] = [each for each in mediacrawl.crawl(other.url, tmp_path / "out", delay=0, refresh=True) if each.given]
    assert (record.text, record.given) == ("Changed", [{"n": "a", "url": site.url + "/a"}])


def test_secrets_reach_only_the_rows_that_are_named_and_are_not_stored(serve, crawl, tmp_path):
    first, second = serve({"*": text("A")}), serve({"*": text("B")})
    crawl([("a", first.url + "/a")])
    crawl([("b", second.url + "/b?token=hunter2hunter2")], header=["X-Key: opensesame99"], refresh=True)
    assert second.asked("/b?token=hunter2hunter2")[0].headers["X-Key"] == "opensesame99"
    assert len(first.asked("/a")) == 2 and not any(request.headers["X-Key"] for request in first.requests)
    assert not any(b"hunter2" in file.read_bytes() for file in (tmp_path / "out").iterdir() if file.is_file())


def test_a_table_comes_from_standard_input(serve):
    site = serve({"/2.txt": text("Two")})
    done = run("crawl", "--seeds", "-", "--depth", "0", input=f"{site.url}/2.txt,caption 2,2\n")
    assert json.loads(done.stdout)["given"] == [{"1": f"{site.url}/2.txt", "2": "caption 2", "3": "2"}]
