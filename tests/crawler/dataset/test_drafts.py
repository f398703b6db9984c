import subprocess
import sys

import mediacrawl
from tests.crawler.stored import fill, record


def test_an_export_clears_away_a_killed_one_and_leaves_a_running_one(tmp_path):
    folder, place = fill(tmp_path / "out", record("a")), tmp_path / "exports"
    (place / ".export-settings").mkdir(parents=True)
    program = "import mediacrawl, sys; mediacrawl.export(*sys.argv[1:], on_count=lambda _: input('begun\\n'))"
    command = [sys.executable, "-c", program, folder, place / "slow.jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as slow:
        assert slow.stdout.readline() == b"begun\n"
        in_use = set(place.rglob("*"))
        mediacrawl.export(folder, place / "a.jsonl")
        assert set(place.rglob("*")) == in_use | {place / "a.jsonl"}
        slow.kill()
    mediacrawl.export(folder, place / "a.jsonl")
    assert sorted(path.name for path in place.iterdir()) == [".export-settings", "a.jsonl"]
