"""What every registered stage gets, shown with one that the product does not know."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import mediacrawl
from mediacrawl.store.layers import decode_layers
from mediacrawl_extractors import Record
from tests.crawler.commands import run, snapshot

ROOT = Path(__file__).parents[3]
ADVICE = "the same command with --hidden continues it"


def start(tmp_path):
    command = [sys.executable, "-m", "tests.crawler.stages.word_count", "extract", tmp_path / "in"]
    return subprocess.Popen([*command, "-o", tmp_path / "out", "--hidden"], cwd=ROOT)


def stored(folder):
    try:
        return list(mediacrawl.read(folder))
    except mediacrawl.Error:
        return []


@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_record_is_unfinished_from_its_first_commit_until_its_stage_is_through(tmp_path, stop):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.txt").write_text("Three short words")
    (tmp_path / "in" / "b.html").write_text("<p>Two words")
    (hold := tmp_path / "hold").touch()
    out = tmp_path / "out"
    with start(tmp_path) as process:
        try:
            while process.poll() is None and len(records := stored(out)) < 2:
                assert all(record.status == "partial" for record in records)
                time.sleep(0.02)
        finally:
            process.send_signal(getattr(signal, stop))
    assert [(record.status, record.error.code) for record in stored(out)] == [("partial", "unfinished")] * 2
    assert ADVICE in run("status", out).stdout
    if stop == "SIGINT":
        assert all(ADVICE in line["error"]["message"] for line in snapshot(out))
    hold.unlink()
    assert start(tmp_path).wait() == 0
    assert sorted((line["status"], line["raw"]["words"]) for line in snapshot(out)) == [("ok", 2), ("ok", 3)]


def test_a_transcript_that_format_2_left_half_made_is_unfinished():
    [layer] = decode_layers('{"type":"Speech","model":"m","cues":[[0,1,"Hi","en"]],"resume_at":9,"made_with":"1 m"}')
    layer.apply(record := Record(id="", source="", status="ok"))
    assert (record.status, record.error.code, layer.cues[0].text) == ("partial", "unfinished", "Hi")
