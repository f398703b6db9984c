"""What only a cluster can show. With `--on-cluster`, the behaviour tests run on one too."""

import asyncio
import gzip
import io
import os
import signal
import sys
import threading
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from warcio import ArchiveIterator

import mediacrawl
from mediacrawl.cluster import channel, connection, warcs
from mediacrawl.nodes.placement import choose
from mediacrawl.runner.s3 import Bucket
from mediacrawl.warc.writer import Exchange, Head, Writer
from mediacrawl_extractors import Source
from scripts.benchmarks.dask_nodes import Cluster
from tests.crawler.commands import run, snapshot, start
from tests.crawler.sites import Answer, binary_tree, page, sample, sample_path, wait_until


@pytest.fixture
def own_cluster():
    with Cluster() as cluster:
        cluster.scheduler = cluster.start_scheduler()
        yield cluster


def slow_file(name):
    return Answer(f"UNRULY\nplod\n{os.devnull}\n{name}".encode(), type="application/octet-stream")


@given(st.lists(st.integers(1, 8), min_size=1, max_size=6), st.text(max_size=5))
def test_a_host_keeps_its_worker_until_that_is_full_and_then_fills_the_others(sizes, host):
    cores, jobs = {f"w{n}": size for n, size in enumerate(sizes)}, Counter()
    first = choose(host, cores, jobs)
    assert all(
        choose(host, {w: c for w, c in cores.items() if w != gone}, jobs) == first for gone in cores.keys() - {first}
    )
    for count in range(sum(sizes)):
        worker = choose(host, cores, jobs)
        assert worker == first or count >= cores[first]
        jobs[worker] += 1
    assert all(jobs[worker] <= 1.25 * cores[worker] + 1 for worker in cores)


def test_keyframes_come_back_and_one_site_busies_every_worker(serve, cluster, unruly_format):
    site = serve(
        {"/": page("Home", "/a", "/b", "/v.mp4"), "/a": slow_file("a"), "/b": slow_file("b"), "/v.mp4": sample(".mp4")}
    )
    records = site.crawl(cluster=cluster.address, per_host=1)
    assert {records["/a"].fetch.worker, records["/b"].fetch.worker} == {"one", "two"}
    assert all(
        (site.output / frame.path).read_bytes()[:2] == b"\xff\xd8" for frame in records["/v.mp4"].video.keyframes
    )


def test_a_cookie_set_on_one_worker_is_sent_by_the_other(serve, cluster, unruly_format):
    site = serve({"/": page("Home", "/a", "/b"), "/a": slow_file("a"), "/b": slow_file("b")})
    site.routes["/"].headers["Set-Cookie"] = "visitor=7"
    site.routes["/a"].headers["Set-Cookie"] = "step=2"
    records = site.crawl(cluster=cluster.address, per_host=1)
    assert records["/a"].fetch.worker != records["/b"].fetch.worker
    assert sorted(site.asked("/b")[0].headers["Cookie"].split("; ")) == ["step=2", "visitor=7"]


def test_workers_and_the_coordinator_may_die(serve, own_cluster):
    site = serve(binary_tree(150))
    first = own_cluster.start_worker("first")
    command = ("crawl", site.url, "-o", site.output, "--delay", 0.04, "--cluster", own_cluster.address)
    process = start(*command)
    try:
        wait_until(lambda: len(site.requests) > 15)
        own_cluster.kill(first)
        own_cluster.start_worker("second")
        wait_until(lambda: len(site.requests) > 60)
    finally:
        process.kill()
        process.wait()
    run(*command)
    records = snapshot(site.output)
    assert sorted((r["source"], r["status"]) for r in records) == sorted((site.url + p, "ok") for p in site.routes)
    assert {record["fetch"]["worker"] for record in records} == {"first", "second"}


def test_a_crawl_outlives_a_restart_of_the_scheduler(serve, own_cluster):
    site, worker = serve(binary_tree(40)), own_cluster.start_worker("first")

    def restart():
        wait_until(lambda: len(site.requests) > 10)
        own_cluster.kill(own_cluster.scheduler)
        own_cluster.kill(worker)
        own_cluster.start_scheduler()
        own_cluster.start_worker("second")

    threading.Thread(target=restart).start()
    records = site.crawl(cluster=own_cluster.address, delay=0.05)
    assert [record.status for record in records.values()] == ["ok"] * 40


@pytest.mark.skipif(sys.platform == "win32", reason="it has no way to freeze a process")
def test_a_frozen_workers_jobs_are_taken_back_and_it_serves_again_when_it_thaws(
    serve, own_cluster, caplog, monkeypatch
):
    async def watch_hastily_once_frozen(self, timeout):
        while not frozen.is_set():
            await asyncio.sleep(0.01)
        await watch(self, timeout / 1000)

    worker, frozen, watch = own_cluster.start_worker("icy"), threading.Event(), channel.DaskChannel.watch
    monkeypatch.setattr(channel.DaskChannel, "watch", watch_hastily_once_frozen)
    monkeypatch.setattr(channel, "SHORTEST_TIMEOUT", 0)

    def freeze_once(request):
        if len(site.asked("/cold")) == 1:
            worker.send_signal(signal.SIGSTOP)
            frozen.set()
            wait_until(lambda: "its jobs are taken back" in caplog.text)
            frozen.clear()
            worker.send_signal(signal.SIGCONT)
        return page("Cold")

    site = serve({"/": page("Home", "/cold", "/next"), "/cold": freeze_once, "/next": page("Next")})
    records = site.crawl(cluster=own_cluster.address, per_host=1, timeout=100)
    assert [record.status for record in records.values()] == ["ok"] * 3
    assert len(site.asked("/cold")) > 1
    assert "has not answered for 0.15 s" in caplog.text


def test_small_warcs_are_joined_when_they_fill_a_file_and_at_the_end(s3, tmp_path, monkeypatch):
    async def capture(folder, names):
        sender = warcs.WarcSender(writer := Writer(tmp_path / folder), bucket)
        for name in names:
            heads = Head("GET / HTTP/1.1", []), Head("HTTP/1.1 200 OK", [("Content-Type", "text/plain")])
            await writer.add_exchange(Exchange(*heads, Source(f"http://a.test/{name}", name.encode())))
            await sender.send()
            # A worker may be lost at any of these moments.
            sent.append(f"http://a.test/{name}")
            assert sorted(captured()) == sent
        await writer.close()

    def files(folder=""):
        return [content for _, content in s3.objects(f"{s3.url}/warc/{folder}").values()]

    def captured():
        records = (record for content in files() for record in ArchiveIterator(io.BytesIO(content)))
        return [each.rec_headers["WARC-Target-URI"] for each in records if each.rec_type == "response"]

    monkeypatch.setattr(warcs, "MOST_PARTS", 3)
    bucket, sent = Bucket(s3.url, patience=30), []
    asyncio.run(capture("one", "abcd"))
    asyncio.run(capture("two", "e"))
    assert (len(files()), len(files("parts/"))) == (3, 2)
    asyncio.run(warcs.join_all(bucket, tmp_path))
    assert (len(files()), files("parts/"), sorted(captured())) == (2, [], sent)
    assert [gzip.decompress(content).count(b"WARC-Type: warcinfo") for content in files()] == [1, 1]


def test_a_file_that_kills_workers_is_given_up(serve, monkeypatch, tmp_path):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "1")
    hooks = tmp_path / "hooks.py"
    hooks.write_text(
        "import os, mediacrawl\nclass Deadly(mediacrawl.Hooks):\n"
        "    def accept_response(self, response): return 'deadly' not in response.url or os._exit(1)\n"
    )
    site = serve({"/": page("Home", "/deadly", "/fine"), "/deadly": page("Deadly"), "/fine": page("Fine")})
    with Cluster() as cluster:
        cluster.start_scheduler()
        for name in "abc":
            cluster.start_worker(name)
        cluster.wait_for_workers(3)
        records = site.crawl(cluster=cluster.address, hooks=hooks, per_host=1)
    assert (records["/deadly"].error.code, records["/fine"].status) == ("crash", "ok")
    assert len(site.asked("/deadly")) == 2


@pytest.mark.parametrize("lacking", ["no Dask scheduler", "has no worker"])
def test_without_a_cluster_the_user_is_told_and_the_run_stops(serve, monkeypatch, caplog, lacking):
    monkeypatch.setattr(connection, "GRACE_SECONDS", 0.5)
    with Cluster() as cluster:
        if "worker" in lacking:
            cluster.start_scheduler()
            cluster.wait_for_workers(0)
        site = serve({"/": page("Home")})
        with pytest.raises(mediacrawl.Error, match=lacking):
            site.crawl(cluster=cluster.address)
    assert lacking in caplog.text
    assert site.crawl()["/"].status == "ok"


def test_a_worker_with_another_version_is_refused(serve, own_cluster, tmp_path):
    (tmp_path / "mediacrawl.py").write_text("__version__ = '0.0.1'")
    own_cluster.start_worker("old", variables={"PYTHONPATH": str(tmp_path)})
    with pytest.raises(mediacrawl.Error, match=r"has mediacrawl 0\.0\.1"):
        serve({"/": page("Home")}).crawl(cluster=own_cluster.address)


def test_local_files_are_read_where_workers_can_see_them(cluster):
    [record] = mediacrawl.extract(sample_path(".pdf"), settings=mediacrawl.Settings(cluster=cluster.address))
    assert (record.status, record.fetch.worker in ("one", "two")) == ("ok", True)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a path that differs between processes")
def test_a_path_that_workers_cannot_see_is_named(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "only-here.txt").write_text("Some words")
    with pytest.raises(mediacrawl.Error, match=r"cannot see .*only-here\.txt"):
        mediacrawl.extract("/proc/self/cwd/only-here.txt", settings=mediacrawl.Settings(cluster=cluster.address)).wait()


@pytest.mark.parametrize("on_workers", [False, True])
def test_assets_go_straight_to_s3(serve, s3, on_workers, tmp_path):
    def bucket(url):
        return list(s3.objects(url).values())

    site = serve({"/": page("Home", "/v.mp4", "/copy.mp4"), "/v.mp4": sample(".mp4"), "/copy.mp4": sample(".mp4")})
    with Cluster() as cluster:
        if on_workers:
            cluster.start_scheduler()
            cluster.start_worker("one")
        address = cluster.address if on_workers else None
        records = site.crawl(assets=f"{s3.url}/run", keep_files=True, warc=on_workers, cluster=address)
    for video in (records["/v.mp4"], records["/copy.mp4"]):
        assert bucket(video.assets[0].path) == [("video/mp4", sample(".mp4").body)]
        [(mime, picture)] = bucket(video.video.keyframes[0].path)
        assert (mime, picture[:2]) == ("image/jpeg", b"\xff\xd8")
    if on_workers:
        [(_, content)] = bucket(f"{s3.url}/run/warc/")
        (warc := tmp_path / "all.warc.gz").write_bytes(content)
        replayed = {each.source: each.sha256 for each in mediacrawl.extract(warc)}
        assert replayed == {each.source: each.sha256 for each in records.values()}
    assert not (site.output / "assets").exists()
    with pytest.raises(mediacrawl.Error, match="cannot write to s3://absent"):
        mediacrawl.extract(b"Some words", settings=mediacrawl.Settings(assets="s3://absent", keep_files=True)).wait()
