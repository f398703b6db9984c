"""What Chromium reads, we read. Raw answers go to both, and the browser's reading is the right one."""

import gzip
import hashlib
import random
import resource
import threading
from contextlib import contextmanager, suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer

import brotli
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright import sync_api as playwright

from mediacrawl.jobs import Redirected
from mediacrawl.loaders.lenient_http import Normalizer
from mediacrawl.programs import find_browser
from mediacrawl.urls.headers import given_name, refresh_target
from mediacrawl.urls.robots import Rules
from mediacrawl_extractors import dispatch
from mediacrawl_extractors.io import assets
from mediacrawl_extractors.io.spool import Spool
from mediacrawl_extractors.source import ReadOptions
from mediacrawl_extractors.urls.naming import saved_name
from tests.crawler import commands
from tests.crawler.loaders.test_faults import fetch
from tests.crawler.sites import Answer, page, sample, text

OK, CHUNKS = b"HTTP/1.1 200 OK", b"2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n"


def raw(*lines, body=b"hello", first=OK, newline=b"\r\n"):
    return newline.join([first, b"Content-Type: text/plain", *lines, b"", body])


READABLE = {
    "plain": raw(b"Content-Length: 5"),
    "many headers": raw(*(b"X-%d: 1" % n for n in range(5000))),
    "a long header": raw(b"Link: " + b"a" * 150_000),
    "a repeated length": raw(b"Content-Length: 5", b"content-length: 5"),
    "a list of lengths": raw(b"Content-Length: 5, 5"),
    "a length that is no number": raw(b"Content-Length: five"),
    "a negative length": raw(b"Content-Length: -1"),
    "an empty length": raw(b"Content-Length:"),
    "a length of zeros and five": raw(b"Content-Length: 005 "),
    "more than the length": raw(b"Content-Length: 5", body=b"hello and more"),
    "a length beside chunks": raw(b"Content-Length: 99", b"Transfer-Encoding: chunked", body=CHUNKS),
    "chunks said twice": raw(b"Transfer-Encoding: chunked", b"Transfer-Encoding: Chunked", body=CHUNKS),
    "chunks in HTTP/1.0": raw(b"Transfer-Encoding: chunked", first=b"HTTP/1.0 200 OK"),
    "loose chunks": raw(b"Transfer-Encoding: chunked", body=b"2 \nhe\n3;a=b\r\nllo\r\n0\r\nA: b\r\n\r\n"),
    "more after the chunks": raw(b"Transfer-Encoding: chunked", body=CHUNKS + b"\r\n<!-- 3 ms -->"),
    "another transfer coding": raw(b"Transfer-Encoding: identity", b"Content-Length: 5"),
    "no colon": raw(b"Warning from line 3", b"Content-Length: 5"),
    "a space in a name": raw(b"X Powered By: tea", b": nameless", b"X-Caf\xe9: 1"),
    "a space before the colon": raw(b"Content-Length : 5", body=b"hello again"),
    "a folded header": raw(b"Content-Length:", b"\t5", body=b"hello again"),
    "control characters": raw(b"X-Note: a\x01b\x7f"),
    "line feeds": raw(b"Content-Length: 5", newline=b"\n"),
    "a lone carriage return": raw(b"X-A: 1\rContent-Length: 5", body=b"hello again"),
    "no reason": raw(first=b"HTTP/1.1 200"),
    "no status": raw(first=b"HTTP/1.1"),
    "wide gaps": raw(first=b"HTTP/1.1   200   Tr\xe8s bien"),
    "lower case": raw(first=b"http/1.1 200 ok"),
    "version 2": raw(first=b"HTTP/2 200"),
    "no version": raw(first=b"HTTP 200 OK"),
    "an empty line first": b"\r\n" + raw(),
    "a byte order mark first": b"\xef\xbb\xbf" + raw(),
    "early hints": b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 100 Continue\r\n\r\n" + raw(),
    "Brotli": raw(b"Content-Encoding: br", body=brotli.compress(b"hello")),
    "Brotli and more": raw(b"Content-Encoding: br", body=brotli.compress(b"hello") + b"\n"),
    "gzip without its trailer": raw(b"Content-Encoding: gzip", body=gzip.compress(b"hello")[:-8]),
    "two encodings": raw(b"Content-Encoding: gzip, br", body=brotli.compress(gzip.compress(b"hello"))),
}
UNREADABLE = {
    "two lengths": raw(b"Content-Length: 5", b"Content-Length: 4"),
    "too long a head": raw(b"Link: " + b"a" * 300_000),
    "no HTTP": b"SSH-2.0-Server\r\n" * 9,
    "garbled Brotli": raw(b"Content-Encoding: br", body=b"\xff" * 9),
}


class RawHandler(StreamRequestHandler):
    def handle(self):
        lines = list(iter(lambda: self.rfile.readline().rstrip(), b""))
        with suppress(OSError, IndexError):
            self.wfile.write(self.server.answer(lines[0].split()[1].decode(), lines[1:]))


@contextmanager
def raw_server(answer):
    """`answer` takes a path and the header lines, and gives the bytes to send."""
    with ThreadingTCPServer(("127.0.0.1", 0), RawHandler) as server:
        server.answer, server.daemon_threads = answer, True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}"
        server.shutdown()


@contextmanager
def chromium_tab():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=find_browser()).new_page()


def test_odd_answers_are_read_as_chromium_reads_them(browser):
    answers = READABLE | UNREADABLE
    paths = {f"/{number}": name for number, name in enumerate(answers)}
    expected = dict.fromkeys(READABLE, "hello") | dict.fromkeys(UNREADABLE)
    with raw_server(lambda path, _: answers.get(paths.get(path), raw())) as url:
        with chromium_tab() as tab:
            tab.goto(url)
            script = "path => fetch(path).then(answer => answer.text()).catch(() => null)"
            assert {name: tab.evaluate(script, path) for path, name in paths.items()} == expected
        ours = {name: fetch(url + path) for path, name in paths.items()}
    assert {name: found.decode() if isinstance(found, bytes) else None for name, found in ours.items()} == expected


def test_a_redirect_may_end_with_its_connection():
    with raw_server(lambda *_: b"HTTP/1.0 302 Found\r\nLocation: /next\r\n") as url:
        assert fetch(url + "/") == Redirected(url + "/next")


@settings(max_examples=150)
@given(st.sampled_from([answer for answer in READABLE.values() if len(answer) < 999]), st.integers(1, 30))
def test_an_answer_is_mended_alike_however_it_arrives(answer, step):
    normalizer = Normalizer(has_body=True)
    pieces = [normalizer.feed(answer[start : start + step]) for start in range(0, len(answer), step)]
    assert b"".join(pieces) == Normalizer(has_body=True).feed(answer)


def test_brotli_is_whole_or_refused(serve):
    content = random.Random(1).randbytes(100_000) * 30
    packed = brotli.compress(content, quality=4)
    site = serve(
        {
            path: Answer(body, headers={"Content-Encoding": "br"})
            for path, body in (("/", packed), ("/cut", packed[:-9]))
        }
    )
    assert fetch(site.url + "/") == content
    assert fetch(site.url + "/", max_size=10**6).code == "too_large"
    assert fetch(site.url + "/cut").code == "network"


def test_many_hosts_fit_in_few_open_files(serve, tmp_path):
    sites = [serve({"/": page(f"Host {n}")}, host=f"127.0.1.{n}") for n in range(1, 71)]
    commands.run(
        *("crawl", *(site.url for site in sites), "-o", tmp_path / "all", "--delay", 0, "--workers", 1),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (70, 70)),
    )
    stopping = [threading.Thread(target=site.shutdown) for site in sites]
    for thread in stopping:
        thread.start()
    assert [record["status"] for record in commands.snapshot(tmp_path / "all")] == ["ok"] * 70


def test_a_refresh_header_leads_on(serve):
    site = serve({"/": page("Home", "/note", "/bare", "/again"), "*": page("Target")})
    site.routes["/note"] = text("We have moved.", Refresh="5; URL='/a b'")
    site.routes["/bare"] = text("", Refresh="0;/c")
    site.routes["/again"] = text("The score is 1:0.", Refresh="30")
    records = site.crawl()
    assert {path: record.status for path, record in records.items()} == dict.fromkeys(
        ["/", "/note", "/again", "/a%20b", "/c"], "ok"
    )
    assert records["/c"].fetch.redirects == [site.url + "/bare"]


def test_a_refresh_header_is_read_as_chromium_reads_it(browser):
    values = ["0;/a", "0, URL = '/b c' more", "0 url=/caf%C3%A9?x=1;y", '0.0; "/d"', "0;url=e"]

    def answer(path, _):
        return (
            raw(b"Refresh: " + values[int(path[-1])].encode())
            if path.startswith("/from/") and path[-1].isdigit()
            else raw()
        )

    with raw_server(answer) as url, chromium_tab() as tab:
        for number, value in enumerate(values):
            tab.goto(start := f"{url}/from/{number}", wait_until="commit")
            tab.wait_for_url(refresh_target(start, value))


def test_odd_headers_print_nothing(serve):
    site = serve({"/": text("Some words", Content_Disposition="attachment; filename=a b;;=")})
    assert "Warning" not in commands.run("crawl", site.url, "--delay", 0).stderr


@pytest.mark.parametrize(
    ("name", "binds"),
    [("media", False), ("crawl", False), ("mediacrawler", False), ("Media*", False), ("m", False), ("2", False)]
    + [(name, True) for name in ("MediaCrawl", "mediacrawl/1.0", "mediacrawl*", "mediacrawl # us")],
)
def test_a_robots_group_binds_by_its_whole_name(name, binds):
    rules = Rules(f"User-agent: {name}\rDisallow: /a\r\rUser-agent: *\rDisallow: /b")
    assert (rules.allow("http://a.test/a"), rules.allow("http://a.test/b")) == (not binds, binds)


NAMES = {
    b'attachment; filename="Harbour Survey.pdf"': "Harbour Survey.pdf",
    b"attachment; filename=Harbour Survey.pdf; size=9": "Harbour Survey.pdf",
    b"attachment; filename=a.pdf; filename*=UTF-8''%E6%B8%AF.pdf": "港.pdf",
    b"attachment; filename*=iso-8859-2'pl'%B3%F3d%BC.pdf": "łódź.pdf",
    b"attachment; filename*=UTF-8''%FF.pdf; filename=b.pdf": "b.pdf",
    'attachment; filename="café.pdf"'.encode(): "café.pdf",
    b'attachment; FILENAME = "caf%C3%A9.pdf"': "café.pdf",
    b'attachment; filename="=?UTF-8?B?Y2Fmw6kucGRm?="': "café.pdf",
    b'attachment; filename="a;b \\"c\\"?.pdf"': "a;b _c__.pdf",
    b'attachment; filename="100% sure.pdf"': "100% sure.pdf",
    b'attachment; filename=""': "by url.pdf",
    b"attachment": "by url.pdf",
}


def test_a_file_is_named_as_chromium_saves_it(browser, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    headers, saved = list(NAMES), {}
    with (
        raw_server(lambda path, _: OK + b"\r\nContent-Disposition: %s\r\n\r\n%%PDF-" % headers[int(path[1:3])]) as url,
        chromium_tab() as tab,
    ):
        for number, header in enumerate(headers):
            with tab.expect_download() as download, suppress(playwright.Error):
                tab.goto(f"{url}/{number:02}/by%20url.pdf")
            saved[header] = download.value.suggested_filename
    assert saved == NAMES
    ours = {header: given_name(f"{url}/by%20url.pdf", header.decode(errors="surrogateescape")) for header in NAMES}
    assert {header: saved_name(name, "application/pdf") for header, name in ours.items()} == NAMES
    assert given_name(url, 'inline; filename="caf\udce9"') == given_name(url + "/caf%E9", None) == "café"


@pytest.mark.parametrize(
    ("given", "mime", "saved"),
    [
        ("view.php", "application/pdf", "view.pdf"),
        ("photo.png", "image/jpeg", "photo.jpg"),
        ("PHOTO.JPEG", "image/jpeg", "PHOTO.JPEG"),
        ("2301.00001", "application/pdf", "2301.00001.pdf"),
        ("report.final", "application/pdf", "report.final.pdf"),
        ("walk.gpx", "application/xml", "walk.gpx"),
        ("tool.py", "text/plain", "tool.py"),
        ("font.woff2", "font/woff2", "font.woff2"),
        ("", "text/html", "index.html"),
        ("..\\..\\nul.txt", "text/plain", "_nul.txt"),
        ("..", None, "download"),
    ],
)
def test_a_name_has_the_ending_of_its_real_type(given, mime, saved):
    assert saved_name(given, mime) == saved


@given(st.lists(st.sampled_from(["..", "/", "\\", ":", " ", "\0", "\udcff", "\u202e", "港" * 90, ".pdf", "a"])))
def test_a_name_is_always_one_valid_name(pieces):
    name = saved_name("".join(pieces), "application/pdf")
    assert (len(name.encode()) <= 255, name[-4:], set(name) & set("/\\:\0\u202e")) == (True, ".pdf", set())
    assert not name.startswith(".")


def test_the_same_bytes_keep_each_of_their_names(serve):
    named = sample(".pdf")
    named.headers["Content-Disposition"] = "inline; filename*=UTF-8''caf%C3%A9"
    records = serve({"/": page("Home", "/a.pdf", "/get?id=1"), "/a.pdf": sample(".pdf"), "/get?id=1": named}).crawl()
    assert {record.filename for record in records.values()} == {"index.html", "a.pdf", "café.pdf"}


def test_a_download_and_its_members_are_named_and_hashed_once(tmp_path, monkeypatch):
    for module in (dispatch, assets):
        monkeypatch.delattr(module, "sha256_of")
    with Spool(None, 999) as spool:
        spool.write(packed := gzip.compress(b"Some words"))
        source = spool.source("http://a.test/get", "notes.gz")
    records = dispatch.extract(source, ReadOptions(folder=str(tmp_path), keep_files=True))
    assert [(each.status, each.filename) for each in records] == [("ok", "notes.gz"), ("ok", "notes.txt")]
    for record, content in zip(records, (packed, b"Some words"), strict=True):
        assert record.sha256 == hashlib.sha256(content).hexdigest()
        assert (tmp_path / record.assets[0].path).read_bytes() == content
