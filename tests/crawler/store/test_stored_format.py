"""Folders that users already have must open, and those of a newer version must be left alone."""

import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath

import msgspec
import pytest

import mediacrawl
from mediacrawl.store.folder import FORMAT_VERSION, open_to_write, sqlite_address
from tests.crawler.commands import run, snapshot
from tests.crawler.fixtures.harbour import HOME, routes, settings
from tests.crawler.sites import changes_in, page, versions_in

FIXTURES = Path(__file__).parents[1] / "fixtures"
only_format_1 = pytest.mark.parametrize("version", [1])


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def version(request):
    return request.param


@pytest.fixture
def folder(version, tmp_path):
    return shutil.copytree(FIXTURES / f"format-{version}", tmp_path / "out")


@pytest.fixture
def stored(folder):
    return snapshot(folder)


def holds(now, then):
    """Fields may have been added since, but none lost or changed."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def contents(folder):
    return {path: path.is_file() and hashlib.sha256(path.read_bytes()).digest() for path in folder.rglob("*")}


def test_every_record_is_read_whole(folder, stored):
    records = list(mediacrawl.read(folder))
    assert holds(msgspec.to_builtins(records), stored)
    found = {record.source.removeprefix(HOME): record for record in records}
    assert found.keys() == {"", "lost.html", "chart.png", "tables.zip", "tables.zip!/tides.txt", "ferries.html"}
    assert found["tables.zip!/tides.txt"].parent == found["tables.zip"].id
    assert (folder / found["chart.png"].assets[0].path).read_bytes().startswith(b"\xff\xd8")


def test_status_shows_the_failure_and_the_queue(folder):
    shown = run("status", folder).stdout
    assert "6 records, 1 still queued" in shown
    assert f"{HOME}lost.html: HTTP 404" in shown
    report = json.loads(run("status", folder, "--json").stdout)
    assert (report["records"], report["queued"], report["kinds"]["image"]) == (6, 1, {"ok": 1})
    assert [item["source"] for item in report["not_ok"]["http"]["items"]] == [HOME + "lost.html"]


def test_it_is_searched_exported_and_analyzed(folder, stored, tmp_path):
    assert [hit.source for hit in mediacrawl.search(folder, "breakwater")] == [HOME + "tables.zip!/tides.txt"]
    assert mediacrawl.export(folder, tmp_path / "all.jsonl") == 6
    assert holds([json.loads(line) for line in (tmp_path / "all.jsonl").read_bytes().splitlines()], stored)
    assert mediacrawl.analyze(folder).links == 5


def test_its_crawl_resumes_with_what_was_queued(folder, stored, serve):
    proxy = serve(routes())
    assert [record.title for record in mediacrawl.crawl(HOME, folder, settings(proxy))] == ["Fares"]
    assert set(proxy.paths) - {HOME + "robots.txt", HOME + "sitemap.xml"} == {HOME + "fares.html"}
    assert holds(snapshot(folder)[:-1], stored)


def format_of(folder):
    with closing(sqlite3.connect(folder / "store.sqlite")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


@pytest.mark.parametrize("read_only", [False, True])
def test_commands_that_only_read_leave_it_as_it_is(folder, version, tmp_path, monkeypatch, read_only):
    before = (folder / "store.sqlite").read_bytes()
    if read_only:
        # Root may write anything, so permissions would prove nothing.
        monkeypatch.setattr(os, "access", lambda path, mode: not Path(path).is_relative_to(folder))
    assert len(list(mediacrawl.read(folder))) == 6
    assert mediacrawl.search(folder, "breakwater")
    assert mediacrawl.export(folder, tmp_path / "changes.csv", view="changes") == (0 if version == 1 else 6)
    assert (folder / "store.sqlite").read_bytes() == before


def test_it_migrates_whole_and_to_the_schema_of_a_new_folder(folder, stored, tmp_path):
    def schema_of(path):
        with open_to_write(path) as store:
            return set(store.database.execute("SELECT name, sql FROM sqlite_master"))

    assert schema_of(folder) == schema_of(tmp_path / "new")
    mediacrawl.extract([], folder).wait()
    assert format_of(folder) == FORMAT_VERSION
    assert holds(snapshot(folder), stored)
    assert all((folder / asset["path"]).exists() for row in stored for asset in row["assets"])


@pytest.mark.parametrize("step", ["move_records", "_taken_apart", "_move_unlisted"])
@only_format_1
def test_a_migration_that_is_killed_leaves_it_as_it_was(folder, stored, step):
    code = f"""
import os, sys, mediacrawl, mediacrawl.store.old_formats.format_1 as migration
migration.{step} = lambda *_: os.kill(os.getpid(), 9)
mediacrawl.analyze(sys.argv[1])"""
    assert subprocess.run([sys.executable, "-c", code, folder], capture_output=True).returncode == -9
    assert format_of(folder) == 1
    assert holds(msgspec.to_builtins(list(mediacrawl.read(folder))), stored)
    assert mediacrawl.analyze(folder).records == 6


@only_format_1
def test_its_first_refresh_reads_all_again_and_finds_no_change(folder, serve):
    run = mediacrawl.crawl(HOME, folder, settings(serve(routes()), refresh=True))
    assert len(list(run)) == 7
    assert changes_in(folder) == {HOME + "fares.html": "new"}


@pytest.mark.parametrize("migrates", [False, True])
def test_its_seed_is_a_source_with_its_options(folder, migrates):
    if migrates:
        mediacrawl.analyze(folder)
    opened = mediacrawl.Folder(folder)
    [source] = opened.sources()
    # Its limit left a page in the queue. An older folder tells whose that is only once it is migrated.
    assert (source.name, source.state) == (HOME, "waiting" if source.queued else "crawled")
    assert source.queued == 1 or not migrates
    [command] = opened.commands_behind(opened.browse(limit=1).records)
    assert (command.addresses, command.settings.limit, command.lacks) == ([HOME], 5, ["--proxy"])


def test_its_records_gain_versions(folder, serve):
    proxy = serve(routes() | {HOME + "ferries.html": page("No ferries")})
    mediacrawl.crawl(HOME, folder, settings(proxy, refresh=True)).wait()
    assert [row["title"] for row in versions_in(folder) if "ferries" in row["source"]] == ["Ferries", "No ferries"]


@pytest.mark.parametrize(
    "command",
    [
        "crawl SITE -o out",
        "extract note.txt -o out",
        "demo -o out",
        "status out",
        "analyze out",
        "search out tide",
        "export out all.csv",
        "serve out --port 0",
    ],
)
@only_format_1
def test_a_folder_from_a_newer_version_is_refused_and_left_untouched(command, folder, serve, tmp_path):
    with closing(sqlite3.connect(folder / "store.sqlite")) as database:
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    (tmp_path / "note.txt").write_text("Some words")
    site, before = serve({}), contents(tmp_path)
    assert "newer mediacrawl" in run(*command.replace("SITE", site.url).split(), status=1, cwd=tmp_path).stderr
    assert contents(tmp_path) == before
    assert not site.requests


@pytest.mark.parametrize(
    ("path", "address"), [(r"\\nas\share\a b", "file:////nas/share/a%20b"), (r"C:\out#1", "file:///C:/out%231")]
)
def test_sqlite_is_given_no_host_in_a_windows_address(path, address):
    assert sqlite_address(PureWindowsPath(path)) == address
