"""Nothing that was stored is erased, except by `prune` or by the user's own hook."""

import json
import sqlite3
import zlib
from contextlib import closing

import pytest

import mediacrawl
from tests.crawler.commands import run, snapshot
from tests.crawler.sites import Answer, page, versions_in
from tests.extractors.archives import zipped


class Redact(mediacrawl.Hooks):
    def finish_record(self, record):
        record.text = record.text and record.text.replace("Zebedee", "*******")
        return record


@pytest.fixture
def files(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "other.txt").write_text("Other words")
    return tmp_path / "in"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def write_editions(files, out, numbers, **settings):
    for number in numbers:
        (files / "a.txt").write_text(f"Edition {number}")
        mediacrawl.extract(files, out, keep_files=True, **settings).wait()
    return [row for row in versions_in(out) if row["source"].endswith("a.txt")]


def originals(out):
    return {file.read_text() for file in out.glob("assets/*/*")} - {"Other words"}


@pytest.mark.parametrize(
    ("settings", "kept"), [({}, "234"), ({"keep_versions": 0}, "4"), ({"keep_versions": 9}, "1234")]
)
def test_versions_are_kept_with_their_originals_up_to_the_bound(files, out, settings, kept):
    rows = write_editions(files, out, "1234", **settings)
    assert [row["text"] for row in rows] == sorted(originals(out)) == [f"Edition {number}" for number in kept]
    assert [bool(row["replaced_at"]) for row in rows] == [True] * (len(kept) - 1) + [False]


def test_leaving_the_option_out_does_not_shorten_a_history(files, out):
    write_editions(files, out, "12345", keep_versions=9)
    assert len(write_editions(files, out, "6")) == 5
    assert len(write_editions(files, out, "7", keep_versions=1)) == 2


def test_a_member_that_left_its_archive_stays_gone_until_it_returns(serve):
    site = serve({"/": page("Home", "/box.zip")})
    for members, is_gone in (("ab", False), ("a", True), ("a", True), ("ab", False)):
        site.routes["/box.zip"] = Answer(zipped({f"{name}.txt": name for name in members}))
        site.crawl(refresh=True)
        [member] = [record for record in mediacrawl.read(site.output) if record.text == "b"]
        assert bool(member.fetch and member.fetch.gone) == is_gone


def test_a_page_that_turns_noindex_stays_as_gone(serve):
    site = serve({"/": page("Home", "/a"), "/a": page("A")})
    site.crawl()
    site.routes["/a"] = page("A", head='<meta name="robots" content="noindex">')
    for _ in range(2):
        assert site.crawl(refresh=True)["/a"].fetch.gone


def test_prune_deletes_what_is_gone_and_earlier_versions(files, out):
    (files / "b.txt").write_text("Deleted")
    write_editions(files, out, "12")
    (files / "b.txt").unlink()
    write_editions(files, out, "3")
    assert json.loads(run("status", out, "--json").stdout)["versions"] == 2
    assert "1 gone record and 2 earlier versions" in run("prune", out).stderr
    assert originals(out) == {"Edition 3"}
    assert len(snapshot(out)) == len(versions_in(out)) == 2
    (files / "b.txt").write_text("Deleted")
    assert [record.text for record in mediacrawl.extract(files, out)] == ["Deleted"]


def test_prune_makes_no_folder(out):
    run("prune", out, status=2)
    assert not out.exists()


def test_a_new_hook_leaves_no_copy_of_what_it_removes(files, out):
    for name in ("same", "edited", "deleted"):
        (files / name).write_text(f"Zebedee wrote {name} " + "and more " * 2000)
    mediacrawl.extract(files, out).wait()
    (files / "edited").write_text("Zebedee wrote again")
    (files / "deleted").unlink()
    mediacrawl.extract(files, out).wait()
    assert mediacrawl.search(out, "zebedee")
    (files / "edited").write_text("Zebedee wrote a third time")
    mediacrawl.extract(files, out, hooks=Redact()).wait()

    rows = versions_in(out)
    assert sorted(row["source"].rpartition("/")[2] for row in rows) == ["deleted", *["edited"] * 3, "other.txt", "same"]
    assert not [file for file in out.rglob("*") if file.is_file() and b"zebede" in file.read_bytes().lower()]
    with closing(sqlite3.connect(out / "store.sqlite")) as database:
        assert not any(
            b"Zebedee" in zlib.decompress(row[0]) for row in database.execute("SELECT content FROM versions")
        )


def test_a_page_with_a_new_token_under_a_new_hook_gains_no_version(serve):
    site = serve({})
    for token, hooks in (("1", None), ("2", Redact())):
        site.routes["/"] = page("Home", body=f'<p>Zebedee</p><input type="hidden" value="{token}">')
        site.crawl(refresh=True, hooks=hooks)
    assert ["Zebedee" in row["text"] for row in versions_in(site.output)] == [False]


def test_what_a_new_hook_drops_is_erased(files, out):
    class Drop(mediacrawl.Hooks):
        def finish_record(self, record):
            return None if record.source.endswith("a.txt") else record

    write_editions(files, out, "12")
    assert write_editions(files, out, "2", hooks=Drop()) == []
    assert originals(out) == set()
