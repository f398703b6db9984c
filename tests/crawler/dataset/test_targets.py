import socket
from pathlib import Path

import pytest

from mediacrawl.dataset.export import export
from mediacrawl.errors import Error, UsageError
from tests.crawler.commands import run
from tests.crawler.stored import fill, record


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fill(tmp_path / "out", *(record(f"tide{number}", text="High water") for number in range(3)))
    return tmp_path / "out"


def test_a_file_goes_to_s3(folder, s3, tmp_path):
    done = run("export", folder, f"{s3.url}/sets/all tides.jsonl", "--card")
    export(folder, "here/all.jsonl")
    found = s3.objects(s3.url)
    assert found["sets/all tides.jsonl"][1] == Path("here/all.jsonl").read_bytes()
    assert len(found) == 3 and f"{s3.url}/sets/all tides.jsonl.card.md" in done.stdout + done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["here", "out"]


def test_shards_of_a_longer_export_leave_s3(folder, s3):
    for size in (1, 2):
        export(folder, Path(f"{s3.url}/all.csv"), shard_size=size)
    assert list(s3.objects(s3.url)) == ["all-00000.csv", "all-00001.csv"]


@pytest.mark.parametrize("prefix", ["", "/", "/pages", "/a/example.org/"])
def test_a_folder_goes_to_an_unused_prefix(folder, s3, prefix):
    assert export(folder, s3.url + prefix, view="markdown") == 3
    assert s3.objects(s3.url)[f"{prefix.strip('/')}/example.org/tide0.md".lstrip("/")][0] == "text/markdown"
    with pytest.raises(UsageError, match="in use"):
        export(folder, s3.url + prefix, view="markdown")


def test_an_outage_is_waited_out(folder, s3):
    s3.fail(seconds=1.5)
    export(folder, f"{s3.url}/all.csv")
    assert list(s3.objects(s3.url)) == ["all.csv"]


def test_a_failure_names_its_cause(folder, s3, monkeypatch):
    def message(url):
        with pytest.raises(Error) as raised:
            export(folder, f"{url}/all.csv", patience=0.1)
        return str(raised.value)

    assert "no such bucket" in message("s3://absent")
    s3.fail(60)
    assert "503" in message(s3.url) and "AWS_" not in message(s3.url)
    s3.fail(60, "403 Forbidden")
    assert "AWS_ACCESS_KEY_ID" in message(s3.url)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert "could not be reached" in message(s3.url)


@pytest.mark.parametrize("name", ["all.json", "pages.zip", "pages.7z", "all.CSV.gz", "gs://bucket/pages"])
@pytest.mark.parametrize("view", ["records", "markdown", "files"])
def test_an_ending_that_is_not_written_is_refused(folder, tmp_path, name, view):
    with pytest.raises(UsageError):
        export(folder, name, view=view)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.parametrize("name", ["example.org/", "v1.2", "2026.05.01"])
def test_a_folder_may_have_a_dot_in_its_name(folder, name):
    assert export(folder, name, view="markdown") == 3 and Path(name).is_dir()
