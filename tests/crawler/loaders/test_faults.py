import asyncio
import gzip
import hashlib
import itertools
import random
import socket
import threading
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediacrawl import Settings, urls
from mediacrawl.cluster.remote import RemoteRunner
from mediacrawl.hooks import Request
from mediacrawl.jobs import Download, Extracted, Halt, Skipped
from mediacrawl.loaders import bodies, download, gate, watchdog
from mediacrawl.loaders.client import Client
from mediacrawl_extractors.io.spool import Spool
from mediacrawl_extractors.registry import STREAMED
from tests.crawler.sites import HANG_UP, Answer, Site, page, sequence

OLD, NEW = (random.Random(n).randbytes(300_000) for n in (1, 2))
GZIP = {"Content-Encoding": "gzip"}
V1, V2 = {"ETag": '"1"'}, {"ETag": '"2"'}


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(download, "PAUSES", (0, 0))


def with_client(use, seed, **options):
    async def run():
        client = Client(Settings(delay=0, **options), [seed])
        try:
            return await use(client)
        except Halt as halt:
            return halt.outcome
        finally:
            await client.close()

    return asyncio.run(run())


def fetch(url, headers=None, seed=None, **options):
    """The content, or the outcome that ended the download."""
    if cluster := Site.settings.get("cluster"):
        return asyncio.run(fetch_remotely(url, seed or url, Settings(delay=0, cluster=cluster, **options)))

    async def use(client):
        with Spool(None, client.settings.max_size or STREAMED) as spool:
            return (await download.download(client, url, Request(url, headers or {}), spool)).source.read()

    return with_client(use, seed or url, **options)


async def fetch_remotely(url, seed, settings):
    runner = RemoteRunner(settings, [seed], None, Path())
    try:
        outcome = await runner.run(Download(url, url), loaded=lambda: None)
    finally:
        await runner.close()
    return Hashed(outcome.version.sha256) if isinstance(outcome, Extracted) else outcome


@dataclass
class Hashed:
    """Stands for content that stayed on a worker."""

    sha256: str

    def __eq__(self, content):
        return isinstance(content, bytes) and hashlib.sha256(content).hexdigest() == self.sha256


@pytest.fixture
def get(serve):
    return lambda answer, **options: fetch(serve({"/": answer}).url + "/", **options)


def flaky(content, validators, most=100_000, shift=0):
    """Honours Range, ignores If-Range, and hangs up after `most` bytes."""

    def answer(request):
        first = int(request.headers["Range"][6:-1]) + shift if request.headers["Range"] else 0
        headers = validators | {"Content-Length": len(content) - first}
        if first:
            headers["Content-Range"] = f"bytes {first}-{len(content) - 1}/{len(content)}"
        return Answer(slowly([content[first : first + most], b""]), 206 if first else 200, headers=headers)

    return answer


def slowly(pieces, pause=0.02):
    for piece in pieces:
        yield piece
        time.sleep(pause)


def in_turn(*routes):
    upcoming = sequence(*routes)
    return lambda request: route(request) if callable(route := upcoming(request)) else route


@pytest.mark.parametrize("validators", [V1, {"Last-Modified": "Mon, 01 Jan 2001 00:00:00 GMT"}])
def test_a_broken_download_continues_through_an_outage(serve, validators):
    site = serve({"/": in_turn(flaky(OLD, validators), HANG_UP, Answer(status=503), flaky(OLD, validators))})
    assert fetch(site.url + "/", {"If-None-Match": '"0"'}) == OLD
    last = site.requests[-1].headers
    assert (last["If-Range"], last["If-None-Match"]) == (*validators.values(), None)


@pytest.mark.parametrize(
    "then",
    [
        flaky(NEW, V2, most=10**6),
        flaky(NEW, {}, most=10**6),
        flaky(NEW, V1, most=10**6, shift=1),
        flaky(NEW + b"longer", V1, most=10**6),
        Answer(NEW, headers=V2),
    ],
)
def test_two_versions_are_never_joined(get, then):
    assert get(in_turn(flaky(OLD, V1), then)) in (NEW, NEW + b"longer")


@pytest.mark.parametrize("validators", [{}, {"ETag": 'W/"1"'}])
def test_without_a_strong_validator_no_range_is_asked_for(serve, validators):
    site = serve({"/": flaky(OLD, validators)})
    assert fetch(site.url + "/").transient
    assert len(site.requests) == 1


def test_a_download_that_gets_no_further_is_given_up(get):
    assert get(Answer([OLD[:200_000]], headers=V1 | {"Content-Length": len(OLD)})).code == "network"


@pytest.mark.parametrize(
    "answer",
    [
        Answer(gzip.compress(OLD)[:-9], headers=GZIP),
        Answer(b"not gzip", headers=GZIP),
        Answer(b"part", 206, headers={"Content-Range": "bytes 0-3/10"}),
        Answer(b"part", 206),
        Answer([b"part"], 206, headers={"Content-Range": "bytes 0-9/10"}),
    ],
)
def test_a_part_is_never_taken_for_the_whole(get, answer):
    assert get(answer).code == "network"


@given(st.binary(max_size=200), st.integers(1, 20), st.sampled_from([31, 15, -15]), st.integers(0, 10))
def test_a_compressed_body_is_whole_or_refused_however_it_arrives(content, step, bits, missing):
    members = 2 if bits == 31 else 1
    packed = zlib.compress(content, wbits=bits) * members
    sent = packed[: max(len(packed) - missing, 1)]

    async def pieces():
        for start in range(0, len(sent), step):
            yield sent[start : start + step]

    async def inflate():
        with suppress(aiohttp.ClientPayloadError):
            return b"".join([piece async for piece in bodies._inflate(pieces(), bits == 31)])

    gzip_trailer = 8 if bits == 31 else 0
    assert asyncio.run(inflate()) == (None if missing > gzip_trailer else content * members)


def test_a_crawl_gets_each_body_whole_or_names_its_fault(serve):
    whole = {
        "/resumed": flaky(NEW, V1),
        "/replaced": in_turn(flaky(OLD, V1), flaky(NEW, V2, most=10**6)),
        "/late": in_turn(HANG_UP, Answer(status=503), Answer(gzip.compress(NEW), headers=GZIP)),
    }
    faulty = {
        "/cut": (Answer(gzip.compress(OLD)[:-9], headers=GZIP), "network"),
        "/part": (Answer(b"part", 206, headers={"Content-Range": "bytes 0-3/10"}), "network"),
        "/endless": (Answer(itertools.repeat(OLD)), "too_large"),
        "/bomb": (Answer(gzip.compress(bytes(10**7)), headers=GZIP), "too_large"),
        "/radio": (Answer(itertools.repeat(OLD), headers={"icy-name": "Radio"}), "too_large"),
    }
    site = serve({"/": page("Home", *whole, *faulty)} | whole | {path: each[0] for path, each in faulty.items()})
    records = site.crawl(max_size=10**6, render="never")
    assert {records[path].sha256 for path in whole} == {hashlib.sha256(NEW).hexdigest()}
    assert {path: records[path].error.code for path in faulty} == {path: each[1] for path, each in faulty.items()}


@pytest.mark.embedded_only
def test_304_answers_only_a_conditional_request(get):
    assert get(Answer(status=304), headers={"X-Other": "1"}).http_status == 304
    assert get(Answer(status=304, headers={"Content-Length": 9}), headers={"if-none-match": '"1"'}) == b""


def test_the_length_of_a_compressed_body_is_not_its_size(get):
    assert get(Answer(gzip.compress(b"tiny"), headers=GZIP), max_size=10) == b"tiny"


def test_what_has_no_end_is_cut_off_by_default(get):
    assert "50" in get(Answer(itertools.repeat(b"<p>More of the same.</p>" * 10_000))).message
    assert "unpacks" in get(Answer(gzip.compress(bytes(10**7)) * 20, headers=GZIP)).message
    assert "live" in get(Answer(itertools.repeat(OLD), type="multipart/x-mixed-replace; boundary=x")).message
    assert "live" in get(Answer(itertools.repeat(OLD), headers={"icy-name": "Radio"})).message


@pytest.mark.embedded_only
def test_a_slow_body_must_state_its_length_and_not_trickle(get, monkeypatch):
    monkeypatch.setattr(watchdog, "OPEN_ENDED_TIME", 1)
    assert "trickles" in get(Answer(slowly(itertools.repeat(b"a"), 0.05)), timeout=0.4).message
    assert "endless" in get(Answer(slowly(itertools.repeat(b"a" * 100))), timeout=0.4).message
    assert get(Answer(slowly([b"a" * 100] * 50), headers={"Content-Length": 5000}), timeout=0.4) == b"a" * 5000


def test_trickling_headers_and_robots_are_cut_off(serve):
    def trickle():
        with suppress(OSError), server.accept()[0] as connection:
            for piece in slowly(itertools.chain([b"HTTP/1.1 200 OK\r\nX: "], itertools.repeat(b"a"))):
                connection.sendall(piece)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=trickle, daemon=True).start()
        assert fetch(f"http://127.0.0.1:{server.getsockname()[1]}/", timeout=0.2).code == "timeout"
    site = serve({"/robots.txt": Answer(slowly(itertools.repeat(b"# more to come\n")))})
    assert with_client(lambda client: client.read_robots(site.url), site.url, timeout=0.2).code == "timeout"


@pytest.mark.parametrize(
    ("head", "wanted", "skipped"),
    [
        (b"%PDF-1.7\n", "video", True),
        (b"%PDF-1.7\n", "pdf", False),
        (b"PK\x03\x04", "video", True),
        (b"PK\x03\x04", "spreadsheet", False),
        (b"\0\0\0\x10ftypisom\0\0\0\0", "audio", False),
        (b"\0\0\0\x10ftypisom\0\0\0\0", "pdf", True),
        (b"\x1f\x8b\x08\0", "pdf", False),
        (b"<p>A page</p>" * 1000, "pdf", False),
    ],
    ids=lambda value: str(value)[:12],
)
def test_only_what_is_certainly_unwanted_is_dropped(get, head, wanted, skipped):
    assert get(Answer(head + OLD), kinds=wanted) == (Skipped("kind") if skipped else head + OLD)


@pytest.mark.embedded_only
def test_retry_after_pauses_the_host_but_is_not_counted_as_its_wait(serve, monkeypatch):
    monkeypatch.setattr(gate, "LONGEST_PAUSE", 0.3)
    site = serve({"/": Answer(b"fine", headers={"Retry-After": "9999"})})

    async def twice(client):
        for _ in range(2):
            start = time.monotonic()
            answer = await download.download(client, site.url + "/", Request(site.url + "/", {}), Spool(None, 99))
        return answer.wait, time.monotonic() - start

    wait, whole = with_client(twice, site.url)
    assert site.requests[1].time - site.requests[0].time >= 0.3
    assert 0 < wait < whole


def test_a_request_that_waits_at_the_gate_is_not_sent_during_a_long_pause(serve):
    site = serve({"/": Answer(status=429, headers={"Retry-After": "900"})})

    async def together(client):
        client.set_pace(urls.split(site.url).host, 0, 1)
        loads = [download.download(client, site.url + "/", Request(site.url + "/", {}), Spool(None, 99)) for _ in "ab"]
        return await asyncio.gather(*loads, return_exceptions=True)

    failures = [halt.outcome for halt in with_client(together, site.url)]
    assert all(failure.transient and 600 < failure.retry_after <= 900 for failure in failures)
    assert len(site.asked("/")) == 1


def test_a_gate_follows_a_change_of_slots():
    async def run():
        one = gate.Gate(1, 0, asyncio.Semaphore(9))
        async with one:
            second = asyncio.create_task(one.__aenter__())
            await asyncio.sleep(0.01)
            assert not second.done()
            one.set_pace(0, 2)
            await asyncio.wait_for(second, 10)

    asyncio.run(run())
