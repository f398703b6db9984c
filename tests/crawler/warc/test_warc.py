import gzip
import io
import os
import resource
import zipfile
import zlib

import brotli
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from warcio.archiveiterator import ArchiveIterator

import mediacrawl
from mediacrawl.warc import writer
from mediacrawl.warc.packing import repair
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


def gzipped_whole(parts):
    return gzip.compress(b"".join(parts))


def gzipped(parts):
    return b"".join(map(gzip.compress, parts))


def zipped(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as package:
        for name, member in ({"datapackage.json": b"{}"} | members).items():
            package.writestr(name, member)
    return content.getvalue()


def wacz(parts, method=zipfile.ZIP_STORED):
    return zipped({"archive/a.warc.gz": gzipped(parts[:4]), "archive/b.warc.gz": gzipped_whole(parts[4:])}, method)


def collection(parts):
    return zipped(
        {"a.wacz": wacz(parts[:6]), "b.wacz": zipped({"archive/a.warc": b"".join(parts[6:])}, zipfile.ZIP_DEFLATED)}
    )


@pytest.mark.parametrize("pack", [b"".join, gzipped_whole, gzipped, wacz, collection])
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
        response("gzip", packed, headers=f"Content-Encoding: gzip\r\nContent-Length: {len(packed)}\r\n"),
        response("brotli", brotli.compress(b"word " * 9000), headers="Content-Encoding: br\r\n"),
        response("decoded", b"Already decoded", headers="Content-Encoding: br\r\n"),
        record("response", "continued", b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n\r\nat last"),
        record("conversion", "wet.html", b"Only its words", fields="Content-Type: text/plain\r\n"),
        record("conversion", "twice", b"Only its words", 4, "Content-Type: text/plain\r\n"),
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
        "gzip": ("ok", "chunked words"),
        "brotli": ("ok", "word " * 8999 + "word"),
        "decoded": ("ok", "Already decoded"),
        "continued": ("ok", "at last"),
        "wet.html": ("ok", "Only its words"),
        "short": ("partial", "the start"),
        "plain": ("ok", "no HTTP"),
    }
    assert records["twice"].fetch.fetched_at == "2020-01-02T00:00:00+00:00"


@pytest.mark.parametrize("request_first", [True, False])
@pytest.mark.parametrize("linked", [True, False])
def test_only_the_answer_to_a_get_is_the_page(tmp_path, request_first, linked):
    def exchange(method, path, body, day, status=200):
        link = f"WARC-Concurrent-To: <urn:x:response{path}{day}>\r\n" if linked else ""
        asked = record("request", path, f"{method} /{path} HTTP/1.1\r\n\r\n".encode(), day, link)
        answer = response(path, body, status, day, "Location: /elsewhere\r\n")
        return asked + answer if request_first else answer + asked

    exchanges = [
        ("POST", "a", b"sent", 1),
        ("GET", "a", b"the page", 2),
        ("HEAD", "a", b"", 3),
        ("POST", "a", b"ok", 4),
    ]
    exchanges += [("POST", "a", b"", 5, 301), ("HEAD", "b", b"", 1), ("POST", "c", b"results", 1)]
    (path := tmp_path / "a.warc").write_bytes(b"".join(exchange(*each) for each in exchanges))
    assert {name: found.text for name, found in replay(path, tmp_path / "out").items()} == {
        "a": "the page",
        "c": "results",
    }


def test_a_file_that_gives_nothing_says_why(tmp_path):
    (tmp_path / "a.wat").write_bytes(record("metadata", "a", b"{}"))
    (tmp_path / "b.wacz").write_bytes(wacz([response("a", b"one")])[:-30])
    (tmp_path / "c.wacz").write_bytes(zipped({"archive/a.warc": b"junk", "archive/b.warc": response("b", b"two")}))
    found = {each.filename: each.error and each.error.code for each in mediacrawl.extract(tmp_path)}
    assert found == {"a.wat": "empty", "b.wacz": "corrupt", "c.wacz": "corrupt", "b.txt": None}


def test_an_unchanged_page_is_a_revisit_of_its_content(site, tmp_path):
    fresh = Answer(page("Home").body, headers={"ETag": '"1"'})
    site.routes["/"] = lambda request: Answer(status=304) if request.headers["If-None-Match"] else fresh
    site.crawl(warc=True)
    site.crawl(warc=True, refresh=True)
    digests = []
    for path in sorted((site.output / "warc").iterdir()):
        with path.open("rb") as file:
            answers = (each for each in ArchiveIterator(file) if each.rec_headers["WARC-Target-URI"] == site.url + "/")
            digests += [(each.rec_type, each.rec_headers["WARC-Payload-Digest"]) for each in answers][1:]
    assert digests == [(kind, "sha256:" + site.records()["/"].sha256) for kind in ("response", "revisit")]
    assert replay(site.output / "warc", tmp_path / "again", site.url)["/"].title == "Home"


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


@settings(max_examples=50)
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
    repair(path.parent)
    assert (path.read_bytes() if path.exists() else b"") == whole
