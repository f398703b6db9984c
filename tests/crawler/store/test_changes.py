"""What counts as new, changed and gone."""

import csv
import itertools
import os
import subprocess
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mediacrawl
from mediacrawl.urls.volatile import steady_form
from tests.crawler.commands import COMMAND, run, snapshot
from tests.crawler.sites import NOT_FOUND, Answer, changes_in, moved, page, sample, text
from tests.extractors.archives import zipped


def exported(folder, **filters):
    file = folder.with_name("export.csv")
    mediacrawl.export(folder, file, **filters)
    with file.open(encoding="utf-8-sig", newline="") as rows:
        return {row["source"].rpartition("/")[2]: row for row in csv.DictReader(rows)}


def test_a_refresh_counts_and_lists_its_changes(serve):
    site = serve({"/": page("Home", "/edited", "/removed", "/box.zip", "/moved"), "/edited": page("Monday")})
    site.routes |= {"/removed": page("Zeppelin"), "/box.zip": Answer(zipped({"a.txt": "A", "b.txt": "B"}))}
    site.routes |= {"/moved": page("Moved"), "/added": page("Added"), "/here": page("Moved")}
    site.crawl()
    site.routes |= {"/edited": page("Tuesday", "/added"), "/removed": NOT_FOUND, "/moved": moved("/here", 301)}
    site.routes["/box.zip"] = Answer(zipped({"a.txt": "A"}))
    said = run("crawl", site.url, "-o", site.output, "--delay", 0, "--refresh").stderr
    assert site.changes() == {
        **dict.fromkeys(["/added", "/here"], "new"),
        **dict.fromkeys(["/edited", "/box.zip"], "changed"),
        **dict.fromkeys(["/removed", "/moved", "/box.zip!/b.txt"], "gone"),
    }
    for shown in (said, run("status", site.output).stdout):
        assert "2 new, 2 changed, 3 gone, 2 unchanged" in shown
    assert exported(site.output, view="changes", kinds=["archive"])["box.zip"]["change"] == "changed"


def test_what_is_gone_is_left_out_unless_asked_for(serve):
    site = serve({"/": page("Home", "/a"), "/a": page("Zeppelin")})
    site.crawl()
    assert mediacrawl.search(site.output, "zeppelin")
    del site.routes["/a"]
    site.crawl(refresh=True)
    for gone in (False, True):
        assert ("a" in exported(site.output, gone=gone)) == gone
        assert bool(mediacrawl.search(site.output, "zeppelin", gone=gone)) == gone
        assert mediacrawl.analyze(site.output, gone=gone).records == 1 + gone
    assert [row["fetch"]["gone"] for row in snapshot(site.output) if row["title"] == "Zeppelin"] == [True]


def test_tokens_timestamps_and_the_same_failure_are_no_change(serve):
    clock = itertools.count(1_800_000_000)

    def restless(_):
        now = next(clock)
        body = f'<input type="hidden" value="{now}"><img src="/pixel.jpg?id=home&{now}" width="2" height="2" alt="">'
        return page("Home", "/missing", f"/form?csrf_token=a{now}", body=body, head=f'<meta name="n" content="{now}">')

    site = serve({"/": restless})
    site.routes["*"] = lambda request: (
        sample(".jpg") if "pixel" in request.path else page("Form") if "form" in request.path else NOT_FOUND
    )
    before, since = site.crawl(), datetime.now()
    for _ in range(2):
        assert site.crawl(refresh=True).keys() == before.keys()
        assert site.changes() == site.changes(since=since) == exported(site.output, since=since) == {}
    assert set(site.skipped().values()) == {"repeat"}


def test_a_file_outlives_the_token_in_its_address(serve):
    site = serve({"/": page("Home", "/a.pdf?token=1"), "/a.pdf?token=1": sample(".pdf")})
    site.crawl()
    site.routes |= {"/": page("Home", "/a.pdf?token=2"), "/a.pdf?token=2": sample(".pdf")}
    site.crawl(refresh=True)
    del site.routes["/a.pdf?token=1"]
    assert not site.crawl(refresh=True)["/a.pdf?token=2"].fetch.gone


def test_another_picture_or_download_under_the_same_words_is_a_change(serve):
    site = serve({"/": page("Home", body='<img src="/a.jpg" alt="The pier">'), "*": sample(".jpg")})
    site.crawl()
    site.routes["/"] = page("Home", body='<img src="/b.jpg" alt="The pier">')
    site.crawl(refresh=True)
    assert site.changes() == {"/": "changed", "/b.jpg": "new"}


def test_since_gives_the_changes_of_all_later_runs(serve):
    site = serve({"/": page("Home", "/a", "/b"), "/a": page("A"), "/b": page("B")})
    site.crawl()
    since = datetime.now()
    for path in ("/a", "/b"):
        site.routes[path] = page("Edited" + path)
        site.crawl(refresh=True)
    assert site.changes() == {"/b": "changed"}
    assert site.changes(since=since) == {"/a": "changed", "/b": "changed"}


def test_corrected_captions_reach_their_recording(serve):
    def home(track):
        return page("Home", body=f'<video src="/clip"><track kind="captions" src="{track}"></video>')

    site = serve({"/clip": sample(".mp4")})
    for track, word in (("/c.vtt", "fairy"), ("/c.vtt", "ferry"), ("/d.vtt", "barge")):
        site.routes |= {"/": home(track), track: text(f"WEBVTT\n\n00:00.000 --> 00:02.000\nThe {word}", "text/vtt")}
        assert site.crawl(refresh=True)["/clip"].text == f"The {word}"
        assert "/clip" in site.changes()
        assert "video" in [hit.kind for hit in mediacrawl.search(site.output, word)]


def test_a_corrected_caption_reaches_its_picture(serve):
    site = serve({"/a.jpg": sample(".jpg")})
    for caption in ("The peer", "The pier"):
        site.routes["/"] = page("Home", body=f'<figure><img src="/a.jpg"><figcaption>{caption}</figcaption></figure>')
        assert site.crawl(refresh=True)["/a.jpg"].fetch.caption == caption


def test_an_analysis_outlasts_a_new_reading_but_not_its_original(tmp_path):
    folder, out = tmp_path / "in", tmp_path / "out"
    folder.mkdir()
    for name in ("a.txt", "copy.txt"):
        (folder / name).write_text("The same words")
    mediacrawl.extract(folder, out).wait()
    mediacrawl.analyze(out)
    mediacrawl.extract(folder, out, mediacrawl.Settings(keep_files=True)).wait()
    assert list(exported(out, duplicates=False)) == ["a.txt"]
    (folder / "a.txt").unlink()
    mediacrawl.extract(folder, out).wait()
    assert list(exported(out, duplicates=False)) == ["copy.txt"]


def test_local_files_change_by_their_content_alone(tmp_path):
    folder, out = tmp_path / "in", tmp_path / "out"
    folder.mkdir()
    for name in ("touched", "edited", "replaced"):
        (folder / name).write_text(f"Words of {name}")
    mediacrawl.extract(folder, out).wait()
    (folder / "touched").chmod(0o600)
    os.utime(folder / "touched", (1, 1))
    (folder / "edited").write_text("Other words")
    (folder / "replaced").unlink()
    (folder / "replaced").mkdir()
    (folder / "replaced" / "inner").write_text("Inner words")
    assert mediacrawl.extract(folder, out).wait().changes == (1, 1, 1, 1)
    found = {source.removeprefix(f"{folder}/"): change for source, change in changes_in(out).items()}
    assert found == {"edited": "changed", "replaced": "gone", "replaced/inner": "new"}


def test_status_leaves_quietly_when_its_reader_does(tmp_path):
    (tmp_path / "in").mkdir()
    for number in range(2000):
        (tmp_path / "in" / f".{number:0100}").touch()
    mediacrawl.extract(tmp_path / "in", tmp_path / "out").wait()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "status", tmp_path / "out", "--all"], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("/run.php?id=start&1800000000", "/run.php?id=start&1800000099", True),
        ("/a.gif?0.123456789012", "/a.gif?0.987654321098", True),
        ("/p?id=5&_wpnonce=ab", "/p?id=5&_wpnonce=cd", True),
        ("/p?id=5", "/p?id=6", False),
        ("/2024/05/17.html", "/2024/05/18.html", False),
    ],
)
def test_steady_forms(one, other, alike):
    assert (steady_form(one) == steady_form(other)) == alike


@given(st.text("ab/?&=.01t", max_size=30))
def test_a_steady_form_stays_as_it_is(url):
    assert steady_form(steady_form(url)) == steady_form(url)
