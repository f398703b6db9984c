"""A later run redoes just the records that a new reader or another option concerns, and loses nothing by it."""

import dataclasses
import os
import shutil
from pathlib import Path

import pytest

import mediacrawl
from mediacrawl import Hooks, Settings
from mediacrawl_extractors import registry
from tests.crawler.commands import run, snapshot
from tests.crawler.conftest import PLUGIN
from tests.crawler.sites import Answer, changes_in, page, sample, sample_path, shell, text, words
from tests.extractors.archives import zipped


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    for suffix in (".pdf", ".mp4", ".jpg"):
        shutil.copy(sample_path(suffix), tmp_path / "in" / f"a{suffix}")
    (tmp_path / "in" / "a.txt").write_text("Some words")
    return tmp_path / "in"


@pytest.fixture
def read_again(folder, tmp_path, monkeypatch):
    """Runs `extract`, and gives the names of the files that went to a reader."""
    from mediacrawl.pool.supervisor import Pool

    names, extract = [], Pool.extract
    monkeypatch.setattr(Pool, "extract", lambda *given: names.append(given[1].filename) or extract(*given))

    def run(**settings):
        names.clear()
        mediacrawl.extract(folder, tmp_path / "out", Settings(**settings)).wait()
        return sorted(names)

    run()
    return run


def asset_files(out):
    return {path.relative_to(out).as_posix() for path in (out / "assets").rglob("*") if path.is_file()}


def asset_paths(out):
    holders = (each for row in snapshot(out) for each in row["assets"] + (row["video"] or {}).get("keyframes", []))
    return {holder["path"] for holder in holders}


def test_an_option_redoes_only_the_records_that_it_bears_on(read_again, folder, tmp_path):
    out = tmp_path / "out"
    (foreign := out / "assets" / "ab" / "notes.txt").parent.mkdir(exist_ok=True)
    foreign.write_text("The user's own")
    assert read_again(max_keyframes=2) == ["a.mp4"]
    assert asset_files(out) == asset_paths(out) | {"assets/ab/notes.txt"}
    assert changes_in(out) == {}
    (folder / "a.pdf").chmod(0o600)
    assert read_again(max_keyframes=2, ocr="never", max_size=10**9, password=["x"]) == []


def test_a_new_version_of_a_reader_redoes_its_records(read_again, monkeypatch, tmp_path):
    mended = dataclasses.replace(registry.formats_by_mime()["application/pdf"], version="mended")
    monkeypatch.setitem(registry.formats_by_mime(), "application/pdf", mended)
    assert (read_again(), changes_in(tmp_path / "out"), read_again()) == (["a.pdf"], {}, [])


def test_a_new_plug_in_gets_the_files_that_it_reads(folder, tmp_path):
    (folder / "order").write_text("UNRULY\nbehave")
    run("extract", folder, "-o", tmp_path / "out")
    again = run("extract", folder, "-o", tmp_path / "out", env=os.environ | {"PYTHONPATH": PLUGIN})
    assert again.stderr.startswith("1 record ")
    assert "behave" in [row["text"] for row in snapshot(tmp_path / "out")]


def test_a_readers_traceback_shows_under_verbose(folder, unruly_format, caplog):
    caplog.set_level("DEBUG", "mediacrawl")
    mediacrawl.extract(b"UNRULY\nstumble").wait()
    assert "unruly.py" in caplog.text


def test_narrower_options_delete_nothing(read_again, folder, tmp_path):
    (folder / "box.zip").write_bytes(zipped({"b.jpg": sample_path(".jpg").read_bytes(), "b.txt": "Old words"}))
    read_again(keep_files=True)
    before = {row["source"]: row for row in snapshot(tmp_path / "out")}
    assert read_again(kinds=["pdf"]) == read_again(exclude=["a"]) == read_again() == []
    assert read_again(max_keyframes=2, max_size=100) == ["a.mp4"]
    (folder / "box.zip").write_bytes(zipped({"b.jpg": sample_path(".jpg").read_bytes(), "b.txt": "New words"}))
    read_again(kinds=["text"], keep_files=True)
    after = {row["source"]: row for row in snapshot(tmp_path / "out")}
    assert {Path(source).name for source in before if before[source] != after[source]} == {"box.zip", "b.txt"}
    mediacrawl.prune(tmp_path / "out")
    assert asset_files(tmp_path / "out") == asset_paths(tmp_path / "out")


def test_wider_kinds_bring_the_members_that_were_left_out(serve):
    site = serve({"/": page("Home", "/box"), "/box": Answer(zipped({"a.pdf": sample(".pdf").body, "a.txt": "Words"}))})
    site.crawl(kinds=["pdf"])
    site.crawl(kinds=["pdf", "text"])
    assert sorted(record.kind for record in mediacrawl.read(site.output)) == ["archive", "pdf", "text"]


def test_keep_files_fetches_the_originals_of_a_finished_crawl(serve):
    site = serve({"/": page("Home", "/a.pdf"), "/a.pdf": sample(".pdf")})
    site.crawl()
    for _ in range(2):
        [original] = [asset for asset in site.crawl(keep_files=True)["/a.pdf"].assets if asset.role == "original"]
    assert (site.output / original.path).read_bytes() == sample(".pdf").body
    assert len(site.asked("/a.pdf")) == 2


@pytest.mark.parametrize("trouble", ["api", "browser", "render=never"])
def test_a_rendered_page_outlives_a_bad_day(serve, browser, monkeypatch, trouble):
    script = "fetch('/api').then(r => r.ok ? r.text() : '').then(t => app.append(t))"
    site = serve({"/": page("Home", "/shell", body=f'<p id="app"></p><script>{script}</script>')})
    site.routes |= {"/shell": shell(script), "/api": text(f"Tides {words('tides')}")}
    assert all("Tides" in record.text for record in site.crawl().values())
    if trouble == "api":
        site.routes["/api"] = Answer(status=503)
    elif trouble == "browser":
        monkeypatch.setenv("MEDIACRAWL_BROWSER", "no-such-browser")
    after = site.crawl(refresh=True, render="never" if "never" in trouble else "auto")
    assert [(record.status, "Tides" in record.text) for record in after.values()] == [("ok", True)] * 2
    assert (site.changes(), site.skipped()) == ({}, {"/": "outage", "/shell": "outage"})


def test_a_hook_cannot_mislead_a_later_run(serve):
    class Bare(Hooks):
        def finish_record(self, record):
            record.raw, record.links, record.robots, record.fetch.referrer = {}, [], [], None
            return record

    site = serve({"/": page("Home", "/a"), "/a": page("A", "/closed", "/open"), "/open": page("Open", "/further")})
    site.routes["/closed"] = page("Closed", "/beyond", head='<meta name="robots" content="nofollow">')
    site.crawl(hooks=Bare(), depth=2)
    records = site.crawl("/a", hooks=Bare(), depth=2)
    assert site.asked("/further")
    assert not site.asked("/beyond")
    assert (records["/open"].fetch.depth, records["/open"].fetch.referrer) == (1, None)


def test_a_feed_that_names_a_sitemap_has_a_record(serve):
    feed = "<rss><channel><title>News</title><sitemap>/map.xml</sitemap></channel></rss>"
    assert serve({"/": text(feed, "application/rss+xml")}).crawl()["/"].title == "News"


def test_extract_takes_patterns_and_the_record_hook(read_again, tmp_path):
    class Shouting(Hooks):
        def finish_record(self, record):
            record.text = record.text and record.text.upper()
            return record

    assert read_again(hooks=Shouting(), include=[r"\.(txt|jpg)$"], exclude=["jpg"]) == ["a.txt"]
    assert "SOME WORDS" in [row["text"] for row in snapshot(tmp_path / "out")]
    assert "Skipped, pattern: 3" in run("status", tmp_path / "out").stdout


def test_hidden_files_are_read_only_when_asked_for(read_again, folder, tmp_path):
    (folder / ".ssh").mkdir()
    for name in (".env", ".ssh/config", "~$a.docx"):
        (folder / name).write_text("A secret")
    assert read_again() == []
    assert ".ssh" in run("status", tmp_path / "out").stdout
    assert read_again(hidden=True) == [".env", "config", "~$a.docx"]
    assert "Skipped" not in run("status", tmp_path / "out").stdout


def test_two_resources_with_one_source_have_two_ids(serve, folder):
    site = serve({"/": Answer(zipped({"a.txt": "Words"}))})
    site.crawl(warc=True)
    shutil.copytree(site.output / "warc", folder / "warc")
    for name in (b"caf\xe9.txt", rb"caf\xe9.txt"):
        (folder / os.fsdecode(name)).write_bytes(name.hex().encode())
    seen = []
    for keep_files in (False, True):
        mediacrawl.extract(folder, site.output, Settings(keep_files=keep_files)).wait()
        records = list(mediacrawl.read(site.output))
        seen.append({(record.id, record.parent, record.sha256) for record in records})
        assert len({record.id for record in records}) == len(records) == 10
        assert len({record.parent for record in records if record.parent}) == 2
    assert seen[0] == seen[1]
