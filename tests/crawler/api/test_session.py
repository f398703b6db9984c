import gc
import io
import tempfile
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import mediacrawl
from tests.crawler.commands import snapshot
from tests.crawler.sites import binary_tree, sample_path, shell, wait_until


@pytest.fixture
def workers():
    """Gives the worker processes that have started since the test began."""
    earlier = set(psutil.Process().children())
    return lambda: set(psutil.Process().children()) - earlier


def text_of(run):
    [record] = run
    return record.text


def test_one_worker_serves_every_call_and_ends_with_the_session(workers, serve):
    site = serve(binary_tree(3))
    with mediacrawl.Session() as session:
        assert text_of(session.extract(b"First words")) == "First words"
        [worker] = workers()
        assert len(list(session.crawl(site.url, delay=0, workers=1))) == 3
        assert text_of(session.extract(b"Second words")) == "Second words"
        assert workers() == {worker}
        late = session.extract(b"Too late")
    assert not workers()
    with pytest.raises(mediacrawl.UsageError, match="closed"):
        late.wait()


def test_one_browser_serves_every_crawl(workers, serve, browser):
    site = serve({"/": shell("app.textContent = 'Visits: ' + (localStorage.n = +(localStorage.n || 0) + 1)")})
    with mediacrawl.Session() as session:
        assert text_of(session.crawl(site.url, delay=0, workers=1)) == "Visits: 1"
        processes = workers()
        assert text_of(session.crawl(site.url, delay=0, workers=1)) == "Visits: 1"
        assert (len(processes), workers()) == (2, processes)
    assert not workers()


def test_a_worker_that_died_between_calls_costs_no_record(workers):
    with mediacrawl.Session() as session:
        session.extract(b"First words").wait()
        [worker] = workers()
        worker.kill()
        wait_until(lambda: worker.status() == psutil.STATUS_ZOMBIE)
        assert text_of(session.extract(b"Second words")) == "Second words"


def test_runs_may_overlap_and_come_from_threads_that_end(serve):
    site, texts = serve(binary_tree(60)), [f"Words number {number}" for number in range(6)]
    with site.holding("/3"), mediacrawl.Session() as session:
        crawling = iter(session.crawl(site.url, site.output, delay=0))
        next(crawling)
        with ThreadPoolExecutor(2) as threads:
            assert list(threads.map(lambda text: text_of(session.extract(text.encode())), texts)) == texts
    assert 0 < len(snapshot(site.output)) < 60


def test_an_open_file_is_read_as_its_bytes_are():
    path = sample_path(".pdf")
    with path.open("rb") as file:
        run = mediacrawl.extract(file)
    [opened], [given] = run, mediacrawl.extract(path.read_bytes())
    assert (opened.source, opened.text, opened.filename) == (given.source, given.text, path.name)
    with path.open(encoding="latin-1") as file, pytest.raises(mediacrawl.UsageError, match="rb"):
        mediacrawl.extract(file)


def test_the_copy_of_a_large_open_file_goes_with_its_run(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    run = mediacrawl.extract(io.BytesIO(bytes(3_000_000)), name="zeros.bin")
    assert [(record.source, record.size) for record in run] == [("zeros.bin", 3_000_000)]
    del run
    wait_until(lambda: gc.collect() >= 0 and not any(tmp_path.iterdir()))
