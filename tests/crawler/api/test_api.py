import asyncio
import subprocess
import sys

import pytest

import mediacrawl
from tests.crawler.commands import snapshot
from tests.crawler.sites import binary_tree, sample_path

QUICK = mediacrawl.Settings(delay=0)


def test_bytes_become_a_record():
    [record] = mediacrawl.extract(sample_path(".mp3").read_bytes(), name="upload")
    assert isinstance(record, mediacrawl.Record)
    assert (record.source, record.kind) == ("upload", "audio")
    assert [(asset.role, asset.path) for asset in record.assets] == [("cover", None)]


def test_both_kinds_of_loop_work_inside_a_running_event_loop(serve):
    site = serve(binary_tree(5))

    async def as_in_a_notebook():
        plain = {record.source for record in mediacrawl.crawl(site.url, settings=QUICK)}
        return plain, {record.source async for record in mediacrawl.crawl(site.url, settings=QUICK)}

    plain, awaited = asyncio.run(as_in_a_notebook())
    assert plain == awaited == {site.url + path for path in site.routes}


def test_leaving_the_loop_stops_the_run_ready_to_resume(serve):
    site = serve(binary_tree(60))
    with site.holding("/3"):
        for _ in mediacrawl.crawl(site.url, site.output, mediacrawl.Settings(delay=0)):
            break
    assert 0 < len(snapshot(site.output)) < 60
    assert len(site.crawl()) == 60


def test_a_script_needs_no_main_guard_and_may_abandon_its_run(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import mediacrawl\nrecords = iter(mediacrawl.extract(b'Some words'))\nprint(next(records).text)")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("Some words\n", "")


@pytest.mark.parametrize("wrong", [{"depth": -1}, {"delay": float("nan")}, {"render": "yes"}, {"max_size": 0}])
def test_wrong_settings_are_refused_at_once(wrong):
    with pytest.raises(mediacrawl.UsageError, match=next(iter(wrong))):
        mediacrawl.Settings(**wrong)


def test_every_exported_name_is_there_and_none_is_imported_early():
    assert [getattr(mediacrawl, name).__name__ for name in mediacrawl.__all__] == mediacrawl.__all__
    code = "import sys, mediacrawl; print(*(name for name in sys.modules if name.startswith('mediacrawl')))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["mediacrawl"]
