import os
from pathlib import Path

import pytest

import mediacrawl
from tests.crawler.sites import sample_path


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


def by_name(records):
    return {Path(record.source).name: record for record in records}


def test_each_bad_file_names_its_cause(folder):
    (folder / "empty.pdf").touch()
    (folder / "cut.docx").write_bytes(sample_path(".docx").read_bytes()[:900])
    (folder / "unknown.xyz").write_bytes(bytes(range(256)))
    (folder / "large.txt").write_text("word " * 100_000)
    (folder / "dangling").symlink_to(folder / "nowhere")
    (folder / "mislabelled.mp3").write_bytes(sample_path(".pdf").read_bytes())
    records = by_name(mediacrawl.extract(folder, settings=mediacrawl.Settings(max_size=400_000)))
    assert {name: record.error.code if record.error else record.kind for name, record in records.items()} == {
        "empty.pdf": "empty",
        "cut.docx": "corrupt",
        "unknown.xyz": "unsupported",
        "large.txt": "too_large",
        "dangling": "unreadable",
        "mislabelled.mp3": "pdf",
    }


def test_what_is_passed_over_is_counted(folder):
    os.mkfifo(folder / "pipe")
    (folder / "circle").symlink_to(folder)
    (folder / ".git").mkdir()
    (folder / ".git" / "HEAD").write_text("ref")
    (folder / ".hidden").write_text("a secret")
    progress = mediacrawl.extract(folder).wait()
    assert (progress.done, progress.skipped) == (0, {"not_a_file": 3, "hidden": 1})


def test_a_second_run_reads_only_what_changed(folder, tmp_path):
    for name in ("same", "edited", "removed"):
        (folder / name).write_text("first words")
    first = by_name(mediacrawl.extract(folder, tmp_path / "out"))
    (folder / "edited").write_text("other words")
    (folder / "removed").unlink()
    (folder / "added").write_text("new words")
    assert set(by_name(mediacrawl.extract(folder, tmp_path / "out"))) == {"edited", "added"}
    stored = by_name(mediacrawl.read(tmp_path / "out"))
    assert (stored["edited"].id, stored["edited"].text) == (first["edited"].id, "other words")
    assert (stored["removed"].fetch.gone, stored["removed"].text) == (True, "first words")
    assert stored["same"] == first["same"]


def test_other_options_read_the_files_again(folder, tmp_path):
    (folder / "a.txt").write_text("some words")
    mediacrawl.extract(folder, tmp_path / "out").wait()
    [record] = mediacrawl.extract(folder, tmp_path / "out", mediacrawl.Settings(keep_files=True))
    assert (tmp_path / "out" / record.assets[0].path).read_text() == "some words"


def test_the_output_folder_is_never_input(folder):
    (folder / "a.txt").write_text("some words")
    for _ in range(2):
        mediacrawl.extract(folder, folder / "out").wait()
    assert list(by_name(mediacrawl.read(folder / "out"))) == ["a.txt"]
    with pytest.raises(mediacrawl.UsageError, match="output folder"):
        mediacrawl.extract(folder, folder)


def test_a_name_that_is_not_text_is_spelled_with_escapes(folder):
    (folder / os.fsdecode(b"caf\xe9 100%.txt")).write_text("some words")
    assert by_name(mediacrawl.extract(folder))["caf\\xe9 100%.txt"].text == "some words"
