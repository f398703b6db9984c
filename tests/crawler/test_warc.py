import gzip
import io
import os
import resource
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from warcio.archiveiterator import ArchiveIterator

import mediacrawl
from mediacrawl.warc import writer
from mediacrawl.warc.packing import mend
from mediacrawl.warc.scanning import scan
from mediacrawl_extractors.errors import Corrupt
from tests.crawler import commands
from tests.crawler.sites import Answer, Site, binary_tree, moved, page, sample

URL = "http://example.test/"


@pytest.fixture
def site(tmp_path):
    with Site({}, tmp_path / "crawl") as site:
        yield site
        site.shutdown()


def record(kind, path, block, day=1, fields=""):
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: <{URL}{path}>\r\nWARC-Date: 2020-01-0{day}T00:00:00Z\r\n"
    head += f"WARC-Record-ID: <urn:x:{kind}{path}{day}>\r\n{fields}Content-Length: {len(block)}\r\n\r\n"
    return head.encode() + block + b"\r\n\r\n"


def response(path, body, status=200, day=1, headers="", fields=""):
    head = f"HTTP/1.1 {status} X\r\nContent-Type: text/plain\r\n{headers}\r\n"
    return record("response", path, head.encode() + body, day, fields)


def replay(path, output, prefix=URL):
    mediacrawl.extract(path, output).wait()
    records = [record for record in mediacrawl.read(output) if not record.parent]
    assert len({record.source for record in records}) == len(records)
    return {record.source.removeprefix(prefix): record for record in records}


def checked_types(folder):
    types = []
    for path in sorted(folder.iterdir()):
        with path.open("rb") as file:
            for found in ArchiveIterator(file, check_digests="raise"):
                found.content_stream().read()
                assert found.digest_checker.passed
                types.append(found.rec_type)
    return types


def test_a_crawl_replays_into_the_same_records(site, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "FILE_SIZE", 2000)
    packed = Answer(gzip.compress(page("Packed").body), headers={"Content-Encoding": "gzip", "X-Note": "caf\xe9"})
    site.routes |= {"/": page("Home", "/old", "/a.pdf", "/lost"), "/old": moved("/new"), "/new": packed}
    site.routes["/a.pdf"] = sample(".pdf")
    crawled = site.crawl(warc=True)
    assert checked_types(site.output / "warc").count("warcinfo") > 1
    replayed = replay(site.output / "warc", tmp_path / "again", site.url)
    for path, was in crawled.items():
        now = replayed[path]
        assert (now.id, now.sha256, now.title, now.text, now.error) == (
            was.id,
            was.sha256,
            was.title,
            was.text,
            was.error,
        )
        assert (now.fetch.status, now.fetch.redirects) == (was.fetch.status, was.fetch.redirects)
    assert replayed.keys() == crawled.keys()


def test_secrets_stay_out(site):
    onward = "/in?token=hushhush1"
    headers = {"Location": onward, "Set-Cookie": "s=hushhush2", "Link": f"<{onward}>", "X-Echo": "hushhush3"}
    site.routes |= {"/?token=hushhush1": Answer(onward.encode(), 302, headers=headers), onward: page("In")}
    assert site.crawl("/?token=hushhush1", warc=True, header=("X-Hush: hushhush3",))["/in"].title == "In"
    content = b"".join(gzip.decompress(path.read_bytes()) for path in (site.output / "warc").iterdir())
    assert b"HTTP/1.1 302" in content
    assert b"hush" not in content.lower()


def test_a_torn_tail_is_cut_off_by_the_next_run(site):
    site.routes |= binary_tree(5)
    site.crawl(warc=True, limit=2)
    (path,) = (site.output / "warc").iterdir()
    path.write_bytes(path.read_bytes() + gzip.compress(response("torn", b"half"))[:-3])
    path.with_name(path.name + ".open").touch()
    site.crawl(warc=True)
    assert checked_types(site.output / "warc").count("response") >= 5


def test_a_full_disk_stops_the_run_and_leaves_a_valid_file(site):
    site.routes |= {"/": page("Home", "/a.bin"), "/a.bin": Answer(os.urandom(1_500_000))}
    done = commands.run(
        *("crawl", site.url, "-o", site.output, "--warc", "--delay", 0),
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000)),
    )
    assert "cannot write to" in done.stderr
    assert "response" in checked_types(site.output / "warc")


@pytest.mark.parametrize(
    "pack", [b"".join, lambda parts: gzip.compress(b"".join(parts)), lambda parts: b"".join(map(gzip.compress, parts))]
)
def test_the_warcs_of_other_programs(tmp_path, pack):
    packed, digest = gzip.compress(b"chunked words"), "WARC-Payload-Digest: sha1:A\r\n"
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    parts = [
        record("revisit", "copy", b"", 3, digest),
        record("revisit", "orphan", b"", 3, "WARC-Payload-Digest: sha1:B\r\n"),
        response("twice", b"later", day=2, fields=digest),
        response("twice", b"earlier"),
        response("twice", b"sorry", 503, day=3),
        response("robots.txt", b"User-agent: *"),
        record("request", "asked", b"GET /asked HTTP/1.1\r\n\r\n"),
        response("chunked", chunked, headers="Transfer-Encoding: Chunked\r\nContent-Encoding: gzip\r\n"),
        response("deflated", zlib.compress(b"deflated words"), headers="Content-Encoding: deflate\r\n"),
        response("short", b"the start", headers="Content-Length: 99\r\n"),
        record("resource", "plain", b"no HTTP", fields="Content-Type: text/plain\r\n"),
    ]
    (path := tmp_path / "capture.dat").write_bytes(pack(parts))
    records = replay(path, tmp_path / "out")
    assert {name: (found.status, found.text) for name, found in records.items()} == {
        "copy": ("ok", "later"),
        "orphan": ("error", None),
        "twice": ("ok", "later"),
        "chunked": ("ok", "chunked words"),
        "deflated": ("ok", "deflated words"),
        "short": ("partial", "the start"),
        "plain": ("ok", "no HTTP"),
    }
    assert records["twice"].fetch.fetched_at == "2020-01-02T00:00:00+00:00"


def test_only_what_changed_is_read_again_and_damage_is_told(tmp_path):
    path, output, whole = tmp_path / "a.warc", tmp_path / "out", response("a", b"one") + response("b", b"two")
    path.write_bytes(whole[:-6])
    records = replay(path, output)
    assert (records["a"].text, records[str(path)].error.code) == ("one", "corrupt")
    assert list(mediacrawl.extract(path, output)) == []
    path.write_bytes(whole)
    assert [found.text for found in mediacrawl.extract(path, output)] == ["two"]
    assert replay(path, output).keys() == {"a", "b"}


def test_a_rendered_page_replays_as_rendered(tmp_path):
    fields = "Content-Type: text/html\r\nWARC-Refers-To: <urn:x:responsea1>\r\nMediacrawl-Rendered: yes\r\n"
    (path := tmp_path / "a.warc").write_bytes(
        response("a", b"wait") + record("conversion", "a", page("Run").body, 1, fields)
    )
    found = replay(path, tmp_path / "out")["a"]
    assert (found.title, found.size, found.fetch.rendered) == ("Run", 4, True)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.binary(max_size=200), min_size=1, max_size=4), st.integers(2, 1200))
def test_a_file_cut_anywhere_is_noticed_and_mended(tmp_path_factory, bodies, cut):
    members = [gzip.compress(response(str(number), body)) for number, body in enumerate(bodies)]
    content = b"".join(members)[:cut]
    whole = max(start for count in range(5) if len(start := b"".join(members[:count])) <= cut)
    captures = scan(io.BufferedReader(io.BytesIO(content)), "file:a")
    if content == whole:
        assert all(content[capture.place.offset :].startswith(b"\x1f\x8b") for capture in captures)
    else:
        with pytest.raises(Corrupt):
            list(captures)
    (path := tmp_path_factory.mktemp("warc") / "a.warc.gz").write_bytes(content)
    path.with_name("a.warc.gz.open").touch()
    mend(path.parent)
    assert (path.read_bytes() if path.exists() else b"") == whole
