import sys

import psutil
import pytest

import mediacrawl
from tests.crawler.commands import start
from tests.crawler.sites import wait_until
from tests.extractors.archives import zipped

pytestmark = pytest.mark.usefixtures("unruly_format")


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def pids_in(report):
    wait_until(lambda: report.exists() and report.read_text())
    return [int(pid) for pid in report.read_text().split()]


@pytest.mark.parametrize(
    ("order", "code", "limits"),
    [
        ("hang", "timeout", {"extract_timeout": 1}),
        ("spawn", "timeout", {"extract_timeout": 1}),
        ("crash", "crash", {}),
        ("eat", "memory", {"max_memory": 300_000_000}),
    ],
)
def test_a_bad_extractor_costs_one_record_and_leaves_no_process(tmp_path, order, code, limits):
    folder, report = tmp_path / "in", tmp_path / "pids"
    folder.mkdir()
    for name, content in (("a", "behave"), ("b", f"{order}\n{report}"), ("c", "behave")):
        (folder / name).write_text(f"UNRULY\n{content}")
    run = mediacrawl.extract(folder, settings=mediacrawl.Settings(workers=1, **limits))
    before, bad, after = sorted(run, key=lambda record: record.source)
    assert (before.text, after.text) == ("behave", "behave")
    assert (bad.status, bad.error.code, bad.mime) == ("error", code, "application/x-unruly")
    wait_until(lambda: not any(map(is_running, pids_in(report))))


def test_a_member_that_kills_its_worker_spares_its_siblings():
    archive = zipped({name: f"UNRULY\n{name}" for name in ("first", "crash", "hang", "last")})
    records = mediacrawl.extract(archive, settings=mediacrawl.Settings(extract_timeout=1))
    assert [record.error.code if record.error else record.text for record in records] == [
        *(None, "first", "crash", "timeout", "last")
    ]


def test_an_extractor_that_prints_does_not_garble_its_record():
    [record] = mediacrawl.extract(b"UNRULY\nprint")
    assert (record.status, record.text) == ("ok", "print")


def test_work_that_advances_outlasts_the_time_limit():
    [record] = mediacrawl.extract(b"UNRULY\nplod", settings=mediacrawl.Settings(extract_timeout=1.5))
    assert record.status == "ok"


def test_what_was_read_before_an_exception_is_kept_as_partial():
    [record] = mediacrawl.extract(b"UNRULY\nstumble")
    assert (record.status, record.text) == ("partial", "the first half")
    assert record.error.code == "crash"
    assert "a bug in the plug-in unruly" in record.error.message
    assert "second half" in record.raw["exception"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can tie a process to its parent")
def test_a_stuck_worker_dies_with_a_killed_parent(tmp_path):
    report = tmp_path / "pids"
    (tmp_path / "stuck").write_text(f"UNRULY\nhang\n{report}")
    process = start("extract", tmp_path / "stuck", "-o", tmp_path / "out")
    [worker] = pids_in(report)
    process.kill()
    process.wait()
    wait_until(lambda: not is_running(worker))
