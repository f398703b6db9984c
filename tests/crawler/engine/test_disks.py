"""Disks that are away, and assets that are lost."""

import os
import shutil

import pytest

import mediacrawl
from mediacrawl.store import outages
from tests.crawler.commands import run, snapshot
from tests.crawler.sites import changes_in, page, sample, sample_path


@pytest.fixture
def files(tmp_path):
    for name in ("a.txt", "disk/b.txt", "disk/deep/c.txt"):
        (file := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"Words of {name}")
    return tmp_path / "in"


def present(out):
    return {row["filename"] for row in snapshot(out) if not (row["fetch"] and row["fetch"]["gone"])}


@pytest.mark.parametrize("place", [".", "disk"])
def test_an_empty_mount_point_makes_nothing_gone(files, tmp_path, place):
    run("extract", files, "-o", out := tmp_path / "out")
    (files / place).rename(tmp_path / "away")
    (files / place).mkdir()
    assert "not to be mounted" in run("extract", files, "-o", out, status=1).stderr
    assert present(out) == {"a.txt", "b.txt", "c.txt"}
    (tmp_path / "away").replace(files / place)
    assert mediacrawl.extract(files, out).wait().skipped == {}
    assert changes_in(out) == {}


def test_a_mount_point_that_vanishes_with_its_disk_makes_nothing_gone(files, tmp_path, monkeypatch):
    monkeypatch.setattr(os.path, "ismount", lambda path: path.endswith("disk") and (files / "disk").exists())
    mediacrawl.extract(files, out := tmp_path / "out").wait()
    shutil.rmtree(files / "disk")
    with pytest.raises(mediacrawl.Error, match="2 missing"):
        mediacrawl.extract(files, out).wait()
    monkeypatch.setattr(outages, "LONGEST_OUTAGE_DAYS", 0)
    mediacrawl.extract(files, out).wait()
    assert present(out) == {"a.txt"}


def test_a_folder_that_was_emptied_or_deleted_is_gone(files, tmp_path):
    mediacrawl.extract(files, out := tmp_path / "out").wait()
    shutil.rmtree(files / "disk" / "deep")
    (files / "disk" / "b.txt").unlink()
    mediacrawl.extract(files, out).wait()
    assert present(out) == {"a.txt"}


def test_lost_assets_are_made_again(serve, files):
    shutil.copy(sample_path(".pdf"), files)
    site = serve({"/": page("Home", "/a.jpg", "/b.jpg"), "*": sample(".jpg")})

    def fill():
        site.crawl(keep_files=True)
        mediacrawl.extract(files, site.output, keep_files=True).wait()
        return set(site.output.glob("assets/*/*"))

    before = fill()
    shutil.rmtree(site.output / "assets")
    assert fill() == before
    asked = len(site.asked("/a.jpg"))
    assert fill() == before and len(site.asked("/a.jpg")) == asked
